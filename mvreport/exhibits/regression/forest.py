"""Each coefficient as a point with its interval."""

import math
from typing import TYPE_CHECKING

import numpy as np

from mvreport.analysis.regression import Regression
from mvreport.exhibits import formats, style
from mvreport.exhibits.model import Figure
from mvreport.exhibits.regression import layout, naming
from mvreport.exhibits.regression.marks import GUIDE
from mvreport.exhibits.regression.naming import EXHIBITS

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

MOST_ROWS = 20
LONGEST_LABEL = 34
AXIS_CHARACTERS = 34
"""How many digits fit along the axis when the labels beside it are long."""
WIDEST_LOG_RATIO = math.log(1e6)


def _overall(fit: Regression) -> list[str]:
    return [label for label in fit.coefficient_info if naming.is_overall(fit, label)]


def ratio_ticks(low: float, high: float) -> list[float]:
    """Round ratios between two logarithms, few enough not to collide."""
    from matplotlib.ticker import MaxNLocator

    if high - low < math.log(4):
        even = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(math.exp(low), math.exp(high))
        return [tick for tick in even if math.exp(low) <= tick <= math.exp(high)]
    for leads, stride in (
        ((1, 1.5, 2, 3, 5, 7), 1),
        ((1, 2, 5), 1),
        ((1, 3), 1),
        ((1,), 1),
        ((1,), 2),
        ((1,), 3),
        ((1,), 6),
    ):
        ticks = [lead * 10.0**power for power in range(-6, 7, stride) for lead in leads]
        ticks = [tick for tick in ticks if low <= math.log(tick) <= high]
        closest = np.diff(np.log(ticks)).min(initial=np.inf) / (high - low)
        if closest * AXIS_CHARACTERS >= 1 + max(len(formats.exact(tick)) for tick in ticks):
            break
    return ticks


@EXHIBITS.add(when=_overall)
def forest(fit: Regression, most: int = MOST_ROWS) -> Figure:
    overall = _overall(fit)
    labels = layout.shown_coefficients(fit, overall, most)
    scales, steps = zip(*(naming.stepped(fit, label) for label in labels), strict=True)
    estimate, low, high = (
        fit.coefficients.loc[labels, ["estimate", "ci_low", "ci_high"]].to_numpy().T * scales
    )
    names = [
        ", ".join(
            filter(
                None, [style.short(naming.coefficient_name(fit, label), LONGEST_LABEL), style.short(step, 24)]
            )
        )
        for label, step in zip(labels, steps, strict=True)
    ]
    ends = np.r_[0, estimate, low, high]
    ends = ends[np.isfinite(ends)].clip(
        *([-WIDEST_LOG_RATIO, WIDEST_LOG_RATIO] if fit.ratio_name else [None, np.inf])
    )
    margin = 0.05 * (np.ptp(ends) or 1)
    left, right = ends.min() - margin, ends.max() + margin

    def draw(canvas: "Canvas") -> None:
        axes, rows = canvas.add_subplot(), np.arange(len(names))
        axes.axvline(0, **GUIDE)
        axes.hlines(rows, low.clip(left, right), high.clip(left, right), color=style.BLUE, linewidth=1.6)
        axes.plot(estimate, rows, "o", color=style.BLUE, markersize=5.5)
        axes.set_yticks(rows, names)
        axes.set(xlim=(left, right), ylim=(len(names) - 0.4, -0.6), xlabel=style.wrapped(_measure(fit), 36))
        if fit.ratio_name:
            ticks = ratio_ticks(left, right)
            axes.set_xticks(np.log(ticks), [formats.exact(tick) for tick in ticks])
        else:
            axes.locator_params(axis="x", nbins=5)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)

    cut = bool((low < left).any() or (high > right).any())
    details = {"shown": len(labels), "of": len(overall), "cut": cut}
    return Figure(draw, height=0.85 + 0.27 * len(names), details=details)


def _measure(fit: Regression) -> str:
    if fit.ratio_name:
        return f"{naming.RATIOS[fit.ratio_name]} (log scale)"
    if fit.link != "identity":
        return f"Difference on the {fit.link} scale"
    return f"Difference in {'probability' if naming.is_probability(fit) else naming.mean_name(fit)}"
