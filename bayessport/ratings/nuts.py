"""Sampling a PyMC model with nutpie."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

from bayessport.core.progress import progress
from bayessport.core.seeds import generator
from bayessport.ratings.diagnostics import MIN_ESS, convergence_problem
from bayessport.ratings.options import Options
from bayessport.ratings.posterior import Posterior

if TYPE_CHECKING:
    import pymc as pm
    import xarray as xr

# After divergences, this share of the rejections is aimed for.
_MORE_CARE = 0.2
# How many transitions each attempt makes for every draw that it keeps.
_THINNING = (1, 3)


def sample_nuts(
    model: "pm.Model",
    variables: Sequence[str],
    options: Options,
    tune: int = 400,
    structure: Hashable | None = None,
    target_accept: float = 0.87,
) -> Posterior:
    """Sample `variables` of `model`, and try once more with care if that does not converge.

    Models with the same `structure` and shapes must differ only in their ``pm.Data``: they
    share one compilation. The caller still checks the result, which may not have converged.
    """
    from bayessport.ratings.compiling import compiled

    # With one chain or so few draws, no amount of care would pass the check.
    hopeless = options.chains == 1 or options.total_draws < 2 * MIN_ESS
    with compiled(model, variables, structure) as (target, cores):
        for attempt, thin in enumerate(_THINNING):
            tree = _run(
                target,
                draws=options.draws * thin,
                tune=tune * thin,
                chains=options.chains,
                cores=cores,
                target_accept=target_accept,
                seed=int(generator(options.seed, "nuts", attempt).integers(2**63)),
            )
            posterior = _thinned(tree, variables, thin)
            if hopeless or not convergence_problem(posterior):
                break
            if posterior.sample_stats["diverging"].any():
                target_accept = 1 - _MORE_CARE * (1 - target_accept)
    return posterior


def _thinned(tree: "xr.DataTree", variables: Sequence[str], thin: int) -> Posterior:
    import xarray as xr

    stats, kept = tree["sample_stats"].to_dataset(), {"draw": slice(None, None, thin)}
    # A divergence counts even if its draw is thinned out.
    diverged = stats["diverging"].to_numpy().reshape(stats.sizes["chain"], -1, thin).any(axis=-1)
    groups = {
        "posterior": tree["posterior"].to_dataset()[list(variables)].isel(kept),
        "sample_stats": stats.isel(kept).assign(diverging=(("chain", "draw"), diverged)),
    }
    return Posterior.from_tree(xr.DataTree.from_dict(groups))


def _run(target: Any, **settings: Any) -> "xr.DataTree":
    import nutpie

    done = [0]

    def record(chains: list[Any]) -> None:
        done[0] = sum(chain.finished_draws for chain in chains)

    # A blocking call would answer Ctrl-C by returning unfinished chains as if they were whole.
    sampler: Any = nutpie.sample(
        target,
        save_warmup=False,
        progress_bar=False,
        progress_callback=record,
        blocking=False,
        **settings,
    )
    total = settings["chains"] * (settings["draws"] + settings["tune"])
    try:
        with progress("Sampling", total) as report:
            while True:
                try:
                    return sampler.wait(timeout=0.2)
                except TimeoutError:
                    report(done[0])
    except KeyboardInterrupt:
        sampler.cancel()
        raise
