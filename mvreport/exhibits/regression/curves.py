"""Predictions along each predictor, drawn over the data."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mvreport.analysis.columns import Floats, find_name
from mvreport.analysis.regression import Regression
from mvreport.analysis.regression.associations import partner_of, predictor_tests
from mvreport.analysis.regression.factors import as_labels
from mvreport.analysis.regression.terms import Variable
from mvreport.errors import MvreportError, quoted
from mvreport.exhibits import style
from mvreport.exhibits.model import Figure
from mvreport.exhibits.regression import naming
from mvreport.exhibits.regression.marks import MOST_BINS, binned_means, plain_numbers
from mvreport.exhibits.regression.naming import EXHIBITS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

MOST_PANELS = 4
MOST_LINES = len(style.PALETTE)
MOST_LEVELS = 10
POINTS_ON_A_CURVE = 60


@dataclass(frozen=True)
class Panel:
    variable: Variable
    by: Variable | None
    curve: pd.DataFrame


@EXHIBITS.add(when=lambda fit: len(fit.solution.estimate) > fit.has_intercept)
def effects(
    fit: Regression,
    variable: str | list[str] | None = None,
    by: str | None = None,
    at: Mapping[str, Any] | None = None,
) -> Figure:
    """By default the strongest predictors, each split by its partner in an interaction."""
    if not isinstance(at, Mapping | None):
        raise MvreportError(f'at must give values by name, as in {{"age": 40}}, not {quoted(at)}.')
    split = None if by is None else fit.variables[find_name(by, fit.variables, "predictor")]
    if variable is None:
        pairs = _strongest(fit, split)
    else:
        names = variable if isinstance(variable, list | tuple) else [variable]
        chosen = [fit.variables[find_name(name, fit.variables, "predictor")] for name in names]
        pairs = [(each, split or partner_of(fit, each)[0]) for each in chosen]
    if not pairs or any(each is partner for each, partner in pairs):
        raise MvreportError(f"Name a variable to draw along, other than the one to split by, {quoted(by)}.")
    binned = _needs_bins(fit, [each for each, _ in pairs])
    panels = [Panel(each, partner, _curve(fit, each, partner, at)) for each, partner in pairs]
    across = min(len(panels), 2)
    down = math.ceil(len(panels) / across)

    def draw(canvas: "Canvas") -> None:
        first = None
        for place, panel in enumerate(panels):
            axes = canvas.add_subplot(down, across, place + 1, sharey=first)
            first = first or axes
            _draw_panel(axes, fit, panel, binned, across)
            if place % across:
                axes.tick_params(labelleft=False)
            else:
                axes.set_ylabel(style.wrapped(naming.mean_name(fit), 30))
        assert first
        if fit.family == "binomial":
            top = max(panel.curve["ci_high"].max() for panel in panels)
            first.set_ylim(*(-0.04, 1.04) if not binned or top > 0.4 else (0, None))
        plain_numbers(first.yaxis)

    drawn = {each.name for pair in pairs for each in pair if each}
    details = {
        "variables": [each.name for each, _ in pairs],
        "undrawn": len(fit.variables) - len(drawn) if variable is None else 0,
        "others": any(len(fit.variables) > 1 + bool(partner) for _, partner in pairs),
        "binned": binned,
        "trimmed": any(
            each.variable.kind == "number"
            and np.ptp(each.curve["value"]) < (each.variable.high or 0) - (each.variable.low or 0)
            for each in panels
        ),
        "numbers": any(not each.levels for each, _ in pairs),
        "categories": any(each.levels for each, _ in pairs),
        "quartiles": any(partner and not partner.levels for _, partner in pairs),
        "cut": any(
            len(each.levels) > MOST_LEVELS or (partner and len(partner.levels) > MOST_LINES)
            for each, partner in pairs
        ),
        "at": dict(at or {}),
    }
    legends = 0.4 * any(panel.by for panel in panels)
    return Figure(
        draw, height=3.4 + legends if across == 1 else (2.6 + legends) * down + 0.2, details=details
    )


def _needs_bins(fit: Regression, variables: list[Variable]) -> bool:
    """Whether marks for single rows would be too many, or would hide each other."""
    rows = fit.rows
    if len(rows.y) * len(variables) > style.MOST_POINTS or rows.frequency.max() > 1:
        return True
    distinct = [len(np.unique(rows.columns[each.name])) for each in variables if not each.levels]
    return naming.is_probability(fit) and any(count <= min(MOST_BINS, len(rows.y) / 10) for count in distinct)


def _curve(
    fit: Regression, variable: Variable, by: Variable | None, at: Mapping[str, Any] | None
) -> pd.DataFrame:
    """In large data a few far-out values could take up most of the axis, so the curve stops short of them."""
    along = partial(fit.curve, variable.name, by.name if by else None, at)
    if variable.kind != "number" or len(fit.rows.y) <= style.MOST_POINTS:
        return along(POINTS_ON_A_CURVE)
    values = np.asarray(fit.rows.columns[variable.name])
    low, high = np.quantile(values[:: 1 + len(values) // 20_000], [0.005, 0.995])
    finer = int(min(np.ptp(values) / ((high - low) or np.inf), 10))
    if finer < 2:
        return along(POINTS_ON_A_CURVE)
    curve = along(finer * POINTS_ON_A_CURVE)
    margin = np.ptp(values) / (finer * POINTS_ON_A_CURVE - 1)
    return curve[curve["value"].between(low - margin, high + margin)]


def _strongest(fit: Regression, split: Variable | None) -> list[tuple[Variable, Variable | None]]:
    """An interaction is drawn once: along a number, or else along the category with more levels."""
    pairs: dict[frozenset[str], tuple[Variable, Variable | None]] = {}
    for name in predictor_tests(fit).index.difference([split.name] if split else [], sort=False):
        variable = fit.variables[name]
        partner = split or partner_of(fit, variable)[0]
        if partner and not split and (len(partner.levels) or math.inf) > (len(variable.levels) or math.inf):
            variable, partner = partner, variable
        pairs.setdefault(frozenset(each.name for each in (variable, partner) if each), (variable, partner))
        if len(pairs) == MOST_PANELS:
            break
    return list(pairs.values())


def _commonest(fit: Regression, variable: Variable, most: int) -> list[str]:
    kept = set(fit.level_counts.loc[variable.name, "n"].nlargest(most).index)
    return [level for level in variable.levels if level in kept]


def _labels(fit: Regression, variable: Variable) -> pd.Categorical:
    return as_labels(fit.rows.columns[variable.name])


def _observed(fit: Regression) -> tuple[Floats, Floats]:
    """Each row's outcome on the scale of the curves, and its weight in a mean."""
    exposure = np.asarray(fit.rows.columns[fit.outcome.exposure]) if fit.outcome.exposure else 1.0
    if fit.family == "binomial":
        return fit.rows.y, fit.rows.weights
    return fit.rows.y / exposure, fit.rows.weights * exposure


def _lines(fit: Regression, panel: Panel) -> list[tuple[str | None, pd.DataFrame, Any]]:
    """Each line's name and predictions, and the rows of the data that belong to it, if any do."""
    by, curve = panel.by, panel.curve
    if by is None:
        return [(None, curve, slice(None))]
    if not by.levels:
        return [(naming.value_text(by, value), part, None) for value, part in curve.groupby("by")]
    labels, levels = _labels(fit, by), _commonest(fit, by, MOST_LINES)
    return [(level, curve[curve["by"].astype(str) == level], np.asarray(labels == level)) for level in levels]


def _draw_panel(axes: "Axes", fit: Regression, panel: Panel, binned: bool, across: int) -> None:
    variable, lines = panel.variable, _lines(fit, panel)
    if variable.levels:
        handles = _draw_levels(axes, fit, variable, lines, across)
    else:
        handles = _draw_curves(axes, fit, variable, lines, binned, across)
    axes.set_xlabel(style.wrapped(fit.origin.heading(variable.name), 64 // across - 2))
    if panel.by:
        names = [style.short(name, 44 // across) for name, _, _ in lines]
        columns = max(
            1, min(len(names), 60 // across * len(names) // (sum(map(len, names)) + 4 * len(names)))
        )
        axes.legend(
            handles,
            names,
            title=style.short(fit.origin.heading(panel.by.name), 60 // across),
            loc="lower center",
            bbox_to_anchor=(0.5, 1),
            ncols=math.ceil(len(names) / math.ceil(len(names) / columns)),
            borderaxespad=0,
            handlelength=1.4,
            handletextpad=0.4,
            columnspacing=1,
            labelspacing=0.2,
        )


def _draw_curves(
    axes: "Axes", fit: Regression, variable: Variable, lines: list[Any], binned: bool, across: int
) -> list[Any]:
    x, (y, weights) = np.asarray(fit.rows.columns[variable.name]), _observed(fit)
    ticks = naming.is_probability(fit) and not binned and fit.rows.trials.max() == 1

    def scatter(rows: Any, colour: str, marker: str, shift: float) -> None:
        if binned:
            middles, means, size = binned_means(x[rows], y[rows], weights[rows])
            areas = np.clip(400 * size / weights.sum(), 8, 60)
            axes.scatter(middles, means, areas, marker=marker, color=colour, alpha=0.6, linewidths=0)
        elif ticks:
            inward = y[rows] + shift * (1 - 2 * y[rows])
            axes.plot(x[rows], inward, "|", color=colour, markersize=5, alpha=0.55)
        else:
            axes.plot(x[rows], y[rows], marker, color=colour, markersize=3.8, alpha=0.5, markeredgewidth=0)

    if not isinstance(lines[0][2], np.ndarray):
        scatter(slice(None), style.GREY, "o", 0)
    handles = []
    for at, (_, curve, rows) in enumerate(lines):
        along, colour = curve["value"], style.PALETTE[at]
        if variable.kind == "date":
            along = (along - pd.Timestamp(0)) / pd.Timedelta(days=1)
        if isinstance(rows, np.ndarray):
            scatter(rows, colour, style.MARKERS[at], 0.03 * at * (len(lines) <= 3))
        alpha = style.BAND_ALPHA / (1 if len(lines) <= 3 else 2)
        axes.fill_between(along, curve["ci_low"], curve["ci_high"], color=colour, alpha=alpha, linewidth=0)
        handles += axes.plot(along, curve["estimate"], color=colour)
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


def _draw_levels(
    axes: "Axes", fit: Regression, variable: Variable, lines: list[Any], across: int
) -> list[Any]:
    levels, (y, weights) = _commonest(fit, variable, MOST_LEVELS), _observed(fit)
    codes = np.asarray(_labels(fit, variable).set_categories(levels).codes) + 1
    handles, gap = [], min(0.18, 0.7 / len(lines))
    for at, (_, curve, rows) in enumerate(lines):
        predicted, colour = curve.set_index(curve["value"].astype(str)).loc[levels], style.PALETTE[at]
        places = np.arange(len(levels)) + gap * (at - (len(lines) - 1) / 2)
        axes.vlines(places, predicted["ci_low"], predicted["ci_high"], color=colour, linewidth=1.6)
        handles += axes.plot(places, predicted["estimate"], style.MARKERS[at], color=colour, markersize=5.5)
        if rows is not None:
            total, size = (
                np.bincount(codes[rows], each[rows], len(levels) + 1)[1:] for each in (y * weights, weights)
            )
            means = total / np.where(size > 0, size, np.nan)
            axes.plot(places + gap / 2.5, means, "x", color=style.GREY, markersize=4.5, zorder=1.5)
    names = [style.short(level, 18) for level in levels]
    slanted = (max(map(len, names)) + 1) * len(names) > 64 // across
    slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    axes.set_xticks(range(len(levels)), names, **slant)
    axes.set_xlim(-0.6, len(levels) - 0.4)
    return handles
