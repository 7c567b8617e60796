"""A shaded grid, with legible text in its cells."""

from collections.abc import Mapping

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.font_manager import FontProperties
from matplotlib.image import AxesImage

from bayessport.plots import canvas
from bayessport.plots.lettering import width_of
from bayessport.plots.palette import FAINT

# Below this relative luminance, white text reads better than black.
_DARK_LUMINANCE = 0.24
_LUMINANCE_WEIGHTS = (0.2126, 0.7152, 0.0722)


def shade(ax: Axes, values: np.ndarray, colours: str, scale: Normalize) -> AxesImage:
    """Fill the axes with one cell for each value, the first row on top."""
    ax.spines[:].set_visible(False)
    ax.grid(False)
    shades = colormaps[colours].with_extremes(bad=FAINT)
    return ax.imshow(values, shades, scale, aspect="auto", interpolation="nearest", origin="upper")


def cells_fit(ax: Axes, shape: tuple[int, ...], widest: str, size: str, lines: int = 1) -> bool:
    """Whether a cell has room for `lines` of text like `widest`."""
    width, height = canvas.room(ax)
    tall_enough = height / shape[0] >= canvas.LINE * canvas.points(size) * lines
    return tall_enough and width / shape[1] >= width_of(widest, FontProperties(size=size)) + 2


def write_cells(
    ax: Axes, image: AxesImage, texts: Mapping[tuple[int, int], str], size: str, down: float = 0
) -> None:
    """Write `texts` by (row, column), in black or white, `down` from the middle of each cell."""
    colours = np.asarray(image.to_rgba(np.ma.asarray(image.get_array())))[..., :3]
    dark = colours**2.2 @ _LUMINANCE_WEIGHTS < _DARK_LUMINANCE
    style = {"ha": "center", "va": "center_baseline", "size": size, "in_layout": False}
    for (row, column), text in texts.items():
        colour = "white" if dark[row, column] else "black"
        ax.text(column, row + down, text, color=colour, parse_math=False, **style)  # type: ignore[arg-type]
