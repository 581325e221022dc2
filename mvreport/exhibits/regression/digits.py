"""How many digits an estimate and its interval are given."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from mvreport.analysis.regression import Regression
from mvreport.exhibits import formats

LIMITS = ["estimate", "ci_low", "ci_high"]


def estimate_format(fit: Regression, label: str, decimals: int | None) -> formats.Format:
    """A small coefficient keeps three digits if its error is too small to show in three decimals."""
    if decimals is None and fit.coefficients.at[label, "std_error"] < 0.01:
        return lambda value: formats.significant(value) if abs(value) < 0.1 else formats.number(value)
    return partial(formats.number, decimals=decimals)


def exponent(value: float) -> float:
    with np.errstate(over="ignore"):
        return float(np.exp(value))


def ratio_texts(logarithms: Sequence[float], decimals: int | None = None) -> list[str]:
    """A ratio and its limits, with more decimals where all are near 1, and for any that would read as 1."""
    asked = 3 if decimals is None else decimals
    farthest = max(abs(exponent(each) - 1) for each in logarithms)
    places = (
        max(asked, 1 - math.floor(math.log10(farthest))) if 1e-9 < farthest < 10.0 ** (1 - asked) else asked
    )

    def write(logarithm: float) -> str:
        if math.isfinite(logarithm) and abs(logarithm) > 690:  # beyond a float, but neither 0 nor ∞
            return "> 10³⁰⁰" if logarithm > 0 else "< 10⁻³⁰⁰"
        ratio = exponent(logarithm)
        shown = 0.5 * 10.0**-places < abs(ratio - 1) < 0.5
        return formats.fixed(ratio, places) if shown else formats.ratio(ratio, asked)

    return list(map(write, logarithms))


def with_interval(row: pd.Series, write: formats.Format, scale: float = 1.0) -> list[str]:
    estimate, *limits = row[LIMITS] * scale
    return [write(estimate), formats.interval(min(limits), max(limits), write)]


def estimate_or_ratio(row: pd.Series, as_ratio: bool, decimals: int | None, scale: float = 1.0) -> list[str]:
    """A coefficient with its interval, or else their exponentials."""
    if not as_ratio:
        return with_interval(row, partial(formats.number, decimals=decimals), scale)
    estimate, *limits = row[LIMITS] * scale
    texts = ratio_texts([estimate, *sorted(limits)], decimals)
    return [texts[0], formats.UNDEFINED if pd.isna(limits).all() else f"{texts[1]} to {texts[2]}"]
