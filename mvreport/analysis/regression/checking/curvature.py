"""Whether a numeric predictor bends more than the model lets it: score tests of its next two powers."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import linalg

from mvreport.analysis.blocks import row_blocks
from mvreport.analysis.columns import Floats
from mvreport.analysis.regression.checking.influence import pearson_dispersion
from mvreport.analysis.regression.language.factors import numeric_values
from mvreport.analysis.regression.language.terms import Factor

if TYPE_CHECKING:
    from mvreport.analysis.regression.result import Regression

Bases = dict[str, tuple[Floats, int]]


def curvature_tests(fit: "Regression") -> pd.DataFrame:
    """For each numeric predictor that can bend further: `bend`, and its χ² `statistic` = bend² × `precision`.

    The bend is the root mean square of what the powers would add: on the scale of the link, or in residual
    standard deviations where only the data say how large a change on that scale is.
    """
    bases = _bases(fit)
    if not bases:
        return pd.DataFrame()
    count, size = len(bases), fit.design.matrix.shape[1]
    cross, own = np.zeros((count, 2, size)), np.zeros((count, 2, 2))
    score, model_score = np.zeros((count, 2)), np.zeros(size)
    for _, powers, weighted, residuals in _blocks(fit, bases):
        cross += (powers.reshape(2 * count, -1) @ weighted).reshape(cross.shape)
        own += np.vecdot(powers[:, :, None], powers[:, None])
        score += powers @ residuals
        model_score += residuals @ weighted
    information = linalg.cho_factor(fit.unpenalised.information)
    explained = linalg.cho_solve(information, cross.reshape(-1, size).T).T.reshape(cross.shape)
    score -= explained @ model_score  # Not zero in a penalised fit.

    # Turn each pair of powers into directions that are new to the model, of unit information.
    left, directions = np.linalg.eigh(own - explained @ cross.swapaxes(1, 2))
    is_new = left > 1e-10 * np.trace(own, axis1=1, axis2=2)[:, None]
    whiten = directions.swapaxes(1, 2) / np.sqrt(np.where(is_new, left, np.inf))[:, :, None]
    gains = (whiten @ score[:, :, None])[:, :, 0]
    gain, noise = (gains**2).sum(axis=1), _noise(fit)
    unitless = fit.family != "gamma" and fit.link in ("logit", "probit", "cloglog", "log")
    total = fit.working_weights.sum() if unitless else fit.rows.count * noise
    precision = np.full(count, total / noise)
    if fit.se:
        spread = whiten @ _robust_variance(fit, bases, explained) @ whiten.swapaxes(1, 2)
        robust = np.einsum("ki,kij,kj->k", gains, np.linalg.pinv(spread, hermitian=True), gains)
        np.divide(total * robust, gain, out=precision, where=robust > 0)
    columns = {"bend": np.sqrt(gain / total), "statistic": gain / total * precision, "precision": precision}
    tests = pd.DataFrame({**columns, "df": is_new.sum(axis=1)}, list(bases))
    return tests[tests["df"] > 0]


def _noise(fit: "Regression") -> float:
    """The dispersion, allowing for any excess, which would otherwise pass for a bend."""
    can_exceed = fit.family == "poisson" or fit.rows.trials.max() > 1
    return max(1.0, pearson_dispersion(fit)) if can_exceed else fit.dispersion


def _blocks(fit: "Regression", bases: Bases) -> Iterator[tuple[slice, Floats, Floats, Floats]]:
    """Rows, with their powers (predictors × 2 × rows), design and residuals, all weighted as in the fit."""
    matrix, count = fit.design.matrix, len(bases)
    centres = np.array([values.mean() for values, _ in bases.values()])[:, None]
    spreads = np.array([np.ptp(values) or 1.0 for values, _ in bases.values()])[:, None]
    curved = [(at, degree) for at, (_, degree) in enumerate(bases.values()) if degree > 1]
    for rows in row_blocks(len(matrix), matrix.shape[1] + 2 * count):
        root_weights = np.sqrt(fit.working_weights[rows])
        x = (np.array([values[rows] for values, _ in bases.values()]) - centres) / spreads
        powers = np.empty((count, 2, x.shape[1]))
        np.multiply(x * x, root_weights, out=powers[:, 0])
        for at, degree in curved:
            powers[at, 0] *= x[at] ** (degree - 1)
        np.multiply(powers[:, 0], x, out=powers[:, 1])
        residuals = np.sqrt(fit.rows.frequency[rows]) * fit.pearson_residuals[rows]
        yield rows, powers, matrix[rows] * root_weights[:, None], residuals


def _robust_variance(fit: "Regression", bases: Bases, explained: Floats) -> Floats:
    """Of each predictor's two scores, from the rows' or the clusters' own contributions."""
    clusters, count = fit.rows.clusters, len(bases)
    variance = np.zeros((count, 2, 2))
    totals = np.zeros((0 if clusters is None else clusters.max() + 1, 2 * count))
    for rows, powers, weighted, residuals in _blocks(fit, bases):
        parts = (powers - (explained.reshape(2 * count, -1) @ weighted.T).reshape(powers.shape)) * residuals
        if clusters is None:
            variance += parts / fit.rows.frequency[rows] @ parts.swapaxes(1, 2)
        else:
            np.add.at(totals, clusters[rows], parts.reshape(2 * count, -1).T)
    by_cluster = totals.T.reshape(count, 2, len(totals))
    return np.asarray(variance + by_cluster @ by_cluster.swapaxes(1, 2))


def _bases(fit: "Regression") -> Bases:
    """Each numeric predictor on the scale on which it enters, with the degree that the model gives it."""
    factors: dict[str, list[Factor]] = {}
    for term in fit.terms:
        if len(term.factors) == len(term.variables) == 1 and not term.factors[0].levels:
            factors.setdefault(term.variables[0], []).append(term.factors[0])
    bases = {}
    for name, own in factors.items():
        # A spline already bends, and its columns have no next power.
        if fit.variables[name].kind in ("number", "date") and all(each.transform != "ns" for each in own):
            plain_first = sorted(own, key=lambda factor: factor.transform is not None)
            values = [column for factor in plain_first for column in numeric_values(factor, fit.rows.columns)]
            bases[name] = values[0], len(values)
    return bases
