"""Checks of a model of events and non-events."""

import numpy as np
from scipy import special

from mvreport.analysis.regression.checking.calibration import BAND_LEVEL, SMALLEST_GAP
from mvreport.analysis.regression.checking.performance import Accuracy, Performance
from mvreport.analysis.regression.checking.verdict import (
    CHANCE_Z,
    FALSE_ALARMS,
    Verdict,
    judged,
    not_applicable,
)

FEWEST_EVENTS = 10.0
MOST_BINS_OUTSIDE = 0.2
LOWEST_AUC = 0.55
LOWEST_SLOPE = 0.8
NAMES = ("events_per_coefficient", "calibration", "binned_residuals", "auc", "brier", "overfitting")


def verdicts(performance: Performance, slopes: int) -> dict[str, Verdict]:
    if not slopes:
        return dict.fromkeys(NAMES, not_applicable("no_predictors"))
    found = dict.fromkeys(NAMES, not_applicable("no_folds"))
    rarer = min(performance.events, performance.non_events)
    found.update(
        events_per_coefficient=judged(rarer / slopes, FEWEST_EVENTS, fails="below"),
        calibration=_calibration(performance),
        binned_residuals=_binned_residuals(performance),
    )
    if held_out := performance.cross_validated:
        found.update(
            auc=judged(held_out.auc.estimate, LOWEST_AUC, fails="below"),
            brier=judged(held_out.brier, performance.null_brier),
            overfitting=_overfitting(held_out),
        )
    return found


def _calibration(performance: Performance) -> Verdict:
    """The mean gap between predicted and observed shares in the groups of the calibration plot."""
    bins = performance.calibration
    share = (bins["n"] / bins["n"].sum()).to_numpy()
    noise = share * bins["std_error"].to_numpy()
    # Each gap is half-normal if the model is right.
    by_chance = noise.sum() * np.sqrt(2 / np.pi) + CHANCE_Z * np.sqrt(noise @ noise * (1 - 2 / np.pi))
    return judged(share @ bins["residual"].abs(), max(by_chance, SMALLEST_GAP * performance.null_brier))


def _binned_residuals(performance: Performance) -> Verdict:
    outside = performance.binned_residuals["outside"]
    more_than = special.bdtrc(np.arange(len(outside) + 1), len(outside), 1 - BAND_LEVEL)
    by_chance = float(np.argmax(more_than <= FALSE_ALARMS)) / len(outside)
    return judged(outside.mean(), max(by_chance, MOST_BINS_OUTSIDE))


def _overfitting(held_out: Accuracy) -> Verdict:
    """The cross-validated calibration slope, which is under 1 where predictions are too extreme."""
    if np.isnan(held_out.calibration_slope):
        return not_applicable("separated_predictions")
    by_chance = 1 - CHANCE_Z * held_out.calibration_slope_std_error
    return judged(held_out.calibration_slope, min(LOWEST_SLOPE, by_chance), fails="below")
