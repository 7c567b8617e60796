"""Two small leagues for trying things out. Both can go straight into `fit_ratings`."""

import pandas as pd

from bayessport.core.notes import quiet
from bayessport.readers.games import read_games

# Each row is a home team's wins and losses against the visitors, in the same order.
_AL_EAST_1987 = {
    "Milwaukee": "--- 4-3 4-2 4-3 6-1 4-2 6-0",
    "Detroit": "3-3 --- 4-2 4-3 6-0 6-1 4-3",
    "Toronto": "2-5 4-3 --- 2-4 4-3 4-2 6-0",
    "New York": "3-3 5-1 2-5 --- 4-3 4-2 6-1",
    "Boston": "5-1 2-5 3-3 4-2 --- 5-2 6-0",
    "Cleveland": "2-5 3-3 3-4 4-3 4-2 --- 2-4",
    "Baltimore": "2-5 1-5 1-6 2-4 1-6 3-4 ---",
}


def al_east_1987() -> pd.DataFrame:
    """Return the 273 games between baseball's American League East teams in 1987.

    The counts are from Agresti, *Categorical Data Analysis*, 2nd edition, Table 10.11. They
    have home sides and results, but no scores or dates.

    Examples
    --------
    >>> len(al_east_1987())
    273
    """
    games = [
        (home, away, result)
        for home, records in _AL_EAST_1987.items()
        for away, record in zip(_AL_EAST_1987, records.split(), strict=True)
        if away != home
        for result, count in zip((1.0, 0.0), record.split("-"), strict=True)
        for _ in range(int(count))
    ]
    with quiet():
        return read_games(pd.DataFrame(games, columns=["home", "away", "result"]))


def quidditch_cup() -> pd.DataFrame:
    """Return four games of the 1995-96 Quidditch Cup, a textbook example with no home side.

    Examples
    --------
    >>> list(quidditch_cup()["home_score"])
    [200.0, 240.0, 230.0, 190.0]
    """
    games = [
        ("Gryffindor", "Slytherin", 200, 20),
        ("Hufflepuff", "Gryffindor", 240, 230),
        ("Hufflepuff", "Ravenclaw", 230, 210),
        ("Gryffindor", "Ravenclaw", 190, 40),
    ]
    table = pd.DataFrame(games, columns=["home", "away", "home_score", "away_score"])
    with quiet():
        return read_games(table.assign(neutral=True))
