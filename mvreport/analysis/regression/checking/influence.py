"""How much each row pulls on the estimates."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import special

from mvreport.analysis.regression.checking.verdict import FALSE_ALARMS

if TYPE_CHECKING:
    from mvreport.analysis.regression.result import Regression

# The model passes through such a row whatever its outcome, so it has no residual to judge.
FULL_LEVERAGE = 1 - 1e-8


def influence_of(fit: "Regression") -> pd.DataFrame:
    """Leverage, standardised Pearson residual and Cook's distance, for one copy of each row."""
    leverage = fit.leverage
    judgeable = (leverage < FULL_LEVERAGE) & (not fit.exact_fit)
    free = np.where(judgeable, 1 - leverage, np.nan)
    residual = fit.pearson_residuals / np.sqrt(free * fit.dispersion)
    distance = residual**2 * leverage / (free * fit.statistics.parameters)
    columns = {"leverage": leverage, "residual": residual, "cooks_distance": distance}
    return pd.DataFrame(columns, index=fit.rows.labels, copy=False)


def pearson_dispersion(fit: "Regression") -> float:
    """The variance of the outcome around the fit, over what the family's variance function gives."""
    return fit.pearson_chi2 / fit.df_residual if fit.df_residual > 0 else np.nan


def outlying_square(fit: "Regression", rows: float) -> float:
    """The squared standardised residual that chance lets none of so many rows exceed, by Bonferroni."""
    each = FALSE_ALARMS / rows
    if not fit.distribution.estimates_dispersion:
        return float(special.chdtri(1, each))
    return float(fit.df_residual * (1 - special.betaincinv((fit.df_residual - 1) / 2, 0.5, each)))
