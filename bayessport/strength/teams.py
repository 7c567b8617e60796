"""Recognising one team under the codes and names that different publishers give it."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from bayessport.core.errors import InputError, name_some, unknown_name
from bayessport.readers.cells import name_key

# Each entry lists the codes and names of one franchise.
type Synonyms = Sequence[Sequence[str]]


class Franchises:
    """Looks names up in a sport's synonyms, ignoring letter case, spacing and full stops."""

    def __init__(self, synonyms: Synonyms) -> None:
        self._owners: dict[str, set[str]] = {}
        for names in synonyms:
            for name in names:
                self._owners.setdefault(_fold(name), set()).add(_fold(names[0]))

    def key(self, name: object) -> str:
        """Return what all names of one franchise have in common."""
        owners = self._owners.get(_fold(name), set())
        return min(owners) if len(owners) == 1 else _fold(name)

    def keys(self, names: pd.Series) -> np.ndarray:
        """Return the `key` of every name."""
        codes, distinct = pd.factorize(names, use_na_sentinel=False)
        return np.array([self.key(name) for name in distinct], dtype=object)[codes]

    def among(self, name: object, teams: Iterable[object]) -> list[object]:
        """Return the `teams` that are the franchise `name`; more than one if it has moved."""
        teams = list(teams)
        found = [team for team in teams if self.key(team) == self.key(name)]
        if found:
            return found
        sharing = [team for team in teams if self.key(team) in self._owners.get(_fold(name), ())]
        if sharing:
            raise InputError(f"{str(name)!r} could be several teams, such as {name_some(sharing)}.")
        raise unknown_name("team", name, teams, "The ratings must cover both teams of every game.")


def _fold(name: object) -> str:
    return "".join(name_key(str(name)).replace(".", "").split())
