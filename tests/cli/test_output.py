import csv
import io
import json

import numpy as np
import pandas as pd
import pytest

from bayessport import read_games
from bayessport.cli import writers
from bayessport.cli.output import print_table

NAMES = ["=SUM(A1)", "+44", "-Stars", "@home", "'=quoted", "[red]Reds[/red] :smile:", "東京, FC"]
TABLE = pd.DataFrame(
    {
        "date": pd.to_datetime(["2024-01-13 00:00", None, "2024-01-14 19:30"]),
        "mean": [-1 / 3, np.nan, -1e-9],
        "games": [12, 3, 100],
    },
    index=pd.Index(["東京", "[b]x[/b]", "\x1b[31m"], name="team"),
)


@pytest.fixture
def printed(capsys):
    def run(*arguments):
        capsys.readouterr()
        print_table(*arguments)
        return capsys.readouterr().out

    return run


def test_text_is_aligned_and_literal(printed):
    assert printed(TABLE, "table", "[i]Title").splitlines() == [
        "[i]Title",
        "team      date                   mean  games",
        "────────  ───────────────────  ──────  ─────",
        "東京      2024-01-13           -0.333     12",
        "[b]x[/b]                                   3",
        r"\x1b[31m  2024-01-14T19:30:00   0.000    100",
    ]


def test_a_pipe_gets_whole_rows_however_narrow_the_terminal(printed, monkeypatch):
    wide = printed(TABLE, "table")
    monkeypatch.setenv("COLUMNS", "20")
    assert printed(TABLE, "table") == wide


def test_a_narrow_terminal_gets_blocks_of_columns(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setenv("COLUMNS", "30")
    monkeypatch.setenv("TERM", "xterm")
    writers.write_text(TABLE.reset_index(), terminal := Terminal(), None, keys=1)
    rows = [line.split() for line in terminal.getvalue().splitlines() if line.startswith("東京")]
    assert rows == [["東京", "2024-01-13"], ["東京", "-0.333", "12"]]


def test_json_is_valid_and_exact(printed):
    records = json.loads(printed(TABLE.assign(odds=np.inf), "json"))
    assert records[0] == {
        "team": "東京", "date": "2024-01-13", "mean": -1 / 3, "games": 12, "odds": None,
    }  # fmt: skip
    assert (records[1]["date"], records[1]["mean"]) == (None, None)
    assert json.loads(printed(TABLE[:0], "json")) == []


def test_csv_has_no_formulas_and_reads_back(printed):
    games = pd.DataFrame({"home": NAMES, "away": "Owls", "margin": -1 / 3, "=Stars": -2})
    text = printed(games, "csv")
    header, *rows = csv.reader(io.StringIO(text))
    assert header[-1] == "'=Stars"
    assert [row[0] for row in rows[:5]] == ["'=SUM(A1)", "+44", "'-Stars", "'@home", "''=quoted"]
    assert rows[0][2:] == [repr(-1 / 3), "-2"]
    again = read_games(io.StringIO(text))
    assert again.home.tolist() == NAMES
    assert again.margin.tolist() == games.margin.tolist()
