"""The checks that suit a model, as one table."""

from dataclasses import asdict
from typing import TYPE_CHECKING

import pandas as pd

from mvreport import progress
from mvreport.analysis.regression import check_binary, check_design, check_spread
from mvreport.analysis.regression.check_verdict import not_applicable

if TYPE_CHECKING:
    from mvreport.analysis.regression.result import Regression

COUNT_FAMILIES = ("poisson", "quasi_poisson", "negative_binomial")
_OF_BINARY_OUTCOMES = (
    check_binary.events_per_coefficient,
    check_binary.calibration,
    check_binary.binned_residuals,
    check_binary.auc,
    check_binary.brier,
    check_binary.overfitting,
)


@progress.stage("Checking the model")
def run_checks(fit: "Regression") -> pd.DataFrame:
    """One row a check: `value`, `threshold`, `status`, `advice`, `subjects` and `p_value`."""
    suited = [check_design.collinearity, check_design.influence, check_design.non_linearity]
    if fit.family == "gaussian":
        suited += [check_spread.unequal_variance, check_spread.non_normal_residuals]
    if fit.family in COUNT_FAMILIES or fit.rows.trials.max() > 1:
        suited.append(check_spread.overdispersion)
    if fit.family in COUNT_FAMILIES:
        suited.append(check_spread.excess_zeros)
    verdicts = {check.__name__: check(fit) for check in suited}
    slopes = fit.statistics.parameters - fit.has_intercept
    for binary_check in _OF_BINARY_OUTCOMES if fit.family == "binomial" else ():
        verdicts[binary_check.__name__] = (
            binary_check(fit.performance, slopes)
            if fit.performance
            else not_applicable("The outcome is not a whole count of events.")
        )
    return pd.DataFrame([asdict(each) for each in verdicts.values()], pd.Index(verdicts, name="check"))
