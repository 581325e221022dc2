"""One coefficient for a sentence, written as its table writes it."""

from numbers import Real

import pandas as pd

from mvreport.analysis.regression import Regression
from mvreport.errors import MvreportError, quoted
from mvreport.exhibits import formats
from mvreport.exhibits.regression.digits import estimate_format, estimate_or_ratio, with_interval


def estimate(
    fit: Regression, term: str, per: float = 1, interval: bool = False, decimals: int | None = None
) -> str:
    write = estimate_format(fit, fit.find(term), decimals)
    return _joined(fit, with_interval(_row(fit, term, per), write), interval)


def odds_ratio(fit: Regression, term: str, per: float = 1, interval: bool = False, decimals: int = 3) -> str:
    return _ratio(fit, "odds_ratios", _row(fit, term, per), interval, decimals)


def rate_ratio(fit: Regression, term: str, per: float = 1, interval: bool = False, decimals: int = 3) -> str:
    return _ratio(fit, "rate_ratios", _row(fit, term, per), interval, decimals)


def _ratio(fit: Regression, table: str, row: pd.Series, interval: bool, decimals: int) -> str:
    getattr(fit, table)  # refuses a model whose coefficients are not such ratios
    return _joined(fit, estimate_or_ratio(row, True, decimals), interval)


def _row(fit: Regression, term: str, per: float) -> pd.Series:
    if not isinstance(per, Real):
        raise MvreportError(f"per must be a number, not {quoted(per)}.")
    label = fit.find(term)
    if label in fit.aliased:
        raise MvreportError(f"The coefficient {quoted(label)} is not estimable, so it has no value to quote.")
    return fit.coefficients.loc[label] * per


def _joined(fit: Regression, texts: list[str], interval: bool) -> str:
    return texts[0] + f" ({formats.level(fit.level)} interval {texts[1]})" * interval
