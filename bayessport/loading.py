"""Opening a saved fit of any kind."""

import pkgutil
from typing import Any

from bayessport.core.errors import InputError
from bayessport.core.files import PathLike
from bayessport.core.storage import read_saved

# By name, so that opening one kind of fit does not import the others.
_CLASSES = {
    "ratings": "bayessport.ratings.static:StaticFit",
    "dynamic ratings": "bayessport.ratings.dynamic.fit:DynamicFit",
    "chain": "bayessport.markov.chain:ChainFit",
    "baseball": "bayessport.baseball.model:BaseballModel",
    "football": "bayessport.football.model:FootballModel",
}


def load(path: PathLike) -> Any:
    """Open a fit that ``.save()`` wrote.

    Parameters
    ----------
    path : str or path
        The netCDF file.

    Returns
    -------
    object
        The rating fit, chain or sport model, able to do all that the original did.

    Raises
    ------
    InputError
        If the file is missing, cut short, not ours, or from a later release.
    """
    kind, tree, settings = read_saved(path)
    if kind not in _CLASSES:
        raise InputError(f"{path} holds a fit of the unknown kind {kind!r}. Upgrade bayessport.")
    try:
        return pkgutil.resolve_name(_CLASSES[kind]).from_saved(tree, settings)
    except KeyError as error:
        raise InputError(f"{path} is damaged: it lacks {error}.") from error
