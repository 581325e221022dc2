"""Checks of every model: collinearity, influential rows, non-linearity."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import linalg, special

from mvreport.analysis.regression.checking.curvature import curvature_tests
from mvreport.analysis.regression.checking.influence import outlying_square
from mvreport.analysis.regression.checking.verdict import FALSE_ALARMS, Verdict, judged, not_applicable, worst

if TYPE_CHECKING:
    from mvreport.analysis.regression.result import Regression

HIGHEST_VIF = 10.0
SMALLEST_BEND = 0.1


def collinearity_of(fit: "Regression") -> pd.DataFrame:
    """Fox and Monette's generalised variance inflation factor, and its root `vif` for each coefficient.

    Overlap that the formula itself makes is not counted: interactions are left out, and the terms of one
    variable, such as x and x², count as one.
    """
    groups: dict[tuple[str, ...], list[int]] = {}
    labels: dict[tuple[str, ...], str] = {}
    products = []
    for at, label in enumerate(fit.covariance.index):
        term = fit.coefficient_info[label].term
        if term and len(term.factors) > 1:
            products.append(at)
        elif term:
            groups.setdefault(term.variables, []).append(at)
            alone = labels.get(term.variables, term.label) == term.label
            labels[term.variables] = term.label if alone else ", ".join(term.variables)
    if len(groups) < 2 or not fit.has_intercept:
        return pd.DataFrame(columns=["gvif", "df", "vif"], dtype=float)
    # A square root of the covariance keeps the digits that the covariance of years and their squares loses.
    root = linalg.solve_triangular(
        linalg.cholesky(fit.solution.information, lower=True), fit.design.to_coefficients.T, lower=True
    )
    if products:
        root = np.linalg.qr(root[:, products], mode="complete").Q[:, len(products) :].T @ root
    whitened = np.hstack([np.linalg.qr(root[:, columns]).Q for columns in groups.values()])
    inverse = np.linalg.inv(np.linalg.qr(whitened, mode="r"))
    df = np.array([len(columns) for columns in groups.values()])
    logs = np.array([np.linalg.slogdet(part @ part.T)[1] for part in np.split(inverse, np.cumsum(df)[:-1])])
    table = {"gvif": np.exp(logs.clip(0, 700)), "df": df, "vif": np.exp(logs / df)}
    return pd.DataFrame(table, index=pd.Index(labels.values(), name="term"))


def collinearity(fit: "Regression") -> Verdict:
    if not fit.statistics.df_model:
        return not_applicable("no_predictors")
    if not fit.has_intercept:
        return not_applicable("no_intercept")
    inflation = fit.collinearity["vif"]
    if inflation.empty:
        return not_applicable("one_predictor")
    return judged(inflation.max(), HIGHEST_VIF, subjects=worst(inflation, HIGHEST_VIF))


def influence(fit: "Regression") -> Verdict:
    distances, df = fit.influence["cooks_distance"], fit.df_residual
    if distances.isna().all():
        return not_applicable("exact_fit")
    if df < 2:
        return not_applicable("too_few_rows")
    threshold = _influential_distance(fit, distances)
    return judged(distances.max(), threshold, subjects=worst(distances, threshold))


def _influential_distance(fit: "Regression", distances: pd.Series) -> float:
    parameters, df, n = fit.statistics.parameters, fit.df_residual, fit.rows.count
    # The distance of a row of average leverage is its squared residual over the degrees of freedom.
    by_chance = outlying_square(fit, n) / df
    largest_share = fit.influence["residual"].abs().max() ** 2 / df
    if fit.distribution.estimates_dispersion and largest_share > max(0.5, by_chance):
        # A row that makes most of the estimated variance shrinks its own distance, as far as this.
        return 0.5 / parameters * df / n
    if not fit.distribution.linear:
        # A right model gives high leverage to its most informative rows, such as the largest counts.
        leverage = min(0.5, fit.leverage.max())
        by_chance = max(by_chance, outlying_square(fit, 1) * leverage / (1 - leverage) / parameters)
    # Cook's rule: leaving the row out moves the estimates beyond their 50% confidence region.
    threshold = max(special.fdtri(parameters, df, 0.5), by_chance)
    if fit.se:
        # The other rows' distances add up to the ratio of the robust variances to the model's.
        threshold *= max(1.0, (distances * fit.rows.frequency).sum() - distances.max())
    return float(threshold)


def non_linearity(fit: "Regression") -> Verdict:
    """The largest bend, for its threshold, that two more powers of a numeric predictor would add."""
    if fit.exact_fit or fit.df_residual < 1:
        return not_applicable("exact_fit")
    tests = curvature_tests(fit)
    if tests.empty:
        return not_applicable("no_numeric_predictor")
    by_chance = np.sqrt(special.chdtri(tests["df"], FALSE_ALARMS / len(tests)) / tests["precision"])
    threshold = np.maximum(by_chance, SMALLEST_BEND)
    excess = tests["bend"] / threshold
    name = excess.idxmax()
    p_value = min(1.0, len(tests) * special.chdtrc(tests["df"][name], tests["statistic"][name]))
    return judged(tests["bend"][name], threshold[name], p_value=p_value, subjects=worst(excess, 1))
