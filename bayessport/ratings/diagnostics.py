"""Whether a fit's draws can be trusted: ArviZ's R-hat and ESS, divergences, and a verdict."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bayessport.core.display import Described
from bayessport.core.progress import track
from bayessport.core.summary import blocks
from bayessport.ratings.mixing import mixing
from bayessport.ratings.posterior import Posterior

# The thresholds of Vehtari et al. (2021), which ArviZ also uses.
MAX_R_HAT = 1.01
MIN_ESS = 400
# Among more parameters than this, chance takes some R-hat past 1.01 where the ESS is only fair.
_MANY_PARAMETERS = 2000
# A quick check gives ArviZ only the levels of each variable that mix worst.
_SUSPECTS = 24
_BLOCK_DRAWS = 2**16

_MADE_BY = {
    "exact": "The draws are independent and come from the exact posterior.",
    "importance": "The draws come from importance sampling, with a Pareto k of {pareto_k:.2f}.",
    "nuts": "The draws come from NUTS.",
    "mle": "This is a classical fit: the draws only stand for its standard errors.",
}


@dataclass(frozen=True, repr=False)
class Diagnostics(Described):
    """The health of a fit's draws.

    Attributes
    ----------
    converged : bool
        Whether the draws can be trusted.
    verdict : str
        The same in plain words, with what to do if they cannot.
    table : DataFrame
        ArviZ's ``r_hat``, ``ess_bulk`` and ``ess_tail`` for each parameter, worst first.
    divergences : int
        The number of divergent transitions.
    """

    converged: bool
    verdict: str
    table: pd.DataFrame
    divergences: int

    def _describe(self) -> tuple[str, list[str], pd.DataFrame]:
        return "Diagnostics", [self.verdict], self.table


def diagnose(posterior: Posterior, quick: bool = False) -> Diagnostics:
    """Judge a posterior. If `quick`, only the parameters that look worst are tabulated."""
    table = _tabulate(posterior, quick)
    divergences = int(np.sum(posterior.sample_stats.get("diverging", 0)))
    problems = _problems(posterior, table, divergences)
    if problems:
        verdict = f"Not converged: do not rely on this fit. {' '.join(problems)}"
    else:
        r_hat = table["r_hat"].max()
        verdict = (
            f"Converged. {how_made(posterior)} "
            + ("" if np.isnan(r_hat) else f"R-hat is at most {r_hat:.3f}. ")
            + f"Every parameter has at least {_ess(table).min():,.0f} effective draws."
        )
    return Diagnostics(not problems, verdict, table, divergences)


def convergence_problem(posterior: Posterior) -> str:
    """Return the verdict if it is bad, or an empty string. Quick enough to run on every fit."""
    if posterior.route != "nuts" and posterior.count >= MIN_ESS:
        return ""
    found = diagnose(posterior, quick=True)
    return "" if found.converged else found.verdict


def how_made(posterior: Posterior) -> str:
    """Say in a sentence how the draws were made. A route may bring its own, as ``made_by``."""
    return posterior.facts.get("made_by") or _MADE_BY[posterior.route].format(**posterior.facts)


def _problems(posterior: Posterior, table: pd.DataFrame, divergences: int) -> list[str]:
    if posterior.route != "nuts":
        # There is no chain to get stuck, so R-hat and ESS differ from ideal only by chance.
        few = f"{posterior.count} draws are too few for steady intervals: ask for {MIN_ESS}."
        return [few] if posterior.count < MIN_ESS else []
    problems = []
    parameters = sum(draws.size for draws in posterior.draws.values()) / posterior.count
    limit = MAX_R_HAT + 0.01 * max(0, np.log10(parameters / _MANY_PARAMETERS))
    if posterior.chains < 2:
        problems.append("One chain cannot be checked against another: use chains=4.")
    elif not (r_hat := table["r_hat"].fillna(np.inf)).max() <= limit:
        problems.append(
            f"The chains disagree about {r_hat.idxmax()} (R-hat {r_hat.max():.3f}, "
            f"above {limit:.3f}): ask for more draws."
        )
    if (ess := _ess(table)).min() < MIN_ESS:
        problems.append(
            f"{ess.idxmin()} has only {ess.min():,.0f} effective draws, and needs {MIN_ESS}."
        )
    if divergences:
        problems.append(
            f"{divergences:,} transitions diverged, so part of the posterior may be missing: "
            "try tighter Priors or a simpler model."
        )
    return problems


def _ess(table: pd.DataFrame) -> pd.Series:
    return table[["ess_bulk", "ess_tail"]].fillna(0).min(axis=1)


def _tabulate(posterior: Posterior, quick: bool) -> pd.DataFrame:
    names, series = [], []
    for name, values in posterior.draws.items():
        by_chain = values.reshape(-1, posterior.chains, posterior.count // posterior.chains)
        # The reference team is zero by definition. A scalar that never moves is stuck.
        can_stick = values.ndim == 1 and posterior.route == "nuts"
        levels = np.flatnonzero((np.ptp(by_chain, axis=(1, 2)) > 0) | can_stick)
        if quick and len(levels) > _SUSPECTS:
            stickiness = [_stickiness(by_chain[level]) for level in levels]
            levels = levels[np.argsort(stickiness)[-_SUSPECTS:]]
        labels = posterior.labels.get(name)
        names += [name if labels is None else f"{name}[{labels[level]}]" for level in levels]
        series += [by_chain[level] for level in levels]
    slices = list(blocks(len(series), posterior.count, _BLOCK_DRAWS))
    # Not in threads, where ArviZ's way of silencing warnings would leave them silenced.
    parts = [mixing(np.array(series[some])) for some in track(slices, "Diagnosing")]
    index, columns = pd.Index(names, name="parameter"), ["r_hat", "ess_bulk", "ess_tail"]
    return pd.DataFrame(np.hstack(parts).T, index, columns).sort_values("ess_bulk")


def _stickiness(by_chain: np.ndarray) -> float:
    """Return how much half-chains differ, in location or in spread: a cheap stand-in for R-hat."""
    halves = by_chain[:, : by_chain.shape[1] // 2 * 2].reshape(2 * len(by_chain), -1)
    spread = np.abs(halves - halves.mean())
    return max(each.mean(axis=1).var() / (each.var() or 1) for each in (halves, spread))
