"""Correlations as a heatmap, tables and scatter plots."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mvreport.analysis.correlation import Correlation
from mvreport.exhibits import formats, style
from mvreport.exhibits.catalog import Catalog
from mvreport.exhibits.heatmap import heatmap as shaded
from mvreport.exhibits.model import Column, Figure, Row, Table
from mvreport.exhibits.pca.marks import draw_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

EXHIBITS = Catalog()
SYMBOLS = {"pearson": "r", "spearman": "ρ"}
PANELS = 4
GRID_LINES = 12
NEAR_TWINS, RANKS_DISAGREE = 0.95, 0.2


@dataclass(frozen=True)
class Facts:
    defined: pd.DataFrame
    """The pairs that have a correlation, strongest first."""
    clear: int
    """How many have p < 0.05 after Holm's adjustment."""
    twins: int
    against_ranks: tuple[str, str, float] | None
    """The first of the strongest pairs whose rank correlation is far from Pearson's, and its value."""


def facts(result: Correlation) -> Facts:
    defined = _defined(result)
    clear = defined["estimate"][defined["p_adjusted"] < 0.05]
    checked = defined["estimate"].head(PANELS if result.method == "pearson" else 0)
    by_ranks = ((first, second, result.by_ranks(first, second)) for first, second in checked.index)
    return Facts(
        defined,
        clear=len(clear),
        twins=int((clear.abs() >= NEAR_TWINS).sum()),
        against_ranks=next(
            (each for each, r in zip(by_ranks, checked, strict=True) if abs(each[2] - r) > RANKS_DISAGREE),
            None,
        ),
    )


def _defined(result: Correlation) -> pd.DataFrame:
    return result.pairs.head(result.pairs["estimate"].count())


def _square(result: Correlation, most: int) -> pd.DataFrame:
    """The matrix, or of too many variables those in the strongest pairs, with partners side by side."""
    most = max(most, 2)
    square = result.r
    if len(square) > most:
        kept = pd.unique(np.column_stack(result.pairs.index.codes).ravel())[:most]
        closeness = square.iloc[kept, kept].abs().fillna(0).to_numpy()
        order = [0]
        while len(order) < most:
            nearest = np.argsort(-closeness[order[-1]].round(12), kind="stable")
            order.append(next(at for at in nearest if at not in order))
        square = square.iloc[kept[order], kept[order]]
    return square.rename(index=result.origin.label, columns=result.origin.label)


@EXHIBITS.add(when=lambda result: len(result.r) > 2)
def heatmap(result: Correlation, most: int = 40) -> Figure:
    square = _square(result, most)
    below = square.where(np.tri(len(square), k=-1, dtype=bool)).iloc[1:, :-1]
    return shaded(below, "Correlation", shown=len(square))


@EXHIBITS.add()
def matrix(result: Correlation, decimals: int = 3, most: int = 10) -> Table:
    square = _square(result, most)
    rows = [Row([name, *(formats.fixed(r, decimals) for r in line)]) for name, line in square.iterrows()]
    return Table([Column("Variable", "left"), *map(Column, square.columns)], rows, square)


@EXHIBITS.add()
def pairs(result: Correlation, decimals: int = 3, most: int = 15) -> Table:
    shown, write = _defined(result).head(most), partial(formats.fixed, decimals=decimals)
    rows = [
        Row(
            [
                *map(result.origin.label, pair.Index),
                write(pair.estimate),
                formats.interval(pair.ci_low, pair.ci_high, write),
                formats.count(pair.n),
                *map(formats.p_value, (pair.p_value, pair.p_adjusted)),
            ]
        )
        for pair in shown.itertuples()
    ]
    columns = [
        Column("Variable", "left"),
        Column("With", "left"),
        Column(SYMBOLS[result.method]),
    ]
    columns += [Column(f"{formats.level(result.level)} interval", "center"), Column("n"), Column("p")]
    if len(_defined(result)) > 1:
        columns.append(Column("Adjusted p"))
    return Table(columns, [Row(row.cells[: len(columns)]) for row in rows], shown)


def _stacks(points: pd.DataFrame) -> pd.Series | None:
    """The rows at each point, where two scales of a few steps would put most points on top of others."""
    if any(part.nunique().max() > GRID_LINES for part in (points.head(100), points)):
        return None
    stacks = points.value_counts()
    return stacks if len(points) > 1.5 * len(stacks) else None


def _draw_stacks(axes: "Axes", stacks: pd.Series) -> None:
    x, y = (stacks.index.get_level_values(at) for at in range(2))
    steps = max(x.nunique(), y.nunique(), 4)
    area = (110 / steps) ** 2 * stacks / stacks.max()
    axes.scatter(x, y, area.clip(lower=2), color=style.BLUE, alpha=0.8, linewidths=0)
    axes.margins(0.7 / steps)


@EXHIBITS.add()
def scatter(result: Correlation) -> Figure:
    shown = _defined(result)["estimate"].head(PANELS)
    down, across = (1, len(shown)) if len(shown) < 3 else (2, 2)
    panels = [result.values[list(pair)].dropna() for pair in shown.index]
    stacked = [_stacks(points) for points in panels]
    rows = max(
        (len(points) for points, stacks in zip(panels, stacked, strict=True) if stacks is None), default=0
    )

    def draw(canvas: "Canvas") -> None:
        for at, (pair, r) in enumerate(shown.items()):
            axes = canvas.add_subplot(down, across, at + 1)
            if (stacks := stacked[at]) is not None:
                _draw_stacks(axes, stacks)
            else:
                draw_rows(axes, panels[at].to_numpy(), square=False)
                # One look for all panels, whatever rows each lacks. As shapes, they could weigh a megabyte.
                size, alpha = (4.5, 0.9) if rows <= 200 else (3.0, 0.55)
                axes.lines[0].set(
                    markersize=size, alpha=alpha, rasterized=rows * len(shown) > style.MOST_POINTS
                )
            x, y = (style.short(result.origin.heading(name), 26) for name in pair)
            axes.set(xlabel=x, ylabel=y)
            axes.set_title(f"{SYMBOLS[result.method]} = {formats.fixed(r)}", loc="left", color=style.GREY)
            axes.locator_params(nbins=4 if stacks is None else 7, integer=stacks is not None)

    marks = {"binned": rows > style.MOST_POINTS, "stacked": any(each is not None for each in stacked)}
    width, height = (4.4, 3.4) if len(shown) == 1 else (6.0, 2.6 * down)
    return Figure(draw, width, height, {"shown": len(shown), **marks})
