"""The model in symbols, and with its estimates put in."""

from functools import partial

from mvreport.analysis.regression import Regression
from mvreport.analysis.regression.language.terms import Part
from mvreport.exhibits import latex, style
from mvreport.exhibits.model import Equation
from mvreport.exhibits.regression import naming
from mvreport.exhibits.regression.digits import estimate_format
from mvreport.exhibits.regression.naming import EXHIBITS

MOST_TERMS = 12
LONGEST_NAME = 30
_LINKS = {
    "logit": r"\log\,\frac{MEAN}{1 - MEAN}",
    "probit": r"\Phi^{-1}(MEAN)",
    "cloglog": r"\log(-\log(1 - MEAN))",
    "log": r"\log\,MEAN",
    "sqrt": r"\sqrt{MEAN}",
    "inverse": r"\frac{1}{MEAN}",
    "identity": "MEAN",
}


def _name(text: object) -> str:
    return latex.text(style.short(text, LONGEST_NAME))


def _part(fit: Regression, part: Part) -> str:
    name = _name(part.factor.labelled(partial(naming.name_of, fit), part.degree))
    if part.level is None:
        return name
    return (
        f"[{name}]"
        if part.factor.transform == "condition" and part.level == "True"
        else f"[{name} = {_name(part.level)}]"
    )


def _equation(
    fit: Regression, left: str, multipliers: dict[str, str], most: int, last: list[str]
) -> Equation:
    """`multipliers` has each coefficient with its sign."""
    labels = list(multipliers)[:most]
    products = [
        r" \times ".join(_part(fit, part) for part in fit.coefficient_info[label].parts) for label in labels
    ]
    terms = [
        multipliers[label] + (rf"\,{product}" if product else "")
        for label, product in zip(labels, products, strict=True)
    ]
    terms += [r"+ \cdots"] * (len(multipliers) > most)
    if fit.outcome.exposure:
        terms.append(rf"+ \log({_name(naming.name_of(fit, fit.outcome.exposure))})")
    terms += [f"+ {_name(offset)}" for offset in fit.outcome.offsets]
    details = {
        "shown": len(labels),
        "of": len(multipliers),
        "brackets": any(each.startswith("[") or "\\times [" in each for each in products),
    }
    return Equation([f"{left} = {terms[0].removeprefix('+ ')}", *terms[1:], *last], details)


def _left(fit: Regression, hat: bool) -> str:
    if fit.distribution.linear and not fit.outcome.event:
        name = _name(naming.outcome_name(fit))
        return rf"\text{{predicted }}{name}" if hat else name
    symbol = "p" if naming.is_probability(fit) else r"\mu"
    return _LINKS[fit.link].replace("MEAN", rf"\hat{{{symbol}}}" if hat else symbol)


def _estimable(fit: Regression) -> list[str]:
    return [label for label in fit.coefficient_info if label not in fit.aliased]


@EXHIBITS.add()
def model(fit: Regression, most: int = MOST_TERMS) -> Equation:
    symbols = {label: rf"+ \beta_{{{at}}}" for at, label in enumerate(_estimable(fit), 1 - fit.has_intercept)}
    error = [r"+ \varepsilon"] if fit.distribution.linear and not fit.outcome.event else []
    return _equation(fit, _left(fit, hat=False), symbols, most, error)


@EXHIBITS.add()
def equation(fit: Regression, decimals: int | None = None, most: int = MOST_TERMS) -> Equation:
    estimates = fit.coefficients["estimate"]
    numbers = {
        label: latex.signed(estimates[label], estimate_format(fit, label, decimals))
        for label in _estimable(fit)
    }
    return _equation(fit, _left(fit, hat=True), numbers, most, [])
