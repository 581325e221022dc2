"""Time one library call on a table in memory: calls.py NAME TABLE.pickle RESULT.json

Each call starts from the DataFrame and returns the numbers on which the contenders must agree.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

WARM_UP_ROWS = 2000


def formula(table: pd.DataFrame) -> str:
    """With the category first, so that every library gives the coefficients in the same order."""
    return f"y ~ g + {' + '.join(measurements(table))}"


def measurements(table: pd.DataFrame) -> list[str]:
    return list(table.columns.drop(["g", "y"]))


def mvreport_logit(table: pd.DataFrame) -> object:
    import mvreport

    return mvreport.logit(formula(table), table, ci="wald").coefficients[["estimate", "std_error"]]


def glum_logit(table: pd.DataFrame) -> object:
    from glum import GeneralizedLinearRegressor

    model = GeneralizedLinearRegressor(
        family="binomial", alpha=0, formula=formula(table), drop_first=True, robust=False, gradient_tol=1e-6
    )
    model.fit(table)
    errors = model.std_errors(table, table["y"], dispersion=1, expected_information=True)
    return np.column_stack([np.append(model.intercept_, model.coef_), errors])


def statsmodels_logit(table: pd.DataFrame) -> object:
    from statsmodels.formula.api import logit

    fit = logit(formula(table), table).fit(disp=False)
    return np.column_stack([fit.params, fit.bse])


def mvreport_lm(table: pd.DataFrame) -> object:
    import mvreport

    return mvreport.lm(formula(table), table).coefficients[["estimate", "std_error"]]


def statsmodels_lm(table: pd.DataFrame) -> object:
    from statsmodels.formula.api import ols

    fit = ols(formula(table), table).fit()
    return np.column_stack([fit.params, fit.bse])


def mvreport_profile(table: pd.DataFrame) -> object:
    import mvreport

    return mvreport.logit(formula(table), table).coefficients[["ci_low", "ci_high"]]


def mvreport_pca(table: pd.DataFrame) -> object:
    import mvreport

    columns = measurements(table)
    scores = mvreport.pca(table, columns=columns, components=len(columns)).scores
    return np.abs(scores.to_numpy()[:5])


def sklearn_pca(table: pd.DataFrame) -> object:
    from sklearn.decomposition import PCA
    from sklearn.preprocessing import StandardScaler

    standardised = StandardScaler().fit_transform(table[measurements(table)])
    return np.abs(PCA().fit_transform(standardised)[:5])


if __name__ == "__main__":
    call, table = globals()[sys.argv[1]], pd.read_pickle(sys.argv[2])
    call(table.head(WARM_UP_ROWS))
    started = time.perf_counter()
    numbers = call(table)
    seconds = time.perf_counter() - started
    Path(sys.argv[3]).write_text(json.dumps({"seconds": seconds, "numbers": np.asarray(numbers).tolist()}))
