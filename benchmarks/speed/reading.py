"""Reading games and printing tables, beside pandas, which checks and recognises nothing."""

import contextlib
import io
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from bayessport.cli.output import print_table
from bayessport.readers.games import read_fixtures, read_games
from benchmarks.harness import DATA, Row, time_call

REAL_FILES = (
    "nfl_pfr_2021.csv",
    "nfl_nflverse.csv",
    "soccer_international.csv",
    "ncaab_kaggle.csv",
)
SHAPES: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    "winner and loser only": lambda games: games.iloc[:, 1:3].set_axis(["winner", "loser"], axis=1),
    "three more columns": lambda games: games.assign(
        venue=games.home_team + " Park", week=games.index % 20, odds=games.index % 997 / 1000
    ),
}


def simulated_games(size: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    names = pd.array([f"Team {number} United" for number in range(350)], dtype="str")
    days = pd.array(pd.date_range("1990-01-01", periods=10_000).astype("str"))
    home = random.integers(350, size=size)
    return pd.DataFrame(
        {
            "date": days.take(np.sort(random.integers(len(days), size=size))),
            "home_team": names.take(home),
            "away_team": names.take((home + random.integers(1, 350, size=size)) % 350),
            "home_score": random.poisson(24, size),
            "away_score": random.poisson(21, size),
            "neutral": random.random(size) < 0.1,
        }
    )


def write_games(path: Path, size: int, separator: str, ragged: bool) -> Callable[[], object]:
    def write() -> None:
        simulated_games(size).to_csv(path, index=False, sep=separator)
        if ragged:
            with path.open("a") as file:
                file.write("Source: the league\n")

    return write


def write_shape(path: Path, shape: str) -> Callable[[], object]:
    return lambda: SHAPES[shape](simulated_games(1_000_000)).to_csv(path, index=False)


def reader(name: str, path: Path, options: dict[str, str]) -> Callable[[], object]:
    warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # pandas takes a footer for a game.
    read = {"games": read_games, "fixtures": read_fixtures, "pandas": pd.read_csv}[name]
    return lambda: read(path, **options)


def rereader(size: int) -> Callable[[], object]:
    block = read_games(simulated_games(min(size, 100_000)))
    games = pd.concat([block] * (size // len(block)), ignore_index=True)
    return lambda: read_games(games)


def printer(size: int, format: str, ours: bool) -> Callable[[], object]:
    names = pd.Index([f"Player {number}" for number in range(size)], name="team")
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(size, 8)), names)
    peers = {
        "table": lambda: print(table.to_string(float_format="%.3f")),
        "csv": lambda: print(table.to_csv()),
        "json": lambda: print(table.reset_index().to_json(orient="records", double_precision=15)),
    }

    def run() -> None:
        with contextlib.redirect_stdout(io.StringIO()):
            print_table(table, format) if ours else peers[format]()

    return run


def beside_pandas(job: str, path: Path, name: str = "games", repeats: int = 3, **peer: str) -> Row:
    ours = time_call(reader, name, path, {}, repeats=repeats)
    theirs = time_call(reader, "pandas", path, peer, repeats=repeats)
    return Row(job, ours, "pandas.read_csv", theirs)


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "games.csv"
        # Files are written in processes of their own, whose memory no later job inherits.
        time_call(write_games, path, 1_000_000, ",", False)
        yield beside_pandas("read_games, clean CSV of 1,000,000 rows", path)
        yield beside_pandas("read_fixtures, the same file", path, "fixtures")
        header, body = path.read_bytes().split(b"\n", 1)
        with path.open("wb") as file:
            file.writelines([header + b"\n", *[body] * 10])
        yield beside_pandas("read_games, clean CSV of 10,000,000 rows", path, repeats=1)
        for shape in SHAPES:
            time_call(write_shape, path, shape)
            yield beside_pandas(f"read_games, 1,000,000 rows, {shape}", path)
        time_call(write_games, path, 1_000_000, ";", True)
        yield beside_pandas("read_games, 1,000,000 rows, semicolons and a footer", path, sep=";")
    for name in REAL_FILES if DATA.is_dir() else ():
        yield beside_pandas(f"read_games, {name}", DATA / "games" / name)
    for size, repeats in ((272, 50), (10_000_000, 1)):
        timing = time_call(rereader, size, repeats=repeats)
        yield Row(f"read_games of its own output, {size:,} games", timing)
    for format, method in (("table", "to_string"), ("csv", "to_csv"), ("json", "to_json")):
        ours, theirs = (time_call(printer, 100_000, format, each) for each in (True, False))
        remark = "pandas rounds to 15 decimals" if format == "json" else ""
        yield Row(f"print 100,000 rows as {format}", ours, f"pandas {method}", theirs, remark)
