"""The counts that define a football model. Counts from different games add up."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from bayessport.football import contexts, field, outcomes

type Counts = dict[str, np.ndarray]

CHOICES = ("go", "punt", "field_goal")
SPREADS = np.arange(-56, 57) / 2

LABELS: dict[str, Sequence[Any] | np.ndarray] = {
    "spot": [
        f"{d} and {n} at {y}"
        for d, n, y in zip(field.DOWN, field.DISTANCE, field.YARDS, strict=True)
    ],
    "yard_knot": field.YARD_KNOTS,
    "yard_line": np.arange(1, outcomes.LONGEST_FIELD_GOAL + 1),
    "outcome": outcomes.NAMES,
    "kind": list(outcomes.KINDS),
    "stage": contexts.STAGE_NAMES,
    "lead": contexts.GROUP_LEAD,
    "choice": CHOICES,
    "in_range": [0, 1],
    "zone": contexts.ZONES,
    "spare_downs": [0, 1, 2, 3],
    "kneels": [0, 1],
    "clock": contexts.CLOCKS,
    "duration": contexts.DURATIONS,
    "has_timeout": ["neither", "defence", "offence", "both"],
    "field_goal_result": outcomes.FIELD_GOAL_RESULTS,
    "kickoff": contexts.KICKOFFS,
    "kickoff_result": outcomes.KICKOFF_RESULTS,
    "fourth_quarter": [0, 1],
    "try_lead": contexts.TRY_LEADS,
    "try": ["extra_point", "two_point"],
    "try_result": outcomes.TRY_RESULTS,
    "spread": SPREADS,
    "winner": ["home", "away"],
    "moment": ["plays", "total"],
}
DIMENSIONS = {
    "plays": ("spot", "outcome"),
    "kinds": ("stage", "lead", "kind"),
    "attempts": ("stage", "lead", "spot"),
    "choices": ("stage", "lead", "spot", "choice"),
    "kneel_outs": ("stage", "lead", "in_range", "spare_downs", "kneels"),
    "punts": ("yard_knot", "outcome"),
    "field_goals": ("yard_line", "field_goal_result"),
    "kickoffs": ("kickoff", "kickoff_result"),
    "try_choices": ("fourth_quarter", "try_lead", "try"),
    "tries": ("try", "try_result"),
    "durations": ("clock", "stage", "lead", "duration"),
    "late_durations": ("stage", "lead", "zone", "has_timeout", "duration"),
    "home_games": ("winner",),
    "spread_games": ("spread", "winner"),
    # How much the team with the ball was favoured by, in each context.
    "offence_spreads": ("moment", "stage", "lead"),
}

# A running clock that stops sooner than this, at the price of a timeout, was stopped by it.
_TIMEOUT_SECONDS = 15
# No play takes this long: some are missing from the file.
_GAP_SECONDS = 120


def shape_of(name: str) -> tuple[int, ...]:
    """Return the shape of one table of counts."""
    return tuple(len(LABELS[dimension]) for dimension in DIMENSIONS[name])


def tally(plays: pd.DataFrame, games: pd.DataFrame) -> tuple[Counts, int]:
    """Count a reader's plays in regulation time. Also return how many could not be used."""
    plays = _with_next_snap(plays)
    plays = plays[plays["half"] <= 2]
    legal = plays["points"].isin([0, 1, 2, 3, 6, 7, 8, -2, -6, -7, -8])
    usable = plays["followed"] & legal & ~(plays["elapsed"] > _GAP_SECONDS)
    plays = plays[usable]
    plays = plays.assign(
        stage=contexts.stage_of(plays["half"].to_numpy(), plays["seconds"].to_numpy()),
        lead=np.where(plays["home_ball"], 1, -1) * plays["home_lead"],
        spread=np.where(plays["home_ball"], 1, -1) * games["spread"].to_numpy()[plays["game"]],
    )
    plays["group"] = contexts.lead_group(plays["lead"].to_numpy())
    counts = {name: np.zeros(shape_of(name)) for name in DIMENSIONS}
    _count_snaps(counts, plays[plays["phase"] == "snap"])
    _count_kickoffs(counts, plays[plays["phase"] == "kickoff"])
    _count_tries(counts, plays[plays["phase"] == "try"])
    _count_games(counts, games[games["finished"]])
    return counts, int((~usable).sum())


def _add(table: np.ndarray, *index: Any, weight: Any = 1.0) -> None:
    np.add.at(table, tuple(np.asarray(each).astype(int) for each in index), np.asarray(weight))


def _with_next_snap(plays: pd.DataFrame) -> pd.DataFrame:
    """Add the next snap of the half. After the last, take the file's word for what happened."""
    halves = [plays["game"], plays["half"]]
    names = [
        "down",
        "distance",
        "yards_to_goal",
        "home_ball",
        "seconds",
        "timeouts",
        "other_timeouts",
    ]
    snaps = plays[names].astype(float).where(plays["phase"] == "snap")
    following = plays.index.to_series().where(plays["phase"] == "snap").groupby(halves).shift(-1)
    upcoming = snaps.reindex(following.groupby(halves).bfill()).set_axis(plays.index)
    last, gain = upcoming["down"].isna(), plays["gain"].fillna(0)
    changes = (upcoming["home_ball"] != plays["home_ball"]).where(~last, plays["lost_ball"])
    reached = (plays["yards_to_goal"] - gain).clip(1, 99)
    runs_on = (plays["action"] != "kneel") & (plays["phase"] == "snap") | (plays["points"] != 0)
    plays_left = runs_on[::-1].groupby(halves).cummax()[::-1]
    return plays.assign(
        last=last,
        followed=plays["followed"] & (~last | plays["ends_half"].groupby(halves).transform("any")),
        changes_hands=changes.astype(bool),
        next_down=upcoming["down"].fillna((plays["down"] + 1).where(gain < plays["distance"], 1)),
        next_distance=upcoming["distance"],
        next_yards=upcoming["yards_to_goal"].fillna(
            reached.where(~plays["lost_ball"], 100 - reached)
        ),
        elapsed=(plays["seconds"] - upcoming["seconds"]).clip(lower=0),
        own_timeout=upcoming["timeouts"] < plays["timeouts"],
        other_timeout=upcoming["other_timeouts"] < plays["other_timeouts"],
        kneels_out=~plays_left & (plays["action"] == "kneel"),
    )


def _count_snaps(counts: Counts, snaps: pd.DataFrame) -> None:
    # A file does not say whether a flag on fourth down wiped out a kick or an attempt.
    snaps = snaps[(snaps["action"] != "penalty") | (snaps["down"] < 4)]
    timeouts = snaps["other_timeouts"].fillna(contexts.USUAL_TIMEOUTS).to_numpy()
    spare = contexts.spare_downs(snaps["stage"].to_numpy(), snaps["down"].to_numpy(), timeouts)
    in_range = snaps["yards_to_goal"] <= contexts.KICKING_RANGE
    _add(counts["kneel_outs"], snaps["stage"], snaps["group"], in_range, spare, snaps["kneels_out"])

    snaps = snaps[~snaps["kneels_out"]]
    spot = field.nearest_spot(*snaps[["down", "distance", "yards_to_goal"]].to_numpy().T)
    family, size = outcomes.classify(snaps)
    kicked = (snaps["action"] == "field_goal") | (snaps["points"] == 3)
    choice = np.select([snaps["action"] == "punt", kicked], [1, 2])
    snaps = snaps.assign(spot=spot, family=family, size=size)
    # The last slice has room for one snap, so a spike or a kneel before it is no choice at all.
    final = contexts.STAGE_ENDS[snaps["stage"]] == 0
    chosen = ~final | snaps["last"] | (choice > 0) | (snaps["points"] != 0)
    _add(counts["choices"], snaps["stage"], snaps["group"], spot, choice, weight=chosen)
    _count_attempts(counts, snaps[choice == 0])
    _count_punts(counts, snaps[(choice == 1) & (~snaps["last"] | (snaps["points"] != 0))])
    kicks = snaps[(choice == 2) & (snaps["yards_to_goal"] <= outcomes.LONGEST_FIELD_GOAL)]
    result = np.select([kicks["points"] > 2, kicks["points"] <= -6], [0, 2], default=1)
    _add(counts["field_goals"], kicks["yards_to_goal"] - 1, result)
    _count_durations(counts, snaps.assign(changes_hands=snaps["changes_hands"] | (choice > 0)))


def _count_attempts(counts: Counts, snaps: pd.DataFrame) -> None:
    spot, family, size = (snaps[name].to_numpy() for name in ("spot", "family", "size"))
    outcome, share = outcomes.share_out(family, size, field.DISTANCE[spot], field.YARDS[spot])
    _add(counts["plays"], spot[:, None], outcome, weight=share)
    stage, group = snaps["stage"].to_numpy(), snaps["group"].to_numpy()
    style = contexts.style_group(stage, group, field.YARDS[spot] <= contexts.CLOSE_RANGE)
    _add(counts["attempts"], stage, style, spot)
    _add(counts["kinds"], stage[:, None], style[:, None], outcomes.KIND[outcome], weight=share)
    known = snaps["spread"].notna().to_numpy()
    for moment, weight in enumerate([1.0, snaps["spread"][known]]):
        _add(counts["offence_spreads"][moment], stage[known], group[known], weight=weight)


def _count_punts(counts: Counts, punts: pd.DataFrame) -> None:
    knot = field.nearest_yard_knot(punts["yards_to_goal"].to_numpy())
    kept = ~punts["changes_hands"] & (punts["points"] == 0)
    # A punt's row serves every distance, so a muff's yards are counted as from fourth and ten.
    family = np.where(kept, "first_down", punts["family"])
    size = np.where(kept, punts["yards_to_goal"] - punts["next_yards"] - 10, punts["size"])
    yards = field.YARD_KNOTS[knot]
    outcome, share = outcomes.share_out(family, size, np.minimum(10, yards), yards)
    _add(counts["punts"], knot[:, None], outcome, weight=share)


def _count_durations(counts: Counts, snaps: pd.DataFrame) -> None:
    half, seconds, stage, group = (
        snaps[name].to_numpy() for name in ("half", "seconds", "stage", "group")
    )
    zone = contexts.zone_of(snaps["next_yards"].to_numpy())
    changes = snaps["changes_hands"] | (snaps["points"] != 0)
    stopped = snaps["family"].isin(outcomes.FAMILY[outcomes.STOPS_CLOCK])
    clock = np.select(
        [~contexts.IS_FINE[stage], changes, stopped],
        [0, contexts.CHANGE, contexts.STOPPED + (zone > 0)],
        default=zone,
    )
    running = clock < contexts.STOPPED

    arrives = contexts.slice_of(half, seconds - snaps["elapsed"].fillna(0).to_numpy())
    lag = contexts.slice_of(half, seconds) - arrives
    # Teams run the clock down to their last snap on purpose, however long that takes.
    lag = np.where((arrives == 1) & running, contexts.MOST_LAG, lag)
    lag = np.where(snaps["last"], contexts.EXPIRES, np.minimum(lag, contexts.STAGE_MOST_LAG[stage]))
    _add(counts["durations"], clock, stage, group, lag)

    prompt = snaps["elapsed"] <= _TIMEOUT_SECONDS
    used = [prompt & snaps["own_timeout"], prompt & snaps["other_timeout"]]
    lag = np.select(used, [contexts.OWN_TIMEOUT, contexts.OTHER_TIMEOUT], default=lag)
    has_timeout = (2 * (snaps["timeouts"] > 0) + (snaps["other_timeouts"] > 0)).to_numpy()
    known = snaps[["timeouts", "other_timeouts"]].notna().all(axis=1).to_numpy()
    late = contexts.IS_LATE[stage] & running & known
    _add(
        counts["late_durations"],
        *(each[late] for each in (stage, group, zone, has_timeout, lag)),
    )


def _count_kickoffs(counts: Counts, kicks: pd.DataFrame) -> None:
    kicks = kicks[~kicks["last"] | (kicks["points"] != 0)]
    kind = contexts.kickoff_type(kicks["stage"].to_numpy(), kicks["lead"].to_numpy())
    kind = np.where(kicks["free_kick"], 1, kind)
    knots, share = field.between(kicks["next_yards"].fillna(1).to_numpy(), field.YARD_KNOTS)
    lost = (kicks["points"] < 0) | kicks["changes_hands"]
    special = np.select([kicks["points"] >= 6, lost], [-1, -2])[:, None]
    _add(counts["kickoffs"], kind[:, None], np.where(special, special, knots), weight=share)


def _count_tries(counts: Counts, tries: pd.DataFrame) -> None:
    for_two = (tries["action"] == "two_point") | (tries["points"] == 2)
    context = contexts.try_context(tries["stage"].to_numpy(), tries["lead"].to_numpy())
    _add(counts["try_choices"], *context, for_two)
    _add(counts["tries"], for_two, np.select([tries["points"] > 0, tries["points"] < 0], [0, 2], 1))


def _count_games(counts: Counts, games: pd.DataFrame) -> None:
    home = (1 + np.sign(games["home_lead"].to_numpy(dtype=float))) / 2
    result, known = np.stack([home, 1 - home], axis=1), games["spread"].notna().to_numpy()
    counts["home_games"] += result[~games["neutral"]].sum(axis=0)
    spread = np.searchsorted(SPREADS, games["spread"][known].clip(SPREADS[0], SPREADS[-1]))
    _add(counts["spread_games"], spread, weight=result[known])
