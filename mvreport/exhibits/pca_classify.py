"""A split by component scores: where the cut falls, and what the two sides are like."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mvreport.analysis.pca_classify import Classification
from mvreport.exhibits import formats, style
from mvreport.exhibits.catalog import Catalog
from mvreport.exhibits.describe import to_suit
from mvreport.exhibits.model import Column, Figure, Row, Table
from mvreport.exhibits.pca.marks import add_legend
from mvreport.exhibits.pca.view import label_texts, largest

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

EXHIBITS = Catalog()
LEADING = 0.5
"""A variable helps describe the score if its weight is this share of the largest."""
NEAR = 0.25
"""Standard deviations of the score."""


@dataclass(frozen=True)
class Facts:
    rising: list[str]
    falling: list[str]
    """The variables that weigh most in the score, by the sign of their weight."""
    near: int
    """The rows that lie close to the cut."""
    better_quantile: float | None
    """The share of the known rows that are of the low side's class."""


def facts(result: Classification) -> Facts:
    weights = _by_size(result.weights, len(result.weights))
    leading = weights[weights.abs() >= LEADING * abs(weights.iloc[0])]
    return Facts(
        rising=list(leading.index[leading > 0]),
        falling=list(leading.index[leading < 0]),
        near=int(((result.scores - result.cut).abs() < NEAR * result.scores.std()).sum()),
        better_quantile=None
        if result.actual is None
        else (result.actual.dropna() == result.sides["low"]).mean(),
    )


def _by_size(weights: pd.Series, most: int) -> pd.Series:
    return weights.iloc[largest(weights.abs().to_numpy().round(10), most)]


@EXHIBITS.add()
def split(result: Classification) -> Figure:
    scores = result.scores.to_numpy()
    step = np.ptp(scores) / np.clip(2 * np.sqrt(len(scores)), 6, 60)
    # Bars end at the cut, and each holds rows of one side only.
    places = np.ceil((scores - result.cut) / step).astype(int)
    places = np.where(result.high, np.maximum(places, 1), np.minimum(places, 0))
    edges = result.cut + step * np.arange(places.min() - 1, places.max() + 1)
    classes = result.classes if result.actual is None else result.actual
    groups = [(name, (classes == name).to_numpy()) for name in classes.cat.categories]
    if classes.hasnans:
        groups.append(("unlabelled", classes.isna().to_numpy()))

    def draw(canvas: "Canvas") -> None:
        axes, below = canvas.add_subplot(xlabel="Score", ylabel="Rows"), np.zeros(len(edges) - 1)
        for (name, rows), colour in zip(groups, (style.BLUE, style.ORANGE, style.GREY), strict=False):
            top = below + np.bincount(places[rows] - places.min(), minlength=len(below))
            axes.stairs(
                top,
                edges,
                baseline=below,
                fill=True,
                color=colour,
                alpha=0.8,
                label=f" {style.short(name, 20)}",
            )
            below = top
        axes.vlines(edges, 0, below.max(), color="white", linewidth=0.8)
        axes.axvline(result.cut, color=style.INK, linestyle="--", linewidth=1)
        axes.set_ylim(0, 1.05 * below.max())
        axes.locator_params(axis="y", integer=True)
        add_legend(axes, result.origin.label(result.label) if result.label else "Side")

    return Figure(draw, height=3.3)


@EXHIBITS.add()
def weights(result: Classification, most: int = 25) -> Table:
    shown = pd.concat([_by_size(result.weights, most), result.means], axis=1, join="inner")
    rows = []
    for name, weight, low, high in shown.itertuples():
        write = to_suit(float(result.values[:, result.pca.variables.get_loc(name)].std()))
        rows.append(Row([result.origin.heading(name), formats.fixed(weight), write(low), write(high)]))
    rows.append(Row(["Rows", "", *map(formats.count, result.sizes.values())], "total"))
    sides = [Column(f"{side} side".capitalize(), group="Mean") for side in result.sides]
    return Table([Column("Variable", "left"), Column("Weight"), *sides], rows, shown)


@EXHIBITS.add()
def extremes(result: Classification, most: int = 5) -> Table:
    """The `most` highest-scoring rows, and the `most` lowest."""
    table, scores = result.table, result.scores.to_numpy().round(12)
    top, bottom = largest(scores, most), largest(-scores, most)[::-1]
    shown = table.iloc[pd.unique(np.r_[top, bottom])]
    rows = [
        Row([name, formats.number(score), *("unknown" if pd.isna(each) else each for each in classes)])
        for name, (score, *classes) in zip(label_texts(shown.index), shown.to_numpy(), strict=True)
    ]
    named = ["Side"] if result.actual is None else ["Predicted", "Actual"]
    stub = Column(result.origin.label(str(table.index.name or "Row")), "left")
    return Table([stub, Column("Score"), *(Column(name, "left") for name in named)], rows, shown)
