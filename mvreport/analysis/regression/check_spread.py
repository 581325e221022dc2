"""Checks of how the outcome scatters around the fit, for counts and for linear models."""

from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from mvreport.analysis.blocks import row_blocks
from mvreport.analysis.columns import Floats
from mvreport.analysis.regression.check_design import EXACT_FIT
from mvreport.analysis.regression.check_verdict import CHANCE_Z, FALSE_ALARMS, Verdict, judged, not_applicable
from mvreport.analysis.regression.influence import pearson_dispersion

if TYPE_CHECKING:
    from mvreport.analysis.regression.result import Regression

HIGHEST_DISPERSION = 1.2
"""Beyond it, standard errors are a tenth too small."""
MOST_EXCESS_ZEROS = 0.02
MOST_UNEQUAL = 0.3
MOST_NON_NORMAL = 0.02
MOST_QUANTILES = 5000
FEWEST_QUANTILES = 5

_ROBUST = not_applicable("The robust standard errors allow for it.")


def overdispersion(fit: "Regression") -> Verdict:
    if fit.family not in ("poisson", "binomial"):
        return not_applicable("The model estimates the dispersion.")
    if fit.se:
        return _ROBUST
    dispersion = pearson_dispersion(fit)
    if np.isnan(dispersion):
        return not_applicable(EXACT_FIT)
    # Pearson's χ² varies more than a χ² variable where counts are small, so match its variance.
    rows, variance = fit.rows, fit.distribution.variance(fit.fitted).clip(1e-12)
    kurtosis = (1 - 6 * variance * (fit.family == "binomial")) / (variance * rows.trials)
    n = rows.frequency.sum()
    df = (n - fit.statistics.parameters) / max(1.0, rows.frequency @ (1 + kurtosis.clip(max=n) / 2) / n)
    remedy = "Fit a negative_binomial or quasi_poisson model, or use" if fit.family == "poisson" else "Use"
    return judged(
        dispersion,
        max(HIGHEST_DISPERSION, special.chdtri(df, FALSE_ALARMS) / df),
        f"{remedy} robust standard errors (se=HC3).",
        p_value=special.chdtrc(df, dispersion * df),
    )


def excess_zeros(fit: "Regression") -> Verdict:
    """The share of rows that are zero, less the share that the model expects."""
    if fit.family == "quasi_poisson":
        return not_applicable("A quasi-Poisson model gives no probability of a zero.")
    theta, frequency = fit.statistics.theta, fit.rows.frequency
    chance = np.exp(
        -fit.fitted if theta is None or np.isinf(theta) else -theta * np.log1p(fit.fitted / theta)
    )
    n = frequency.sum()
    by_chance = (CHANCE_Z * np.sqrt(frequency @ (chance * (1 - chance))) + 1) / n
    remedy = "a negative_binomial model, or " if fit.family == "poisson" else ""
    return judged(
        frequency @ ((fit.rows.y == 0) - chance) / n,
        max(MOST_EXCESS_ZEROS, by_chance),
        f"Try {remedy}separate models of whether the count is zero and of its size.",
    )


def _why_residuals_say_nothing(fit: "Regression") -> Verdict | None:
    if fit.exact_fit:
        return not_applicable(EXACT_FIT)
    if fit.rows.frequency.sum() - fit.statistics.parameters < FEWEST_QUANTILES:
        return not_applicable("There are too few rows to tell.")
    return None


def unequal_variance(fit: "Regression") -> Verdict:
    """Koenker's Breusch–Pagan test. Its size is the coefficient of variation of the fitted variances."""
    if reason := _ROBUST if fit.se else _why_residuals_say_nothing(fit):
        return reason
    matrix, frequency = fit.design.matrix, fit.rows.frequency
    n, squares = frequency.sum(), fit.pearson_residuals**2
    excess = squares / (frequency @ squares / n) - 1
    gram, totals, cross = np.zeros((matrix.shape[1],) * 2), frequency @ matrix, (frequency * excess) @ matrix
    for rows in row_blocks(*matrix.shape):
        weighted = matrix[rows] * np.sqrt(frequency[rows, None])
        gram += weighted.T @ weighted
    size = np.sqrt(gram.diagonal())
    spreads, directions = np.linalg.eigh((gram - np.outer(totals, totals) / n) / np.outer(size, size))
    varies = spreads > 1e-10
    if not varies.any():
        return not_applicable("The model has no predictors.")
    explained = (((cross / size) @ directions[:, varies]) ** 2 / spreads[varies]).sum() / n
    total = max(frequency @ excess**2 / n, 1e-12)
    by_chance = np.sqrt(special.chdtri(varies.sum(), FALSE_ALARMS) * total / n)
    return judged(
        np.sqrt(explained),
        max(MOST_UNEQUAL, by_chance),
        "Use robust standard errors (se=HC3), or transform the outcome.",
        p_value=special.chdtrc(varies.sum(), n * explained / total),
    )


def residual_quantiles(fit: "Regression") -> tuple[Floats, Floats]:
    """Normal quantiles, and those of the standardised residuals: one a row, up to `MOST_QUANTILES`."""
    residuals, frequency = fit.influence["residual"].to_numpy(), fit.rows.frequency
    order = np.argsort(residuals)[: np.isfinite(residuals).sum()]
    reached = np.cumsum(frequency[order])
    count = min(round(frequency[order].sum()), MOST_QUANTILES)
    shares = (np.arange(count) + 5 / 8) / (count + 1 / 4)
    ranks = np.searchsorted(reached, shares * frequency[order].sum()).clip(max=len(order) - 1)
    return special.ndtri(shares), residuals[order[ranks]]


def non_normal_residuals(fit: "Regression") -> Verdict:
    """One less Shapiro and Francia's W′, the squared correlation in the Q–Q plot."""
    if reason := _why_residuals_say_nothing(fit):
        return reason
    normal, observed = residual_quantiles(fit)
    departure = 1 - np.corrcoef(normal, observed)[0, 1] ** 2
    # Royston's (1993) approximation: the logarithm of the departure is normal.
    u = np.log(len(normal))
    mean, sd = -1.2725 + 1.0521 * (np.log(u) - u), 1.0308 - 0.26758 * (np.log(u) + 2 / u)
    return judged(
        departure,
        max(MOST_NON_NORMAL, np.exp(mean + CHANCE_Z * sd)),
        "Look for outliers, or try a transformed outcome or another family.",
        p_value=special.ndtr((mean - np.log(max(departure, 1e-300))) / sd),
    )
