"""Regressions side by side."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mvreport.analysis.comparison import Comparison
from mvreport.analysis.regression import Regression
from mvreport.exhibits import formats, style
from mvreport.exhibits.catalog import Catalog
from mvreport.exhibits.model import Cell, Column, Figure, Row, Table
from mvreport.exhibits.regression import layout, naming
from mvreport.exhibits.regression.digits import estimate_or_ratio
from mvreport.exhibits.regression.facts import Facts as ModelFacts
from mvreport.exhibits.regression.forest import intervals, stepped_row
from mvreport.exhibits.regression.summaries import FIT_NAMES, fit_text

EXHIBITS = Catalog()
LONGEST_MODEL_NAME = 30
MOST_DRAWN = 12
Line = dict[str, str]
"""One coefficient: its label in each model that has it."""
TEST_NAMES = {
    "F": "F",
    "wald_F": "Wald F",
    "wald_chi2": "Wald χ²",
    "likelihood_ratio": "likelihood-ratio χ²",
    "penalised_likelihood_ratio": "penalised likelihood-ratio χ²",
    "boundary_likelihood_ratio": "boundary likelihood-ratio χ²",
}


@dataclass(frozen=True)
class Step:
    """A model against a smaller one that it contains."""

    model: str
    against: str
    test: str
    statistic: float
    df: int
    p_value: float
    added: list[str]
    """The terms that it adds; none where it differs in another way, such as its family."""


@dataclass(frozen=True)
class Facts:
    models: dict[str, ModelFacts]
    outcomes: list[str]
    steps: list[Step]


def facts(result: Comparison) -> Facts:
    outcomes = dict.fromkeys(naming.outcome_name(fit) for fit in result.models.values())
    return Facts(
        {name: ModelFacts(fit) for name, fit in result.models.items()}, list(outcomes), _steps(result)
    )


def _steps(result: Comparison) -> list[Step]:
    steps = []
    for (large, small, test), statistic, df, p_value in result.tests.itertuples(name=None):
        ours, theirs = (_terms(result.models[name]) for name in (large, small))
        added = [name for factors, name in ours.items() if factors not in theirs]
        plain = theirs.keys() <= ours.keys() and result.models[large].family == result.models[small].family
        steps.append(Step(large, small, TEST_NAMES[test], statistic, df, p_value, added if plain else []))
    return steps


def _terms(fit: Regression) -> dict[frozenset[str], str]:
    return {
        frozenset(each.label for each in term.factors): naming.term_name(fit, term.label)
        for term in fit.terms
    }


def _header(name: str) -> str:
    return style.short(name, LONGEST_MODEL_NAME)


@EXHIBITS.add()
def statistics(result: Comparison, decimals: int = 3) -> Table:
    table = result.statistics.dropna(axis=1, how="all")
    names = {**FIT_NAMES, "delta_aic": "AIC above the lowest", "delta_bic": "BIC above the lowest"}
    if all(fit.distribution.linear or fit.family == "binomial" for fit in result.models.values()):
        del names["deviance_explained"]
    lowest = {"aic": result.lowest_aic, "bic": result.lowest_bic}

    def cell(name: str, model: str) -> Cell:
        value = table.at[model, name]
        text = "" if pd.isna(value) else fit_text(name.removeprefix("delta_"), value, decimals)
        uncentred = text and name in ("r2", "r2_adjusted") and not result.models[model].has_intercept
        return Cell(
            f"{text} (uncentred)" if uncentred else text, "strong" if lowest.get(name) == model else "plain"
        )

    rows = [
        Row(["Observations", *map(formats.count, table["n"])]),
        Row(["Coefficients", *map(formats.count, table["parameters"])]),
        *(
            Row([label, *(cell(name, model) for model in table.index)])
            for name, label in names.items()
            if name in table
        ),
    ]
    return Table([Column("Statistic", "left"), *(Column(_header(name)) for name in table.index)], rows, table)


@EXHIBITS.add(when=lambda result: len(result.tests))
def tests(result: Comparison, decimals: int = 3) -> Table:
    steps = _steps(result)
    kinds = list(dict.fromkeys(step.test for step in steps))
    rows = [
        Row(
            [
                _header(step.model),
                _header(step.against),
                *([step.test] if len(kinds) > 1 else []),
                formats.fixed(step.statistic, decimals),
                formats.count(step.df),
                formats.p_value(step.p_value),
            ]
        )
        for step in steps
    ]
    named = (
        [Column("Test", "left"), Column("Statistic")] if len(kinds) > 1 else [Column(kinds[0].split()[-1])]
    )
    columns = [Column("Model", "left"), Column("Against", "left"), *named, Column("df"), Column("p")]
    return Table(columns, rows, result.tests, {"kinds": kinds})


def _lines(result: Comparison) -> list[Line]:
    # One coefficient may be `a × b` in one model and `b × a` in another.
    found: dict[frozenset[str], Line] = {}
    for model, fit in result.models.items():
        for label, each in fit.coefficient_info.items():
            parts = (
                [part.labelled(str, alone=True) for part in each.parts] if len(each.parts) > 1 else [label]
            )
            found.setdefault(frozenset(parts), {})[model] = label
    return list(found.values())


def _first(result: Comparison, line: Line) -> tuple[Regression, str]:
    model, label = next(iter(line.items()))
    return result.models[model], label


def _strongest(result: Comparison, lines: list[Line], most: int) -> list[Line]:
    owners = [fit.coefficient_info[label].term for fit, label in (_first(result, line) for line in lines)]
    sizes = result.coefficients["statistic"].abs()
    strength = pd.Series([sizes[list(line.items())].max() for line in lines])
    return [lines[at] for at in layout.strongest(strength, [term and term.label for term in owners], most)]


@EXHIBITS.add()
def estimates(result: Comparison, decimals: int | None = None, most: int = layout.MOST_ROWS) -> Table:
    """As ratios where every model has the same kind; else as coefficients."""
    kinds = {fit.ratio_name for fit in result.models.values()}
    ratio_name = kinds.pop() if len(kinds) == 1 else None
    lines = _lines(result)
    if ratio_name:
        lines = [line for line in lines if "Intercept" not in line.values()] or lines
    shown = _strongest(result, lines, most)

    def row(line: Line) -> Row:
        fit, label = _first(result, line)
        scale, step = naming.stepped(fit, label) if ratio_name else (1, "")
        cells: list[Cell | str] = [
            f"{naming.coefficient_name(fit, label)}, {step}" if scale != 1 else naming.row_name(fit, label)
        ]
        for model, fit in result.models.items():
            if model not in line:
                cells.append("")
            elif line[model] in fit.aliased:
                cells.append(Cell("not estimable", "muted"))
            else:
                estimate, interval = estimate_or_ratio(
                    fit.coefficients.loc[line[model]], bool(ratio_name), decimals, scale
                )
                cells.append(Cell((estimate,) if fit.exact_fit else (estimate, f"({interval})")))
        return Row(cells)

    columns = [Column("Term", "left"), *(Column(_header(name), "center") for name in result.models)]
    data = result.coefficients.loc[[pair for line in shown for pair in line.items()]]
    details = {"shown": len(shown), "of": len(lines), "ratio": ratio_name}
    return Table(columns, [row(line) for line in shown], data, details)


def _drawable(result: Comparison) -> list[Line]:
    """The overall associations, if the models share a scale and each can have a colour."""
    scales = {(fit.link, fit.ratio_name, naming.mean_name(fit)) for fit in result.models.values()}
    if len(scales) > 1 or len(result.models) > len(style.PALETTE):
        return []
    lines = (
        {model: label for model, label in line.items() if naming.is_overall(result.models[model], label)}
        for line in _lines(result)
    )
    return [line for line in lines if line]


@EXHIBITS.add(when=_drawable)
def forest(result: Comparison, most: int = MOST_DRAWN) -> Figure:
    lines = _drawable(result)
    shown = _strongest(result, lines, most)
    models = {
        model: np.array(
            [stepped_row(fit, line[model])[1] if model in line else [np.nan] * 3 for line in shown]
        )
        for model, fit in result.models.items()
    }
    names = [stepped_row(*_first(result, line))[0] for line in shown]
    return intervals(_first(result, shown[0])[0], names, models, len(lines))
