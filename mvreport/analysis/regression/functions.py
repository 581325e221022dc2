"""lm, logit and glm."""

from collections.abc import Mapping, Sequence
from typing import Any

from mvreport.analysis.regression.fit import Imported
from mvreport.analysis.regression.language.formula import sides
from mvreport.analysis.regression.model import Model, prepare
from mvreport.analysis.regression.result import Regression
from mvreport.analysis.regression.settings import Settings
from mvreport.analysis.regression.solving.estimation import estimate
from mvreport.analysis.regression.solving.family import LINKS, Family
from mvreport.errors import MvreportError, checked_call, require_choice
from mvreport.progress import stage
from mvreport.reading import as_frame

Reference = Mapping[str, object] | Sequence[str] | str | None


@checked_call
def glm(
    formula: str,
    data: Any,
    family: str = "binomial",
    link: str | None = None,
    *,
    level: float = 0.95,
    ci: str | None = None,
    event: object = None,
    reference: Reference = None,
    se: str | None = None,
    cluster: str | None = None,
    trials: str | None = None,
    exposure: str | None = None,
    frequency_weights: str | None = None,
    precision_weights: str | None = None,
    firth: bool | None = None,
    seed: int = 0,
) -> Regression:
    """Fit a generalised linear model.

    Args:
        formula: In R's language, such as `"claims ~ age * region + log(income)"`.
        data: A table, or the path of a file.
        family: binomial, poisson, quasi_poisson, negative_binomial or gamma.
        link: logit, probit or cloglog; log, sqrt or identity for counts; inverse, log or identity for gamma.
        level: The coverage of the intervals.
        ci: profile or wald. By default profile, unless the errors are robust.
        event: The value of a binary outcome whose probability is modelled.
        reference: The reference levels of categories: `{"race": "white"}` or `"race=white"`.
        se: HC0, HC1, HC2 or HC3, for errors that are robust to unequal variance.
        cluster: A column of groups, for errors that are robust to correlation within them.
        trials: A column of group sizes, when the outcome counts events.
        exposure: A column of time or size at risk, which makes counts into rates.
        frequency_weights: A column that says how many times each row occurred.
        precision_weights: A column proportional to the inverse of each row's variance.
        firth: Whether a logit uses Firth's penalty. By default, only under separation.
        seed: Fixes the folds of cross-validation.
    """
    require_choice("family", family, LINKS)
    sides(formula)  # a mistake in it is reported before a large file is read
    settings = Settings(
        family,
        LINKS[family][0] if link is None else link,
        level=level,
        ci=ci,
        event=event,
        reference=reference,
        se=se,
        cluster=cluster,
        trials=trials,
        exposure=exposure,
        frequency_weights=frequency_weights,
        precision_weights=precision_weights,
        firth=firth,
        seed=seed,
    )
    model = prepare(formula, as_frame(data), settings)
    return fit_model(model, settings, Family(settings.family, settings.link))


@checked_call
def logit(
    formula: str,
    data: Any,
    *,
    level: float = 0.95,
    ci: str | None = None,
    event: object = None,
    reference: Reference = None,
    se: str | None = None,
    cluster: str | None = None,
    trials: str | None = None,
    frequency_weights: str | None = None,
    precision_weights: str | None = None,
    firth: bool | None = None,
    seed: int = 0,
) -> Regression:
    """Fit a logistic regression. The options are those of `glm`."""
    return glm(**locals(), family="binomial")


@checked_call
def lm(
    formula: str,
    data: Any,
    *,
    level: float = 0.95,
    event: object = None,
    reference: Reference = None,
    se: str | None = None,
    cluster: str | None = None,
    frequency_weights: str | None = None,
    precision_weights: str | None = None,
    seed: int = 0,
) -> Regression:
    """Fit a linear regression. The options are those of `glm`; two labels as outcome become 0 and 1."""
    return glm(**locals(), family="gaussian")


def on_complete_rows(fit: Regression, columns: Sequence[str]) -> Regression:
    """The same model, without the rows that are missing a value in any of these other columns."""
    table = fit.rows.table
    columns = [name for name in columns if name in table]
    if not table.loc[fit.rows.used, columns].isna().any(axis=None):
        return fit
    if fit.imported:
        raise MvreportError(
            "A model from statsmodels cannot be fitted again here. Drop the incomplete rows first."
        )
    model = prepare(fit.formula, table, fit.settings, also_complete=columns)
    return fit_model(model, fit.settings, Family(fit.family, fit.link))


@stage("Fitting the model")
def fit_model(model: Model, settings: Settings, family: Family, source: Imported | None = None) -> Regression:
    estimates_theta = family.name == "negative_binomial" and family.theta == float("inf")
    found = estimate(model, settings, family)
    fit = Regression(
        model.origin, model, settings, **vars(found), estimates_theta=estimates_theta, source=source
    )
    _ = fit.spread  # so that errors that cannot be computed are refused now, not when a table is read
    return fit
