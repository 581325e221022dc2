"""Predictions along each predictor: which to draw, and over what range."""

import math
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mvreport.analysis.regression import Regression
from mvreport.analysis.regression.associations import partner_of
from mvreport.analysis.regression.language.terms import Variable
from mvreport.errors import MvreportError, find_name, quoted
from mvreport.exhibits import style
from mvreport.exhibits.model import Figure
from mvreport.exhibits.regression import naming
from mvreport.exhibits.regression.marks import MOST_BINS, plain_numbers
from mvreport.exhibits.regression.naming import EXHIBITS
from mvreport.exhibits.regression.panels import MOST_LEVELS, MOST_LINES, Panel, draw_panel

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

MOST_PANELS = 4
POINTS_ON_A_CURVE = 60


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
    panels = [Panel(fit, each, partner, _curve(fit, each, partner, at), binned) for each, partner in pairs]
    across = min(len(panels), 2)
    down = math.ceil(len(panels) / across)

    def draw(canvas: "Canvas") -> None:
        first = None
        for place, panel in enumerate(panels):
            axes = canvas.add_subplot(down, across, place + 1, sharey=first)
            first = first or axes
            draw_panel(axes, panel, across)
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
        "marks": next((panel.marks for panel in panels if panel.marks), None),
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
    """Whether marks for single rows would be too many, hide each other or stand for unequal numbers."""
    rows = fit.rows
    if len(rows.y) * len(variables) > style.MOST_POINTS or max(rows.frequency.max(), rows.trials.max()) > 1:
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
    for name in fit.predictor_tests.index.difference([split.name] if split else [], sort=False):
        variable = fit.variables[name]
        partner = split or partner_of(fit, variable)[0]
        if partner and not split and (len(partner.levels) or math.inf) > (len(variable.levels) or math.inf):
            variable, partner = partner, variable
        pairs.setdefault(frozenset(each.name for each in (variable, partner) if each), (variable, partner))
        if len(pairs) == MOST_PANELS:
            break
    return list(pairs.values())
