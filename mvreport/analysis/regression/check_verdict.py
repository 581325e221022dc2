"""The outcome of one model check.

A threshold is the larger of two sizes: the smallest departure that matters, and the largest that chance
gives a right model of this many rows. So a check is quiet on noise in a small sample and on a trifle in a
huge one, and its status follows from its value and threshold alone.
"""

import math
from dataclasses import dataclass

from scipy import special

PASS, FAIL, NOT_APPLICABLE = "pass", "fail", "not applicable"
FALSE_ALARMS = 0.01
"""How often a check may fail on a right model."""
CHANCE_Z = float(special.ndtri(1 - FALSE_ALARMS))


@dataclass(frozen=True)
class Verdict:
    value: float
    threshold: float
    status: str
    advice: str
    """What to do, or why the check does not apply."""
    subjects: tuple[str, ...] = ()
    """The variables or rows at fault, worst first."""
    p_value: float = math.nan


def judged(
    value: float,
    threshold: float,
    advice: str,
    *,
    low_is_bad: bool = False,
    subjects: tuple[str, ...] = (),
    p_value: float = math.nan,
) -> Verdict:
    if value < threshold if low_is_bad else value > threshold:
        return Verdict(float(value), float(threshold), FAIL, advice, subjects, float(p_value))
    return Verdict(float(value), float(threshold), PASS, "Nothing needs doing.", (), float(p_value))


def not_applicable(reason: str) -> Verdict:
    return Verdict(math.nan, math.nan, NOT_APPLICABLE, reason)
