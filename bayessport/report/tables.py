"""The columns of a page's sortable tables: what each cell shows, and what it sorts by."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from bayessport.core.notes import printable
from bayessport.plots.wording import percent

type Kind = Literal["text", "number", "chance", "bar"]


@dataclass(frozen=True)
class Column:
    """One column. A `minor` one is left out on a narrow screen.

    `keys` are the numbers to sort by; without them, the texts are. A bar's `cells` are the
    percentages across its cell of zero, the lower bound, the mean and the upper bound.
    """

    heading: str
    kind: Kind
    cells: list
    keys: list[str] | None = None
    minor: bool = False


def text(heading: str, values: Iterable[object], minor: bool = False) -> Column:
    """Show names or words."""
    return Column(heading, "text", [printable(value) for value in values], minor=minor)


def ordered(heading: str, texts: Iterable[str], by: Iterable[float], minor: bool = False) -> Column:
    """Show short `texts`, which sort `by` numbers."""
    return Column(heading, "number", list(texts), _keys(by), minor)


def number(heading: str, values: pd.Series, style: str, minor: bool = False) -> Column:
    """Show numbers in a format such as ``.1f``."""
    return ordered(heading, (_formatted(value, style) for value in values), values, minor)


def bounds(
    heading: str, lower: pd.Series, upper: pd.Series, style: str, minor: bool = False
) -> Column:
    """Show intervals, which sort by their lower bounds. The `style` "%" is for probabilities."""
    texts = (
        "" if pd.isna(low) else f"{_formatted(low, style)} to {_formatted(high, style)}"
        for low, high in zip(lower, upper, strict=True)
    )
    return ordered(heading, texts, lower, minor)


def chance(heading: str, values: pd.Series, minor: bool = False) -> Column:
    """Show probabilities, shaded by their size."""
    return Column(heading, "chance", [_formatted(p, "%") for p in values], _keys(values), minor)


def bars(heading: str, table: pd.DataFrame) -> Column:
    """Draw each row's ``lower, mean, upper`` on one scale, with zero marked."""
    points = table[["lower", "mean", "upper"]].to_numpy(float)
    points = np.column_stack([np.zeros(len(points)), points])
    across = 100 * (points - points.min()) / (np.ptp(points) or 1)
    return Column(heading, "bar", across.round(1).tolist(), _keys(table["mean"]), minor=True)


def _formatted(value: float, style: str) -> str:
    if pd.isna(value):
        return ""
    return percent(value) if style == "%" else format(value, style).replace("-", "\N{MINUS SIGN}")


def _keys(values: Iterable[float]) -> list[str]:
    return ["" if pd.isna(value) else f"{value:.9g}" for value in values]
