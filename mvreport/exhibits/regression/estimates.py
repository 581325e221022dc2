"""Tables with a row for each coefficient or effect."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pandas as pd

from mvreport.analysis.regression import Regression
from mvreport.analysis.regression.associations import step_of
from mvreport.analysis.regression.language.terms import level_label
from mvreport.analysis.regression.prediction import as_rows
from mvreport.exhibits import formats, style
from mvreport.exhibits.model import Cell, Column, Row, Table
from mvreport.exhibits.regression import layout, naming
from mvreport.exhibits.regression.digits import estimate_format, estimate_or_ratio, with_interval
from mvreport.exhibits.regression.layout import MOST_ROWS, Cells, interval_column, reference_cells
from mvreport.exhibits.regression.naming import EXHIBITS, RATIOS
from mvreport.exhibits.tables import frame_table
from mvreport.reading import as_frame

STATISTIC_NAMES = {"z": "z", "t": "t", "chi2": "χ²"}


def _table(columns: list[Column], rows: list[Row], data: pd.DataFrame, shown: pd.Index) -> Table:
    counted = {"shown": len(shown), "of": len(data)}
    return Table([Column("Term", "left"), *columns], rows, data.loc[shown], counted)


@EXHIBITS.add()
def coefficients(fit: Regression, decimals: int | None = None, most: int = MOST_ROWS) -> Table:
    table = fit.coefficients

    def cells(label: str) -> Cells:
        row, write = table.loc[label], estimate_format(fit, label, decimals)
        estimate, interval = with_interval(row, write)
        if fit.exact_fit:
            return [estimate]
        statistic = formats.fixed(row["statistic"], 3 if decimals is None else decimals)
        return [estimate, write(row["std_error"]), statistic, formats.p_value(row["p_value"]), interval]

    headers = [*map(Column, ["Estimate", "SE", STATISTIC_NAMES[fit.test], "p"]), interval_column(fit)]
    headers = headers[:1] if fit.exact_fit else headers
    shown = layout.shown_coefficients(fit, table.index, most)
    return _table(
        headers, layout.coefficient_rows(fit, shown, cells, reference_cells(len(headers))), table, shown
    )


def _ratios(fit: Regression, decimals: int, most: int, intercept: bool) -> Table:
    table = fit.coefficients

    def cells(label: str, scale: float = 1) -> Cells:
        return _tested(fit, table.loc[label], decimals, scale)

    labels = table.index[int(fit.has_intercept and not intercept and len(table) > 1) :]
    shown = layout.shown_coefficients(fit, labels, most)
    rows = layout.coefficient_rows(fit, shown, cells, reference_cells(3), partial(_per_step, fit, cells))
    headers = [Column(RATIOS[str(fit.ratio_name)]), interval_column(fit), Column("p")]
    return _table(headers, rows, getattr(fit, str(fit.ratio_name)).loc[labels], shown)


def _tested(fit: Regression, row: pd.Series, decimals: int | None, scale: float) -> Cells:
    """An estimate, its interval and its p, which a row per step does not repeat."""
    if pd.isna(row["estimate"]):
        return ["", "", ""]
    p_value = formats.p_value(row["p_value"]) if scale == 1 else ""
    return [*estimate_or_ratio(row, bool(fit.ratio_name), decimals, scale), p_value]


def _per_step(fit: Regression, cells: Callable[[str, float], Cells], label: str) -> list[Row]:
    """A row for the step of the findings, where a ratio per unit would be hard to read."""
    scale, name = naming.stepped(fit, label)
    wanted = scale != 1 and fit.ratio_name and naming.is_overall(fit, label)
    return [Row([name, *cells(label, scale)], "indented")] if wanted else []


def _offer_ratios(name: str) -> None:
    def maker(fit: Regression, decimals: int = 3, most: int = MOST_ROWS, intercept: bool = False) -> Table:
        return _ratios(fit, decimals, most, intercept)

    maker.__name__ = name
    EXHIBITS.add(when=lambda fit: fit.ratio_name == name)(maker)


for _name in RATIOS:
    _offer_ratios(_name)


def _has_slopes(fit: Regression) -> bool:
    return len(fit.coefficient_info) > fit.has_intercept


@EXHIBITS.add(when=lambda fit: _has_slopes(fit) and fit.unadjusted["estimate"].notna().any())
def unadjusted(fit: Regression, decimals: int | None = None, most: int = MOST_ROWS) -> Table:
    """The journal's table: each predictor alone, beside the full model."""
    tables = {"Unadjusted": fit.unadjusted, "Adjusted": fit.coefficients.loc[fit.unadjusted.index]}

    def cells(label: str, scale: float = 1) -> Cells:
        return [cell for table in tables.values() for cell in _tested(fit, table.loc[label], decimals, scale)]

    shown = layout.shown_coefficients(fit, fit.unadjusted.index, most)
    rows = layout.coefficient_rows(fit, shown, cells, reference_cells(3) * 2, partial(_per_step, fit, cells))
    name = RATIOS.get(str(fit.ratio_name), "Estimate")
    headers = [
        column
        for group in tables
        for column in (Column(name, group=group), interval_column(fit, group), Column("p", group=group))
    ]
    return _table(headers, rows, pd.concat(tables, axis=1), shown)


@EXHIBITS.add(when=_has_slopes)
def standardised(fit: Regression, decimals: int = 3, most: int = MOST_ROWS) -> Table:
    table, write = fit.standardised, partial(formats.fixed, decimals=decimals)
    shown = layout.shown_coefficients(fit, table.index, most)
    rows = layout.coefficient_rows(
        fit, shown, lambda label: with_interval(table.loc[label], write), reference_cells(2)
    )
    return _table([Column("Estimate"), interval_column(fit)], rows, table, shown)


@EXHIBITS.add(when=lambda fit: fit.marginal_info)
def marginal_effects(fit: Regression, decimals: int | None = None, most: int = MOST_ROWS) -> Table:
    table, info = fit.marginal_effects, fit.marginal_info
    write: formats.Format = partial(formats.number, decimals=decimals)
    shown = layout.strongest(table["statistic"], [each.variable for each in info.values()], most)
    points = 100 if naming.is_probability(fit) else 1
    if points == 100 and decimals is None:
        write = formats.significant
    rows = []
    for label in shown:
        effect, row = info[label], table.loc[label]
        variable, name = fit.variables[effect.variable], naming.name_of(fit, effect.variable)
        if effect.level is None:
            name += f", {naming.per_step(fit, variable)}"
        else:
            name = level_label(name, effect.level, effect.reference)
        scale = points * step_of(fit, variable)
        estimate, interval = with_interval(row, write, scale)
        cells: Cells = [estimate, write(row["std_error"] * scale), formats.p_value(row["p_value"]), interval]
        cells = [Cell("not estimable", "muted", 4)] if pd.isna(row["estimate"]) else cells
        rows.append(Row([style.short(name, 2 * naming.LONGEST_NAME), *cells]))
    headers = [Column("Percentage points" if points == 100 else "Difference"), Column("SE"), Column("p")]
    return _table([*headers, interval_column(fit)], rows, table, shown)


@EXHIBITS.add()
def predictions(fit: Regression, new: pd.DataFrame | Mapping[str, Any], decimals: int | None = None) -> Table:
    """The rows of `new`, each with its prediction."""
    frame = as_frame(as_rows(new))
    shown, write = frame.iloc[:MOST_ROWS], partial(formats.number, decimals=decimals)
    predicted = fit.predict(shown)
    given = frame_table(shown.rename(columns=fit.origin.heading))
    headers = [Column("Probability" if naming.is_probability(fit) else "Prediction"), interval_column(fit)]
    rows = [Row([*row.cells, *with_interval(predicted.iloc[at], write)]) for at, row in enumerate(given.rows)]
    data = pd.concat([shown, predicted], axis=1)
    return Table([*given.columns, *headers], rows, data, {"shown": len(shown), "of": len(frame)})
