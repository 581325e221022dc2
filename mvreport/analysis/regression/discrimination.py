"""How well predicted probabilities rank events above non-events: the ROC curve and its area."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from mvreport.analysis.columns import Floats

# Identical rows can get predictions that differ in their last bits, depending on their place in a block.
TIE_TOLERANCE = 1e-11
MOST_CURVE_POINTS = 500


@dataclass(frozen=True, eq=False)
class Scores:
    """The distinct predicted probabilities in rising order, with the events and non-events at each."""

    probability: Floats
    events: Floats
    non_events: Floats

    @classmethod
    def of(
        cls, probability: Floats, events: Floats, non_events: Floats, order: NDArray[np.intp] | None = None
    ) -> "Scores":
        """Gather rows, each with its own counts. `order` sorts `probability`, if already known."""
        order = np.argsort(probability) if order is None else order
        rising = probability[order]
        starts = np.flatnonzero(np.r_[True, np.diff(rising) > TIE_TOLERANCE * rising[1:]])
        return cls(rising[starts], *(np.add.reduceat(each[order], starts) for each in (events, non_events)))

    @cached_property
    def trials(self) -> Floats:
        return self.events + self.non_events


@dataclass(frozen=True)
class Auc:
    estimate: float
    std_error: float
    ci_low: float
    ci_high: float


def auc(scores: Scores, level: float = 0.95) -> Auc:
    """The area under the ROC curve with DeLong's interval, as pROC gives it. A tie counts one half."""
    events, others = scores.events, scores.non_events
    all_events, all_others = events.sum(), others.sum()
    outranks = (np.cumsum(others) - others / 2) / all_others
    outranked = 1 - (np.cumsum(events) - events / 2) / all_events
    area = float(events @ outranks / all_events)
    if min(all_events, all_others) <= 1:
        return Auc(area, np.nan, np.nan, np.nan)
    variance = events @ (outranks - area) ** 2 / (all_events * (all_events - 1))
    variance += others @ (outranked - area) ** 2 / (all_others * (all_others - 1))
    error = float(np.sqrt(variance))
    reach = float(special.ndtri((1 + level) / 2)) * error
    return Auc(area, error, max(area - reach, 0.0), min(area + reach, 1.0))


def roc_curve(scores: Scores) -> pd.DataFrame:
    """Sensitivity and specificity when the event is predicted at or above each threshold.

    A long curve keeps points evenly spaced along its length.
    """
    found, alarms = (np.r_[0, np.cumsum(each[::-1])] for each in (scores.events, scores.non_events))
    found, alarms = found / found[-1], alarms / alarms[-1]
    kept = np.arange(len(found))
    if len(kept) > MOST_CURVE_POINTS:
        reached = np.searchsorted(found + alarms, np.linspace(0, 2, MOST_CURVE_POINTS // 2))
        kept = np.unique(np.r_[reached, reached - 1].clip(0, kept[-1]))
    threshold = np.r_[np.nan, scores.probability[::-1]]
    return pd.DataFrame(
        {"threshold": threshold[kept], "sensitivity": found[kept], "specificity": 1 - alarms[kept]}
    )
