"""Checks of every model: collinearity, influential rows, non-linearity."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import linalg, special

from mvreport.analysis.blocks import row_blocks
from mvreport.analysis.columns import Floats
from mvreport.analysis.regression.check_verdict import FALSE_ALARMS, Verdict, judged, not_applicable
from mvreport.analysis.regression.factors import numeric_values
from mvreport.analysis.regression.influence import dispersion_of, pearson_dispersion
from mvreport.analysis.regression.terms import Factor

if TYPE_CHECKING:
    from mvreport.analysis.regression.result import Regression

HIGHEST_VIF = 10.0
SMALLEST_BEND = 0.1
MOST_ROWS_NAMED = 20
EXACT_FIT = "The model fits every row exactly."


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
    if not fit.has_intercept:
        return not_applicable("The model has no intercept.")
    inflation = fit.collinearity["vif"].sort_values(ascending=False, kind="stable")
    if inflation.empty:
        return not_applicable("The model has fewer than two predictors.")
    return judged(
        inflation.iloc[0],
        HIGHEST_VIF,
        "Drop or combine the overlapping predictors if their separate estimates matter.",
        subjects=tuple(inflation.index[inflation > HIGHEST_VIF]),
    )


def influence(fit: "Regression") -> Verdict:
    distances = fit.influence["cooks_distance"]
    if distances.isna().all():
        return not_applicable(EXACT_FIT)
    parameters = fit.statistics.parameters
    # Cook's rule: leaving the row out moves the estimates beyond their 50% confidence region.
    threshold = special.fdtri(parameters, fit.rows.frequency.sum() - parameters, 0.5)
    return judged(
        distances.max(),
        threshold,
        "Look for errors in those rows, and refit without them to see what changes.",
        subjects=tuple(map(str, distances[distances > threshold].nlargest(MOST_ROWS_NAMED).index)),
    )


def non_linearity(fit: "Regression") -> Verdict:
    """The largest bend that the next two powers of a numeric predictor would add to the fit.

    It is a root mean square: on the scale of the link, or in residual standard deviations where that scale
    has the outcome's units.
    """
    if fit.exact_fit or fit.separation:
        return not_applicable(EXACT_FIT if fit.exact_fit else "The predictors separate the outcomes.")
    tests = curvature_tests(fit)
    if tests.empty:
        return not_applicable("No numeric predictor has enough distinct values to bend further.")
    unitless = fit.family != "gaussian" and fit.link in ("logit", "probit", "cloglog", "log")
    information = fit.working_weights.sum() / _noise(fit) if unitless else fit.rows.frequency.sum()
    bend = np.sqrt(tests["statistic"] / information)
    by_chance = np.sqrt(special.chdtri(tests["df"], FALSE_ALARMS / len(tests)) / information)
    threshold = np.maximum(by_chance, SMALLEST_BEND)
    excess = (bend / threshold).sort_values(ascending=False, kind="stable")
    worst = excess.index[0]
    return judged(
        bend[worst],
        threshold[worst],
        "Try a logarithm or a further power, such as log(x) or poly(x, 2).",
        subjects=tuple(excess.index[excess > 1]),
        p_value=min(1.0, len(tests) * special.chdtrc(tests["df"][worst], tests["statistic"][worst])),
    )


def _noise(fit: "Regression") -> float:
    """The dispersion, allowing for any excess, which would otherwise pass for a bend."""
    can_exceed = fit.family == "poisson" or fit.rows.trials.max() > 1
    return float(np.fmax(1, pearson_dispersion(fit))) if can_exceed else dispersion_of(fit)


def curvature_tests(fit: "Regression") -> pd.DataFrame:
    """For each numeric predictor, the score test of adding its next two powers."""
    bases = _bases(fit)
    matrix, count = fit.design.matrix, len(bases)
    root_weights, residuals = (
        np.sqrt(fit.working_weights),
        np.sqrt(fit.rows.frequency) * fit.pearson_residuals,
    )
    cross, own = np.zeros((2 * count, matrix.shape[1])), np.zeros((count, 2, 2))
    score, model_score = np.zeros((count, 2)), np.zeros(matrix.shape[1])
    centres = np.array([values.mean() for values, _ in bases.values()])[:, None]
    spreads = np.array([np.ptp(values) or 1.0 for values, _ in bases.values()])[:, None]
    curved = [(at, degree) for at, (_, degree) in enumerate(bases.values()) if degree > 1]
    for rows in row_blocks(len(matrix) if bases else 0, matrix.shape[1] + 2 * count):
        x = (np.array([values[rows] for values, _ in bases.values()]) - centres) / spreads
        powers = np.empty((count, 2, x.shape[1]))
        np.multiply(x * x, root_weights[rows], out=powers[:, 0])
        for at, degree in curved:
            powers[at, 0] *= x[at] ** (degree - 1)
        np.multiply(powers[:, 0], x, out=powers[:, 1])
        weighted = matrix[rows] * root_weights[rows, None]
        cross += powers.reshape(2 * count, -1) @ weighted
        own += np.vecdot(powers[:, :, None], powers[:, None])
        score += powers @ residuals[rows]
        model_score += residuals[rows] @ weighted
    explained = linalg.cho_solve(linalg.cho_factor(fit.solution.information), cross.T).T
    score -= (explained @ model_score).reshape(count, 2)  # Not zero in a penalised fit.
    shape = (count, 2, matrix.shape[1])
    left, directions = np.linalg.eigh(own - explained.reshape(shape) @ cross.reshape(shape).swapaxes(1, 2))
    is_new = left > 1e-10 * np.trace(own, axis1=1, axis2=2)[:, None]
    gains = np.einsum("kij,ki->kj", directions, score) ** 2 / np.where(is_new, left, np.inf)
    tests = pd.DataFrame(
        {"statistic": gains.sum(axis=1) / _noise(fit), "df": is_new.sum(axis=1)}, list(bases)
    )
    return tests[tests["df"] > 0]


def _bases(fit: "Regression") -> dict[str, tuple[Floats, int]]:
    """Each numeric predictor on the scale on which it enters, with the degree that the model gives it."""
    factors: dict[str, list[Factor]] = {}
    for term in fit.terms:
        factor, name = term.factors[0], term.variables[0]
        numeric = not factor.levels and fit.variables[name].kind in ("number", "date")
        if numeric and len(term.factors) == len(term.variables) == 1:
            factors.setdefault(name, []).append(factor)
    bases = {}
    for name, own in factors.items():
        columns = {name: fit.rows.predictors[name].to_numpy()}
        values = [column for factor in own for column in numeric_values(factor, columns)]
        bases[name] = values[0], len(values)
    return bases
