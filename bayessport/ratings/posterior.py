"""The draws of a rating fit as plain arrays, and their ArviZ form."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from bayessport.core.summary import label_draws, stack_draws

if TYPE_CHECKING:
    import xarray as xr


@dataclass(frozen=True)
class Posterior:
    """Draws by variable name, with the draws on the last axis.

    Attributes
    ----------
    draws
        For example ``rating`` as (teams, draws) and ``sigma`` as (draws,).
    labels
        For each variable that has levels, their names. The index's name is the dimension's.
    chains
        The draws are this many chains, one after another.
    route
        How they were made: "exact", "importance", "nuts", "mle", or a route for ratings over time.
    sample_stats
        What the sampler recorded for each draw, such as ``diverging``.
    facts
        Single numbers or strings about the route, such as ``pareto_k``.
    """

    draws: Mapping[str, np.ndarray]
    labels: Mapping[str, pd.Index]
    chains: int
    route: str
    sample_stats: Mapping[str, np.ndarray] = field(default_factory=dict)
    facts: Mapping[str, Any] = field(default_factory=dict)

    def __getitem__(self, name: str) -> np.ndarray:
        return self.draws[name]

    def __contains__(self, name: str) -> bool:
        return name in self.draws

    @property
    def count(self) -> int:
        """Draws over all chains."""
        return self.draws["rating"].shape[-1]

    def with_draws(self, **draws: np.ndarray) -> Self:
        """Add or replace variables."""
        return replace(self, draws={**self.draws, **draws})

    def to_tree(self) -> "xr.DataTree":
        """Return the groups ``posterior`` and ``sample_stats``."""
        import xarray as xr

        attrs = {"route": self.route, **self.facts}
        groups = {"posterior": xr.Dataset(self._labelled(self.draws), attrs=attrs)}
        if self.sample_stats:
            groups["sample_stats"] = xr.Dataset(self._labelled(self.sample_stats))
        return xr.DataTree.from_dict(groups)

    def _labelled(self, arrays: Mapping[str, np.ndarray]) -> "dict[str, xr.DataArray]":
        coords = {name: {str(at.name): at.to_numpy()} for name, at in self.labels.items()}
        return {
            name: label_draws(values, coords.get(name), self.chains)
            for name, values in arrays.items()
        }

    @classmethod
    def from_tree(cls, tree: "xr.DataTree", route: str = "nuts") -> Self:
        """Undo `to_tree`, or take in a sampler's output. Variables have at most one dimension."""
        group = tree["posterior"].to_dataset()
        variables = {str(name): each for name, each in group.data_vars.items() if each.ndim <= 3}
        labels = {
            name: pd.Index(each[dim].to_numpy(), name=dim)
            for name, each in variables.items()
            for dim in set(each.dims) - {"chain", "draw"}
        }
        stats = tree["sample_stats"].to_dataset() if "sample_stats" in tree.children else {}
        facts = {
            name: value.item() if isinstance(value, np.generic) else value
            for name, value in group.attrs.items()
            if "route" in group.attrs and name != "route"
        }
        return cls(
            draws={
                name: np.array(stack_draws(each), order="C") for name, each in variables.items()
            },
            labels=labels,
            chains=group.sizes["chain"],
            route=group.attrs.get("route", route),
            sample_stats={
                str(name): stack_draws(each)
                for name, each in stats.items()
                if each.ndim == 2 and each.dtype.kind in "biuf"
            },
            facts=facts,
        )
