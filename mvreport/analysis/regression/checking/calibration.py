"""Whether events happen as often as predicted: Brier's score, binned comparisons, the calibration slope."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, special

from mvreport.analysis.blocks import row_blocks
from mvreport.analysis.columns import Floats
from mvreport.analysis.regression.checking.discrimination import Scores

SMALLEST_GAP = 0.1
"""The least miscalibration that matters. It is in log-odds, to mean the same for rare and common events."""
BAND_LEVEL = 0.95
SUREST = 1e-15
MOST_STEPS = 50


def brier(scores: Scores) -> float:
    squares = scores.events @ (1 - scores.probability) ** 2 + scores.non_events @ scores.probability**2
    return float(squares / scores.trials.sum())


def bin_starts(counts: Floats, bins: int) -> NDArray[np.intp]:
    """Where each of at most `bins` runs of about equal total count starts. No entry is split."""
    if len(counts) <= bins:
        return np.arange(len(counts))
    reached = np.cumsum(counts)
    starts = np.searchsorted(reached - counts / 2, reached[-1] * np.arange(bins) / bins)
    return np.unique(starts[starts < len(counts)])


def binned(scores: Scores, bins: int, level: float = 0.95) -> pd.DataFrame:
    """Predicted and observed shares in groups of about equal size, from the lowest predictions up.

    `std_error` is that of the observed share if the predictions are right; the interval is Wilson's.
    """
    starts = bin_starts(scores.trials, bins)
    expected = scores.trials * scores.probability
    trials, events, predicted, variance = (
        np.add.reduceat(each, starts)
        for each in (scores.trials, scores.events, expected, expected * (1 - scores.probability))
    )
    inflation = _design_effect(scores, starts, variance.sum()) if scores.by_unit else 1.0
    observed, z = events / trials, special.ndtri((1 + level) / 2)
    pull = z**2 * inflation / trials
    centre = (observed + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * observed * (1 - observed) + pull**2 / 4) / (1 + pull)
    return pd.DataFrame(
        {
            "n": trials,
            "predicted": predicted / trials,
            "observed": observed,
            "residual": (events - predicted) / trials,
            "std_error": np.sqrt(inflation * variance) / trials,
            "ci_low": (centre - reach).clip(0, observed),
            "ci_high": (centre + reach).clip(observed, 1),
        }
    )


def _design_effect(scores: Scores, starts: NDArray[np.intp], independent: float) -> float:
    """How many times more the bins' totals vary than those of independent trials would."""
    count = len(scores.probability)
    by_bin = np.arange(count), np.r_[starts, count]
    of_event, of_non_event = (sparse.csc_array((y - scores.probability, *by_bin)) for y in (1, 0))
    return max(1.0, scores.unit_variance(of_event, of_non_event) / independent)


def with_band(bins: pd.DataFrame) -> pd.DataFrame:
    """Add the `limit` past which a bin's residual is beyond chance and large enough to matter."""
    # Half an event corrects for continuity, without which one event in a bin that expects few is an alarm.
    by_chance = special.ndtri((1 + BAND_LEVEL) / 2) * bins["std_error"] + 0.5 / bins["n"]
    limit = np.maximum(by_chance, SMALLEST_GAP * bins["predicted"] * (1 - bins["predicted"]))
    return bins.assign(limit=limit, outside=bins["residual"].abs() > limit)


def calibration_slope(scores: Scores) -> tuple[float, float]:
    """The slope of a logistic regression of the outcome on the predicted log-odds, and its error.

    Both are NaN where the predictions are constant or separate the outcomes.
    """
    log_odds = special.logit(scores.probability.clip(SUREST, 1 - SUREST))
    with_event, without = log_odds[scores.events > 0], log_odds[scores.non_events > 0]
    if with_event[0] >= without[-1] or without[0] >= with_event[-1]:
        return np.nan, np.nan
    line, step, best = np.array([0.0, 1.0]), np.zeros(2), -np.inf
    for _ in range(MOST_STEPS):
        likelihood, gradient, information = _line_fit(scores, log_odds, line + step)
        if likelihood < best:
            step /= 2
            continue
        line, best = line + step, likelihood
        covariance = np.linalg.pinv(information)
        step = covariance @ gradient
        if step @ gradient < 1e-8:
            break
    else:
        return np.nan, np.nan
    variance = covariance[1, 1]
    if scores.by_unit:
        pull = covariance[1, 0] + covariance[1, 1] * log_odds
        fitted = special.expit(line[0] + line[1] * log_odds)
        variance = scores.unit_variance(pull * (1 - fitted), -pull * fitted)
    return float(line[1] + step[1]), float(np.sqrt(variance))


def _line_fit(scores: Scores, log_odds: Floats, line: Floats) -> tuple[float, Floats, Floats]:
    likelihood, gradient, moments = 0.0, np.zeros(2), np.zeros(3)
    for rows in row_blocks(len(log_odds), 8):
        x, events, trials = log_odds[rows], scores.events[rows], scores.trials[rows]
        eta = (line[0] + line[1] * x).clip(-700, 700)
        odds = np.exp(eta)
        expected = trials * (odds / (1 + odds))
        residual, weight = events - expected, expected / (1 + odds)
        likelihood += events @ eta - trials @ np.log1p(odds)
        gradient += residual.sum(), residual @ x
        moments += weight.sum(), weight @ x, (weight * x) @ x
    return likelihood, gradient, moments[[[0, 1], [1, 2]]]
