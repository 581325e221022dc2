"""Rows drawn as points, or as shaded cells when there are too many, coloured by group."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mvreport.analysis.columns import Floats
from mvreport.analysis.levels import encode
from mvreport.exhibits import style
from mvreport.exhibits.pca.view import largest

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CELLS_ACROSS = 80
MOST_FILLED = 4


@dataclass(frozen=True, eq=False)
class Colouring:
    """Each row's place in the palette. The last colour, grey, is for small groups and missing ones."""

    codes: NDArray[np.intp]
    levels: list[str]
    rest: str | None

    @classmethod
    def by(cls, column: pd.Series) -> "Colouring":
        codes, levels = encode(column)
        sizes = np.bincount(codes + 1, minlength=len(levels) + 1)
        shown = np.sort(largest(sizes[1:].astype(float), len(style.PALETTE) - 1))
        places = np.full(len(levels) + 1, len(style.PALETTE) - 1)
        places[shown] = np.arange(len(shown))
        rest = "others" if len(shown) < len(levels) else "missing" if sizes[0] else None
        return cls(places[codes], [levels[at] for at in shown], rest)

    @property
    def entries(self) -> list[tuple[int, str]]:
        return [*enumerate(self.levels), *([(len(style.PALETTE) - 1, self.rest)] if self.rest else [])]


def draw_rows(
    axes: "Axes",
    points: Floats,
    colouring: Colouring | None = None,
    square: bool = True,
    palette: Sequence[str] = style.PALETTE,
) -> Floats:
    """Draw the points, and return those that labels should keep off. `square` is for equal axes."""
    codes = np.zeros(len(points), dtype=np.intp) if colouring is None else colouring.codes
    binned = len(points) > style.MOST_POINTS
    if binned:
        _shade(axes, points, codes, square, palette)
    size, alpha = (4.5, 0.9) if binned or len(points) <= 200 else (3.0, 0.55)
    for code, level in [(0, None)] if colouring is None else colouring.entries:
        own = points[:0] if binned else points[codes == code]
        look: Any = {"color": palette[code], "markersize": size, "alpha": alpha, "markeredgewidth": 0}
        # A leading space keeps matplotlib from hiding a name that starts with an underscore.
        axes.plot(*own.T, style.MARKERS[code], label=level and f" {style.short(level, 20)}", zorder=3, **look)
    return points[:0] if binned else points


def _shade(
    axes: "Axes", points: Floats, codes: NDArray[np.intp], square: bool, palette: Sequence[str]
) -> None:
    """Cells blend the colours of their rows, and darken with the logarithm of their count."""
    from matplotlib.colors import to_rgba_array

    low = np.array([each.min() for each in points.T])
    spans = np.maximum([each.max() for each in points.T] - low, 1e-300)
    steps = (np.full(2, spans.max()) if square else spans * (1, 1.6)) / (CELLS_ACROSS - 0.5)
    columns, rows = (spans / steps).astype(int) + 1
    x, y = (((points[:, at] - low[at]) / steps[at]).astype(np.intp) for at in range(2))
    colours = int(codes.max()) + 1
    counts = np.bincount((y * columns + x) * colours + codes, minlength=rows * columns * colours)
    counts = counts.reshape(rows, columns, colours)
    totals = counts.sum(axis=2)
    image = np.clip(counts / np.maximum(totals, 1)[..., None] @ to_rgba_array(list(palette[:colours])), 0, 1)
    depth = np.log(np.maximum(totals, 1)) / np.log(max(totals.max(), 2))
    image[..., 3] = np.where(totals > 0, 0.2 + 0.8 * depth**2, 0)
    extent = (low[0], low[0] + columns * steps[0], low[1], low[1] + rows * steps[1])
    axes.imshow(image, extent=extent, origin="lower", aspect="auto", interpolation="none", zorder=1)
    axes.use_sticky_edges = False
    axes.autoscale()


def draw_ellipses(axes: "Axes", points: Floats, colouring: Colouring, level: float, of_mean: bool) -> None:
    """Hotelling's confidence region for each group's mean, or the region that would hold its rows."""
    angles = np.linspace(0, 2 * np.pi, 61)
    for code in range(len(colouring.levels)):
        own = points[colouring.codes == code]
        if (n := len(own)) < 3:
            continue
        # With two degrees of freedom, the quantiles of F and χ² have closed forms.
        radius = (n - 1) / n * ((1 - level) ** (-2 / (n - 2)) - 1) if of_mean else -2 * np.log1p(-level)
        variances, directions = np.linalg.eigh(np.cov(own.T))
        outline = directions * np.sqrt(radius * np.maximum(variances, 0)) @ [np.cos(angles), np.sin(angles)]
        outline += own.mean(axis=0)[:, None]
        colour = style.PALETTE[code]
        uncluttered = len(points) <= style.MOST_POINTS and len(colouring.levels) <= MOST_FILLED
        fill = (colour, style.BAND_ALPHA * uncluttered)
        _patch(axes, outline.T, fill, colour)


def _patch(axes: "Axes", outline: Floats, fill: tuple[str, float], edge: str) -> None:
    """Added as a bare artist, so that a small group's huge ellipse does not widen the axes."""
    from matplotlib.patches import Polygon

    axes.add_artist(
        Polygon(outline, facecolor=fill, edgecolor=edge, linewidth=1.2, zorder=4, in_layout=False)
    )


def add_legend(axes: "Axes", title: str | None = None) -> None:
    handles, labels = axes.get_legend_handles_labels()
    if handles:
        across = max(1, int(68 // (max(map(len, labels)) + 5)))
        axes.figure.legend(
            handles,
            [label.strip() for label in labels],
            title=title and style.short(title, 50),
            loc="outside upper center",
            ncols=min(across, len(handles)),
            frameon=False,
            fontsize=style.SMALL_FONT_SIZE,
            handletextpad=0.4,
            columnspacing=1.2,
        )
