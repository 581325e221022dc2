"""How well a binomial model predicts: in the rows it was fitted to, and cross-validated."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mvreport.analysis.columns import Floats
from mvreport.analysis.regression.checking.calibration import binned, brier, calibration_slope, with_band
from mvreport.analysis.regression.checking.cross_validation import Positions, held_out
from mvreport.analysis.regression.checking.discrimination import Auc, Scores, Units, auc, roc_curve
from mvreport.analysis.regression.solving.constants import everywhere

if TYPE_CHECKING:
    from mvreport.analysis.regression.result import Regression

CALIBRATION_BINS = 10
FEWEST_IN_A_BIN = 15
MOST_RESIDUAL_BINS = 40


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
    prevalence: float
    """The share of events, weighted as the fit is."""
    in_sample: Accuracy
    cross_validated: Accuracy | None
    """None where the model cannot be estimated without one of the folds."""
    roc: pd.DataFrame = field(repr=False)
    calibration: pd.DataFrame = field(repr=False)
    binned_residuals: pd.DataFrame = field(repr=False)

    @property
    def null_brier(self) -> float:
        """The Brier score of predicting the overall share for every row."""
        return self.prevalence * (1 - self.prevalence)


def performance_of(fit: "Regression") -> Performance | None:
    if fit.family != "binomial":
        return None
    trials = fit.rows.frequency * fit.rows.trials
    events = np.round(fit.rows.y * trials)
    non_events, n = trials - events, round(trials.sum())
    # Precision weights, scaled to average 1 a trial.
    worth = everywhere(1, len(trials))
    if fit.outcome.precision_weights:
        worth = fit.rows.weights / trials * (n / fit.rows.weights.sum())
    units, order = _units(fit, worth), np.argsort(fit.fitted)
    held = _held_out_scores(fit, events, non_events, worth, units, order)
    cross_validated = Accuracy.of(held, fit.level) if held else None
    del held, trials  # Each is as long as the table.
    scores = Scores.of(fit.fitted, worth * events, worth * non_events, units, order)
    return Performance(
        float(events.sum()),
        float(non_events.sum()),
        float(scores.events.sum() / n),
        Accuracy.of(scores, fit.level),
        cross_validated,
        roc_curve(scores),
        binned(scores, min(CALIBRATION_BINS, max(3, n // FEWEST_IN_A_BIN)), fit.level),
        with_band(binned(scores, min(MOST_RESIDUAL_BINS, math.isqrt(n)), fit.level)),
    )


def _held_out_scores(
    fit: "Regression",
    events: Floats,
    non_events: Floats,
    worth: Floats,
    units: Units | None,
    order: Positions,
) -> Scores | None:
    if not (predicted := held_out(fit, events, non_events, order)):
        return None
    rows, probability, held_events, held_others = predicted
    held_events *= worth[rows]
    held_others *= worth[rows]
    return Scores.of(probability, held_events, held_others, units and units.of_rows(rows))


def _units(fit: "Regression", worth: Floats) -> Units | None:
    """Clusters; else rows, if their trials are not taken as independent or are unequally weighted."""
    rows = fit.rows
    if rows.clusters is not None:
        count = rows.clusters.max() + 1
        return Units(rows.clusters, np.full(len(worth), math.sqrt(count / (count - 1))))
    if fit.outcome.precision_weights or (fit.se and rows.trials.max() > 1):
        return Units(np.arange(len(worth)), np.sqrt(rows.count / max(rows.count - 1, 1) / rows.frequency))
    return None
