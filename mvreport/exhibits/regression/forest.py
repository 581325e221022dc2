"""Each coefficient as a point with its interval."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from mvreport.analysis.columns import Floats
from mvreport.analysis.regression import Regression
from mvreport.exhibits import formats, style
from mvreport.exhibits.model import Figure
from mvreport.exhibits.regression import layout, naming
from mvreport.exhibits.regression.digits import LIMITS
from mvreport.exhibits.regression.marks import GUIDE, legend_above
from mvreport.exhibits.regression.naming import EXHIBITS

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

MOST_ROWS = 20
LONGEST_LABEL = 34
AXIS_CHARACTERS = 34
"""How many digits fit along the axis when the labels beside it are long."""
WIDEST_LOG_RATIO = math.log(1e6)
DECADES = [((1, 1.5, 2, 3, 5, 7), 1), ((1, 2, 5), 1), ((1, 3), 1), ((1,), 1), ((1,), 2), ((1,), 3), ((1,), 6)]
"""The ticks in a power of ten and how many powers apart, densest first."""


def _overall(fit: Regression) -> list[str]:
    return [label for label in fit.coefficient_info if naming.is_overall(fit, label)]


def _ratio_ticks(low: float, high: float) -> list[float]:
    """Round ratios between two logarithms, as many as fit without colliding."""
    from matplotlib.ticker import MaxNLocator

    ends = math.exp(low), math.exp(high)
    if high - low < math.log(4):
        choices = [list(MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(*ends)) for most in (8, 5, 3)]
    else:
        choices = [
            [lead * 10.0**power for power in range(-6, 7, stride) for lead in leads]
            for leads, stride in DECADES
        ]
    for choice in choices:
        ticks = [tick for tick in choice if ends[0] <= tick <= ends[1]]
        closest = np.diff(np.log(ticks)).min(initial=np.inf) / (high - low)
        if closest * AXIS_CHARACTERS >= 1 + max((len(formats.exact(tick)) for tick in ticks), default=0):
            break
    return ticks


def stepped_row(fit: Regression, label: str) -> tuple[str, Floats]:
    """A coefficient's name, and its estimate and limits, for a step worth reading."""
    scale, step = naming.stepped(fit, label)
    name = style.short(naming.coefficient_name(fit, label), LONGEST_LABEL)
    limits = fit.coefficients.loc[label, LIMITS].to_numpy(float) * scale
    return f"{name}, {style.short(step, 24)}" if step else name, limits


@EXHIBITS.add(when=_overall)
def forest(fit: Regression, most: int = MOST_ROWS) -> Figure:
    overall = _overall(fit)
    labels = layout.shown_coefficients(fit, overall, most)
    names, limits = zip(*(stepped_row(fit, label) for label in labels), strict=True)
    return intervals(fit, names, {"": np.array(limits)}, len(overall))


def intervals(fit: Regression, names: Sequence[str], models: Mapping[str, Floats], of: int) -> Figure:
    """Each model has an estimate and two limits for each name, or NaN, on the scale of `fit`."""
    limits = np.array(list(models.values()))
    ends = np.r_[0, limits[np.isfinite(limits)]]
    if fit.ratio_name:
        ends = ends.clip(-WIDEST_LOG_RATIO, WIDEST_LOG_RATIO)
    margin = 0.05 * (np.ptp(ends) or 1)
    left, right = ends.min() - margin, ends.max() + margin
    rows, several = np.arange(len(names)), len(models) > 1

    def draw(canvas: "Canvas") -> None:
        axes, handles = canvas.add_subplot(), []
        axes.axvline(0, **GUIDE)
        for at, (estimate, low, high) in enumerate(limits.transpose(0, 2, 1)):
            places, colour = rows + (at - (len(models) - 1) / 2) / (len(models) + 1), style.PALETTE[at]
            axes.hlines(places, low.clip(left, right), high.clip(left, right), color=colour, linewidth=1.6)
            handles += axes.plot(estimate, places, style.MARKERS[at], color=colour, markersize=5.5)
        if several:
            for row in rows[::2]:
                axes.axhspan(row - 0.5, row + 0.5, color=style.FAINT, alpha=0.3, linewidth=0, zorder=0)
            legend_above(axes, handles, list(models), "", AXIS_CHARACTERS + 10)
        axes.set_yticks(rows, names)
        axes.set(xlim=(left, right), ylim=(len(names) - 0.4, -0.6), xlabel=style.wrapped(_measure(fit), 36))
        if fit.ratio_name:
            ticks = _ratio_ticks(left, right)
            axes.set_xticks(np.log(ticks), [formats.exact(tick) for tick in ticks])
        else:
            axes.locator_params(axis="x", nbins=5)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)

    details = {"shown": len(names), "of": of, "cut": bool(((limits < left) | (limits > right)).any())}
    height = 0.85 + 0.15 * len(models) * several + (0.16 + 0.11 * len(models)) * len(names)
    return Figure(draw, height=height, details=details)


def _measure(fit: Regression) -> str:
    if fit.ratio_name:
        return f"{naming.RATIOS[fit.ratio_name]} (log scale)"
    if fit.link != "identity":
        return f"Difference on the {fit.link} scale"
    return f"Difference in {'probability' if naming.is_probability(fit) else naming.mean_name(fit)}"
