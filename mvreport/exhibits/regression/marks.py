"""What the figures share, chiefly ways to draw many rows with few marks."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from mvreport.analysis.columns import Floats
from mvreport.exhibits import formats, style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

MOST_BINS, FEWEST_IN_A_BIN = 25, 20
GUIDE: dict[str, Any] = {"color": style.GREY, "linewidth": 0.8, "linestyle": (0, (4, 3))}
GRID = (70, 50)


def binned_means(weights: Floats, x: Floats, *others: Floats) -> list[Floats]:
    """The total weight and the means of x and the others, at each x or in groups of about equal size."""
    sample = x[:: 1 + len(x) // 20_000]
    edges = np.unique(sample)
    if len(edges) > MOST_BINS:
        count = np.clip(len(x) // FEWEST_IN_A_BIN, 4, MOST_BINS)
        edges = np.unique(np.quantile(sample, np.arange(count) / count, method="lower"))
    bins = np.searchsorted(edges[1:], x, side="right")
    size = np.bincount(bins, weights).astype(float)
    return [
        size[size > 0],
        *(np.bincount(bins, weights * each)[size > 0] / size[size > 0] for each in (x, *others)),
    ]


def cloud(axes: "Axes", x: Floats, y: Floats) -> None:
    """A point a row, or for many rows a grid in which even one row shows."""
    if len(x) <= style.MOST_POINTS:
        axes.plot(x, y, "o", color=style.BLUE, markersize=3.8, alpha=0.5, markeredgewidth=0)
        return
    spans = [(each.min(), np.ptp(each) or 1.0) for each in (x, y)]
    across, up = (
        ((each - low) * ((size - 1e-6) / span)).astype(np.intp)
        for each, (low, span), size in zip((x, y), spans, GRID, strict=True)
    )
    counts = np.bincount(up * GRID[0] + across, minlength=GRID[0] * GRID[1]).reshape(GRID[::-1])
    shades = np.log(np.where(counts > 0, counts, np.nan))
    top = np.nanmax(shades) + 0.1
    left, right, bottom, upper = (end for low, span in spans for end in (low, low + span))
    image = axes.imshow(
        shades,
        cmap=style.SEQUENTIAL,
        vmin=-0.4 * top,
        vmax=top,
        origin="lower",
        aspect="auto",
        interpolation="none",
        extent=(left, right, bottom, upper),
    )
    image.sticky_edges.x[:] = image.sticky_edges.y[:] = []
    axes.autoscale()


def plain_numbers(axis: "Axis") -> None:
    """Thousands separators, as in the tables, but not in years."""
    low, high = axis.get_view_interval()
    if 10_000 <= max(abs(low), abs(high)) < 1e9 and high - low > 10:
        axis.set_major_formatter(lambda value, _: formats.exact(round(value, 6)))


def legend_above(axes: "Axes", handles: Sequence[Any], names: Sequence[str], title: str, width: int) -> None:
    """In as few even lines as fit in `width` characters."""
    names = [style.short(name, width * 3 // 4) for name in names]
    lines = math.ceil(len(names) / max(1, width * len(names) // (sum(map(len, names)) + 4 * len(names))))
    axes.legend(
        handles,
        names,
        title=style.short(title, width) if title else None,
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=math.ceil(len(names) / lines),
        borderaxespad=0,
        handlelength=1.4,
        handletextpad=0.4,
        columnspacing=1,
        labelspacing=0.2,
    )
