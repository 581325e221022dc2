"""Columns before and after scaling."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mvreport.analysis.columns import row_labels
from mvreport.analysis.scale import Scaling
from mvreport.exhibits import formats, style
from mvreport.exhibits.catalog import Catalog
from mvreport.exhibits.model import Column, Figure, Row, Table
from mvreport.exhibits.tables import frame_table, number_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

EXHIBITS = Catalog()
MOST_COLUMNS = 40
FAR = 5
"""Standard deviations from the mean."""


@dataclass(frozen=True)
class Facts:
    far: pd.Series
    """How many standard deviations out each column's furthest value is, where that is far."""


def facts(result: Scaling) -> Facts:
    before = result.before
    reach = np.maximum(before["max"] - before["mean"], before["mean"] - before["min"]) / before["sd"]
    # Among many rows, even normal values reach further.
    limit = max(FAR, np.sqrt(2 * np.log(result.origin.rows * len(before))) + 1)
    return Facts(reach[reach > limit].sort_values(ascending=False, kind="stable"))


@EXHIBITS.add()
def constants(result: Scaling, most: int = MOST_COLUMNS) -> Table:
    both = pd.DataFrame({"Centre": result.centres, "Divisor": result.divisors}).head(most)
    return number_table(both.rename(index=result.origin.heading), "Column", formats.number)


def _briefly(value: float) -> str:
    """As typed, if that is in four significant digits."""
    return formats.exact(value) if float(f"{value:.4g}") == value else formats.significant(value, 4)


@EXHIBITS.add()
def summary(result: Scaling, most: int = MOST_COLUMNS) -> Table:
    both = pd.concat({"Before": result.before, "After": result.after}, axis=1).head(most)
    writers = [formats.significant] * 2 + [_briefly] * 2 + [lambda value: formats.fixed(value, 2)] * 4
    rows = [
        Row([result.origin.label(name), *(write(value) for write, value in zip(writers, line, strict=True))])
        for name, line in both.iterrows()
    ]
    headers = {"mean": "Mean", "sd": "SD", "min": "Min", "max": "Max"}
    columns = [Column(headers[name], group=stage) for stage, name in both.columns]
    return Table([Column("Column", "left"), *columns], rows, both)


@EXHIBITS.add()
def table(result: Scaling, rows: int = 10, decimals: int = 3) -> Table:
    labels = row_labels(result.table)[:rows].astype(str)
    shown = (
        result.table.head(rows)[result.centres.index[:10]].set_axis(labels).rename_axis(labels.name or "Row")
    )
    return frame_table(shown.rename(columns=result.origin.label), decimals)


@EXHIBITS.add(when=lambda result: len(result.before) > 1)
def ranges(result: Scaling, most: int = 25) -> Figure:
    stages = {"In their own units": result.before.head(most), "Scaled": result.after.head(most)}
    names = [style.short(result.origin.label(name), 20) for name in result.before.index[:most]]

    def draw(canvas: "Canvas") -> None:
        places, panels = np.arange(len(names)), canvas.subplots(1, 2, sharey=True)
        for axes, (title, stage) in zip(panels, stages.items(), strict=True):
            mean, sd = stage["mean"], stage["sd"]
            axes.hlines(places, mean - sd, mean + sd, color=style.SKY, linewidth=9, alpha=0.5)
            axes.plot(stage[["min", "max"]].to_numpy().T, [places] * 2, "|-", color=style.GREY, linewidth=1)
            axes.plot(mean, places, "o", color=style.BLUE, markersize=5)
            axes.set(xlabel=title, ylim=(len(names) - 0.4, -0.6))
            axes.set_yticks(places, names)
            axes.tick_params(axis="y", length=0)
            axes.locator_params(axis="x", nbins=3)

    return Figure(draw, height=0.9 + 0.26 * len(names), details={"shown": len(names)})
