"""What the parts of a model are called, and the amounts by which its predictors are stepped."""

import math
import re

import pandas as pd

from mvreport.analysis.regression import Regression
from mvreport.analysis.regression.associations import LOGARITHMS, Value, multiple_of, step_of
from mvreport.analysis.regression.language.terms import Factor, Variable
from mvreport.exhibits import formats, style
from mvreport.exhibits.catalog import Catalog

EXHIBITS = Catalog()
LONGEST_NAME = 80
RATIOS = {
    "odds_ratios": "Odds ratio",
    "rate_ratios": "Rate ratio",
    "hazard_ratios": "Hazard ratio",
    "mean_ratios": "Ratio of means",
}
_DAYS = {1.0: "day", 30.0: "30 days", 365.25: "year"}
_REGULAR_PLURAL = re.compile(r"[a-z]{3,}(?<![siu])(?<![hxsi]e)s")
_MONEY = re.compile(r"([$€£¥₹])(1(?:,?000)*)?")


def name_of(fit: Regression, column: str) -> str:
    return style.short(fit.origin.label(column).strip(), LONGEST_NAME)


def coefficient_name(fit: Regression, label: str) -> str:
    coefficient = fit.coefficient_info[label]
    named = coefficient.labelled(lambda name: name_of(fit, name))
    return named + label.removeprefix(coefficient.labelled(str))  # the number that tells namesakes apart


def row_name(fit: Regression, label: str) -> str:
    """A coefficient in a table, with the unit that it is per."""
    parts = fit.coefficient_info[label].parts
    plain = len(parts) == 1 and parts[0].factor.transform is None and parts[0].level is None
    unit = fit.origin.unit(parts[0].factor.variables[0]) if plain else ""
    return style.short(coefficient_name(fit, label) + f" ({unit})" * bool(unit), 2 * LONGEST_NAME)


def term_name(fit: Regression, label: str) -> str:
    terms = (term for term in fit.terms if term.label == label)
    return next((term.labelled(lambda name: name_of(fit, name)) for term in terms), name_of(fit, label))


def outcome_name(fit: Regression) -> str:
    """The outcome as it is modelled, with any transformation. For cbind(), its column of events."""
    if fit.model.formula.outcome.calls("cbind"):
        return fit.model.formula.outcome.arguments[0].written(lambda name: name_of(fit, name))
    transform = "factor" if fit.outcome.transform == "factor" else None
    return Factor(fit.model.formula.outcome, transform).labelled(lambda name: name_of(fit, name))


def is_condition(fit: Regression) -> bool:
    """Whether the outcome states its own event, as `I(age > 65)` does."""
    return fit.outcome.event == "True" and outcome_name(fit) != name_of(fit, fit.outcome.columns[0])


def outcome_unit(fit: Regression) -> str:
    return "" if fit.outcome.transform or fit.outcome.event else fit.origin.unit(fit.outcome.columns[0])


def is_probability(fit: Regression) -> bool:
    return fit.family == "binomial" or fit.outcome.event is not None


def mean_name(fit: Regression) -> str:
    """What a prediction is, for an axis or a column."""
    name, outcome = outcome_name(fit), fit.outcome
    if is_probability(fit):
        return f"Probability of {name}" + (
            f" = {outcome.event}" if outcome.event and not is_condition(fit) else ""
        )
    if outcome.exposure:
        return f"{name} per unit of {name_of(fit, outcome.exposure)}"
    return f"{name} ({outcome_unit(fit)})" if outcome_unit(fit) else name


def value_text(variable: Variable, value: Value, unit: str = "") -> str:
    if variable.levels:
        return style.short(value, LONGEST_NAME)
    if variable.kind == "date":
        moment = value if isinstance(value, pd.Timestamp) else pd.Timestamp(value, unit="D").round("s")
        return str(moment.date() if moment == moment.normalize() else moment)
    like_years = (variable.low or 0) >= 1000 and (variable.high or 0) <= 2200
    sizes = [abs(size) for size in (float(value), variable.sd) if size]
    rounded = round(float(value), 3 - math.floor(math.log10(min(sizes, default=1))))
    return amount(rounded, unit, difference=False).replace(",", "" if like_years and not unit else ",")


def is_money(unit: str) -> bool:
    return bool(_MONEY.fullmatch(unit))


def amount(value: float, unit: str, write: formats.Format = formats.exact, difference: bool = True) -> str:
    """A number with its unit: "10 cm", and for 5 of "$1,000", "$5,000"."""
    if money := _MONEY.fullmatch(unit):
        size = write(abs(value) * float((money[2] or "1").replace(",", "")))
        return f"{'−' if value < 0 else ''}{money[1]}{size}"
    if unit == "%":
        return write(value) + ("%" if not difference else " percentage point" + "s" * int(value != 1))
    return f"{write(value)} {'× ' * any(map(str.isdigit, unit[:2]))}{unit}".strip()


def step_text(fit: Regression, variable: Variable) -> str:
    """A step in words: "1,000", "10 cm", "$1,000", "year"."""
    step, unit = step_of(fit, variable), fit.origin.unit(variable.name)
    if variable.kind == "date":
        return _DAYS[step]
    return amount(step, unit[:-1] if step == 1 and _REGULAR_PLURAL.fullmatch(unit) else unit)


def per_step(fit: Regression, variable: Variable) -> str:
    text = step_text(fit, variable)
    return f"per {'unit' if text == '1' else text}"


def stepped(fit: Regression, label: str) -> tuple[float, str]:
    """A multiplier that puts a coefficient on a scale worth reading, and its name; else 1 and nothing."""
    parts = fit.coefficient_info[label].parts
    if len(parts) != 1 or parts[0].level is not None:
        return 1.0, ""
    factor = parts[0].factor
    variable = fit.variables[factor.variables[0]]
    if factor.transform in LOGARITHMS:
        multiple = multiple_of(variable)
        named = "doubling of" if multiple == 2 else f"{formats.level(round(multiple - 1, 2))} more"
        return math.log(multiple, LOGARITHMS[factor.transform]), f"per {named} {name_of(fit, variable.name)}"
    if factor.transform or variable.levels:
        return 1.0, ""
    return step_of(fit, variable), per_step(fit, variable)


def is_overall(fit: Regression, label: str) -> bool:
    """Whether a coefficient means the same whatever the values of the predictors."""
    coefficient = fit.coefficient_info[label]
    if len(coefficient.parts) != 1 or coefficient.parts[0].degree or label in fit.aliased:
        return False
    if coefficient.parts[0].level is not None and coefficient.parts[0].reference is None:
        return False
    bent = {name for name in coefficient.variables if not fit.variables[name].simple}
    return not bent or sum(not bent.isdisjoint(term.variables) for term in fit.terms) == 1
