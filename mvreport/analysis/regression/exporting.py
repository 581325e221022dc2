"""A fit as a statsmodels result, placed at our solution and not fitted again."""

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.regression import linear_model
from statsmodels.tools.sm_exceptions import ModelWarning

from mvreport.analysis.columns import Floats
from mvreport.analysis.regression.language.coding import design_columns

if TYPE_CHECKING:
    from mvreport.analysis.regression.result import Regression


def to_statsmodels(fit: "Regression") -> Any:
    rows, index = fit.rows, fit.rows.table.index[fit.rows.used]
    columns = design_columns(fit.terms, fit.has_intercept, rows.columns, len(rows.y))
    exog = pd.DataFrame(columns[:, fit.design.estimable], index, fit.covariance.index)
    endog = pd.Series(rows.y, index, name=fit.outcome.label)
    estimate = fit.design.to_coefficients @ fit.solution.estimate
    # statsmodels' least squares has neither frequencies nor offsets, but its Gaussian GLM has both.
    plain = fit.distribution.linear and not fit.outcome.frequency_weights and not fit.outcome.offsets
    # Its warnings are about fitting, which is not left to it.
    with warnings.catch_warnings(action="ignore", category=ModelWarning), np.errstate(all="ignore"):
        wrapped = (_least_squares if plain else _generalised)(fit, endog, exog, estimate)
    result = wrapped._results
    result.use_t = bool(np.isfinite(fit.wald_df))
    if fit.se:
        result.cov_params_default, result.cov_type = fit.covariance.to_numpy(), fit.se
        result.cov_kwds = {"description": f"Standard errors are robust ({fit.se})"}
    return wrapped


def _unscaled_covariance(fit: "Regression") -> Floats:
    mapping = fit.design.to_coefficients @ fit.root
    return mapping @ mapping.T


def _least_squares(fit: "Regression", endog: pd.Series, exog: pd.DataFrame, estimate: Floats) -> Any:
    if fit.outcome.precision_weights:
        model = linear_model.WLS(endog, exog, fit.rows.weights, hasconst=fit.has_intercept)
    else:
        model = linear_model.OLS(endog, exog, hasconst=fit.has_intercept)
    model.fit()  # sets the pseudo-inverse that the result's methods read
    # statsmodels finds the rank of the raw columns, which is too low where they are badly scaled.
    model.df_model, model.df_resid = len(estimate) - fit.has_intercept, fit.df_residual
    kind = linear_model.RegressionResults if fit.outcome.precision_weights else linear_model.OLSResults
    return linear_model.RegressionResultsWrapper(kind(model, estimate, _unscaled_covariance(fit)))


def _generalised(fit: "Regression", endog: pd.Series, exog: pd.DataFrame, estimate: Floats) -> Any:
    rows = fit.rows
    if rows.trials.max() > 1:
        events = (endog * rows.trials).round()
        endog = pd.DataFrame({"events": events, "non_events": rows.trials - events})
    model = GLM(
        endog,
        exog,
        fit.distribution.statsmodels_family(),
        offset=np.array(rows.offset) if rows.offset.any() else None,
        freq_weights=np.array(rows.frequency) if fit.outcome.frequency_weights else None,
        var_weights=fit.precision if fit.outcome.precision_weights else None,
        hasconst=fit.has_intercept,
    )
    model.df_model, model.df_resid = len(estimate) - fit.has_intercept, fit.df_residual
    result = model.fit(estimate, maxiter=0, scale=fit.dispersion or 1.0)
    result._results.scale = fit.dispersion  # which fit() refuses when it is zero
    result._results.normalized_cov_params = _unscaled_covariance(fit)
    return result
