"""The result of lm, logit and glm."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mvreport.analysis.regression import associations, derived, inference, marginal, prediction
from mvreport.analysis.regression.checking.check_design import collinearity_of
from mvreport.analysis.regression.checking.checks import run_checks
from mvreport.analysis.regression.checking.influence import influence_of
from mvreport.analysis.regression.checking.performance import Performance, performance_of
from mvreport.analysis.regression.fit import Fit
from mvreport.analysis.regression.statistics import Statistics, summarise
from mvreport.analysis.regression.variables import level_counts
from mvreport.analysis.result import Result
from mvreport.errors import MvreportError
from mvreport.progress import stage

_RATIO_NAMES = {"logit": "odds_ratios", "cloglog": "hazard_ratios", "log": "rate_ratios"}


@dataclass(frozen=True, eq=False, repr=False)
class Regression(Fit, Result):
    """A fitted regression. docs/regression.md describes its tables and their R equivalents."""

    kind = "regression"
    stored = (
        *("formula", "family", "link", "level", "ci", "se", "cluster", "test", "term_test", "firth"),
        *("separation", "outcome", "left_out", "aliased", "statistics", "coefficients"),
        *("term_tests", "marginal_effects", "standardised", "unadjusted", "level_counts"),
        *("checks", "collinearity", "performance"),
    )

    def stored_names(self) -> Iterable[str]:
        return (*self.stored, self.ratio_name) if self.ratio_name else self.stored

    def find(self, name: str) -> str:
        """The label of a coefficient, from `PinkSlip`, `race: white`, or `race` if it has only one."""
        return derived.find_coefficient(self, str(name))

    # Tables

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        with stage("Computing the intervals"):
            return inference.coefficient_table(self)

    @cached_property
    def statistics(self) -> Statistics:
        return summarise(self)

    @property
    def ratio_name(self) -> str | None:
        """What the exponentiated coefficients are, if they are anything."""
        return "mean_ratios" if (self.family, self.link) == ("gamma", "log") else _RATIO_NAMES.get(self.link)

    @cached_property
    def ratios(self) -> pd.DataFrame | None:
        if self.ratio_name is None:
            return None
        with np.errstate(over="ignore"):
            ratios = np.exp(self.coefficients[["estimate", "ci_low", "ci_high"]])
        return ratios.assign(p_value=self.coefficients["p_value"])

    def _ratios(self, name: str) -> pd.DataFrame:
        if name != self.ratio_name:
            raise NotApplicable(
                f"A {self.family} model with the {self.link} link has no {name}; "
                f"use {self.ratio_name or 'coefficients'} or marginal_effects."
            )
        return self.ratios

    @property
    def odds_ratios(self) -> pd.DataFrame:
        return self._ratios("odds_ratios")

    @property
    def rate_ratios(self) -> pd.DataFrame:
        return self._ratios("rate_ratios")

    @property
    def mean_ratios(self) -> pd.DataFrame:
        return self._ratios("mean_ratios")

    @property
    def hazard_ratios(self) -> pd.DataFrame:
        return self._ratios("hazard_ratios")

    @cached_property
    def term_tests(self) -> pd.DataFrame:
        with stage("Testing the terms"):
            return inference.term_tests(self)

    @cached_property
    def predictor_tests(self) -> pd.DataFrame:
        """Each predictor through all its terms, with the strongest evidence first."""
        return associations.predictor_tests(self)

    @cached_property
    def disagreements(self) -> pd.Series:
        """The likelihood-ratio p wherever the profile interval and the Wald p disagree about zero."""
        return inference.disagreements(self)

    @cached_property
    def marginal_info(self) -> dict[str, marginal.Effect]:
        return marginal.effects_of(self)

    @cached_property
    def marginal_effects(self) -> pd.DataFrame:
        with stage("Averaging the marginal effects"):
            return marginal.marginal_effects(self)

    @cached_property
    def standardised(self) -> pd.DataFrame:
        return derived.standardised(self)

    @cached_property
    def unadjusted(self) -> pd.DataFrame:
        with stage("Fitting each predictor alone"):
            return derived.unadjusted(self)

    @cached_property
    def level_counts(self) -> pd.DataFrame:
        return level_counts(self.model, self.variables, self.family == "binomial" or self.distribution.counts)

    @cached_property
    def covariance(self) -> pd.DataFrame:
        labels = pd.Index(self.coefficient_info)[self.design.estimable]
        mapping = self.design.to_coefficients @ self.root
        return pd.DataFrame(mapping @ self.spread @ mapping.T, labels, labels)

    def predict(self, new: Any = None) -> pd.DataFrame:
        """The mean outcome with its interval, for new rows or else for the fitted ones."""
        return prediction.predict(self, new)

    def curve(
        self, variable: str, by: str | None = None, at: Mapping[str, Any] | None = None, points: int = 100
    ) -> pd.DataFrame:
        """Predictions along one variable, for each level or quartile of `by`, with the others typical."""
        return prediction.curve(self, variable, by, at or {}, points)

    @cached_property
    def statsmodels(self) -> Any:
        """A statsmodels result at the same solution."""
        from mvreport.analysis.regression.exporting import to_statsmodels

        return self.source.result if self.source else to_statsmodels(self)

    # Checks

    @cached_property
    def checks(self) -> pd.DataFrame:
        return run_checks(self)

    def failed_checks(self) -> tuple[str, ...]:
        return tuple(self.checks.index[self.checks["status"] == "fail"])

    @cached_property
    def collinearity(self) -> pd.DataFrame:
        return collinearity_of(self)

    @cached_property
    def influence(self) -> pd.DataFrame:
        return influence_of(self)

    @cached_property
    def performance(self) -> Performance | None:
        return performance_of(self)


class NotApplicable(MvreportError, AttributeError):
    """A table that this kind of model does not have. `hasattr` answers False."""
