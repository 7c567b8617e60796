"""A baseball posterior as labelled arrays: what ArviZ is shown, and what is saved."""

from typing import TYPE_CHECKING

import numpy as np

from bayessport.baseball.contexts import CONTEXTS, LEADS, SHAPE, SIDES, STAGES
from bayessport.baseball.counts import outcome_labels
from bayessport.baseball.posterior import Posterior
from bayessport.core.summary import label_draws, stack_draws

if TYPE_CHECKING:
    import xarray as xr

_CONTEXTS = {"batting": list(SIDES), "stage": list(STAGES), "lead": list(LEADS)}


def posterior_tree(posterior: Posterior, run_expectancy: "xr.DataArray") -> "xr.DataTree":
    """Label the draws."""
    import xarray as xr

    by_outcome = {"outcome": outcome_labels()}
    draws = {
        "probability": label_draws(posterior.rows, by_outcome),
        "level": label_draws(posterior.level),
        "tilt": label_draws(posterior.tilts.reshape(*SHAPE, -1), _CONTEXTS),
        "run_expectancy": run_expectancy,
    }
    constants = xr.Dataset({"worth": ("outcome", posterior.worth)}, by_outcome)
    groups = {"posterior": xr.Dataset(draws), "constant_data": constants}
    # A copy, so that editing it cannot change the model.
    return xr.DataTree.from_dict(groups).copy(deep=True)


def posterior_from(tree: "xr.DataTree") -> Posterior:
    """Undo `posterior_tree`."""
    draws = tree["posterior"].to_dataset().sel({"outcome": outcome_labels(), **_CONTEXTS})
    rows, level, tilts = (
        np.ascontiguousarray(stack_draws(draws[name])) for name in ("probability", "level", "tilt")
    )
    worth = tree["constant_data"].to_dataset()["worth"].sel(outcome=outcome_labels())
    return Posterior(rows, level, tilts.reshape(CONTEXTS, -1), worth.to_numpy())
