"""One panel of predictions, drawn over the data.

The lines hold the other predictors fixed, so raw data could slope against them. So each point is put as
far from its line as it is from its own fitted value, which for a linear model gives partial residuals.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mvreport.analysis.columns import Floats
from mvreport.analysis.regression import Regression
from mvreport.analysis.regression.language.factors import as_labels
from mvreport.analysis.regression.language.terms import Variable
from mvreport.exhibits import style
from mvreport.exhibits.regression import naming
from mvreport.exhibits.regression.marks import binned_means, legend_above, plain_numbers

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_LINES = len(style.PALETTE)
MOST_LEVELS = 10
POINTS: dict[str, Any] = {"markersize": 3.8, "markeredgewidth": 0}
GOLDEN_RATIO = (1 + 5**0.5) / 2
"""Its multiples' fractions spread points evenly, with no need of a seed."""


@dataclass(frozen=True)
class Line:
    name: str
    curve: pd.DataFrame
    rows: Any
    """Selects the rows of the data that belong to it."""


@dataclass(frozen=True)
class Panel:
    fit: Regression
    variable: Variable
    by: Variable | None
    curve: pd.DataFrame
    binned: bool

    @property
    def marks(self) -> str | None:
        """How the data are drawn. A level's mean is not, since the model reproduces it."""
        binary = naming.is_probability(self.fit)
        if self.variable.levels and (self.binned or binary):
            return None
        return "groups" if self.binned else "ticks" if binary else "rows"

    @property
    def adjusted(self) -> bool:
        """Whether a row's fitted value can lie off its line."""
        drawn = 2 if self.by and self.by.levels else 1
        return len(self.fit.rows.columns) > drawn

    def moved(self, observed: Floats, fitted: Floats, line: Floats) -> Floats:
        """As far from the line as from the fit: by a difference, a ratio or a ratio of odds."""
        if not self.adjusted:
            return observed
        if self.fit.distribution.linear:
            return observed - fitted + line
        events = observed * line
        if self.fit.family != "binomial":
            return events / fitted
        events = events * (1 - fitted)
        with np.errstate(invalid="ignore"):
            return events / (events + (1 - observed) * (1 - line) * fitted)

    def lines(self) -> list[Line]:
        fit, by, curve = self.fit, self.by, self.curve
        if by is None:
            return [Line("", curve, slice(None))]
        if by.levels:
            labels = as_labels(fit.rows.columns[by.name])
            return [
                Line(level, curve[curve["by"].astype(str) == level], np.asarray(labels == level))
                for level in _commonest(fit, by, MOST_LINES)
            ]
        values = _numbers(curve["by"].drop_duplicates())
        nearest = np.searchsorted((values[1:] + values[:-1]) / 2, np.asarray(fit.rows.columns[by.name]))
        return [
            Line(naming.value_text(by, value), part, nearest == at)
            for at, (value, part) in enumerate(curve.groupby("by"))
        ]


def _numbers(values: pd.Series) -> Floats:
    """Dates as the model has them, in days."""
    return np.asarray(
        (values - pd.Timestamp(0)) / pd.Timedelta(days=1) if values.dtype.kind == "M" else values
    )


def _commonest(fit: Regression, variable: Variable, most: int) -> list[str]:
    kept = set(fit.level_counts.loc[variable.name, "n"].nlargest(most).index)
    return [level for level in variable.levels if level in kept]


def draw_panel(axes: "Axes", panel: Panel, across: int) -> None:
    lines, heading = panel.lines(), panel.fit.origin.heading
    handles = (_draw_levels if panel.variable.levels else _draw_curves)(axes, panel, lines, across)
    axes.set_xlabel(style.wrapped(heading(panel.variable.name), 64 // across - 2))
    if panel.by:
        legend_above(axes, handles, [line.name for line in lines], heading(panel.by.name), 60 // across)


def _draw_curves(axes: "Axes", panel: Panel, lines: list[Line], across: int) -> list[Any]:
    fit, variable, handles = panel.fit, panel.variable, []
    for at, line in enumerate(lines):
        curve, colour = line.curve, style.PALETTE[at]
        along, shade = _numbers(curve["value"]), colour if panel.by else style.GREY
        x, y, fitted, weights = (
            np.asarray(each)[line.rows]
            for each in (fit.rows.columns[variable.name], fit.rows.y, fit.fitted, fit.rows.weights)
        )
        if panel.marks == "ticks":
            inward = y + 0.03 * at * (len(lines) <= 3) * (1 - 2 * y)
            axes.plot(x, inward, "|", color=shade, markersize=5, alpha=0.55)
        elif panel.marks == "rows":
            y = panel.moved(y, fitted, np.interp(x, along, curve["estimate"]))
            axes.plot(x, y, style.MARKERS[at], color=shade, alpha=0.45, **POINTS)
        else:
            size, x, y, fitted = binned_means(weights, x, y, fitted)
            y = panel.moved(y, fitted, np.interp(x, along, curve["estimate"]))
            areas = np.clip(400 * size / fit.rows.weights.sum(), 8, 60)
            axes.scatter(x, y, areas, marker=style.MARKERS[at], color=shade, alpha=0.6, linewidths=0)
        alpha = style.BAND_ALPHA / (1 if len(lines) <= 3 else 2)
        axes.fill_between(along, curve["ci_low"], curve["ci_high"], color=colour, alpha=alpha, linewidth=0)
        handles += axes.plot(along, curve["estimate"], color=colour, zorder=2.1)
    if variable.kind == "date":
        from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

        locator = AutoDateLocator(minticks=2, maxticks=10 // across)  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_locator(locator)
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    else:
        longest = max(
            len(naming.value_text(variable, round(end or 0))) for end in (variable.low, variable.high)
        )
        axes.locator_params(axis="x", nbins=max(2, min(8, 64 // across // (longest + 2))))
        plain_numbers(axes.xaxis)
    return handles


def _draw_levels(axes: "Axes", panel: Panel, lines: list[Line], across: int) -> list[Any]:
    fit, levels = panel.fit, _commonest(panel.fit, panel.variable, MOST_LEVELS)
    codes = np.asarray(as_labels(fit.rows.columns[panel.variable.name]).set_categories(levels).codes)
    handles, gap = [], min(0.3, 0.8 / len(lines))
    for at, line in enumerate(lines):
        predicted, colour = (
            line.curve.set_index(line.curve["value"].astype(str)).loc[levels],
            style.PALETTE[at],
        )
        places = np.arange(len(levels)) + gap * (at - (len(lines) - 1) / 2)
        if panel.marks:
            rows = np.arange(len(codes))[line.rows]
            rows = rows[codes[rows] >= 0]
            y = panel.moved(fit.rows.y[rows], fit.fitted[rows], predicted["estimate"].to_numpy()[codes[rows]])
            x = places[codes[rows]] + 0.8 * gap * (rows * GOLDEN_RATIO % 1 - 0.5)
            axes.plot(x, y, style.MARKERS[at], color=style.GREY, zorder=1.5, alpha=0.3, **POINTS)
        axes.vlines(places, predicted["ci_low"], predicted["ci_high"], color=colour, linewidth=1.6)
        handles += axes.plot(places, predicted["estimate"], style.MARKERS[at], color=colour, markersize=5.5)
    names = [style.short(level, 18) for level in levels]
    slanted = (max(map(len, names)) + 1) * len(names) > 64 // across
    slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    axes.set_xticks(range(len(levels)), names, **slant)
    axes.set_xlim(-0.6, len(levels) - 0.4)
    return handles
