"""Fit both likelihoods under both constraints, by NUTS and by the fast route, and compare them.

Run ``python models/bradley_terry/recipe.py [GAMES]``. With no file it uses the Quidditch Cup for
margins and the 1987 AL East for wins.
"""

import sys

import pandas as pd

import bayessport as bs


def compare(games: pd.DataFrame, outcome: str) -> pd.DataFrame:
    """Tabulate ratings, and one prediction, for each constraint and route."""
    home, away = games.loc[0, ["home", "away"]]
    columns = {}
    for constraint, reference in {"sum to zero": None, f"{away} = 0": away}.items():
        for method in ("nuts", "auto"):
            fit = bs.fit_ratings(
                games, outcome=outcome, reference=reference, method=method, dynamic=False, seed=1
            )
            print(f"{outcome}, {constraint}: {fit.diagnostics().verdict}")
            chance = pd.Series(
                {f"P({home} beats {away})": fit.predict(home, away)["p_home"].item()}
            )
            columns[constraint, fit.posterior.route] = pd.concat([fit.ratings()["mean"], chance])
    print(f"\n{fit.model.str_repr()}\n")
    return pd.DataFrame(columns)


def main(files: list[str]) -> None:
    leagues = {"margin": bs.examples.quidditch_cup(), "win": bs.examples.al_east_1987()}
    if files:
        games = bs.read_games(files)
        leagues = dict.fromkeys(leagues if games["home_score"].notna().any() else ["win"], games)
    for outcome, games in leagues.items():
        print(compare(games, outcome).round(2).to_string(), end="\n\n")


if __name__ == "__main__":
    main(sys.argv[1:])
