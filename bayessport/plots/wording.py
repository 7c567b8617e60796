"""How plots and pages put numbers and ratings into words."""

from typing import Any

from bayessport.ratings.fit import RatingsFit


def percent(probability: float) -> str:
    """Round to a whole percentage, without calling certain what is not.

    Examples
    --------
    >>> [percent(each) for each in (0, 0.001, 0.256, 0.999, 1)]
    ['0%', '<1%', '26%', '>99%', '100%']
    """
    if 0 < probability <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= probability < 1 else f"{probability:.0%}"


def rating_unit(source: Any) -> str:
    """Say what a rating measures, as far as `source`, a fit or a table, tells."""
    if not isinstance(source, RatingsFit):
        return "Rating"
    unit = "points of margin" if source.options.outcome == "margin" else "log-odds of winning"
    return f"Rating ({unit})"


def interval_name(source: Any, ci_prob: float) -> str:
    """Name the intervals of a fit or model. A table does not record their probability."""
    if hasattr(source, "columns"):
        return "intervals"
    classical = isinstance(source, RatingsFit) and source.options.method == "mle"
    return f"{100 * ci_prob:g}% {'confidence' if classical else 'credible'} intervals"
