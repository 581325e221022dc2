"""Checks of how the outcome scatters around the fit, for counts and for linear models."""

from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from mvreport.analysis.columns import Floats
from mvreport.analysis.regression.checking.influence import outlying_square, pearson_dispersion
from mvreport.analysis.regression.checking.verdict import (
    CHANCE_Z,
    FALSE_ALARMS,
    Verdict,
    judged,
    not_applicable,
    worst,
)
from mvreport.analysis.regression.solving.design import gram

if TYPE_CHECKING:
    from mvreport.analysis.regression.result import Regression

HIGHEST_DISPERSION = 1.2
"""Beyond it, standard errors are a tenth too small."""
MOST_EXCESS_ZEROS = 0.02
MOST_UNEQUAL = 0.3
MOST_NON_NORMAL = 0.02
MOST_COPIES = 1_000_000
"""Frequency weights that add more rows than this are read at evenly spaced ranks."""
FEWEST_RESIDUALS = 5


def overdispersion(fit: "Regression") -> Verdict:
    if fit.family not in ("poisson", "binomial"):
        return not_applicable("dispersion_estimated")
    if fit.se:
        return not_applicable("robust_errors")
    dispersion = pearson_dispersion(fit)
    if np.isnan(dispersion):
        return not_applicable("exact_fit")
    # Pearson's χ² varies more than a χ² variable where counts are small, so match its variance.
    rows, variance = fit.rows, fit.distribution.variance(fit.fitted).clip(1e-12)
    kurtosis = (1 - 6 * variance * (fit.family == "binomial")) / (variance * rows.weights / rows.frequency)
    df = fit.df_residual / max(1.0, rows.frequency @ (1 + kurtosis.clip(max=rows.count) / 2) / rows.count)
    by_chance = special.chdtri(df, FALSE_ALARMS) / df
    return judged(dispersion, max(HIGHEST_DISPERSION, by_chance), p_value=special.chdtrc(df, dispersion * df))


def excess_zeros(fit: "Regression") -> Verdict:
    """The share of rows that are zero, less the share that the model expects."""
    if fit.family == "quasi_poisson":
        return not_applicable("quasi_likelihood")
    if fit.se or fit.outcome.precision_weights:
        return not_applicable("robust_errors" if fit.se else "precision_weights")
    theta, mean, frequency = fit.distribution.theta, fit.fitted, fit.rows.frequency
    chance = np.exp(-mean if np.isinf(theta) else -theta * np.log1p(mean / theta))
    excess, variance = frequency @ ((fit.rows.y == 0) - chance), frequency @ (chance * (1 - chance))
    # The estimates follow the zeros, which leaves the excess less room to vary.
    by_eta = frequency * chance / (1 + mean / theta) * fit.distribution.slope(fit.linear_predictor)
    variance -= ((by_eta @ fit.design.matrix @ fit.root) ** 2).sum()
    if np.isfinite(theta_error := fit.statistics.theta_std_error or np.nan):
        by_theta = frequency @ (chance * (mean / (mean + theta) - np.log1p(mean / theta)))
        variance -= min((by_theta * theta_error) ** 2, 0.9 * variance)
    by_chance = (CHANCE_Z * np.sqrt(max(variance, 0)) + 1) / fit.rows.count
    return judged(excess / fit.rows.count, max(MOST_EXCESS_ZEROS, by_chance))


def _why_residuals_say_nothing(fit: "Regression") -> Verdict | None:
    if fit.exact_fit:
        return not_applicable("exact_fit")
    if fit.se:
        return not_applicable("robust_errors")
    return not_applicable("too_few_rows") if fit.df_residual < FEWEST_RESIDUALS else None


def unequal_variance(fit: "Regression") -> Verdict:
    """Koenker's Breusch–Pagan test. Its size is the coefficient of variation of the fitted variances."""
    if reason := _why_residuals_say_nothing(fit):
        return reason
    matrix, frequency = fit.design.matrix, fit.rows.frequency
    n, squares = fit.rows.count, fit.pearson_residuals**2
    excess = squares / (frequency @ squares / n) - 1
    totals, cross = np.ascontiguousarray(frequency) @ matrix, (frequency * excess) @ matrix
    products = gram(matrix, frequency)
    size = np.sqrt(products.diagonal())
    spreads, directions = np.linalg.eigh((products - np.outer(totals, totals) / n) / np.outer(size, size))
    varies = spreads > 1e-10
    if not varies.any():
        return not_applicable("no_predictors")
    explained = (((cross / size) @ directions[:, varies]) ** 2 / spreads[varies]).sum() / n
    total = max(frequency @ excess**2 / n, 1e-12)
    by_chance = np.sqrt(special.chdtri(varies.sum(), FALSE_ALARMS) * total / n)
    p_value = special.chdtrc(varies.sum(), n * explained / total)
    return judged(np.sqrt(explained), max(MOST_UNEQUAL, by_chance), p_value=p_value)


def residual_quantiles(fit: "Regression") -> tuple[Floats, Floats]:
    """Normal quantiles, and the standardised residuals in rising order, each as often as its row occurs."""
    residuals, frequency = fit.influence["residual"].to_numpy(), fit.rows.frequency
    order = np.argsort(np.nan_to_num(residuals, nan=np.inf))[: np.isfinite(residuals).sum()]
    total = frequency[order].sum()
    count = min(round(total), len(order) + MOST_COPIES)
    ranks = np.arange(count)
    at = np.searchsorted(np.cumsum(frequency[order]), (ranks + 0.5) / count * total)
    return special.ndtri((ranks + 5 / 8) / (count + 1 / 4)), residuals[order[at]]


def non_normal_residuals(fit: "Regression") -> Verdict:
    """One less Shapiro and Francia's W′, the squared correlation in the Q–Q plot."""
    if reason := _why_residuals_say_nothing(fit):
        return reason
    y = fit.rows.y
    if ((y == y.min()) | (y == y.max())).all():
        return not_applicable("binary_outcome")
    normal, observed = residual_quantiles(fit)
    spread = float(normal @ normal) * len(observed) * max(float(observed.var()), 1e-12)
    departure = 1 - float(normal @ observed) ** 2 / spread
    # Royston's (1993) approximation: the logarithm of the departure is normal.
    u = np.log(len(normal))
    mean, sd = -1.2725 + 1.0521 * (np.log(u) - u), 1.0308 - 0.26758 * (np.log(u) + 2 / u)
    return judged(
        departure,
        max(MOST_NON_NORMAL, np.exp(mean + CHANCE_Z * sd)),
        p_value=special.ndtr((mean - np.log(max(departure, 1e-300))) / sd),
        subjects=worst(fit.influence["residual"] ** 2, outlying_square(fit, fit.rows.count)),
    )
