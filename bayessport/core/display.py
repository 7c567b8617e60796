"""How fits and results show themselves, as text and in a notebook."""

import html

import pandas as pd

from bayessport.core.notes import printable

_MOST_ROWS = 12


class Described:
    """Gives text and HTML representations from one description.

    A dataclass that inherits this needs ``repr=False``.
    """

    def _describe(self) -> tuple[str, list[str], pd.DataFrame | None]:
        """Return a title, a few sentences, and the table that a user would look at first."""
        raise NotImplementedError

    def __repr__(self) -> str:
        title, sentences, table = self._describe()
        lines = [title, *sentences]
        if table is not None:
            text = table.head(_MOST_ROWS).to_string(float_format="{:.3f}".format)
            lines += [*text.split("\n"), *_rest(table)]
        return "\n".join(map(printable, lines))

    def _repr_html_(self) -> str:
        title, sentences, table = self._describe()
        parts = [f"<strong>{html.escape(title)}</strong>", *map(_paragraph, sentences)]
        if table is not None:
            parts.append(table.head(_MOST_ROWS).to_html(float_format="{:.3f}".format, border=0))
            parts += map(_paragraph, _rest(table))
        # The classes stop Jupyter from reading dollar signs in names as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _paragraph(sentence: str) -> str:
    return f"<p>{html.escape(sentence)}</p>"


def _rest(table: pd.DataFrame) -> list[str]:
    return [f"... and {len(table) - _MOST_ROWS:,} more rows"] if len(table) > _MOST_ROWS else []
