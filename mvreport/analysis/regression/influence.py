"""How much each row pulls on the estimates."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from mvreport.analysis.regression.result import Regression

# The model passes through such a row whatever its outcome, so it has no residual to judge.
FULL_LEVERAGE = 1 - 1e-8


def influence_of(fit: "Regression") -> pd.DataFrame:
    """Leverage, standardised Pearson residual and Cook's distance, for one copy of each row."""
    leverage = fit.leverage
    free = np.where((leverage < FULL_LEVERAGE) & (not fit.exact_fit), 1 - leverage, np.nan)
    residual = fit.pearson_residuals / np.sqrt(free * dispersion_of(fit))
    distance = residual**2 * leverage / (free * fit.statistics.parameters)
    columns = {"leverage": leverage, "residual": residual, "cooks_distance": distance}
    return pd.DataFrame(columns, index=fit.rows.labels, copy=False)


def pearson_dispersion(fit: "Regression") -> float:
    """The variance of the outcome around the fit, over what the family's variance function gives."""
    spare = fit.rows.frequency.sum() - fit.statistics.parameters
    return float(fit.rows.frequency @ fit.pearson_residuals**2 / spare) if spare > 0 else np.nan


def dispersion_of(fit: "Regression") -> float:
    return 1.0 if fit.family in ("binomial", "poisson", "negative_binomial") else pearson_dispersion(fit)
