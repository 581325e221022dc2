"""What the sentences of a regression report need beyond the result itself."""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import pandas as pd

from mvreport.analysis.regression import Regression
from mvreport.analysis.regression.associations import (
    LOGARITHMS,
    OPAQUE_LINKS,
    Association,
    Change,
    association,
)
from mvreport.analysis.regression.language.bases import NaturalSpline
from mvreport.exhibits import formats, style
from mvreport.exhibits.regression import checks, digits, naming, summaries

MOST_TOLD = 3
WEAK_PREDICTION = ("auc", "brier", "overfitting")


@dataclass
class Facts:
    fit: Regression

    def __post_init__(self) -> None:
        fit = self.fit
        self.name, self.term = partial(naming.name_of, fit), partial(naming.term_name, fit)
        self.coefficient, self.step = partial(naming.coefficient_name, fit), partial(naming.step_text, fit)
        self.value, self.exponent = naming.value_text, digits.exponent
        self.checks = checks.CHECKS
        self.short = partial(style.short, width=naming.LONGEST_NAME)
        self.outcome, self.unit = naming.outcome_name(fit), naming.outcome_unit(fit)
        self.is_probability, self.is_condition = naming.is_probability(fit), naming.is_condition(fit)

    @property
    def measure(self) -> str:
        """What a change is told in: one of the result's ratios, `geometric`, `probability` or `mean`."""
        if self.fit.ratio_name:
            return self.fit.ratio_name
        if self.fit.link == "identity" and self.fit.outcome.transform in LOGARITHMS:
            return "geometric"
        return "probability" if self.is_probability else "mean"

    @property
    def log_scale(self) -> float | None:
        """Where changes are told as ratios, what turns one into the ratio's natural logarithm."""
        if self.measure == "geometric":
            return math.log(LOGARITHMS[str(self.fit.outcome.transform)])
        return 1.0 if self.fit.ratio_name else None

    def is_multiple(self, change: Change) -> bool:
        """Whether a ratio is too far from 1 to be told well as a percentage."""
        return bool(self.log_scale and not 0.01 <= digits.exponent(change.estimate * self.log_scale) < 2)

    def ratios(self, change: Change) -> list[str]:
        """A change and its limits, written as ratios."""
        scale = self.log_scale or 1
        return digits.ratio_texts([scale * each for each in (change.estimate, change.ci_low, change.ci_high)])

    @property
    def at_typical(self) -> bool:
        return self.fit.link in OPAQUE_LINKS

    @cached_property
    def told(self) -> list[Association]:
        """Every predictor of a small model; else the clearest few, or the strongest if none is clear."""
        p_values = self.fit.predictor_tests["p_value"]
        if len(p_values) > MOST_TOLD:
            p_values = p_values[: max(1, (~(p_values >= 1 - self.fit.level)).sum())]
        found = (association(self.fit, name) for name in p_values.index[:MOST_TOLD])
        return [each for each in found if each.changes]

    @property
    def untold(self) -> pd.Series:
        """The p-values of the predictors that get no sentence of their own."""
        return self.fit.predictor_tests["p_value"].drop([each.variable.name for each in self.told])

    @property
    def conditional(self) -> list[str]:
        """The predictors whose own coefficients hold only at one value of something."""
        info = self.fit.coefficient_info
        labels = [label for label, each in info.items() if each.parts and label not in self.fit.aliased]
        names = (
            name
            for label in labels
            if not naming.is_overall(self.fit, label)
            for name in info[label].variables
        )
        variables = self.fit.variables
        return [name for name in dict.fromkeys(names) if variables[name].partners or variables[name].curved]

    @property
    def failures(self) -> list[list[str]]:
        """The failed checks, a list for each caution. Those with one cause share one, and say it once."""
        failed = self.fit.failed_checks()
        weak = [name for name in WEAK_PREDICTION if name in failed][:1]
        found = [[name] for name in failed if name not in WEAK_PREDICTION]
        if ["calibration"] in found and ["binned_residuals"] in found:
            found.remove(["binned_residuals"])
        if ["events_per_coefficient"] in found:
            return [names + weak * (names == ["events_per_coefficient"]) for names in found]
        return [*found, weak] if weak else found

    def advice(self, names: list[str]) -> str:
        return " ".join(dict.fromkeys(checks.advice_on(self.fit, name) for name in names))

    @property
    def impossible_probabilities(self) -> int:
        """The rows for which a straight line predicts a 0/1 outcome outside 0 to 1."""
        fit = self.fit
        if not fit.distribution.linear or not ((fit.rows.y == 0) | (fit.rows.y == 1)).all():
            return 0
        return int(fit.rows.frequency @ (abs(fit.fitted - 0.5) > 0.5 + 1e-9))

    @property
    def mean(self) -> float:
        """Of the outcome, per unit of any exposure."""
        rows, exposure = self.fit.rows, self.fit.outcome.exposure
        size = rows.frequency @ rows.columns[exposure] if exposure else rows.weights.sum()
        return float((rows.frequency if exposure else rows.weights) @ rows.y / size)

    @property
    def events(self) -> int:
        return int(self.fit.rows.frequency @ self.fit.rows.y)

    @property
    def model_test(self) -> tuple[str, float, str]:
        return summaries.model_test(self.fit)

    @property
    def baseline(self) -> pd.Series:
        """The intercept and its limits as means."""
        limits = self.fit.distribution.mean(self.fit.coefficients.iloc[0][digits.LIMITS].to_numpy())
        return pd.Series([limits[0], *sorted(limits[1:])], digits.LIMITS)

    @property
    def knots(self) -> dict[str, list[str]]:
        """Of each spline, by its name."""
        found = {}
        for factor in (each for term in self.fit.terms for each in term.factors):
            if isinstance(factor.basis, NaturalSpline):
                variable = self.fit.variables[factor.variables[0]]
                write = partial(naming.value_text, variable) if variable.kind == "date" else formats.number
                found[factor.labelled(self.name)] = list(map(write, factor.basis.knots))
        return found

    @property
    def has_references(self) -> bool:
        return any(part.reference for each in self.fit.coefficient_info.values() for part in each.parts)

    @property
    def without_reference(self) -> str | None:
        """The category that stands in for a missing intercept."""
        return next((term.label for term in self.fit.terms if term.contrasts == (False,)), None)

    def amount(self, value: float, unit: str, difference: bool = True) -> str:
        # Rounded first, so that 513.336 in thousands is not given to the last dollar.
        rounded = round(value) if abs(value) >= 100 and math.isfinite(value) else float(f"{value:.3g}")
        return naming.amount(rounded, unit, formats.significant, difference)

    def limits(self, low: float, high: float, unit: str) -> str:
        """The interval of a difference that is told by its size, as "lower" or "higher"."""
        unit = unit if naming.is_money(unit) else ""
        if low < 0 < high:
            return f"{self.amount(-low, unit)} lower to {self.amount(high, unit)} higher"
        near, far = (-high, -low) if low < 0 else (low, high)
        return f"{self.amount(near, unit)} to {self.amount(far, unit)}"
