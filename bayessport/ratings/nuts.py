"""Sampling a PyMC model with nutpie, compiling each shape of model once."""

from collections import OrderedDict
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

from bayessport.core.progress import progress
from bayessport.core.seeds import generator
from bayessport.ratings.diagnostics import MIN_ESS, diagnose
from bayessport.ratings.options import Options
from bayessport.ratings.posterior import Posterior

if TYPE_CHECKING:
    import pymc as pm

_COMPILED: OrderedDict[Hashable, Any] = OrderedDict()
_MOST_COMPILED = 8
# Each attempt's target acceptance rate, and how many transitions it makes per draw that it keeps.
_ATTEMPTS = ((0.8, 1), (0.95, 3))


def sample_nuts(
    model: "pm.Model",
    variables: Sequence[str],
    options: Options,
    tune: int = 400,
    structure: Hashable | None = None,
) -> Posterior:
    """Sample `variables` of `model`, and try once more with care if that does not converge.

    Models with the same `structure` and shapes must differ only in their ``pm.Data``: they
    share one compilation. The caller still checks the result, which may not have converged.
    """
    compiled = _compile(model, variables, structure)
    for attempt, (target_accept, thin) in enumerate(_ATTEMPTS):
        seed = int(generator(options.seed, "nuts", attempt).integers(2**63))
        tree = _run(
            compiled, options.draws * thin, tune * thin, options.chains, target_accept, seed
        )
        diverged = tree["sample_stats"]["diverging"].coarsen(draw=thin).sum().to_numpy() > 0
        tree = tree.isel(draw=slice(None, None, thin))
        tree["sample_stats"]["diverging"] = ("chain", "draw"), diverged
        # A shared compilation remembers the labels of the model that it was made for.
        for dim in set(tree["posterior"].dims) & set(model.coords):
            tree["posterior"].coords[dim] = list(model.coords[dim] or ())
        tree["posterior"] = tree["posterior"].to_dataset()[list(variables)]
        posterior = Posterior.from_tree(tree)
        hopeless = options.chains == 1 or options.total_draws < 2 * MIN_ESS
        if hopeless or diagnose(posterior, quick=True).converged:
            break
    return posterior


def _compile(model: "pm.Model", variables: Sequence[str], structure: Hashable | None) -> Any:
    import nutpie

    if structure is None:
        return nutpie.compile_pymc_model(model, var_names=variables)
    kept = [*model.free_RVs, *(model[name] for name in variables)]
    dims = [dim for each in kept for dim in model.named_vars_to_dims.get(each.name, ())]
    sizes = tuple(len(model.coords[dim] or ()) for dim in dims)
    key = (structure, tuple(model.named_vars), tuple(variables), sizes)
    if key not in _COMPILED:
        _COMPILED[key] = nutpie.compile_pymc_model(model, var_names=variables)
        if len(_COMPILED) > _MOST_COMPILED:
            _COMPILED.popitem(last=False)
    compiled = _COMPILED[key]
    used = {shared.name for shared in compiled.shared_var_keys}
    data = {each.name: each.get_value() for each in model.data_vars if each.name in used}
    return compiled.with_data(**data)


def _run(compiled: Any, draws: int, tune: int, chains: int, target_accept: float, seed: int) -> Any:
    import nutpie

    done = [0]

    def record(states: list[Any]) -> None:
        done[0] = sum(state.finished_draws for state in states)

    # A blocking call would answer Ctrl-C by returning unfinished chains as if they were whole.
    sampler = nutpie.sample(
        compiled,
        draws=draws,
        tune=tune,
        chains=chains,
        seed=seed,
        target_accept=target_accept,
        save_warmup=False,
        progress_bar=False,
        progress_callback=record,
        blocking=False,
    )
    try:
        with progress("Sampling", chains * (draws + tune)) as report:
            while True:
                try:
                    return sampler.wait(timeout=0.2)
                except TimeoutError:
                    report(done[0])
    except KeyboardInterrupt:
        sampler.cancel()
        raise
