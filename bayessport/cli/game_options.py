"""Game files and the options for reading them, for every command that takes games."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from bayessport.cli.options import option
from bayessport.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class GameFiles:
    """What the user typed. `with_option_groups` makes each field a parameter of the command."""

    files: Annotated[
        list[str], Argument(help="Game files or URLs, or - for standard input.", metavar="FILES")
    ]
    season: Annotated[list[str] | None, option("Keep this season. Repeatable.", "SEASON")] = None
    since: Annotated[str | None, option("Keep games from this day on.", "DATE")] = None
    until: Annotated[str | None, option("Keep games through this day.", "DATE")] = None
    as_of: Annotated[str | None, option("Treat games after this day as unplayed.", "DATE")] = None
    alias: Annotated[
        list[str] | None,
        option("Rename a team, or all those in a file of two columns. Repeatable.", "OLD=NEW"),
    ] = None
    column: Annotated[
        list[str] | None,
        option("Name the column that plays a role, as in home=Host. Repeatable.", "ROLE=COLUMN"),
    ] = None
    day_first: Annotated[
        bool | None,
        Option("--day-first/--month-first", help="How to read a date such as 01/02/2024."),
    ] = None
    encoding: Annotated[
        str | None, option("For text that is not UTF-8, UTF-16 or Windows-1252.", "NAME")
    ] = None

    @property
    def paths(self) -> list[str]:
        """Whatever may name a file that is read."""
        return [*self.files, *(self.alias or [])]

    def read(self) -> "pd.DataFrame":
        """Read the games."""
        from bayessport.readers.games import read_games

        return read_games(
            self.files,
            season=self.season or None,
            since=self.since,
            until=self.until,
            as_of=self.as_of,
            **self._shared(),
        )

    def read_fixtures(self, source: Any, neutral: bool = False) -> "pd.DataFrame":
        """Read match-ups with the games' aliases, and those of their columns that it has."""
        from bayessport.readers.games import read_fixtures

        return read_fixtures(source, neutral=neutral, **self._shared())

    def _shared(self) -> dict[str, Any]:
        from bayessport.readers.games.teams import read_aliases

        aliases: dict[str, str] = {}
        for each in self.alias or []:
            if "=" not in each and (os.path.lexists(each) or "://" in each):
                aliases |= read_aliases(each, self.encoding)
            else:
                aliases |= [_split("--alias", "OLD=NEW or a file", each)]
        return {
            "aliases": aliases or None,
            "columns": dict(_split("--column", "ROLE=COLUMN", each) for each in self.column or []),
            "day_first": self.day_first,
            "encoding": self.encoding,
        }


def _split(name: str, form: str, text: str) -> tuple[str, str]:
    left, _, right = (part.strip() for part in text.partition("="))
    if not (left and right):
        raise InputError(f"{name} takes {form}, not {text!r}.")
    return left, right
