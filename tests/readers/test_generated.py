"""Known games and moves, saved in every way at once, are read as they were or are refused.

A file with nothing wrong or ambiguous in it must be read. One with a junk cell must be refused,
by that cell's row.
"""

import csv
import io
import random
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from bayessport import InputError, read_games
from bayessport.readers.transitions import read_transitions

NAMES = [
    "NA",
    "007",
    "None",
    "a,b",
    'The "Ones"',
    "=1+1",
    "Köln",
    "x;y",
    "Home",
    "São Paulo",
    "Bye",
]
JUNK = ["two", "#DIV/0!", "1..2", "inf", "3 or 4", "1-"]
CLEAR_DATES = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%a %d %b %Y", "%B %d, %Y", "%Y%m%d", "%d-%b-%y"]
# With what settles each, where its own dates do not.
OPEN_DATES = {"%d/%m/%Y": True, "%m/%d/%Y": False, "%d/%m/%y": True, "%m-%d-%y": False}
OPEN_DATES |= {"%y/%m/%d": False}
TITLES = [[], [["Our league"], []], [["Exported:", "today"]], [[], ["Results, by round", "", ""]]]
LAYOUTS = [
    {"Home Team": "home", "Away Team": "away", "HG": "ours", "AG": "theirs"},
    {"visitor": "away", "visitor_pts": "theirs", "host": "home", "host_pts": "ours"},
    {"Team": "away", "Opponent": "home", "Site": "road", "GF": "theirs", "GA": "ours"},
]


@dataclass
class Saved:
    content: bytes
    junk_row: int | None

    def read(self, reader, **options):
        return reader(io.BytesIO(self.content), **options)


def save(dice, frame):
    """Write a frame as some person or program might, one time in four with a junk number."""
    separator = dice.choice(",;\t|")
    point = dice.choice(".," if separator in ";\t" else ".")
    labels = dice.sample(list(frame), frame.shape[1])
    case = dice.choice([str, str.upper, str.lower, " {} ".format])
    header = [case(label) for label in labels]
    lines, junk_row = [*dice.choice(TITLES), header], None
    spoiled = dice.randrange(4 * len(frame))
    for at, record in enumerate(frame[labels].to_numpy(dtype=object)):
        numbers = [place for place, cell in enumerate(record) if not isinstance(cell, str)]
        row = [dice.choice(["{}", "{}", " {}", "{} "]).format(cell) for cell in record]
        for place in numbers:
            row[place] = row[place].replace(".", point)
        if at == spoiled:
            row[dice.choice(numbers)], junk_row = dice.choice(JUNK), len(lines) + 1
        lines.append(row + [""] * dice.choice([0, 0, 0, 2]))
        lines += dice.choice([[]] * 8 + [[[]], [[""] * len(row)], [header], [["Round two"]]])
    text = io.StringIO(newline="")
    csv.writer(
        text,
        delimiter=separator,
        lineterminator=dice.choice(["\n", "\r\n", "\r"]),
        quoting=dice.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ).writerows(lines)
    encoding = dice.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    return Saved(text.getvalue().encode(encoding), junk_row)


def some_games(dice):
    size, first = (
        dice.randint(1, 12),
        pd.Timestamp("2013-08-01") + pd.Timedelta(dice.randrange(4000), "D"),
    )
    days = sorted(dice.sample(range(dice.choice([15, 300, 1500])), size))
    return pd.DataFrame(
        [
            (first + pd.Timedelta(day, "D"), *dice.sample(NAMES, 2), *dice.sample(range(30), 2))
            for day in days
        ],
        columns=["date", "home", "away", "ours", "theirs"],
    )


@pytest.mark.parametrize("seed", range(150))
def test_games(seed, capsys):
    dice = random.Random(seed)
    truth, layout = some_games(dice), dice.choice(LAYOUTS)
    style = dice.choice([*CLEAR_DATES, *OPEN_DATES])
    table = truth.assign(road="A")[list(layout.values())].set_axis(list(layout), axis=1)
    saved = save(dice, table.assign(Date=truth["date"].dt.strftime(style)))
    if saved.junk_row:
        with pytest.raises(InputError, match=f"row {saved.junk_row}, "):
            saved.read(read_games, day_first=OPEN_DATES.get(style))
        return
    try:
        games = saved.read(read_games)
        said = capsys.readouterr().err
    except InputError as error:
        games, said = None, str(error)
    if games is None or games["date"].isna().all():
        assert style in OPEN_DATES, said
        assert "day_first=" in said
        games = saved.read(read_games, day_first=OPEN_DATES[style])
    found = games[["date", "home", "away", "home_score", "away_score"]]
    assert found.to_numpy().tolist() == truth.to_numpy().tolist()
    assert not games["neutral"].any()


@pytest.mark.parametrize("seed", range(100))
def test_transitions(seed):
    dice = random.Random(seed)
    truth = [
        (*dice.choices(NAMES, k=2), dice.randint(-40, 40) / 4, dice.randrange(2000))
        for _ in range(dice.randint(1, 12))
    ]
    labels = dice.choice(
        [["state", "next state", "reward", "count"], ["From", "To", "Reward", "N"]]
    )
    saved = save(dice, pd.DataFrame(truth, columns=labels))
    if saved.junk_row:
        with pytest.raises(InputError, match=f"row {saved.junk_row}, "):
            saved.read(read_transitions)
        return
    moves = saved.read(read_transitions)
    states = np.array(moves.states)
    found = zip(
        states[moves.state], states[moves.next_state], moves.reward, moves.count, strict=True
    )
    assert list(found) == truth
