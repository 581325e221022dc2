"""Tests and intervals: of coefficients, of whole terms, and of the model against its null."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import linalg, special

from mvreport.analysis.columns import Floats, Mask
from mvreport.analysis.regression.solving.design import Design

if TYPE_CHECKING:
    from mvreport.analysis.regression.result import Regression


def critical_value(level: float, df: float) -> float:
    return float(-special.ndtri((1 - level) / 2) if np.isinf(df) else -special.stdtrit(df, (1 - level) / 2))


def wald_table(
    estimate: Floats, std_error: Floats, level: float, df: float, index: Sequence[str]
) -> pd.DataFrame:
    statistic = estimate / np.where(std_error > 0, std_error, np.nan)
    tail = special.ndtr(-np.abs(statistic)) if np.isinf(df) else special.stdtr(df, -np.abs(statistic))
    margin = critical_value(level, df) * std_error
    columns = {"estimate": estimate, "std_error": std_error, "statistic": statistic, "p_value": 2 * tail}
    return pd.DataFrame({**columns, "ci_low": estimate - margin, "ci_high": estimate + margin}, index=index)


def estimate_table(
    fit: "Regression", estimate: Floats, gradients: Floats, index: Sequence[str]
) -> pd.DataFrame:
    """Wald's table for quantities with these gradients in the working coefficients."""
    if fit.exact_fit:  # where a true zero is left as rounding error
        sizes = np.linalg.norm(fit.surface.optimum) * np.hypot.reduce(gradients @ fit.root, axis=1, initial=0)
        estimate = np.where(np.abs(estimate) < 1e-14 * sizes, 0, estimate)
    return wald_table(estimate, fit.std_errors(gradients), fit.level, fit.wald_df, index)


def coefficient_table(fit: "Regression") -> pd.DataFrame:
    contrasts, labels = fit.design.to_coefficients, np.array(list(fit.coefficient_info), dtype=object)
    table = estimate_table(
        fit, contrasts @ fit.solution.estimate, contrasts, list(labels[fit.design.estimable])
    )
    if fit.ci == "profile" and not fit.exact_fit:
        rise = critical_value(fit.level, np.inf) ** 2 * fit.dispersion
        table["ci_low"], table["ci_high"] = fit.surface.limits(contrasts, rise)
    if fit.test == "chi2":
        table["statistic"] = fit.surface.rises(list(contrasts[:, None]))
        table["p_value"] = special.chdtrc(1, table["statistic"])
    return table.reindex(pd.Index(list(labels), name="term"))


def disagreements(fit: "Regression") -> pd.Series:
    table = fit.coefficients[fit.design.estimable]
    excludes_zero = (table["ci_low"] > 0) | (table["ci_high"] < 0)
    differ = ((table["p_value"] < 1 - fit.level) != excludes_zero) & table.notna().all(axis=1)
    differ &= fit.ci == "profile" and fit.test != "chi2"
    rises = fit.surface.rises(list(fit.design.to_coefficients[differ.to_numpy()][:, None]))
    return pd.Series(special.chdtrc(1, np.divide(rises, fit.dispersion)), table.index[differ], name="p_value")


def constraints_without(design: Design, dropped: Mask) -> Floats:
    """The contrasts that are zero in the model without these columns.

    An aliased column that stays can stand in for a dropped one, which then constrains nothing.
    """
    contrasts = design.to_coefficients[dropped[design.estimable]]
    stand_ins = design.combinations[np.ix_(dropped[design.estimable], ~dropped[~design.estimable])]
    stand_ins = stand_ins[:, stand_ins.any(axis=0)]
    if not stand_ins.size:
        return contrasts
    spreads = np.hypot.reduce(contrasts, axis=1, initial=0)[:, None]
    stand_ins = stand_ins / spreads
    free = linalg.null_space((stand_ins / np.abs(stand_ins).max(axis=0)).T, rcond=1e-9)
    return np.asarray(free.T @ (contrasts / spreads))


def chi_squares(fit: "Regression", constraints: Sequence[Floats]) -> Floats:
    """The statistic, on the χ² scale, for each matrix of contrasts being zero."""
    if fit.exact_fit:
        return np.full(len(constraints), np.nan)
    if fit.term_test.startswith("wald"):
        return np.array([_wald_chi_square(fit, each) for each in constraints])
    return fit.surface.rises(constraints) / fit.dispersion


def _wald_chi_square(fit: "Regression", contrasts: Floats) -> float:
    basis = linalg.qr((contrasts @ fit.root).T, mode="economic")[0]
    values = fit.surface.optimum @ basis
    variances, axes = linalg.eigh(basis.T @ fit.spread @ basis)
    # With fewer clusters than contrasts the covariance is singular, and no test exists.
    if variances.min() <= 1e-10 * variances.max():
        return np.nan
    return float(((values @ axes) ** 2 / variances).sum())


def tested(fit: "Regression", chi_square: Floats, df: Floats) -> dict[str, Floats]:
    """Statistics on the χ² scale as this model's kind of test."""
    usable = np.where(df > 0, df, np.nan)
    statistic = np.maximum(chi_square, 0) + 0 * usable
    if fit.distribution.linear:
        statistic = statistic / usable
        return {
            "statistic": statistic,
            "df": df,
            "p_value": special.fdtrc(usable, fit.df_residual, statistic),
        }
    return {"statistic": statistic, "df": df, "p_value": special.chdtrc(usable, statistic)}


def term_tests(fit: "Regression") -> pd.DataFrame:
    """Type II: each term after all the others, except those that contain it."""
    owners = np.full(len(fit.coefficient_info), -1)
    for at, span in enumerate(fit.model.spans):
        owners[span] = at
    factors = [{factor.expression for factor in term.factors} for term in fit.terms]
    relatives = [frozenset(at for at, other in enumerate(factors) if own < other) for own in factors]
    pairs = [(others | {at}, others) for at, others in enumerate(relatives)]
    drops = dict.fromkeys(drop for pair in pairs for drop in pair if drop)
    constraints = {drop: constraints_without(fit.design, np.isin(owners, list(drop))) for drop in drops}
    constraints = {drop: each for drop, each in constraints.items() if len(each)}
    statistics = dict(zip(constraints, chi_squares(fit, list(constraints.values())), strict=True))
    chi_square = np.array([statistics.get(without, 0) - statistics.get(kept, 0) for without, kept in pairs])
    df = np.array(
        [len(constraints.get(without, ())) - len(constraints.get(kept, ())) for without, kept in pairs]
    )
    return pd.DataFrame(
        tested(fit, chi_square, df), pd.Index([term.label for term in fit.terms], name="term")
    )
