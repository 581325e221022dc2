"""The checks of a model, what to do about each, and the tables behind them."""

from typing import NamedTuple

import pandas as pd

from mvreport.analysis.regression import Regression
from mvreport.exhibits import formats, style
from mvreport.exhibits.model import Cell, Column, Row, Table
from mvreport.exhibits.regression import layout, naming
from mvreport.exhibits.regression.layout import MOST_ROWS
from mvreport.exhibits.regression.naming import EXHIBITS, LONGEST_NAME


class Check(NamedTuple):
    fault: str
    measure: str
    advice: str
    """Code is between backticks."""

    @property
    def label(self) -> str:
        return f"{self.fault}: {self.measure}"


_ROBUST = 'robust errors, `se="HC3"`'
_RESHAPE = "Look for a missing curve or interaction, or try another link."
_SIMPLIFY = "Use fewer terms or more rows."
_DISTRUST = "Do not rely on the model for single cases."
CHECKS = {
    "collinearity": Check(
        "Collinearity",
        "largest VIF",
        "Drop or combine overlapping predictors if their separate estimates matter.",
    ),
    "influence": Check(
        "Influential rows",
        "largest Cook’s distance",
        "Look for errors there, and see what changes when such rows are left out.",
    ),
    "non_linearity": Check(
        "Non-linearity", "largest missed bend", "Try a logarithm or a further power, as with `I(x^2)`."
    ),
    "unequal_variance": Check("Unequal variance", "relative spread", f"Use {_ROBUST}."),
    "non_normal_residuals": Check(
        "Non-normal residuals", "1 − W′", "Look at any outlying rows, or try a transformed outcome."
    ),
    "overdispersion": Check("Overdispersion", "Pearson χ² per df", f"Use {_ROBUST}."),
    "excess_zeros": Check(
        "Excess zeros", "share of rows", "Model separately whether the count is zero and how large it is."
    ),
    "events_per_coefficient": Check("Few events", "events per coefficient", _SIMPLIFY),
    "calibration": Check("Poor calibration", "mean gap", _RESHAPE),
    "binned_residuals": Check("Patterned residuals", "share of bins outside", _RESHAPE),
    "auc": Check("Weak prediction", "cross-validated AUC", _DISTRUST),
    "brier": Check("Weak prediction", "cross-validated Brier score", _DISTRUST),
    "overfitting": Check("Overfitting", "cross-validated calibration slope", _SIMPLIFY),
}
POISSON_ADVICE = {
    "overdispersion": f"Fit a negative binomial or quasi-Poisson model, or use {_ROBUST}.",
    "excess_zeros": "Fit a negative binomial model, or model the zeros separately.",
}
REASONS = {
    "no_predictors": "no predictors",
    "one_predictor": "fewer than two predictors",
    "no_intercept": "no intercept",
    "exact_fit": "exact fit",
    "too_few_rows": "too few rows",
    "no_numeric_predictor": "no number that could bend",
    "robust_errors": "robust errors allow for it",
    "dispersion_estimated": "the model estimates the dispersion",
    "quasi_likelihood": "a quasi-likelihood gives no probabilities",
    "precision_weights": "precision weights",
    "binary_outcome": "the outcome has two values",
    "no_folds": "too few cases to cross-validate",
    "separated_predictions": "the predictions separate the outcomes",
}
MOST_INFLUENTIAL = 5


def advice_on(fit: Regression, name: str) -> str:
    return POISSON_ADVICE.get(name, CHECKS[name].advice) if fit.family == "poisson" else CHECKS[name].advice


@EXHIBITS.add()
def checks(fit: Regression) -> Table:
    rows = []
    for name, check in fit.checks.iterrows():
        if check.reason:
            verdict = [Cell(f"not applicable: {REASONS[check.reason]}", "muted", 3)]
        else:
            verdict = [
                Cell(check.status, "strong" if check.status == "fail" else "plain"),
                Cell(formats.significant(check.value)),
                Cell(f"{check.fails} {formats.significant(check.threshold)}"),
            ]
        rows.append(Row([CHECKS[name].label, *verdict]))
    columns = [Column("Check", "left"), Column("Result", "left"), Column("Value"), Column("Fails if", "left")]
    return Table(columns, rows, fit.checks)


@EXHIBITS.add()
def advice(fit: Regression) -> Table:
    """What to do if each check fails, whether or not it has."""
    table = fit.checks[["status"]].assign(
        advice=[advice_on(fit, name).replace("`", "") for name in fit.checks.index]
    )
    rows = [Row([CHECKS[name].label, status, sentence]) for name, status, sentence in table.itertuples()]
    return Table([Column(header, "left") for header in ("Check", "Result", "If it fails")], rows, table)


@EXHIBITS.add(when=lambda fit: len(fit.collinearity))
def collinearity(fit: Regression, most: int = MOST_ROWS) -> Table:
    table = fit.collinearity
    shown = table.loc[layout.strongest(table["vif"], table.index, most)]
    rows = [
        Row(
            [
                naming.term_name(fit, label),
                formats.number(row.gvif, 2),
                formats.count(row.df),
                formats.number(row.vif, 2),
            ]
        )
        for label, row in shown.iterrows()
    ]
    columns = [Column("Predictor", "left"), Column("GVIF"), Column("df"), Column("VIF per df")]
    return Table(columns, rows, shown, {"shown": len(shown), "of": len(table)})


@EXHIBITS.add(when=lambda fit: fit.influence["cooks_distance"].notna().any())
def influence(fit: Regression, most: int = MOST_INFLUENTIAL) -> Table:
    distances = pd.Series(fit.influence["cooks_distance"].to_numpy())
    at = distances.nlargest(most).dropna().index
    table = fit.influence.iloc[at].assign(observed=fit.rows.y[at], fitted=fit.fitted[at])
    rows = [
        Row(
            [
                style.short(label, LONGEST_NAME),
                formats.exact(row.observed)
                if row.observed == round(row.observed, 3)
                else formats.number(row.observed),
                formats.number(row.fitted),
                formats.fixed(row.residual, 2),
                *map(formats.number, (row.leverage, row.cooks_distance)),
            ]
        )
        for label, row in table.iterrows()
    ]
    headers = ["Observed", "Fitted", "Residual", "Leverage", "Cook’s distance"]
    return Table([Column("Row", "left"), *map(Column, headers)], rows, table)
