"""Users' text in a plot: shown as it was typed, in a font that has its letters, and cut to fit."""

import textwrap
from collections.abc import Iterable
from functools import cache

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from bayessport.core.notes import printable

NAME_LETTERS = 30


def shortened(name: object, letters: int = NAME_LETTERS) -> str:
    """Cut a long name in the middle, since similar names often differ only at the end.

    Examples
    --------
    >>> shortened("Borussia Mönchengladbach II", 16)
    'Borussia M…ch II'
    """
    text, tail = printable(name), letters // 3
    return text if len(text) <= letters else f"{text[: letters - tail - 1]}…{text[-tail:]}"


def narrowed(name: object, points: float, font: FontProperties) -> str:
    """Shorten a name until it is no wider than `points`."""
    text = shortened(name)
    # No letter is much wider than the font's size, so most names need no measuring.
    while len(text) > max(6, points / font.get_size_in_points()):
        if (width := width_of(text, font)) <= points:
            break
        text = shortened(name, max(6, min(len(text) - 1, int(len(text) * points / width))))
    return text


def literal(text: str) -> str:
    """Stop matplotlib from reading a pair of dollar signs as mathematics.

    Tick labels are made while drawing and do not inherit ``parse_math=False``.
    """
    return text.replace("$", r"\$") if mpl.rcParams["text.parse_math"] else text


def font_for(texts: Iterable[object], size: str | float = "small") -> FontProperties:
    """Return the style's font, then installed ones for the letters it lacks."""
    families = list(mpl.rcParams["font.family"])
    missing = {letter for text in texts for letter in printable(text) if not letter.isascii()}
    missing -= _letters_in(font_manager.findfont(FontProperties()), missing)
    for font in _upright_fonts() if missing else ():
        if found := _letters_in(font_manager.findfont(FontProperties(family=[font])), missing):
            families.append(font)
            if not (missing := missing - found):
                break
    return FontProperties(family=families, size=size)


@cache
def _upright_fonts() -> list[str]:
    # matplotlib's Last Resort font claims every letter, and draws boxes.
    usable = (font for font in font_manager.fontManager.ttflist if "Last Resort" not in font.name)
    names = {font.name for font in usable if (font.style, font.weight) == ("normal", 400)}
    return sorted(names, key=lambda name: ("Sans" not in name, name))


def _letters_in(path: str, letters: set[str]) -> set[str]:
    font = font_manager.get_font(path)
    return {letter for letter in letters if font.get_char_index(ord(letter))}


def wrapped(text: str, points: float, lines: int, font: FontProperties) -> list[str]:
    """Break `text` into at most so many `lines`, none wider than `points`."""
    letters = max(4, int(points / (0.5 * font.get_size_in_points())))
    while True:
        parts = textwrap.wrap(printable(text), letters, max_lines=lines, placeholder="…")
        widest = max((width_of(part, font) for part in parts), default=0)
        if widest <= points or letters <= 4:
            return parts
        letters = max(4, min(letters - 1, int(letters * points / widest)))


def width_of(text: str, font: FontProperties) -> float:
    """Return the width of one line, in points."""
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
