"""Tables of rows and of groups of rows."""

import numpy as np
import pandas as pd

from mvreport.analysis.pca import PCA
from mvreport.analysis.pca.outliers import Limits
from mvreport.analysis.pca.supplementary import Groups
from mvreport.errors import MvreportError
from mvreport.exhibits import formats
from mvreport.exhibits.model import Cell, Column, Row, Table
from mvreport.exhibits.pca.view import (
    EXHIBITS,
    Components,
    View,
    label_texts,
    largest,
    row_names,
    row_stub,
)
from mvreport.exhibits.tables import number_table

MOST_LEVELS = 20


@EXHIBITS.add()
def score_table(
    result: PCA, *, components: Components = None, rotated: bool | None = None, most: int = 12
) -> Table:
    view = View.of(result, components, rotated=rotated)
    data = view.scores.head(most).set_axis(row_names(result, slice(most)))
    return number_table(data, row_stub(result), formats.number, **view.details, shown=len(data))


@EXHIBITS.add()
def row_contributions(result: PCA, *, most: int = 10) -> Table:
    view = View.of(result, most=2)
    names, positions = view.names, view.outermost(most)
    parts = {
        "Score": result.scores.iloc[positions],
        "Contribution": result.contributions_at(positions),
        "cos²": result.cos2_at(positions),
    }
    styles = (formats.number, formats.percent, formats.percent)
    data = pd.DataFrame(
        {(name, part): table[name].to_numpy() for name in names for part, table in parts.items()},
        row_names(result, positions),
    )
    rows = [
        Row([label, *(styles[at % 3](value) for at, value in enumerate(values))])
        for label, *values in data.itertuples(name=None)
    ]
    columns = [Column(row_stub(result), "left"), *(Column(part, group=name) for name, part in data.columns)]
    return Table(columns, rows, data, {"components": names, "shown": len(data)})


def _distance_cells(limits: Limits, t2: float, q: float) -> list[Cell]:
    pairs = [(t2, limits.t2), (q, limits.q)][: 1 if np.isnan(limits.q) else 2]
    return [Cell(formats.number(value), "strong" if value > limit else "plain") for value, limit in pairs]


def _distance_columns(result: PCA) -> list[Column]:
    return [Column("T²"), Column("Q")] if result.kept < result.decomposition.rank else [Column("T²")]


@EXHIBITS.add(when=lambda result: len(result.odd_rows))
def odd_rows(result: PCA) -> Table:
    data, limits = result.odd_rows, result.outlier_limits
    labels = row_names(result, result.odd_positions)
    rows = [
        Row([label, *_distance_cells(limits, t2, q), f"{formats.percent(share)} of {component}"])
        for label, (t2, q, _, component, share) in zip(labels, data.to_numpy(), strict=True)
    ]
    rows.append(Row(["Limit", *_distance_cells(limits, limits.t2, limits.q)], "total"))
    columns = [Column(row_stub(result), "left"), *_distance_columns(result)]
    return Table([*columns, Column("Largest contribution", "center")], rows, data)


@EXHIBITS.add(when=lambda result: len(result.selection.supplementary))
def supplementary_rows(
    result: PCA, *, components: Components = None, rotated: bool | None = None, most: int = 20
) -> Table:
    view, limits = View.of(result, components, most=4, rotated=rotated), result.supplementary_limits
    distances = result.supplementary_outliers.head(most)
    scores = view.project(result.supplementary_values.head(most).to_numpy())
    rows = [
        Row([label, *map(formats.number, values), *_distance_cells(limits, t2, q)])
        for label, values, (t2, q) in zip(
            label_texts(distances.index), scores, distances.to_numpy(), strict=True
        )
    ]
    limit_cells = _distance_cells(limits, limits.t2, limits.q)
    rows.append(Row(["Limit", *[""] * len(view.names), *limit_cells], "total"))
    columns = [Column(row_stub(result), "left"), *map(Column, view.names), *_distance_columns(result)]
    data = pd.DataFrame(np.column_stack([scores, distances]), distances.index, [*view.names, "t2", "q"])
    return Table(columns, rows, data, {**view.details, "shown": len(data)})


def category(result: PCA, group: str | None) -> pd.Series:
    """The column asked for, else the one that the analysis was given."""
    name = next(iter(result.groups), None) if group is None else group
    if name is None:
        raise MvreportError("Name a category with group=, here or in pca().")
    return result.column(name)


@EXHIBITS.add()
def groups(
    result: PCA, *, group: str | None = None, components: Components = None, rotated: bool | None = None
) -> Table:
    view, column = View.of(result, components, rotated=rotated), category(result, group)
    found = Groups.of(column, view.scores)
    shown = np.sort(largest(found.sizes.to_numpy(), MOST_LEVELS))
    data = pd.concat([found.sizes, found.means], axis=1).iloc[shown]
    rows = [
        Row([level, formats.count(size), *map(formats.number, means)])
        for level, size, *means in data.itertuples(name=None)
    ]
    rows.append(Row(["η²", "", *map(formats.percent, found.eta_squared)], "total"))
    label = result.origin.label(str(column.name))
    columns = [
        Column(label, "left"),
        Column("Rows"),
        *(Column(name, group="Mean score") for name in view.names),
    ]
    details = {
        "group": label,
        "shown": len(data),
        "levels": len(found.sizes),
        "missing": len(column) - int(found.sizes.sum()),
        "chance": found.chance,
    }
    return Table(columns, rows, data, {**view.details, **details})
