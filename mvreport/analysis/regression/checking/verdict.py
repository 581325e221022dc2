"""The outcome of one model check.

A threshold is the more lenient of two sizes: the smallest departure that matters, and the largest that chance
gives a right model of this many rows. So a check is quiet on noise in a small sample and on a trifle in a
huge one, and its status follows from its value and threshold alone.
"""

import math
from dataclasses import dataclass

import pandas as pd
from scipy import special

FALSE_ALARMS = 0.005
"""How often one check may fail by chance, low because a model has up to ten."""
CHANCE_Z = float(special.ndtri(1 - FALSE_ALARMS))
MOST_SUBJECTS = 20


@dataclass(frozen=True)
class Verdict:
    value: float = math.nan
    threshold: float = math.nan
    fails: str = ""
    """Whether a value fails `above` or `below` the threshold."""
    status: str = "not applicable"
    p_value: float = math.nan
    subjects: tuple[str, ...] = ()
    """The terms, columns or rows at fault, worst first."""
    reason: str = ""
    """Why the check does not apply. The templates word it."""


def judged(
    value: float,
    threshold: float,
    *,
    fails: str = "above",
    p_value: float = math.nan,
    subjects: tuple[str, ...] = (),
) -> Verdict:
    failed = value > threshold if fails == "above" else value < threshold
    status = "fail" if failed else "pass"
    return Verdict(float(value), float(threshold), fails, status, float(p_value), subjects if failed else ())


def not_applicable(reason: str) -> Verdict:
    return Verdict(reason=reason)


def worst(sizes: pd.Series, limit: float) -> tuple[str, ...]:
    """The labels of the largest sizes beyond the limit."""
    return tuple(map(str, sizes[sizes > limit].nlargest(MOST_SUBJECTS).index))
