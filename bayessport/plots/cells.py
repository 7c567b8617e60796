"""A shaded grid, with legible text in its cells."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import Normalize
from matplotlib.font_manager import FontProperties
from matplotlib.image import AxesImage
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D, IdentityTransform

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
    inks = _inks(image)
    for (row, column), text in texts.items():
        style: dict[str, Any] = {"color": inks[row, column], "size": size, "in_layout": False}
        ax.text(column, row + down, text, ha="center", va="center_baseline", **style)


def stamp_cells(
    ax: Axes, image: AxesImage, texts: Mapping[tuple[int, int], str], size: str
) -> None:
    """Draw `texts` as outlines in one collection: far quicker than a thousand text objects."""
    outlines = {text: outline(text, size) for text in set(texts.values())}
    inks = _inks(image)
    stamps = PathCollection(
        [outlines[text] for text in texts.values()],
        offsets=[(column, row) for row, column in texts] or None,
        offset_transform=ax.transData,
        # As for markers, a size of 1 makes the outlines' unit one point at any resolution.
        sizes=[1],
        transform=IdentityTransform(),
        facecolors=[inks[cell] for cell in texts],
        linewidths=0,
    )
    ax.add_collection(stamps, autolim=False).set_in_layout(False)


def outline(text: str, size: str) -> Path:
    """Return the shape of `text` around its own middle, in points."""
    shape = TextPath((0, 0), text, prop=FontProperties(size=size))
    corners = shape.vertices[shape.codes != Path.CLOSEPOLY]
    middle = (corners.min(axis=0) + corners.max(axis=0)) / 2
    return shape.transformed(Affine2D().translate(*-middle))


def _inks(image: AxesImage) -> np.ndarray:
    colours = np.asarray(image.to_rgba(np.ma.asarray(image.get_array())))[..., :3]
    return np.where(colours**2.2 @ _LUMINANCE_WEIGHTS < _DARK_LUMINANCE, "white", "black")
