"""The numbers that describe a whole model."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import linalg, special

from mvreport.analysis.columns import Floats
from mvreport.analysis.regression.inference import chi_squares, tested
from mvreport.analysis.regression.model import Rows
from mvreport.analysis.regression.solving.design import is_spanned, regressed
from mvreport.analysis.regression.solving.family import Family, saturated_binomial
from mvreport.analysis.regression.solving.likelihood import Likelihood
from mvreport.analysis.regression.solving.solver import maximise, starting_point
from mvreport.analysis.regression.solving.theta import theta_std_error, with_estimated_theta

if TYPE_CHECKING:
    from mvreport.analysis.regression.result import Regression


@dataclass(frozen=True)
class Statistics:
    """None where a statistic does not apply to the family; NaN where the data leave it undefined."""

    n: int
    parameters: int
    df_model: int
    df_residual: int
    deviance: float
    null_deviance: float
    deviance_explained: float
    model_p: float
    """Of `f` in a linear model, else of `wald_chi2` where there is one, else of `chi2`."""
    r2_centred: bool
    """Whether R² and the test of the model are against a constant, or else a linear predictor of zero."""
    dispersion: float
    pearson_chi2: float
    log_likelihood: float | None = None
    aic: float | None = None
    bic: float | None = None
    chi2: float | None = None
    """The likelihood ratio against the null model, penalised under Firth's method."""
    wald_chi2: float | None = None
    """The same test from the robust covariance."""
    f: float | None = None
    r2: float | None = None
    r2_adjusted: float | None = None
    sigma: float | None = None
    r2_mcfadden: float | None = None
    r2_cragg_uhler: float | None = None
    r2_tjur: float | None = None
    events: int | None = None
    trials: int | None = None
    theta: float | None = None
    theta_std_error: float | None = None
    clusters: int | None = None


def summarise(fit: "Regression") -> Statistics:
    rows, family, size = fit.rows, fit.distribution, len(fit.solution.estimate)
    plain = fit.plain_likelihood
    constant = _constant(fit)
    centred = constant is not None
    deviance, df_model = fit.deviance, size - centred
    baseline = _null_deviance(plain, centred) if df_model else deviance
    explained = 1 - deviance / baseline if baseline > 0 else math.nan
    found: dict[str, Any] = {}
    gain = (baseline - deviance) / fit.dispersion if fit.dispersion else math.nan

    if family.name != "quasi_poisson":
        own = math.nan if fit.exact_fit else _log_likelihood(family, rows, deviance)
        counted = size + (family.estimates_dispersion or fit.estimates_theta)
        found.update(
            log_likelihood=own, aic=2 * counted - 2 * own, bic=math.log(rows.count) * counted - 2 * own
        )
    if family.linear:
        adjusted = 1 - (1 - explained) * (rows.count - centred) / fit.df_residual
        found.update(r2=explained, r2_adjusted=adjusted, sigma=math.sqrt(fit.dispersion))
    elif family.name == "binomial":
        per_trial = saturated_binomial(rows.y, rows.weights) - deviance / 2
        found.update(_pseudo_r2(per_trial, gain, float(rows.weights.sum())), **_binomial(rows, fit.fitted))
    elif not family.estimates_dispersion:
        if fit.estimates_theta and centred and df_model:
            gain = 2 * (own - _null_with_own_theta(plain, rows))
        found.update(_pseudo_r2(own, gain, rows.count))
    if family.name == "negative_binomial":
        error = theta_std_error(plain, fit.fitted) if fit.estimates_theta else math.nan
        found.update(theta=family.theta, theta_std_error=error)
    if family.counts:
        found["events"] = round(float(rows.frequency @ rows.y))
    if rows.clusters is not None:
        found["clusters"] = int(rows.clusters.max()) + 1

    plain_gain = gain
    if df_model and (fit.firth or fit.se):
        gain = chi_squares(fit, [np.eye(size) if constant is None else linalg.null_space(constant[None]).T])[
            0
        ]
    test = tested(fit, np.array([gain]), np.array([df_model]))
    name = "f" if family.linear else "wald_chi2" if fit.term_test == "wald_chi2" else "chi2"
    found[name] = float(test["statistic"][0])
    if name == "wald_chi2":
        found["chi2"] = max(plain_gain, 0) if df_model else math.nan
    return Statistics(
        n=round(rows.count),
        parameters=size,
        df_model=df_model,
        df_residual=fit.df_residual,
        deviance=deviance,
        null_deviance=baseline if centred == fit.has_intercept else _null_deviance(plain, intercept=False),
        deviance_explained=explained,
        model_p=float(test["p_value"][0]),
        r2_centred=centred,
        dispersion=fit.dispersion,
        pearson_chi2=fit.pearson_chi2,
        **found,
    )


def _constant(fit: "Regression") -> Floats | None:
    """The working coefficients that give a constant, if the model is judged against one.

    As in R, `0 + g` is in a generalised model (`lrtest`), but not in a linear one (`summary.lm`).
    """
    matrix = fit.design.matrix
    if fit.has_intercept:
        return np.eye(1, matrix.shape[1]).ravel()
    ones = np.ones((len(matrix), 1))
    if fit.distribution.linear or not is_spanned(ones, matrix):
        return None
    return regressed(ones, matrix).ravel()


def _null_deviance(likelihood: Likelihood, intercept: bool) -> float:
    null = likelihood.constant_only()
    if intercept:
        return maximise(null, starting_point(null, intercept)).deviance
    deviance = null.evaluate(np.zeros(1)).deviance
    return deviance if math.isfinite(deviance) else math.nan


def _null_with_own_theta(likelihood: Likelihood, rows: Rows) -> float:
    null = replace(likelihood.constant_only(), family=replace(likelihood.family, theta=math.inf))
    null, solution = with_estimated_theta(null, maximise(null, starting_point(null, intercept=True)))
    return _log_likelihood(null.family, rows, solution.deviance)


def _log_likelihood(family: Family, rows: Rows, deviance: float) -> float:
    if family.linear:
        precision = (
            0.0 if rows.weights is rows.frequency else rows.frequency @ np.log(rows.weights / rows.frequency)
        )
        return float(precision - rows.count * (math.log(2 * math.pi * deviance / rows.count) + 1)) / 2
    if family.name == "binomial":
        mixed = (rows.y > 0) & (rows.y < 1)
        trials, events = rows.trials[mixed], rows.trials[mixed] * rows.y[mixed]
        orders = -np.log1p(trials) - special.betaln(events + 1, trials - events + 1)
        return (
            saturated_binomial(rows.y, rows.weights)
            - deviance / 2
            + float(rows.weights[mixed] / trials @ orders)
        )
    # R's gamma likelihood takes its dispersion from the deviance, though the standard errors use Pearson's.
    scale = deviance / rows.weights.sum() if family.name == "gamma" else 1.0
    perfect = family.statsmodels.loglike_obs(rows.y, np.maximum(rows.y, 1e-200), scale=scale)
    return float(rows.weights @ perfect - deviance / (2 * scale))


def _pseudo_r2(log_likelihood: float, chi_square: float, observations: float) -> dict[str, float]:
    null = log_likelihood - chi_square / 2
    return {
        "r2_mcfadden": 1 - log_likelihood / null,
        "r2_cragg_uhler": float(np.expm1(-chi_square / observations) / np.expm1(2 * null / observations)),
    }


def _binomial(rows: Rows, fitted: Floats) -> dict[str, float]:
    events, trials = rows.weights * rows.y, rows.frequency * rows.trials
    others = rows.weights - events
    return {
        "r2_tjur": float(events @ fitted / events.sum() - others @ fitted / others.sum()),
        "events": round(float(trials @ rows.y)),
        "trials": round(float(trials.sum())),
    }
