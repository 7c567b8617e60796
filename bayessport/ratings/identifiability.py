"""Naming the covariates and players whose effects the games cannot reveal."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsmr

from bayessport.core.errors import InputError
from bayessport.core.notes import note
from bayessport.ratings.matchups import NOBODY, Matchups


def check_identifiable(matchups: Matchups) -> None:
    """Refuse a covariate that other terms explain, and say if players never change."""
    for position, name in enumerate(matchups.covariate_names):
        if reason := _redundancy(matchups, position):
            raise InputError(
                f"The covariate {name!r} cannot be identified: {reason}. Leave it out."
            )
    teams = np.r_[matchups.home, matchups.away]
    for role, lineup in matchups.lineups.items():
        players = np.r_[lineup.home, lineup.away]
        pairs = np.unique(np.stack([teams, players])[:, players != NOBODY], axis=1)
        if all(len(np.unique(side)) == len(side) for side in pairs):
            note(
                f"The effects of {role} cannot be identified: no team ever changed its {role}. "
                "Only the priors divide each team's strength between the two."
            )


def _redundancy(matchups: Matchups, position: int) -> str:
    values = matchups.covariates[:, position]
    if not values.any():
        return "it is zero, or the same for both sides, in every game"
    home, teams = matchups.columns("home_advantage"), matchups.columns("rating")
    earlier = sparse.csr_array(matchups.covariates[:, :position])
    suspects = {
        "it is the same thing as home advantage": [home],
        "it follows from the covariates before it": [home, earlier],
        "it follows from which teams are playing, as their ratings do": [home, earlier, teams],
    }
    return next((why for why, terms in suspects.items() if _explains(terms, values)), "")


def _explains(terms: list[sparse.csr_array], values: np.ndarray) -> bool:
    matrix = sparse.hstack(terms, format="csr")
    lengths = np.sqrt(matrix.power(2).sum(axis=0))
    matrix = matrix @ sparse.diags_array(1 / np.where(lengths > 0, lengths, 1))
    residual = lsmr(matrix, values, atol=1e-10, btol=1e-8, maxiter=500)[3]
    return bool(residual < 1e-6 * np.linalg.norm(values))
