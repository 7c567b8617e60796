"""Ratings on past days, with or without what later games showed."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from bayessport.core.limits import require_memory
from bayessport.core.progress import progress
from bayessport.ratings.dynamic.assumptions import Values
from bayessport.ratings.dynamic.kalman import (
    Settings,
    State,
    empty_trace,
    prior_state,
    run_filter,
)
from bayessport.ratings.dynamic.league import League
from bayessport.ratings.dynamic.passes import Memory, Plan
from bayessport.ratings.dynamic.smoother import Hindsight, run_smoother

# With cheap passes, the answer is averaged over up to this many draws of the scales.
_MOST_PASSES, _BUDGET_SECONDS, _SECONDS_PER_DAY = 200, 1.0, 1e-4


@dataclass(frozen=True)
class Question:
    """The ratings of `teams` at the end of `day`, against the mean of those of `baseline`."""

    day: float
    teams: np.ndarray
    baseline: np.ndarray


@dataclass(frozen=True)
class _View:
    """One question's ratings as sums over `effects`: own + experience * gain - baseline's mean."""

    effects: np.ndarray  # The teams, then the baseline's teams, then the gain from experience.
    experience: np.ndarray

    def ratings(self, by_effect: np.ndarray) -> np.ndarray:
        """Combine the rows of `by_effect` as effects combine into ratings."""
        count = len(self.experience)
        gained = np.multiply.outer(self.experience, by_effect[-1])
        return by_effect[:count] + gained - by_effect[count:-1].mean(axis=0)


def look_back(
    league: League, scales: Values, questions: list[Question], memory: Memory, hindsight: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean and standard deviation of each rating asked for, in order of the days."""
    views = [_view(league, question) for question in questions]
    touched = [np.unique(view.effects) for view in views]
    starts = np.r_[0, np.cumsum([len(each) for each in touched])]
    shape = (len(views), len(league.kind))
    asking = sparse.csr_array((np.ones(starts[-1]), np.concatenate(touched), starts), shape=shape)
    days = np.array([question.day for question in questions])
    rows, places = league.rows(questions=asking, asked=days, day_end=True)
    plan = Plan.of(league, rows, memory)
    require_memory("These ratings", 4 * plan.slots**2, "Ask only for active teams.")
    kept = len(rows.day) + sum(len(question.teams) for question in questions)
    advice = "Ask for fewer teams or dates, or for hindsight=False."
    require_memory("This history", hindsight * kept * plan.slots // 2, advice)

    free = league.assumptions.free(scales)
    passes = int(_BUDGET_SECONDS / (4 * plan.seconds + _SECONDS_PER_DAY * len(views)))
    points = free[:, : min(passes, _MOST_PASSES)] if passes >= 8 else free.mean(1, keepdims=True)
    settings = league.settings(points)
    moments = [
        _one_pass(plan, settings, which, views, places, hindsight)
        for which in range(points.shape[1])
    ]
    means, variances = np.swapaxes(moments, 0, 1)
    variance = variances.mean(axis=0).clip(0) + means.var(axis=0)
    if (offsets := league.offsets()).shape[1]:
        spread = league.blocks["rating"].start(scales, newcomer=0.0)[1]
        shares = np.concatenate([_offset_shares(offsets, question) for question in questions])
        variance += np.mean(np.square(spread)) * shares
    return means.mean(axis=0), np.sqrt(variance)


def _offset_shares(offsets: sparse.csr_array, question: Question) -> np.ndarray:
    """Return the variance that groups' offsets add to each rating, in units of one offset's."""
    shared, own = offsets[question.baseline].mean(axis=0), offsets[question.teams]
    return (own.sum(axis=1) - 2 * own @ shared + shared @ shared).clip(0)


def _view(league: League, question: Question) -> _View:
    teams = np.r_[question.teams, question.baseline]
    experience = league.careers["rating"].experience(teams, question.day + 1)
    own, typical = np.split(experience, [len(question.teams)])
    return _View(np.r_[teams, league.blocks["experience"].first], own - typical.mean())


def _one_pass(
    plan: Plan,
    settings: Settings,
    which: int,
    views: list[_View],
    places: np.ndarray,
    hindsight: bool,
) -> tuple[np.ndarray, np.ndarray]:
    rows, slot, slots, effects = plan.rows, plan.slot, plan.slots, len(plan.slot)
    state = prior_state(settings, which, slots)
    trace = empty_trace(rows, slots if hindsight else None)
    bounds = np.r_[0, places + 1, len(rows.day)]
    means, variances, links = [], [], []
    with progress("Looking back", 3 * len(rows.day)) as report:
        for view, first, stop in zip(views, bounds, bounds[1:], strict=False):
            run_filter(rows, first, stop, slot, settings, which, state, trace)
            link, variance = _covariances(view, state, slot)
            means.append(view.ratings(state.mean[view.effects]))
            variances.append(variance)
            if hindsight:
                links.append(link.astype(np.float32))
            report(stop)
        if not hindsight:
            return np.concatenate(means), np.concatenate(variances)

        run_filter(rows, bounds[-2], bounds[-1], slot, settings, which, state, trace)
        later = Hindsight(np.zeros(slots), np.zeros((slots, slots)), *np.zeros((2, effects)))
        for at in reversed(range(len(views))):
            run_smoother(rows, bounds[at + 1], bounds[at + 2], slot, trace, later)
            view, link = views[at], links.pop().astype(float)
            if slots:
                means[at] += link @ later.pull
                variances[at] -= np.sum(link @ later.information * link, axis=1)
            else:
                means[at] += view.ratings(link * later.own_pull[view.effects])
                variances[at] -= _independent(view, link**2 * later.own_information[view.effects])
            report(3 * len(rows.day) - 2 * bounds[at + 1])
    return np.concatenate(means), np.concatenate(variances)


def _covariances(view: _View, state: State, slot: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the ratings' covariances with the slots, and their variances.

    Without slots, the first is each effect's own variance.
    """
    if not len(state.occupant):
        return state.variance[view.effects], _independent(view, state.variance[view.effects])
    slots, count = slot[view.effects], len(view.experience)
    link = view.ratings(state.covariance[slots])
    own = link[np.arange(count), slots[:count]] + view.experience * link[:, slots[-1]]
    return link, own - link[:, slots[count:-1]].mean(axis=1)


def _independent(view: _View, variance: np.ndarray) -> np.ndarray:
    count = len(view.experience)
    baseline = view.effects[count:-1]
    share = np.isin(view.effects[:count], baseline) / len(baseline)
    shared = variance[count:-1].sum() / len(baseline) ** 2
    return variance[:count] * (1 - 2 * share) + view.experience**2 * variance[-1] + shared
