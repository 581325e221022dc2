"""Tables of components and of variables."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mvreport.analysis.pca import PCA
from mvreport.exhibits import formats, latex
from mvreport.exhibits.model import Cell, Column, Equation, Row, Table
from mvreport.exhibits.pca.view import (
    EXHIBITS,
    MOST_VARIABLES,
    STRONG,
    WEAK,
    Components,
    View,
    largest,
)
from mvreport.exhibits.tables import number_table

# A questionnaire's loadings are its result, so they are given whole where other tables are cut short.
WHOLE_VARIABLES, WHOLE_COMPONENTS = 120, 12


def _fixed(decimals: int) -> formats.Format:
    return partial(formats.fixed, decimals=decimals)


@EXHIBITS.add()
def eigenvalues(result: PCA, *, most: int = 10, decimals: int | None = None, intervals: bool = True) -> Table:
    on_a_known_scale = result.scaled and len(result.variables) < 1000
    write = partial(formats.number, decimals=3 if decimals is None and on_a_known_scale else decimals)
    data = pd.concat([result.eigenvalues, result.explained, result.cumulative], axis=1)
    limits = result.eigenvalue_intervals if intervals else None
    withheld = limits is not None and bool(limits["ci_low"].hasnans)
    limits = None if limits is None or limits["ci_low"].isna().all() else limits.dropna()
    if len(data) > most:
        # The last kept component and the first dropped one show where the cut falls.
        data = data.iloc[sorted({*range(most), result.kept - 1, min(result.kept, len(data) - 1)})]
    rows = []
    for name, value, share, cumulative in data.itertuples():
        kept = result.names.index(name) < result.kept
        cells: list[Cell | str] = [Cell(name, "strong" if kept else "plain"), write(value)]
        cells += [formats.percent(share), formats.percent(cumulative)]
        if limits is not None:
            low, high = (limits[side].get(name) for side in ("ci_low", "ci_high"))
            cells.append("" if low is None else formats.interval(low, high, write))
        rows.append(Row(cells))
    columns = [Column("Component", "left"), Column("Eigenvalue"), Column("Share"), Column("Cumulative")]
    if limits is not None:
        columns.append(Column(f"Eigenvalue’s {formats.level(result.level)} interval", "center"))
        data = data.join(limits[["ci_low", "ci_high"]])
    return Table(
        columns, rows, data, {"shown": len(data), "intervals": limits is not None, "withheld": withheld}
    )


@EXHIBITS.add()
def rules(result: PCA) -> Table:
    criteria = result.criteria
    described = {
        "kaiser": f"Kaiser: eigenvalue above {'1' if result.scaled else 'the mean'}",
        "elbow": "Elbow of the scree plot",
        "variance": f"At least {formats.level(criteria.threshold)} of the variance",
        "parallel": "Parallel analysis",
        "count": "Number asked for",
    }
    kept = result.rules.copy()
    if result.rule == "count":
        kept["count"] = result.kept
    shares = pd.Series([0, *result.cumulative]).reindex(kept).set_axis(kept.index)
    rows = []
    for rule, count in kept.items():
        name = Cell(f"{described[rule]} (used)", "strong") if rule == result.rule else described[rule]
        answer: list[Cell | str] = [formats.count(count), formats.percent(shares[rule])] if count >= 0 else []
        rows.append(Row([name, *(answer or [Cell("no elbow", "muted", span=2)])]))
    columns = [Column("Rule", "left"), Column("Keeps"), Column("Variance")]
    return Table(columns, rows, pd.DataFrame({"kept": kept, "explained": shares}))


def _variable_table(
    view: View,
    values: pd.DataFrame,
    write: formats.Format,
    most: int | None,
    sort: bool,
    strength: Callable[[float], float] | None = None,
) -> Table:
    """A row for each of the leading variables. `strength` turns a component's cell into a loading's size."""
    data = values.loc[view.variables(most, sort)]

    def cell(column: int, value: float) -> Cell:
        if strength is None or column >= len(view.names):
            return Cell(write(value))
        size = strength(value)
        return Cell(write(value), "strong" if size >= STRONG else "muted" if size < WEAK else "plain")

    rows = [
        Row([view.result.origin.label(name), *(cell(*each) for each in enumerate(cells))])
        for name, *cells in data.itertuples(name=None)
    ]
    columns = [Column("Variable", "left"), *map(Column, data.columns)]
    return Table(columns, rows, data, {**view.details, "shown": len(data)})


def _with_shares(table: Table, view: View, write: formats.Format) -> Table:
    totals = [
        Row(["Variance", *(write(each) for each in view.variances)], "total"),
        Row(["Share", *map(formats.percent, view.shares)]),
    ]
    return replace(table, rows=[*table.rows, *totals])


@EXHIBITS.add()
def eigenvectors(
    result: PCA, *, components: Components = None, most: int | None = None, decimals: int = 3
) -> Table:
    view = View.of(result, components)
    return _variable_table(view, result.eigenvectors[view.names], _fixed(decimals), most, sort=False)


@EXHIBITS.add()
def loadings(
    result: PCA,
    *,
    components: Components = None,
    most: int | None = None,
    sort: bool = True,
    decimals: int = 3,
) -> Table:
    return _loadings(View.of(result, _whole(result, components)), most, sort, decimals)


@EXHIBITS.add(when=lambda result: result.rotation)
def rotated_loadings(
    result: PCA,
    *,
    components: Components = None,
    most: int | None = None,
    sort: bool = True,
    decimals: int = 3,
) -> Table:
    view = View.of(result, _whole(result, components), rotated=True)
    return _with_shares(_loadings(view, most, sort, decimals), view, _fixed(decimals))


def _whole(result: PCA, components: Components) -> Components:
    return range(1, result.kept + 1) if components is None and result.kept <= WHOLE_COMPONENTS else components


def _loadings(view: View, most: int | None, sort: bool, decimals: int) -> Table:
    most = most or (WHOLE_VARIABLES if len(view.loadings) <= WHOLE_VARIABLES else None)
    values = pd.concat([view.loadings, view.result.communalities.rename("Communality")], axis=1)
    return _variable_table(view, values, _fixed(decimals), most, sort, abs)


@EXHIBITS.add()
def squared_loadings(
    result: PCA, *, components: Components = None, most: int | None = None, sort: bool = True
) -> Table:
    view = View.of(result, components)
    totals = [result.communalities.rename("Communality"), result.uniquenesses.rename("Uniqueness")]
    values = pd.concat([view.loadings**2, *totals], axis=1)
    return _variable_table(view, values, formats.percent, most, sort, np.sqrt)


@EXHIBITS.add(when=lambda result: result.loading_intervals is not None)
def loading_intervals(result: PCA, *, most: int | None = None, decimals: int = 2) -> Table:
    intervals: Any = result.loading_intervals
    view, write = View.of(result, most=min(4, len(intervals) // len(result.variables))), _fixed(decimals)
    variables = view.variables(most)
    data = pd.concat({name: intervals.loc[name].loc[variables] for name in view.names}, axis=1)

    def cell(low: float, high: float) -> Cell:
        return Cell(formats.interval(low, high, write), "muted" if low <= 0 <= high else "plain")

    rows = [
        Row([result.origin.label(name), *map(cell, values[1::3], values[2::3])])
        for name, *values in data.itertuples(name=None)
    ]
    columns = [Column("Variable", "left"), *(Column(name, "center") for name in view.names)]
    return Table(columns, rows, data, {**view.details, "shown": len(data)})


@EXHIBITS.add(when=lambda result: result.rotation == "promax" and result.kept > 1)
def component_correlations(result: PCA, *, components: Components = None) -> Table:
    view = View.of(result, components, rotated=True)
    correlations: Any = result.component_correlations
    return number_table(correlations.loc[view.names, view.names], "Component", formats.fixed, **view.details)


@EXHIBITS.add()
def correlation_table(result: PCA, *, most: int = 10, decimals: int = 3) -> Table:
    data = correlations_among(result, View.of(result).variables(most, sort=False))
    return number_table(data, "Variable", _fixed(decimals), shown=len(data))


def correlations_among(result: PCA, variables: Sequence[str]) -> pd.DataFrame:
    rows = result.loadings.loc[variables].rename(index=result.origin.label)
    return (rows @ rows.T).clip(-1, 1)


@EXHIBITS.add()
def variables(result: PCA, *, most: int | None = None) -> Table:
    data = pd.DataFrame({"Mean": result.centre, "SD": result.decomposition.deviations})
    styles: dict[str, formats.Format] = {"Mean": formats.number, "SD": formats.number}
    if not result.scaled:
        data["Share of variance"], styles["Share of variance"] = result.variance_shares, formats.percent
    if result.statistics.singular is None:
        data["KMO"], styles["KMO"] = result.kmo, _fixed(2)
    data = data.loc[View.of(result).variables(most, sort=False)].rename(index=result.origin.heading)
    return number_table(data, "Variable", styles, shown=len(data))


@EXHIBITS.add(when=lambda result: len(result.supplementary_loadings))
def supplementary_columns(
    result: PCA, *, components: Components = None, rotated: bool | None = None
) -> Table:
    view = View.of(result, components, rotated=rotated)
    data = result.correlate_supplementary(view.scores).rename(index=result.origin.label)
    data = data.iloc[np.sort(largest(data.abs().max(axis=1).fillna(0).to_numpy(), MOST_VARIABLES))]
    return number_table(data, "Variable", formats.fixed, **view.details, shown=len(data))


@EXHIBITS.add(when=lambda result: len(result.variables) <= MOST_VARIABLES)
def equation(result: PCA, *, component: int | str = 1) -> Equation:
    name = View.of(result, [component]).names[0]
    terms = []
    for variable, weight in result.eigenvectors[name].items():
        text = latex.text(result.origin.label(variable))
        value = rf"z({text})" if result.scaled else rf"({text} {latex.signed(-result.centre[variable])})"
        terms.append(rf"{latex.signed(weight, formats.fixed)}\,{value}")
    return Equation([f"{latex.text(name)} = {terms[0].removeprefix('+ ')}", *terms[1:]], {"component": name})
