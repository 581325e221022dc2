"""Predicted means with intervals, for new rows and along one variable."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mvreport.analysis.blocks import row_blocks
from mvreport.analysis.columns import Floats, Mask, complete_rows, floats, is_date, is_number
from mvreport.analysis.levels import find_level
from mvreport.analysis.regression.inference import critical_value
from mvreport.analysis.regression.language.coding import design_columns
from mvreport.analysis.regression.language.expressions import Column, Columns
from mvreport.analysis.regression.language.factors import as_column
from mvreport.analysis.regression.language.terms import Variable
from mvreport.analysis.regression.model import offset_of
from mvreport.errors import MvreportError, find_name, listed, quoted
from mvreport.reading import as_frame
from mvreport.text import loose

if TYPE_CHECKING:
    from mvreport.analysis.regression.result import Regression


def predict(fit: "Regression", new: Any) -> pd.DataFrame:
    if new is None:
        table = _predicted(fit, fit.rows.columns, len(fit.rows.y), ~fit.design.estimable, fit.precision)
        return table.set_axis(fit.rows.table.index[fit.rows.used])
    frame = as_frame(as_rows(new))
    if absent := [name for name in fit.rows.columns if loose(name) not in map(loose, frame.columns)]:
        raise MvreportError(f"The new rows lack {listed(absent)}, which the model needs.")
    names = {name: find_name(name, frame.columns) for name in fit.rows.columns}
    complete = frame[list(names.values())].notna().all(axis=1).to_numpy()
    if complete.any():  # to name infinite and stray cells; labels and dates are read as they were in the fit
        complete_rows(frame, [given for name, given in names.items() if is_number(fit.rows.table[name])])
    columns = {name: _like(fit, name, frame[given][complete]) for name, given in names.items()}
    precision = _precision(fit, frame)[complete]
    table = _predicted(fit, columns, int(complete.sum()), ~fit.design.estimable, precision)
    return table.set_axis(np.flatnonzero(complete)).reindex(range(len(frame))).set_axis(frame.index)


def _precision(fit: "Regression", frame: pd.DataFrame) -> Floats:
    """In a weighted fit, a new row without a weight has no known variance."""
    weight = fit.outcome.precision_weights
    if weight in frame and is_number(frame[weight]):
        return floats(frame[weight].where(frame[weight] > 0))
    return np.full(len(frame), np.nan if weight else 1.0)


def as_rows(new: Any) -> Any:
    """One row may be given as a mapping of plain values, or as a row of a table."""
    if isinstance(new, pd.Series):
        return new.to_frame().T.infer_objects()
    if isinstance(new, Mapping) and all(map(pd.api.types.is_scalar, new.values())):
        return pd.DataFrame([new])
    return new


def _like(fit: "Regression", name: str, given: pd.Series) -> Column:
    """New values, read as the fitted column was."""
    fitted = fit.rows.table[name]
    if isinstance(fit.rows.columns[name], pd.Categorical):
        truths = fitted.dtype.kind == "b" and given.isin([0, 1]).all()
        return setting(fit, name, as_column(given.astype(bool) if truths else given, labelled=True))
    if is_date(fitted) and not is_number(given):
        try:
            given = pd.to_datetime(given, format="ISO8601")
        except (ValueError, TypeError):
            raise MvreportError(f"{quoted(name)} must hold dates, written like 2026-03-31.") from None
        if given.dt.tz is None:
            given = given.dt.tz_localize(fitted.dt.tz, ambiguous=False, nonexistent="shift_forward")
    values = as_column(given.astype(float) if given.dtype.kind == "b" or not len(given) else given)
    if isinstance(values, pd.Categorical) or (is_date(fitted) != is_date(given) and len(given)):
        wanted = "dates" if is_date(fitted) else "numbers"
        raise MvreportError(
            f"{quoted(name)} must hold {wanted}, as it did in the fit, not {quoted(given.iloc[0])}."
        )
    return values


@np.errstate(all="ignore")
def _predicted(
    fit: "Regression", columns: Columns, count: int, aliased: Mask, precision: Any = None
) -> pd.DataFrame:
    """A row whose prediction depends on one of the `aliased` coefficients is NaN."""
    eta, error = np.zeros((2, count))
    for rows in row_blocks(count, len(aliased) // 8):
        some = {name: values if len(values) == 1 else values[rows] for name, values in columns.items()}
        raw = design_columns(fit.terms, fit.has_intercept, some, rows.stop - rows.start)
        block = fit.design.rebased(raw)
        eta[rows] = np.where(fit.design.beyond_the_data(raw, aliased), np.nan, block @ fit.solution.estimate)
        error[rows] = fit.std_errors(block)
    eta += offset_of(fit.model.formula, fit.outcome.exposure, columns, count)
    family, critical = fit.distribution, critical_value(fit.level, fit.wald_df)
    eta[~np.isfinite(eta)] = np.nan
    ends = np.array([eta - critical * error, eta + critical * error])
    if family.link == "inverse":
        eta, ends = np.where(eta > 0, eta, np.nan), np.where(ends > 0, ends, np.nan)[::-1]
    elif family.link == "sqrt":
        ends = np.maximum(ends, 0)
    low, high = family.mean(ends)
    std_error = np.where(np.isnan(eta), np.nan, error * np.abs(family.slope(eta)))
    table = pd.DataFrame(
        {"estimate": family.mean(eta), "std_error": std_error, "ci_low": low, "ci_high": high}
    )
    if family.linear and precision is not None:
        margin = critical * np.sqrt(error**2 + fit.dispersion / precision)
        table["prediction_low"], table["prediction_high"] = eta - margin, eta + margin
    return table


def setting(fit: "Regression", name: str, values: Any) -> Column:
    """Levels or numbers of a variable, in the form that its fitted column has."""
    fitted = fit.rows.columns[name]
    if isinstance(fitted, pd.Categorical):
        labels = pd.Categorical(values)
        return labels.set_categories(list(dict.fromkeys([*fitted.categories, *labels.categories])))
    return np.array(values, dtype=float)


def empty_combinations(fit: "Regression") -> Mask:
    """Aliased interactions. Varying a variable that has a mere twin gives the model's own line instead."""
    products: Mask = np.array([len(each.parts) > 1 for each in fit.coefficient_info.values()])
    return products & ~fit.design.estimable


def curve(fit: "Regression", name: str, by: str | None, at: Mapping[str, Any], points: int) -> pd.DataFrame:
    variable = fit.variables[find_name(name, fit.variables, "predictor")]
    columns = {name: _typical(fit, name) for name in fit.rows.columns}
    for given, value in at.items():
        name = find_name(given, columns, "predictor")
        levels = fit.variables[name].levels if name in fit.variables else ()
        labelled = levels and isinstance(columns[name], pd.Categorical)
        columns[name] = _like(
            fit, name, pd.Series([find_level(value, levels, quoted(name)) if labelled else value])
        )
    grids = {"value": (variable, _grid(variable, np.linspace(variable.low or 0, variable.high or 0, points)))}
    if by is not None:
        partner = fit.variables[find_name(by, fit.variables, "predictor")]
        quartiles = np.zeros(0) if partner.levels else _quartiles(fit, partner)
        grids = {"by": (partner, _grid(partner, quartiles)), **grids}
    table = pd.MultiIndex.from_product([grid for _, grid in grids.values()], names=list(grids)).to_frame(
        index=False
    )
    for role, (each, _) in grids.items():
        columns[each.name] = setting(fit, each.name, table[role])
        if each.kind == "date":
            table[role] = pd.to_datetime(table[role], unit="D").dt.round("ms")
    return table.join(_predicted(fit, columns, len(table), empty_combinations(fit)))


def _grid(variable: Variable, numbers: Floats) -> Any:
    if variable.kind == "binary":
        return [0, 1]
    return list(variable.levels) or np.unique(numbers)


def _quartiles(fit: "Regression", variable: Variable) -> Floats:
    quartiles = np.unique(fit.rows.quantiles(variable.name, [0.25, 0.5, 0.75]))
    return quartiles if len(quartiles) > 1 else np.array([variable.low, variable.high])


def _typical(fit: "Regression", name: str) -> Column:
    if name in fit.variables:
        return setting(fit, name, [fit.variables[name].typical])
    values = fit.rows.columns[name]
    if isinstance(values, pd.Categorical):
        return values[:1]
    return np.array([1.0 if name == fit.outcome.exposure else np.average(values, weights=fit.rows.frequency)])
