"""Whether one fit is a special case of another on the same rows, and the test between them."""

import math

import numpy as np
from scipy import linalg, special

from mvreport.analysis.columns import Floats
from mvreport.analysis.regression.inference import chi_squares
from mvreport.analysis.regression.result import Regression
from mvreport.analysis.regression.solving.design import is_spanned, regressed
from mvreport.analysis.regression.solving.solver import maximise


def same_outcome(one: Regression, other: Regression) -> bool:
    """Precision weights belong to a linear model's variance, but scale any other likelihood as a whole."""
    linear = one.distribution.linear and other.distribution.linear
    parts = ("y", "frequency", "trials") if linear else ("y", "frequency", "trials", "weights")
    return all(np.array_equal(getattr(one.rows, part), getattr(other.rows, part)) for part in parts)


def _frees_theta(large: Regression, small: Regression) -> bool:
    return large.estimates_theta and small.family == "poisson"


def _extra_parameters(large: Regression, small: Regression) -> int:
    return small.df_residual - large.df_residual + _frees_theta(large, small)


def contains(large: Regression, small: Regression) -> bool:
    """Judged by the columns and not by their names, so that `x` is found within `poly(x, 2)`."""
    if large.estimates_theta:
        same_family = small.estimates_theta or (_frees_theta(large, small) and not large.se)
    else:
        same_family = large.distribution == small.distribution and not small.estimates_theta
    if not (same_family and large.link == small.link and _extra_parameters(large, small) > 0):
        return False
    if not (same_outcome(large, small) and np.array_equal(large.rows.weights, small.rows.weights)):
        return False
    shift = (small.rows.offset - large.rows.offset)[:, None]
    if (large.firth or large.se) and shift.any():  # their tests hold coefficients at zero only
        return False
    return is_spanned(small.design.matrix, large.design.matrix) and is_spanned(shift, large.design.matrix)


def nested_test(small: Regression, large: Regression, largest: Regression) -> tuple[str, Floats]:
    """The kind of test, and its statistic, df and p. As in R's anova, `largest` gives the variance."""
    df, kind, df_residual = _extra_parameters(large, small), large.term_test, largest.df_residual
    if kind.startswith("wald") or large.firth:
        kind = kind if kind.startswith("wald") else "penalised_likelihood_ratio"
        statistic, df_residual = _constrained(small, large), large.df_residual
    elif large.estimates_theta:
        statistic = 2 * ((large.statistics.log_likelihood or 0) - (small.statistics.log_likelihood or 0))
    else:
        statistic = (_least_deviance(small) - large.deviance) / (largest.dispersion or math.nan)
    statistic = max(statistic, 0)
    if large.distribution.linear:
        return kind, np.array([statistic / df, df, special.fdtrc(df, df_residual, statistic / df)])
    p_value = special.chdtrc(df, statistic)
    if _frees_theta(large, small):
        # θ = ∞ is the edge of its range, so half of the time it adds nothing to the statistic.
        kind, without = "boundary_likelihood_ratio", special.chdtrc(df - 1, statistic) if df > 1 else 0
        p_value = (p_value + without) / 2 if statistic > 1e-8 else 1
    return kind, np.array([statistic, df, p_value])


def _least_deviance(fit: Regression) -> float:
    """Under Firth's penalty, the fit's own deviance is not the lowest."""
    plain = fit.plain_likelihood
    return maximise(plain, fit.solution.estimate).deviance if fit.firth else fit.deviance


def _constrained(small: Regression, large: Regression) -> float:
    """The statistic for the large model's coefficients lying where the small model can reach."""
    inside = regressed(small.design.matrix, large.design.matrix)
    basis = linalg.qr(linalg.solve_triangular(large.root, inside))[0][:, inside.shape[1] :]
    return float(chi_squares(large, [linalg.solve_triangular(large.root, basis, trans="T").T])[0])
