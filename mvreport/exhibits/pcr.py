"""What is particular to a regression on components. Its PCA and its regression have their own exhibits."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import special

from mvreport.analysis.pcr import PCR
from mvreport.exhibits import formats, latex, style
from mvreport.exhibits.catalog import Catalog
from mvreport.exhibits.model import Cell, Column, Equation, Figure, Row, Table
from mvreport.exhibits.pca.facts import Component
from mvreport.exhibits.pca.facts import facts as pca_facts
from mvreport.exhibits.pca.view import largest
from mvreport.exhibits.regression.naming import amount, outcome_name, outcome_unit

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

EXHIBITS = Catalog()
MOST_IN_EQUATION = 12
WORTH_HAVING = 0.05
"""A gain in adjusted R²."""


@dataclass(frozen=True)
class Facts:
    outcome: str
    unit: str
    strongest: Component
    """The kept component that explains most of the outcome."""
    effect: pd.Series
    """The `estimate`, `ci_low` and `ci_high` of the difference in the outcome for one SD of it."""
    overlooked: str | None
    """The best of the dropped components, if they would clearly improve the fit."""
    enough: int | None
    """The fewest components whose held-out error is within a standard error of the lowest."""

    def amount(self, value: float) -> str:
        """Of the outcome, with its unit."""
        return amount(float(f"{value:.3g}"), self.unit, formats.significant)


def facts(result: PCR) -> Facts:
    errors, enough = result.cross_validation, None
    strongest = result.explained["outcome"].head(result.kept).idxmax()
    slope = result.component_coefficients.iloc[1 + result.pca.names.index(strongest)]
    if errors is not None:
        enough = int((errors["rmse"] <= errors.loc[result.kept, ["rmse", "std_error"]].sum()).idxmax())
    return Facts(
        outcome=outcome_name(result.regression),
        unit=outcome_unit(result.regression),
        strongest=pca_facts(result.pca).component(strongest),
        effect=slope[["estimate", "ci_low", "ci_high"]] * np.sqrt(result.pca.eigenvalues[strongest]),
        overlooked=_overlooked(result),
        enough=enough,
    )


def _overlooked(result: PCR) -> str | None:
    dropped, fit = result.explained["outcome"].iloc[result.kept :], result.statistics
    df, rest = fit.df_residual - len(dropped), max(1 - result.explained["outcome"].sum(), 1e-300)
    if dropped.empty or df < 1 or 1 - rest * (fit.n - 1) / df < (fit.r2_adjusted or 0) + WORTH_HAVING:
        return None
    p_value = special.fdtrc(len(dropped), df, dropped.mean() / (rest / df))
    return str(dropped.idxmax()) if p_value < 0.05 else None


@EXHIBITS.add()
def coefficients(result: PCR, most: int = 30) -> Table:
    table = result.coefficients[["estimate", "std_error", "ci_low", "ci_high"]]
    table = table.assign(per_sd=table["estimate"] * np.r_[np.nan, result.pca.decomposition.deviations])
    sizes = table["per_sd"].abs().to_numpy()[1:]
    table = table.iloc[np.r_[0, 1 + np.sort(largest((sizes / (sizes.max() or 1)).round(10), most))]]
    rows = [
        Row(
            [
                result.origin.heading(name),
                *map(formats.number, (estimate, error)),
                formats.interval(low, high),
                "" if np.isnan(per_sd) else formats.number(per_sd),
            ]
        )
        for name, estimate, error, low, high, per_sd in table.itertuples()
    ]
    interval = Column(f"{formats.level(result.pca.level)} interval", "center")
    return Table(
        [Column("Term", "left"), Column("Estimate"), Column("SE"), interval, Column("Per SD")], rows, table
    )


@EXHIBITS.add(when=lambda result: len(result.pca.variables) <= MOST_IN_EQUATION)
def equation(result: PCR) -> Equation:
    # In original units a small slope may multiply a large value, so every term keeps the same digits.
    estimates, write = result.coefficients["estimate"], partial(formats.significant, digits=4)
    terms = [
        rf"{latex.signed(slope, write)} \times {latex.text(result.origin.label(name))}"
        for name, slope in estimates.iloc[1:].items()
    ]
    outcome = latex.text(f"predicted {outcome_name(result.regression)}")
    return Equation([f"{outcome} = {latex.number(estimates.iloc[0], write)}", *terms])


@EXHIBITS.add()
def components(result: PCR, most: int = 12) -> Table:
    shares, errors = result.explained, result.cross_validation
    table = shares.join(shares.cumsum().clip(upper=1).add_suffix("_total")).iloc[:, [0, 2, 1, 3]]
    columns = [Column(name, group=of) for of in ("Predictors", "Outcome") for name in ("Share", "Total")]
    if errors is not None:
        table["rmse"] = errors["rmse"].reindex(range(1, len(table) + 1)).to_numpy()
        columns.append(Column("Held-out error"))
    # The last kept component, and the one that says most about the outcome, are always shown.
    shown = sorted({*range(min(most, len(table))), result.kept - 1, int(shares["outcome"].argmax())})
    rows = [
        Row(
            [
                Cell(name, "strong" if at < result.kept else "plain"),
                *map(formats.percent, values[:4]),
                *("" if np.isnan(error) else formats.number(error) for error in values[4:]),
            ]
        )
        for at, (name, *values) in zip(shown, table.iloc[shown].itertuples(), strict=True)
    ]
    return Table([Column("Component", "left"), *columns], rows, table.iloc[shown])


@EXHIBITS.add(when=lambda result: result.cross_validation is not None)
def cross_validation(result: PCR) -> Figure:
    errors = pd.DataFrame(result.cross_validation).loc[: max(20, 2 * result.kept)]
    rmse, margin = errors["rmse"], errors["std_error"]

    def draw(canvas: "Canvas") -> None:
        axes = canvas.add_subplot(xlabel="Number of components", ylabel="Held-out error (RMSE)")
        axes.fill_between(errors.index, rmse - margin, rmse + margin, alpha=style.BAND_ALPHA, linewidth=0)
        axes.plot(rmse, marker="o" if len(errors) <= 40 else "", markersize=4)
        axes.plot(result.kept, rmse[result.kept], "o", color=style.ORANGE, markersize=8)
        axes.locator_params(axis="x", integer=True)

    return Figure(draw, 5.4, 3.0, {"shown": len(errors) - 1})
