"""A solved model: what was fitted, its rows' values, and the uncertainty of its coefficients."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from mvreport.analysis.columns import Floats
from mvreport.analysis.regression.covariance import clustered_meat, heteroscedastic_meat
from mvreport.analysis.regression.language.terms import Alias, Coefficient, Outcome, Term, Variable
from mvreport.analysis.regression.model import Model, Rows
from mvreport.analysis.regression.settings import Settings
from mvreport.analysis.regression.solving.design import ROUNDING, Design, whitener
from mvreport.analysis.regression.solving.estimation import aliases
from mvreport.analysis.regression.solving.family import Family
from mvreport.analysis.regression.solving.likelihood import (
    FirthLikelihood,
    Likelihood,
    Solution,
    whitened_lengths,
)
from mvreport.analysis.regression.solving.profiling import Surface
from mvreport.analysis.regression.variables import describe_variable
from mvreport.analysis.result import Origin
from mvreport.errors import MvreportError, find_name

# Past these, profiling takes minutes. It grows as rows × coefficients², and cubed under Firth's penalty.
MOST_PROFILE_WORK = 1e11
MOST_FIRTH_PROFILE_WORK = 5e9
FIRTH_ROWS_PER_COEFFICIENT = 50  # with fewer, the limits take more steps and so no less time


@dataclass(frozen=True)
class Imported:
    """What a model fitted in statsmodels brings that mvreport would not have computed."""

    result: Any
    se: str | None = None
    """The name of a covariance that mvreport cannot compute, such as HAC."""
    spread: Floats | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """The numbers that the tables of a `Regression` are computed from."""

    origin: Origin
    model: Model
    settings: Settings
    design: Design
    likelihood: Likelihood
    solution: Solution
    separation: tuple[str, ...] = ()
    """The terms that predict the outcome perfectly, in some rows or all."""
    estimates_theta: bool = False
    source: Imported | None = field(default=None)

    # What was fitted, and how

    @property
    def formula(self) -> str:
        return self.model.formula.text

    @property
    def distribution(self) -> Family:
        return self.likelihood.family

    @property
    def family(self) -> str:
        return self.settings.family

    @property
    def link(self) -> str:
        return self.settings.link

    @property
    def level(self) -> float:
        return self.settings.level

    @property
    def seed(self) -> int:
        return self.settings.seed

    @property
    def outcome(self) -> Outcome:
        return self.model.outcome

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.model.terms

    @property
    def rows(self) -> Rows:
        return self.model.rows

    @property
    def has_intercept(self) -> bool:
        return self.model.intercept

    @property
    def left_out(self) -> dict[str, str]:
        return self.model.formula.left_out

    @property
    def imported(self) -> bool:
        return self.source is not None

    @property
    def firth(self) -> bool:
        return isinstance(self.likelihood, FirthLikelihood)

    @property
    def se(self) -> str | None:
        return (
            "cluster"
            if self.settings.cluster
            else self.settings.se or (self.source.se if self.source else None)
        )

    @property
    def cluster(self) -> str | None:
        return self.settings.cluster and find_name(self.settings.cluster, self.rows.table.columns)

    @property
    def profile_too_costly(self) -> bool:
        """Whether the default intervals are Wald's only because the model is so large."""
        rows, size = self.design.matrix.shape
        firth_work = size**3 * (rows + FIRTH_ROWS_PER_COEFFICIENT * size)
        costly = firth_work > MOST_FIRTH_PROFILE_WORK if self.firth else rows * size**2 > MOST_PROFILE_WORK
        return costly and self.settings.ci is None and not self.se and not self.distribution.linear

    @property
    def ci(self) -> str:
        if self.distribution.linear:
            return "t"
        return "wald" if self.se or self.profile_too_costly else self.settings.ci or "profile"

    @property
    def test(self) -> str:
        if self.firth and self.ci == "profile":
            return "chi2"
        return "z" if np.isinf(self.wald_df) else "t"

    @property
    def term_test(self) -> str:
        if self.distribution.linear:
            return "wald_F" if self.se else "F"
        return "wald_chi2" if self.se or (self.firth and self.profile_too_costly) else "likelihood_ratio"

    @cached_property
    def variables(self) -> dict[str, Variable]:
        return {name: describe_variable(self.model, name) for name in self.model.formula.predictor_columns}

    @cached_property
    def coefficient_info(self) -> dict[str, Coefficient]:
        return {each.label: each for each in self.model.coefficients}

    @cached_property
    def aliased(self) -> dict[str, Alias]:
        return aliases(self.model, self.design)

    # Rows. Residuals and leverage are those of one copy of a row that has a frequency.

    @cached_property
    def linear_predictor(self) -> Floats:
        return self.likelihood.linear_predictor(self.solution.estimate)

    @cached_property
    def fitted(self) -> Floats:
        return self.distribution.mean(self.linear_predictor)

    @cached_property
    def residuals(self) -> Floats:
        return self.rows.y - self.fitted

    @property
    def precision(self) -> Floats:
        return self._own_weights / self.rows.trials

    @property
    def _own_weights(self) -> Floats:
        return self.rows.weights / self.rows.frequency

    @cached_property
    def pearson_residuals(self) -> Floats:
        return self.residuals * np.sqrt(self._own_weights) / self.distribution.std_deviation(self.fitted)

    @cached_property
    def deviance_residuals(self) -> Floats:
        deviances = self._own_weights * self.distribution.unit_deviance(
            self.rows.y, self.linear_predictor, self.fitted
        )
        return np.sign(self.residuals) * np.sqrt(np.maximum(deviances, 0))

    @cached_property
    def working_weights(self) -> Floats:
        return self.rows.weights * self.distribution.information(self.linear_predictor, self.fitted)

    @cached_property
    def leverage(self) -> Floats:
        lengths = whitened_lengths(self.design.matrix, whitener(self.unpenalised.information))
        return np.asarray(lengths * self.working_weights / self.rows.frequency)

    # Uncertainty

    @property
    def plain_likelihood(self) -> Likelihood:
        return Likelihood(
            self.design.matrix, self.rows.y, self.rows.weights, self.rows.offset, self.distribution
        )

    @cached_property
    def unpenalised(self) -> Solution:
        return self.plain_likelihood.evaluate(self.solution.estimate) if self.firth else self.solution

    @cached_property
    def exact_fit(self) -> bool:
        """Whether the residuals are no more than rounding error, which leaves no variance to estimate."""
        if not self.distribution.estimates_dispersion:
            return False
        if not self.distribution.linear:
            return bool((np.abs(self.residuals) <= 1e-9 * self.rows.y).all())
        # Rounding in y, in the predictors as stored, and in the sum of the terms.
        sizes = np.abs(self.solution.estimate) @ np.sqrt(np.diag(self.solution.information))
        centres = np.abs(self.design.centre) @ np.abs(self.design.rotation @ self.solution.estimate)
        noise = ROUNDING * (sizes + centres * np.sqrt(self.rows.weights.sum()) / 16)
        return bool(self.solution.deviance <= noise**2)

    @property
    def deviance(self) -> float:
        return 0.0 if self.exact_fit else max(self.unpenalised.deviance, 0.0)

    @cached_property
    def pearson_chi2(self) -> float:
        if self.distribution.linear or self.exact_fit:
            return self.deviance
        return float((self.rows.frequency * self.pearson_residuals**2).sum())

    @property
    def df_residual(self) -> int:
        return round(self.rows.count) - len(self.solution.estimate)

    @property
    def dispersion(self) -> float:
        return self.pearson_chi2 / self.df_residual if self.distribution.estimates_dispersion else 1.0

    @property
    def wald_df(self) -> float:
        """The degrees of freedom of Wald tests, infinite for z."""
        uses_t = self.distribution.linear or (self.distribution.estimates_dispersion and not self.se)
        return self.df_residual if uses_t else np.inf

    @cached_property
    def surface(self) -> Surface:
        return Surface(self.likelihood, self.solution)

    @property
    def root(self) -> Floats:
        return self.surface.root

    @cached_property
    def spread(self) -> Floats:
        """The covariance of the working coefficients is `root` × this × `root`′."""
        if self.source and self.source.spread is not None:
            return self.source.spread
        if not self.settings.robust or self.exact_fit:
            return np.eye(len(self.root)) * self.dispersion
        if self.df_residual < 1:
            raise MvreportError("Robust errors need more rows than coefficients; leave out se and cluster.")
        scores = self._own_weights * self.distribution.score(self.rows.y, self.linear_predictor, self.fitted)
        if self.se == "cluster":
            meat = clustered_meat(self.design.matrix, scores, self.rows)
        else:
            leverage = self.leverage if self.se in ("HC2", "HC3") else None
            meat = heteroscedastic_meat(self.design.matrix, scores, self.rows, str(self.se), leverage)
        return self.root.T @ meat @ self.root

    def std_errors(self, contrasts: Floats) -> Floats:
        """Of each row of `contrasts` times the working coefficients."""
        directions = contrasts @ self.root
        size = np.abs(directions).max(axis=1, initial=np.finfo(float).tiny, keepdims=True)
        directions /= size
        variances = ((directions @ self.spread) * directions).sum(axis=1)
        return np.asarray(size[:, 0] * np.sqrt(np.maximum(variances, 0)))
