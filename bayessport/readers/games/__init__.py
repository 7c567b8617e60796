"""Game results and fixtures, in any layout, to one tidy table. See docs/input.md.

`roles` matches a table to one of the `layouts`. `listing` reads its `teams`, `days`, `sides` and
`results`, without the `voids`. `reading` joins the listings and drops their `repeats`.
"""

from bayessport.readers.games.reading import NoResultsError, read_fixtures, read_games

__all__ = ["NoResultsError", "read_fixtures", "read_games"]
