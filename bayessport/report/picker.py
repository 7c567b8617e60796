"""What the match-up picker needs to give `RatingsFit.predict`'s answer for any two teams.

A table of every answer would grow with the square of the league: two million predictions for
1,400 players. So the page carries draws, which grow with the league itself. The fit is asked for
each team's part of the edge and for its link as a table; the browser adds, looks up and sorts::

    edge = strength[home] - strength[away] + venue[home]
    p_home = cdf((edge + win) / scale),  p_away = cdf((lose - edge) / scale)
"""

import base64
import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bayessport.core.notes import printable, quiet
from bayessport.core.summary import Interval
from bayessport.ratings.fit import RatingsFit
from bayessport.ratings.link import Link

# A team's draw takes two bytes up to this many in all, and one byte beyond.
_FINE_NUMBERS = 500_000
# Past this many, only some of the draws go into the page.
_MOST_NUMBERS = 8_000_000
# The link is tabulated at sinh of these steps: close together in the middle, far into the tails.
_REACH, _STEPS = 6.0, 801
_TAIL_SHAPES = 48


def picker_data(
    fit: RatingsFit, teams: pd.Index, interval: Interval, seed: int | None
) -> dict[str, Any]:
    """Return what ``picker.js`` reads, for match-ups among `teams` as they stand today."""
    with quiet():
        matchups = fit.encode(_probes(teams))
        predictor = fit.predictor(matchups, seed)
    hosting, forward, backward = (
        predictor.edges(matchups.take(slice(start, None, 3))) for start in range(3)
    )
    # Each team met the best one. The best met the second, so it is zero on that scale.
    strength = (forward - backward) / 2
    strength[0] = 0
    strength -= strength.mean(axis=0)
    level = (forward[:1] + backward[:1]) / 2
    advantage = hosting - forward
    if np.allclose(advantage, advantage[0]):
        advantage = advantage[:1]

    numbers = strength.size + advantage.size
    kept = slice(None, None, math.ceil(numbers / _MOST_NUMBERS))
    link, count = predictor.link, fit.posterior.count

    def packed(draws: Any, bits: int = 16) -> dict[str, Any]:
        rows = np.broadcast_to(draws, np.broadcast_shapes(np.shape(draws), (1, count)))
        return _pack(rows[:, kept], bits)

    def venue(at_home: bool, edge: np.ndarray) -> dict[str, Any]:
        shift = link.decisive(np.zeros((1, count)), np.array([at_home]))
        lines = {"win": shift - link.tie_width, "lose": -shift - link.tie_width}
        return {"edge": packed(edge, bits), **{name: packed(at) for name, at in lines.items()}}

    bits = 16 if numbers <= _FINE_NUMBERS else 8
    tables, shape = _cdf_tables(link)
    return {
        "teams": [printable(team) for team in teams],
        "draws": len(range(count)[kept]),
        "interval": {"prob": interval.prob, "kind": interval.kind},
        "strength": packed(strength, bits),
        "neutral": venue(False, level),
        "hosted": venue(True, level + advantage) if fit.schedule.has_home else None,
        "scale": packed(1.0 if link.sigma is None else link.sigma),
        "cdf": {"reach": _REACH, "tables": _pack(tables, 16), "of_draw": packed(shape)},
        "noise": None if link.sigma is None else packed(predictor.noise),
        "ties": bool(np.any(link.tie_width)),
    }


def _probes(teams: pd.Index) -> pd.DataFrame:
    """List three games for each team: at home, and on either side at a neutral site."""
    rival = teams[(np.arange(len(teams)) == 0).astype(int)]
    return pd.DataFrame(
        {
            "home": np.column_stack([teams, teams, rival]).ravel(),
            "away": np.column_stack([rival, rival, teams]).ravel(),
            "neutral": np.tile([False, True, True], len(teams)),
            "date": np.datetime64("NaT", "us"),
        }
    )


def _cdf_tables(link: Link) -> tuple[np.ndarray, np.ndarray | float]:
    """Tabulate the link at scale 1, once for each weight of tail, and say which serves a draw."""
    grid = np.sinh(np.linspace(-_REACH, _REACH, _STEPS))[None]
    standard = replace(link, sigma=None if link.sigma is None else 1.0)
    if link.nu is None:
        return standard.cdf(grid), 0.0
    weight = 1 / np.atleast_1d(link.nu)
    levels = np.linspace(weight.min(), weight.max(), _TAIL_SHAPES)
    nearest = np.abs(weight[:, None] - levels).argmin(axis=1)
    return replace(standard, nu=1 / levels[:, None]).cdf(grid), nearest.astype(float)


def _pack(rows: np.ndarray, bits: int) -> dict[str, Any]:
    """Encode each row as whole numbers of `step` above its `low`."""
    low = rows.min(axis=1, keepdims=True)
    step = np.ptp(rows, axis=1, keepdims=True) / (2**bits - 1)
    # A row that never varies needs no codes.
    codes = np.rint((rows - low) / np.where(step > 0, step, 1)) if step.any() else np.empty(0)
    return {
        "low": low.ravel().tolist(),
        "step": step.ravel().tolist(),
        "width": rows.shape[1],
        "bits": bits,
        "codes": base64.b64encode(codes.astype(f"<u{bits // 8}").tobytes()).decode(),
    }
