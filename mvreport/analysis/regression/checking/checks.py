"""The checks that suit a model, as one table. docs/checks.md defines each."""

from typing import TYPE_CHECKING

import pandas as pd

from mvreport import progress
from mvreport.analysis.regression.checking import check_binary, check_design, check_spread

if TYPE_CHECKING:
    from mvreport.analysis.regression.result import Regression


@progress.stage("Checking the model")
def run_checks(fit: "Regression") -> pd.DataFrame:
    """One row a check, with the fields of `Verdict`."""
    suited = [check_design.collinearity, check_design.influence, check_design.non_linearity]
    if fit.distribution.linear:
        suited += [check_spread.unequal_variance, check_spread.non_normal_residuals]
    if fit.distribution.counts or fit.rows.trials.max() > 1:
        suited.append(check_spread.overdispersion)
    if fit.distribution.counts:
        suited.append(check_spread.excess_zeros)
    verdicts = {check.__name__: check(fit) for check in suited}
    if fit.performance:
        verdicts |= check_binary.verdicts(fit.performance, fit.statistics.df_model)
    return pd.DataFrame(map(vars, verdicts.values()), pd.Index(verdicts, name="check"))
