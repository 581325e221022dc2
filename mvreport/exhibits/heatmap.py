"""A matrix as a grid of shaded cells, readable from 2 to 1,000 rows."""

import math
import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mvreport.analysis.columns import Floats
from mvreport.exhibits import formats, style
from mvreport.exhibits.model import FULL_WIDTH, Figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

LONGEST_NAME = 22
MOST_CELLS_ACROSS = 200
"""More could not be told apart, and would make the file heavy."""
# In inches.
USUAL_CELL, WIDEST_CELL, TALLEST_CELL = 0.7, 1.3, 0.45
SHADE_BAR, AXIS_TITLE, MARGIN = 0.85, 0.25, 0.2
SMALLEST_FONT, SMALLEST_NAME, LINE = 7.0, 5.5, 1.1
CHARACTER = 0.6 / 72
"""The width of a typical character, in inches for each point of its size."""


def heatmap(
    shades: pd.DataFrame,
    legend: str,
    *,
    signed: bool = True,
    printed: pd.DataFrame | None = None,
    write: formats.Format = lambda value: formats.fixed(value, 2),
    row_title: str = "",
    column_title: str = "",
    **details: Any,
) -> Figure:
    """Shade cells from −1 to 1, or from 0 to their largest value if not `signed`. NaN is left blank.

    Where they fit, cells carry their value in `printed` (by default `shades`); otherwise a bar titled
    `legend` explains the shades. The details gain `numbered`, whether they fit; `named_every`, the
    step between named rows; and `pooled`, how many neighbouring rows are averaged into one cell.
    """
    height, width = shades.shape
    size = style.SMALL_FONT_SIZE if max(height, width) <= 24 else SMALLEST_FONT
    row_names, column_names = ([style.short(name, LONGEST_NAME) for name in axis] for axis in shades.axes)
    left = max(map(len, row_names)) * size * CHARACTER + MARGIN + AXIS_TITLE * bool(row_title)
    texts, text_size = _texts(shades if printed is None else printed, write, (FULL_WIDTH - left) / width)
    right = 0.0 if texts else SHADE_BAR
    room = min(WIDEST_CELL, (FULL_WIDTH - left - right) / width)
    column_names, angle, wanted, below = _column_heads(column_names, size, room)
    cell = min(room, max(USUAL_CELL, wanted, text_size * CHARACTER * _longest(texts)))
    below += 1.5 * MARGIN + AXIS_TITLE * bool(column_title)
    if cell * 72 / LINE >= SMALLEST_NAME:
        size = min(size, math.floor(10 * cell * 72 / LINE) / 10)
    every = math.ceil(LINE * size / 72 / cell)
    pooled = math.ceil(max(height, width) / MOST_CELLS_ACROSS)

    def draw(canvas: "Canvas") -> None:
        axes = canvas.add_subplot()
        grid = _pool(shades.to_numpy(float), pooled)
        top = 1.0 if signed else float(np.nanmax(grid, initial=0)) or 1.0
        image = axes.imshow(
            grid,
            cmap=style.DIVERGING if signed else style.SEQUENTIAL,
            vmin=-top if signed else 0,
            vmax=top,
            interpolation="none",
            aspect="auto",
            extent=(-0.5, grid.shape[1] * pooled - 0.5, grid.shape[0] * pooled - 0.5, -0.5),
        )
        slant: Any = {"ha": "right", "rotation_mode": "anchor"} if angle == 45 else {}
        axes.set_xticks(range(0, width, every), column_names[::every], rotation=angle, **slant)
        axes.set_yticks(range(0, height, every), row_names[::every])
        axes.tick_params(length=0, labelsize=size)
        axes.set(xlabel=column_title, ylabel=row_title)
        axes.spines[:].set_visible(False)
        if texts:
            _print_cells(axes, texts, text_size, np.abs(grid) > 0.6 * top)
        else:
            canvas.colorbar(image, cax=axes.inset_axes((1.03, 0.15, 0.03, 0.7)), label=legend)

    shown = {"numbered": bool(texts), "named_every": every, "pooled": pooled}
    tall = min(cell, TALLEST_CELL) * height + below
    return Figure(draw, left + cell * width + right, tall, {**shown, **details})


def _column_heads(names: list[str], size: float, room: float) -> tuple[list[str], int, float, float]:
    """The names, level if they fit on two lines; their angle; the width and extra depth that they need."""
    character = size * CHARACTER
    across = max(1, int(room / character - 0.5))
    lines = [textwrap.wrap(name, across, break_long_words=False) for name in names]
    deepest = max(map(len, lines))
    if deepest <= 2 and (needed := _longest(lines) * character) <= room:
        return ["\n".join(each) for each in lines], 0, needed, (deepest - 1) * 1.2 * size / 72
    angle = 45 if room > 2 * size / 72 else 90
    return names, angle, 0.0, max(map(len, names)) * character * math.sin(math.radians(angle))


def _longest(rows: list[list[str]]) -> float:
    """In characters, with a gap to spare."""
    return max((len(text) for row in rows for text in row), default=0) + 0.5


def _texts(values: pd.DataFrame, write: formats.Format, cell: float) -> tuple[list[list[str]], float]:
    """The cells' text and a size at which it fits, or no text."""
    if cell < 4 * SMALLEST_FONT * CHARACTER:
        return [], 0.0
    texts = [["" if np.isnan(value) else write(value) for value in row] for row in values.to_numpy(float)]
    size = min(style.FONT_SIZE, min(cell, WIDEST_CELL) / (_longest(texts) * CHARACTER))
    return (texts, round(size, 1)) if size >= SMALLEST_FONT else ([], 0.0)


def _print_cells(axes: "Axes", texts: list[list[str]], size: float, dark: Any) -> None:
    axes.hlines(np.arange(len(texts) - 1) + 0.5, -0.5, len(texts[0]) - 0.5, color="white", linewidth=1.5)
    axes.vlines(np.arange(len(texts[0]) - 1) + 0.5, -0.5, len(texts) - 0.5, color="white", linewidth=1.5)
    for row, line in enumerate(texts):
        for column, text in enumerate(line):
            if text:
                colour = "white" if dark[row, column] else style.INK
                axes.text(
                    column, row, text, size=size, color=colour, ha="center", va="center", in_layout=False
                )


def _pool(values: Floats, step: int) -> Floats:
    """The mean of the known values in each `step` × `step` square."""

    def sums(of: Any) -> Any:
        down = np.add.reduceat(of, np.arange(0, of.shape[0], step), axis=0)
        return np.add.reduceat(down, np.arange(0, of.shape[1], step), axis=1)

    known = sums((~np.isnan(values)).astype(float))
    return np.asarray(sums(np.nan_to_num(values)) / np.where(known > 0, known, np.nan))
