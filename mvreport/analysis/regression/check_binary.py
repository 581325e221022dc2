"""Checks of a model of events and non-events."""

import numpy as np
from scipy import special

from mvreport.analysis.regression.check_verdict import CHANCE_Z, FALSE_ALARMS, Verdict, judged, not_applicable
from mvreport.analysis.regression.performance import BINNED_LEVEL, Performance

FEWEST_EVENTS = 10.0
SMALLEST_GAP = 0.1
"""In log-odds, so that it means the same for rare and common events."""
MOST_BINS_OUTSIDE = 0.2
LOWEST_AUC = 0.55
LOWEST_SLOPE = 0.8

_NO_PREDICTORS = not_applicable("The model has no predictors.")
_NO_FOLDS = not_applicable("The model cannot be estimated without one of the cross-validation folds.")
_RESHAPE = "Look for a missing curve or interaction, or try another link."


def events_per_coefficient(performance: Performance, slopes: int) -> Verdict:
    if not slopes:
        return _NO_PREDICTORS
    rarer = min(performance.events, performance.non_events)
    return judged(rarer / slopes, FEWEST_EVENTS, "Use fewer terms or more rows.", low_is_bad=True)


def calibration(performance: Performance, slopes: int) -> Verdict:
    """The mean gap between predicted and observed shares in the groups of the calibration plot."""
    if not slopes:
        return _NO_PREDICTORS
    bins = performance.calibration
    share = bins["n"] / bins["n"].sum()
    noise = share * bins["std_error"]
    # Each gap is half-normal if the model is right.
    by_chance = noise.sum() * np.sqrt(2 / np.pi) + CHANCE_Z * np.sqrt(noise @ noise * (1 - 2 / np.pi))
    matters = SMALLEST_GAP * performance.null_brier
    return judged(share @ bins["residual"].abs(), max(by_chance, matters), _RESHAPE)


def binned_residuals(performance: Performance, slopes: int) -> Verdict:
    """The share of bins whose mean residual is beyond chance, and large enough to matter."""
    if not slopes:
        return _NO_PREDICTORS
    bins = performance.binned_residuals
    by_chance = special.ndtri((1 + BINNED_LEVEL) / 2) * bins["std_error"]
    matters = SMALLEST_GAP * bins["predicted"] * (1 - bins["predicted"])
    outside = bins["residual"].abs() > np.maximum(by_chance, matters)
    more_than = special.bdtrc(np.arange(len(bins) + 1), len(bins), 1 - BINNED_LEVEL)
    allowed = np.argmax(more_than <= FALSE_ALARMS) / len(bins)
    return judged(outside.mean(), max(float(allowed), MOST_BINS_OUTSIDE), _RESHAPE)


def auc(performance: Performance, slopes: int) -> Verdict:
    if not slopes or not performance.cross_validated:
        return _NO_FOLDS if slopes else _NO_PREDICTORS
    advice = "Do not use the model to rank or classify single rows."
    return judged(performance.cross_validated.auc.estimate, LOWEST_AUC, advice, low_is_bad=True)


def brier(performance: Performance, slopes: int) -> Verdict:
    if not slopes or not performance.cross_validated:
        return _NO_FOLDS if slopes else _NO_PREDICTORS
    advice = "Do not rely on its probabilities for new rows."
    return judged(performance.cross_validated.brier, performance.null_brier, advice)


def overfitting(performance: Performance, slopes: int) -> Verdict:
    """The cross-validated calibration slope, which is under 1 where predictions are too extreme."""
    held_out = performance.cross_validated
    if not slopes or not held_out:
        return _NO_FOLDS if slopes else _NO_PREDICTORS
    if np.isnan(held_out.calibration_slope):
        return not_applicable("The predictions separate the outcomes, so the slope is undefined.")
    threshold = min(LOWEST_SLOPE, 1 - CHANCE_Z * held_out.calibration_slope_std_error)
    advice = "Use fewer terms or more rows before predicting new cases."
    return judged(held_out.calibration_slope, threshold, advice, low_is_bad=True)
