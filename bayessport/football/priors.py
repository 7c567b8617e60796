"""Which rows borrow from which: the features behind each table's prior mean.

Every number beside a block of features is the prior standard deviation of its weights, in
log-odds. Offsets are common knowledge of the game, and matter only where there is little data.
"""

import numpy as np

from bayessport.football import contexts, field, outcomes
from bayessport.football.contexts import (
    GROUP_LEAD,
    IS_FINE,
    IS_LATE,
    STAGE_BEGINS,
    STAGE_HALF,
    STAGES,
)
from bayessport.football.counts import Counts
from bayessport.football.smoothing import SmoothRows, cross, stack_features, steps

_LEAD = steps(GROUP_LEAD, 0)
# Whether a team needs two scores, needs a touchdown, trails at all, and leads.
_NEEDS = steps(GROUP_LEAD, 0, [-8, -3, 0, 1])
_KICK_WINS = np.isin(GROUP_LEAD, [-2, 0])
# In log-odds, how much less often a team lets time run out where it could kick.
_IN_RANGE_CARE = 2.0
_BY_LEAD = (STAGES, contexts.LEADS)

# Stages pooled into periods that share their fourth-down choices.
_PERIOD_STAGE = contexts.stage_of(
    np.repeat([1, 2], [3, 8]), np.array([12, 120, 1800, 20, 60, 120, 180, 300, 600, 900, 1800])
)
PERIOD = np.searchsorted(_PERIOD_STAGE, np.arange(STAGES))
# Stages in which a team may kick before fourth down, or kneel until the half ends.
LAST_KICK_STAGES = np.flatnonzero(STAGE_BEGINS <= 40)
KNEEL_STAGES = np.flatnonzero(STAGE_BEGINS <= 144)


def _within(half: int, *seconds: int) -> np.ndarray:
    """Return (stages, 1, features): whether each stage is in the last `seconds` of a half."""
    return ((half == STAGE_HALF[:, None]) & (STAGE_BEGINS[:, None] <= seconds))[:, None] * 1.0


def _each_stage(half: int) -> np.ndarray:
    return _within(half, *STAGE_BEGINS[half == STAGE_HALF])


def plays(counts: Counts) -> SmoothRows:
    """Fit the outcomes of runs, passes and penalties at each spot."""
    down = steps(field.DOWN, 2)
    far = np.log(field.DISTANCE / 6)[:, None]
    near = np.log(np.minimum(field.YARDS, 20) / 20)[:, None]
    features = stack_features(
        (field.SPOTS,),
        (3.0, 1),
        (0.4, down),
        (1.0, far),
        (0.4, steps(field.DISTANCE, 7, field.DISTANCE_KNOTS[1:])),
        (0.2, cross(down, far)),
        (1.0, np.log(field.YARDS / 40)[:, None]),
        (0.5, np.log((100 - field.YARDS) / 60)[:, None]),
        (0.2, steps(field.LINE, 40)),
        (0.7, np.log((field.LINE + 1) / 30)[:, None]),
        (0.5, (field.DISTANCE == field.YARDS)[:, None]),
        (0.15, cross(near, np.hstack([far, down]))),
    )
    possible = outcomes.possible(field.DISTANCE, field.YARDS)
    rare = np.isin(outcomes.FAMILY, ["safety", "return_touchdown", "turnover"])
    offset = -2.0 * rare - 6.0 * (outcomes.FAMILY == "forced_safety")
    return SmoothRows.fit(counts["plays"], features, possible, offset)


def punts(counts: Counts) -> SmoothRows:
    """Fit the outcomes of punts from each yard knot."""
    yards = field.YARD_KNOTS
    features = stack_features(
        yards.shape,
        (2.0, 1),
        (1.0, (yards[:, None] - 60) / 30),
        (0.6, steps(yards[:, None], 62, yards[8:])[:, 0]),
    )
    possible = outcomes.possible(np.minimum(10, yards), yards, punt=True)
    usual = (outcomes.FAMILY == "turnover") & (outcomes.SIZE >= 30)
    offset = 4.0 * usual - 2.0 * np.isin(outcomes.FAMILY, ["touchdown", "forced_safety"])
    return SmoothRows.fit(counts["punts"], features, possible, offset)


def field_goals(counts: Counts) -> SmoothRows:
    """Fit the results of field goal attempts from each yard line."""
    yards = np.arange(1, outcomes.LONGEST_FIELD_GOAL + 1)[:, None]
    bends = np.maximum(yards - np.array([10, 20, 30, 40]), 0) / 10
    features = stack_features((len(yards),), (1.5, 1), (0.5, (yards - 20) / 10), (0.25, bends))
    # Past 58 yards a kick is tried only in the best conditions, so the record flatters it.
    good = 4 - yards / 10 - 0.2 * np.maximum(yards - 40, 0)
    return SmoothRows.fit(counts["field_goals"], features, offset=good * [1, 0, 0] - [0, 0, 3])


def kickoffs(counts: Counts) -> SmoothRows:
    """Fit where the receivers start after each type of kickoff."""
    start = -np.abs(field.YARD_KNOTS - 75) / 12
    features = stack_features((3,), (2.0, 1), (1.5, np.eye(3)[:, 1:]))
    return SmoothRows.fit(counts["kickoffs"], features, offset=np.append(start, [-4, -5]))


def tries(counts: Counts) -> SmoothRows:
    """Fit the results of extra points and two-point tries."""
    return SmoothRows.fit(counts["tries"], np.eye(2), offset=np.array([[3, 0, -4], [0, 0, -5]]))


def try_choices(counts: Counts) -> SmoothRows:
    """Fit how often teams go for two, by their lead, before and in the fourth quarter."""
    fourth, lead = np.arange(2)[:, None, None], np.eye(len(contexts.TRY_LEADS))
    features = stack_features(
        (2, len(lead)), (1.0, 1), (1.0, fourth), (1.0, lead), (1.5, fourth * lead)
    )
    return SmoothRows.fit(counts["try_choices"], features, offset=np.array([3, 0]))


def fourth_downs(counts: Counts) -> SmoothRows:
    """Fit the choice to go, punt or kick, by period, lead and spot."""
    by_stage = counts["choices"][:, :, field.FOURTH_DOWNS]
    pooled = np.add.reduceat(by_stage, np.flatnonzero(np.diff(PERIOD, prepend=-1)))
    yards, distance = field.YARDS[field.FOURTH_DOWNS], field.DISTANCE[field.FOURTH_DOWNS]
    far, zone = np.log(distance / 5)[:, None], steps(yards, 41, [20, 41, 62])
    first = _within(1, 12, 120)[_PERIOD_STAGE, :, None]
    second = _within(2, 20, 60, 120, 180, 300, 600, 900, 1800)[_PERIOD_STAGE, :, None]
    lead = _LEAD[:, None]
    features = stack_features(
        pooled.shape[:-1],
        (2.0, 1),
        (1.0, far),
        (0.4, steps(distance, 4)),
        (0.9, steps(yards, 41, [3, 6, 12, 20, 28, 33, 36, 39, 42, 46, 52, 60, 70, 82])),
        (0.3, cross(zone, far)),
        (0.3, lead),
        (0.7, first),
        (0.7, cross(first, zone)),
        (0.5, second),
        (0.7, cross(second[..., [0, 2, 3, 4, 5, 6]], lead)),
        (0.5, cross(cross(second[..., [4]], _NEEDS[:, None]), np.hstack([zone, far]))),
    )
    possible = np.stack([yards > 0, yards >= 27, yards <= outcomes.LONGEST_FIELD_GOAL], axis=1)
    offset = np.stack(
        [-far[:, 0], np.clip((yards - 34) / 5, -3, 3), np.clip((41 - yards) / 5, -3, 2)], axis=1
    )
    kick_wins = second[..., 2] * _KICK_WINS[:, None] * (yards <= contexts.CLOSE_RANGE)
    return SmoothRows.fit(pooled, features, possible, offset + kick_wins[..., None] * [0, 0, 4])


def last_kicks(counts: Counts) -> SmoothRows:
    """Fit the choice to kick before fourth down, by stage, lead and yard knot."""
    yards = field.YARD_KNOTS
    early = (field.DOWN < 4)[:, None] & np.equal.outer(
        field.nearest_yard_knot(field.YARDS), np.arange(len(yards))
    )
    table = early.T @ counts["choices"][LAST_KICK_STAGES][..., ::2]
    seconds = STAGE_BEGINS[LAST_KICK_STAGES, None, None]
    second = (STAGE_HALF[LAST_KICK_STAGES] == 2)[:, None, None, None]
    needed = second & (_KICK_WINS | (GROUP_LEAD == -3))[:, None, None]
    features = stack_features(
        table.shape[:-1],
        (2.0, 1),
        (1.0, steps(seconds, 8)),
        (0.7, steps(yards, 28, [35, 42, 50])),
        (0.7, ~second * steps(yards, 28, [2, 7, 20])),
        (1.0, needed * steps(seconds, 8)),
        (1.0, second * np.eye(contexts.LEADS)[:, None]),
    )
    last_chance = needed & (seconds[..., None] <= 4)
    kick = 2 - 2.5 * np.log2(seconds / 4)[..., None] + 3 * last_chance - 5 * (second & ~needed)
    kick = kick - 4 * (yards[:, None] > contexts.KICKING_RANGE)
    possible = np.stack([yards > 0, yards <= outcomes.LONGEST_FIELD_GOAL], axis=1)
    return SmoothRows.fit(table, features, possible, kick * [0, 1])


def kneel_outs(counts: Counts) -> SmoothRows:
    """Fit the choice to kneel until the half ends."""
    table = counts["kneel_outs"][KNEEL_STAGES]
    stage, group, in_range, spare = np.indices(table.shape[:-1])[..., None]
    seconds, second = STAGE_BEGINS[KNEEL_STAGES][stage], STAGE_HALF[KNEEL_STAGES][stage] == 2
    short_by = np.maximum(seconds - contexts.PLAY_CLOCK * spare - 4, 0)
    lead, left = GROUP_LEAD[group], np.log(seconds / 20)
    leading, hopeful = second & (lead > 0), second & (lead < 0) & (lead >= -8)
    role = np.concatenate(
        [~second, leading, second & (lead == 0), hopeful, second & (lead < -8)], axis=-1
    )
    about = np.concatenate(
        [np.ones_like(left), left, in_range, short_by > 0, short_by > 20], axis=-1
    )
    features = stack_features(
        table.shape[:-1],
        (1.2, cross(role, about)),
        (0.5, ~second * steps(seconds[..., 0], 20)),
        (0.3, cross(role[..., :2], steps(lead[..., 0], 0))),
    )
    kneel = np.where(
        leading, np.where(short_by == 0, 3, -2 - short_by / 8), -1 - seconds / 15 - 4 * in_range
    )
    return SmoothRows.fit(table, features, offset=(kneel - 5 * hopeful) * [0, 1])


def context_features() -> np.ndarray:
    """Return the features of the tilt that each stage and lead puts on the kinds of outcome."""
    periods = np.concatenate([_within(1, 120), _within(2, 120, 300, 900, 1800)], axis=-1)
    return stack_features(
        _BY_LEAD,
        (0.3, 1),
        (0.03, _LEAD),
        (0.15, _each_stage(1)[..., :-1]),
        (0.08, _each_stage(2)),
        (0.07, cross(periods, _LEAD)),
        (0.25, cross(_within(2, 12, 40, 120, 300), _NEEDS[:, 1:])),
    )


def durations(counts: Counts, clock: int) -> SmoothRows:
    """Fit how many slices a play takes, by stage and lead, for one of `contexts.CLOCKS`."""
    seconds = 30 if clock < contexts.STOPPED else 9 if clock == contexts.CHANGE else 5
    periods = np.concatenate([_within(1, 120, 1800), _within(2, 40, 120, 300, 900, 1800)], axis=-1)
    features = stack_features(
        _BY_LEAD,
        (2.0, (contexts.STAGE_STEP[:, None, None] == [4, 6, 12, 20])),
        (0.6, _each_stage(1)),
        (0.5, _each_stage(2)),
        (0.6, cross(periods[..., 2:], _NEEDS)),
        (0.2, cross(periods[..., :2], _NEEDS)),
    )
    possible, offset = _lags(seconds)
    if clock not in (0, contexts.STOPPED, contexts.CHANGE):
        offset[:, contexts.EXPIRES] -= _IN_RANGE_CARE
    return SmoothRows.fit(counts["durations"][clock], features, possible[:, None], offset[:, None])


def late_durations(counts: Counts) -> SmoothRows:
    """Fit how long plays in bounds take late in the game, and who then calls a timeout."""
    table = counts["late_durations"][IS_LATE]
    stage, group, zone, has = np.indices(table.shape[:-1])
    seconds, lead = STAGE_BEGINS[IS_LATE][stage], GROUP_LEAD[group]
    waiting = _KICK_WINS[group] & (zone == 2)
    role = np.stack([(lead < 0) & ~waiting, (lead == 0) & ~waiting, (lead > 0) | waiting], axis=-1)
    about = np.stack([zone > 0, has // 2, has % 2, np.log(seconds / 100), seconds > 120], axis=-1)
    features = stack_features(
        table.shape[:-1],
        (1.5, role),
        (0.6, cross(role, about)),
        (1.0, waiting[..., None] * np.stack([zone > 0, seconds <= 40], axis=-1)),
        (0.5, steps(seconds, 100)),
        (0.6, steps(lead, 0, [-16, -8, -3, 4, 9, 17])),
    )
    possible, offset = (each[IS_LATE][stage] for each in _lags(30))
    possible[..., contexts.OWN_TIMEOUT], possible[..., contexts.OTHER_TIMEOUT] = has // 2, has % 2
    offset[..., contexts.EXPIRES] -= _IN_RANGE_CARE * zone * (lead >= -3) * (lead <= 0)
    return SmoothRows.fit(table, features, possible, offset)


def _lags(seconds: float) -> tuple[np.ndarray, np.ndarray]:
    """Return each stage's possible durations, and offsets for plays of about `seconds`."""
    lag = np.arange(len(contexts.DURATIONS))
    possible = lag <= contexts.STAGE_MOST_LAG[:, None]
    possible[:, contexts.EXPIRES] = contexts.STAGE_CAN_EXPIRE
    usual = np.where(IS_FINE, seconds, 25)[:, None]
    offset = -np.abs(lag * contexts.STAGE_STEP[:, None] - usual) / (usual / 2)
    offset[:, contexts.EXPIRES] = 2 - 3 * STAGE_BEGINS / seconds
    offset[:, contexts.OWN_TIMEOUT :] = 0
    return possible, offset
