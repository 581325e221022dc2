"""How well predicted probabilities rank events above non-events: the ROC curve and its area."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, special

from mvreport.analysis.columns import Floats

# Identical rows can get predictions that differ in their last bits, depending on their place in a block.
TIE_TOLERANCE = 1e-11
MOST_CURVE_POINTS = 500


@dataclass(frozen=True)
class Units:
    """Where trials are not independent and alike: the groups of them that are, for sandwich variances."""

    codes: NDArray[np.intp]
    scale: Floats
    """What makes a row's counts into its part of a unit's total."""

    def of_rows(self, rows: NDArray[np.intp]) -> "Units":
        return Units(self.codes[rows], self.scale[rows])


@dataclass(frozen=True, eq=False)
class Scores:
    """The distinct predicted probabilities in rising order, with the events and non-events at each."""

    probability: Floats
    events: Floats
    non_events: Floats
    by_unit: tuple[sparse.csr_array, ...] = ()
    """`events` and `non_events` as units × probabilities, if there are units."""

    @classmethod
    def of(
        cls,
        probability: Floats,
        events: Floats,
        non_events: Floats,
        units: Units | None = None,
        order: NDArray[np.intp] | None = None,
    ) -> "Scores":
        """Gather rows, each with its own counts. `order` sorts `probability`, if already known."""
        order = np.argsort(probability) if order is None else order
        rising, counts = probability[order], (events[order], non_events[order])
        is_new = np.r_[True, np.diff(rising) > TIE_TOLERANCE * rising[1:]]
        position = np.cumsum(is_new) - 1
        by_unit: tuple[sparse.csr_array, ...] = ()
        if units:
            units = units.of_rows(order)
            by_unit = tuple(
                sparse.csr_array((each * units.scale, (units.codes, position))) for each in counts
            )
        events, non_events = (np.asarray(np.bincount(position, each), dtype=float) for each in counts)
        return cls(rising[is_new], events, non_events, by_unit)

    @cached_property
    def trials(self) -> Floats:
        return self.events + self.non_events

    def unit_variance(self, of_event: Floats, of_non_event: Floats) -> float:
        """The variance of a sum over trials, from what a trial adds at each probability."""
        totals = self.by_unit[0] @ of_event + self.by_unit[1] @ of_non_event
        return float((totals * totals).sum())


@dataclass(frozen=True)
class Auc:
    estimate: float
    std_error: float
    ci_low: float
    ci_high: float


def auc(scores: Scores, level: float = 0.95) -> Auc:
    """The area under the ROC curve with DeLong's interval, as pROC gives it. A tie counts one half.

    With units, the same placements are summed within each, as Obuchowski (1997) does for clusters.
    """
    events, others = scores.events, scores.non_events
    all_events, all_others = events.sum(), others.sum()
    outranks = (np.cumsum(others) - others / 2) / all_others
    outranked = 1 - (np.cumsum(events) - events / 2) / all_events
    area = float(events @ outranks / all_events)
    if min(all_events, all_others) <= 1:
        return Auc(area, np.nan, np.nan, np.nan)
    if scores.by_unit:
        variance = scores.unit_variance((outranks - area) / all_events, (outranked - area) / all_others)
    else:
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
