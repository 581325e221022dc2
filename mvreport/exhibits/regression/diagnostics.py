"""Figures that show how well a model predicts, and where it misses."""

from typing import TYPE_CHECKING

import numpy as np

from mvreport.analysis.regression import Regression
from mvreport.analysis.regression.checking.check_spread import residual_quantiles
from mvreport.exhibits import formats, style
from mvreport.exhibits.model import Figure
from mvreport.exhibits.regression.marks import GUIDE, binned_means, cloud, plain_numbers
from mvreport.exhibits.regression.naming import EXHIBITS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

MOST_QUANTILES = 300
FEWEST_FOR_A_TREND = 400


def _predicts(fit: Regression) -> bool:
    return fit.performance is not None and len(fit.performance.calibration) > 1


def _guide(axes: "Axes", slope: float) -> None:
    # Unlike axline, this leaves the limits as the data set them.
    axes.autoscale_view()
    ends = np.array(axes.get_xlim())
    axes.plot(ends, slope * ends, scalex=False, scaley=False, zorder=1.8, **GUIDE)


@EXHIBITS.add(when=_predicts)
def roc(fit: Regression) -> Figure:
    assert fit.performance
    curve, area = fit.performance.roc, fit.performance.in_sample.auc.estimate

    def draw(canvas: "Canvas") -> None:
        axes = canvas.add_subplot()
        axes.plot(1 - curve["specificity"], curve["sensitivity"], color=style.BLUE)
        axes.text(0.97, 0.05, f"AUC {formats.fixed(area)}", ha="right")
        axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")
        ticks = np.linspace(0, 1, 6)
        axes.set(xlabel="1 − specificity", ylabel="Sensitivity", xticks=ticks, yticks=ticks)
        _guide(axes, 1)

    return Figure(draw, 3.4, 3.2)


@EXHIBITS.add(when=_predicts)
def calibration(fit: Regression) -> Figure:
    """Observed against predicted shares, beside the binned residuals."""
    assert fit.performance
    groups, bins = fit.performance.calibration, fit.performance.binned_residuals

    def draw(canvas: "Canvas") -> None:
        left, right = canvas.subplots(1, 2)
        left.vlines(groups["predicted"], groups["ci_low"], groups["ci_high"], color=style.BLUE, linewidth=1.2)
        left.plot(groups["predicted"], groups["observed"], "o", color=style.BLUE, markersize=4.5)
        top = 1.03 * max(groups["ci_high"].max(), groups["predicted"].max())
        left.set(xlim=(-0.03 * top, top), ylim=(-0.03 * top, top), ylabel="Observed share")
        reach = bins["limit"]
        right.fill_between(bins["predicted"], -reach, reach, color=style.FAINT, alpha=0.7, linewidth=0)
        right.plot(bins["predicted"], bins["residual"], "o", color=style.BLUE, markersize=4)
        right.set_ylabel("Mean residual")
        for axes, slope in ((left, 1), (right, 0)):
            axes.set_xlabel("Predicted probability")
            axes.locator_params(nbins=4)
            _guide(axes, slope)

    return Figure(draw, height=2.9, details={"groups": len(groups), "bins": len(bins)})


@EXHIBITS.add(when=lambda fit: not fit.exact_fit and fit.influence["residual"].notna().any())
def residuals(fit: Regression) -> Figure:
    """Against the fitted values and, for a linear model, against normal quantiles."""
    standardised = fit.influence["residual"].to_numpy()
    known = np.isfinite(standardised)
    x, y, linear = fit.fitted[known], standardised[known], fit.distribution.linear
    trend = len(x) >= FEWEST_FOR_A_TREND

    def draw(canvas: "Canvas") -> None:
        axes = canvas.add_subplot(1, 1 + linear, 1)
        cloud(axes, x, y)
        if trend:
            axes.plot(*binned_means(fit.rows.frequency[known], x, y)[1:], color=style.ORANGE, linewidth=1.3)
        axes.set(xlabel="Fitted value", ylabel="Standardised residual")
        axes.locator_params(axis="x", nbins=3 if linear and np.abs(x).max() >= 10_000 else 5)
        plain_numbers(axes.xaxis)
        _guide(axes, 0)
        if linear:
            _draw_quantiles(canvas.add_subplot(1, 2, 2, sharey=axes), fit)

    return Figure(draw, height=2.9, details={"binned": len(x) > style.MOST_POINTS, "trend": trend})


def _draw_quantiles(axes: "Axes", fit: Regression) -> None:
    normal, observed = residual_quantiles(fit)
    if len(normal) > MOST_QUANTILES:  # evenly along the axis, which keeps every point of the tails
        kept = np.unique(np.searchsorted(normal, np.linspace(normal[0], normal[-1], MOST_QUANTILES)))
        normal, observed = normal[kept], observed[kept]
    cloud(axes, normal, observed)
    axes.set_xlabel("Normal quantile")
    axes.tick_params(labelleft=False)
    _guide(axes, 1)
