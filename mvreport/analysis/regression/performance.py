"""How well a binomial model predicts: in the rows it was fitted to, and cross-validated."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mvreport.analysis.columns import Floats
from mvreport.analysis.regression.calibration import binned, brier, calibration_slope
from mvreport.analysis.regression.cross_validation import held_out_scores
from mvreport.analysis.regression.discrimination import Auc, Scores, auc, roc_curve

if TYPE_CHECKING:
    from mvreport.analysis.regression.result import Regression

CALIBRATION_BINS = 10
FEWEST_IN_A_BIN = 15
MOST_RESIDUAL_BINS = 40
BINNED_LEVEL = 0.95


@dataclass(frozen=True)
class Accuracy:
    auc: Auc
    brier: float
    calibration_slope: float
    calibration_slope_std_error: float

    @classmethod
    def of(cls, scores: Scores, level: float) -> "Accuracy":
        return cls(auc(scores, level), brier(scores), *calibration_slope(scores))


@dataclass(frozen=True, eq=False)
class Performance:
    events: float
    non_events: float
    in_sample: Accuracy
    cross_validated: Accuracy | None
    """None where the model cannot be estimated without one of the folds."""
    roc: pd.DataFrame
    calibration: pd.DataFrame
    binned_residuals: pd.DataFrame

    @property
    def prevalence(self) -> float:
        return self.events / (self.events + self.non_events)

    @property
    def null_brier(self) -> float:
        """The Brier score of predicting the overall share for every row."""
        return self.prevalence * (1 - self.prevalence)


def outcome_counts(fit: "Regression") -> tuple[Floats, Floats]:
    """The events and non-events that each row stands for."""
    trials = fit.rows.frequency * fit.rows.trials
    events = fit.rows.y * trials
    return events, trials - events


def performance_of(fit: "Regression") -> Performance | None:
    """None unless the outcome is whole counts of events and non-events."""
    if fit.family != "binomial":
        return None
    counts = outcome_counts(fit)
    events, non_events = (each.round() for each in counts)
    if max(np.abs(events - counts[0]).max(), np.abs(non_events - counts[1]).max()) > 1e-4:
        return None
    order = np.argsort(fit.fitted)
    scores = Scores.of(fit.fitted, events, non_events, order)
    held_out = held_out_scores(fit, events, non_events, order)
    n = int(scores.trials.sum())
    return Performance(
        float(events.sum()),
        float(non_events.sum()),
        Accuracy.of(scores, fit.level),
        held_out and Accuracy.of(held_out, fit.level),
        roc_curve(scores),
        binned(scores, min(CALIBRATION_BINS, max(3, n // FEWEST_IN_A_BIN)), fit.level),
        binned(scores, min(MOST_RESIDUAL_BINS, math.isqrt(n)), fit.level),
    )
