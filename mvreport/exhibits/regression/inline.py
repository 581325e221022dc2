"""One coefficient for a sentence, written as its table writes it."""

from collections.abc import Callable
from functools import partial
from numbers import Real

from mvreport.analysis.regression import Regression
from mvreport.errors import MvreportError, quoted
from mvreport.exhibits import formats
from mvreport.exhibits.regression.naming import estimate_format, ratio_text


def estimate(
    fit: Regression, term: str, per: float = 1, interval: bool = False, decimals: int | None = None
) -> str:
    return _written(fit, term, per, interval, estimate_format(fit, fit.find(term), decimals))


def _ratio(table: str) -> Callable[..., str]:
    def write(fit: Regression, term: str, per: float = 1, interval: bool = False, decimals: int = 3) -> str:
        getattr(fit, table)  # refuses a model whose coefficients are not such ratios
        return _written(fit, term, per, interval, partial(ratio_text, decimals=decimals))

    write.__name__ = table.removesuffix("s")
    return write


odds_ratio, rate_ratio = _ratio("odds_ratios"), _ratio("rate_ratios")


def _written(fit: Regression, term: str, per: float, interval: bool, write: formats.Format) -> str:
    if not isinstance(per, Real):
        raise MvreportError(f"per must be a number, not {quoted(per)}.")
    label = fit.find(term)
    if label in fit.aliased:
        raise MvreportError(f"The coefficient {quoted(label)} is not estimable, so it has no value to quote.")
    value, *limits = fit.coefficients.loc[label, ["estimate", "ci_low", "ci_high"]] * per
    limits_text = formats.interval(min(limits), max(limits), write)
    return write(value) + f" ({formats.level(fit.level)} interval {limits_text})" * interval
