"""Tables about the whole model: its fit, its terms, its levels and how well it predicts."""

from dataclasses import asdict
from functools import partial

import numpy as np
import pandas as pd

from mvreport.analysis.regression import Regression
from mvreport.errors import require_share
from mvreport.exhibits import formats, style
from mvreport.exhibits.model import Cell, Column, Row, Table
from mvreport.exhibits.regression import layout, naming
from mvreport.exhibits.regression.layout import MOST_ROWS
from mvreport.exhibits.regression.naming import EXHIBITS, LONGEST_NAME

FIT_NAMES = {
    "r2": "R²",
    "r2_adjusted": "Adjusted R²",
    "r2_mcfadden": "McFadden’s R²",
    "r2_cragg_uhler": "Cragg–Uhler R²",
    "r2_tjur": "Tjur’s R²",
    "deviance_explained": "Share of deviance explained",
    "sigma": "Residual SD (σ)",
    "dispersion": "Dispersion (Pearson)",
    "theta": "θ",
    "log_likelihood": "Log-likelihood",
    "aic": "AIC",
    "bic": "BIC",
}


def fit_text(name: str, value: float, decimals: int = 3) -> str:
    on_known_scale = name.startswith("r2") or name in ("deviance_explained", "log_likelihood", "aic", "bic")
    return formats.fixed(value, decimals) if on_known_scale else formats.number(value)


def model_test(fit: Regression) -> tuple[str, float, str]:
    """The name, statistic and degrees of freedom of the test of all the predictors together."""
    values = fit.statistics
    df = formats.count(values.df_model)
    if values.f is not None:
        return "Wald F" if fit.se else "F", values.f, f"{df} and {formats.count(values.df_residual)}"
    if values.wald_chi2 is not None:
        return "Wald χ²", values.wald_chi2, df
    return f"{'Penalised l' if fit.firth else 'L'}ikelihood-ratio χ²", values.chi2 or 0.0, df


@EXHIBITS.add()
def statistics(fit: Regression, decimals: int = 3) -> Table:
    values = {name: value for name, value in asdict(fit.statistics).items() if value is not None}
    counts = {
        "Observations": values["n"],
        "Trials": values.get("trials") if values.get("trials") != values["n"] else None,
        "Events" if fit.family == "binomial" else "Total count": values.get("events"),
        "Clusters": values.get("clusters"),
        "Rows left out": fit.origin.rows_left_out,
    }
    lines = {name: formats.count(count) for name, count in counts.items() if count is not None}
    if values["df_model"] and not fit.exact_fit:
        name, statistic, df = model_test(fit)
        lines |= {
            f"{name} on {df} df": formats.fixed(statistic, decimals),
            "p": formats.p_value(values["model_p"]),
        }
    unwanted = {
        "deviance_explained": fit.distribution.linear or fit.family == "binomial",
        "dispersion": fit.distribution.linear or not fit.distribution.estimates_dispersion,
    }
    for name, label in FIT_NAMES.items():
        if name in values and not unwanted.get(name):
            uncentred = name in ("r2", "r2_adjusted") and not values["r2_centred"]
            lines[label + ", uncentred" * uncentred] = fit_text(name, values[name], decimals)
    columns = [Column("Statistic", "left"), Column("Value")]
    return Table(
        columns, [Row(line) for line in lines.items()], pd.Series(values, dtype=float).to_frame("value")
    )


@EXHIBITS.add(when=lambda fit: fit.terms and not fit.exact_fit)
def term_tests(fit: Regression, decimals: int = 3, most: int = MOST_ROWS) -> Table:
    table = fit.term_tests
    shown = table.loc[layout.strongest(1 / table["p_value"].clip(1e-300), table.index, most)]
    rows = [
        Row(
            [
                naming.term_name(fit, label),
                formats.fixed(row.statistic, decimals),
                formats.count(row.df),
                formats.p_value(row.p_value),
            ]
            if row.df
            else [naming.term_name(fit, label), Cell("adds nothing to the other terms", "muted", 3)]
        )
        for label, row in shown.iterrows()
    ]
    columns = [
        Column("Term", "left"),
        Column("F" if fit.distribution.linear else "χ²"),
        Column("df"),
        Column("p"),
    ]
    return Table(columns, rows, shown, {"shown": len(shown), "of": len(table)})


@EXHIBITS.add(when=lambda fit: any(variable.levels for variable in fit.variables.values()))
def level_counts(fit: Regression, most: int = MOST_ROWS) -> Table:
    table = fit.level_counts
    shown = table.loc[layout.strongest(table["n"], table.index.get_level_values(0), most)]
    probability = naming.is_probability(fit)
    headers = {"n": "Observations", "trials": "Trials", "events": "Events" if probability else "Total count"}
    headers |= {"exposure": "Exposure", "mean": "Share" if probability else "Mean"}
    headers = {name: header for name, header in headers.items() if name in table}
    writers = dict.fromkeys(headers, formats.count) | {
        "mean": formats.percent if probability else formats.number
    }
    rows = []
    for variable, levels in shown.groupby(level=0, sort=False):
        rows.append(Row([naming.name_of(fit, variable)], "heading"))
        rows += [
            Row(
                [style.short(level, LONGEST_NAME), *(writers[name](row[name]) for name in headers)],
                "indented",
            )
            for (_, level), row in levels.iterrows()
        ]
    columns = [Column("Level", "left"), *map(Column, headers.values())]
    return Table(columns, rows, shown, {"shown": len(shown), "of": len(table)})


@EXHIBITS.add(when=lambda fit: fit.performance)
def performance(fit: Regression, decimals: int = 3) -> Table:
    assert fit.performance
    write = partial(formats.fixed, decimals=decimals)
    samples = {"In-sample": fit.performance.in_sample, "Cross-validated": fit.performance.cross_validated}
    table = pd.DataFrame(
        {
            name: {**asdict(each.auc), "brier": each.brier, "calibration_slope": each.calibration_slope}
            for name, each in samples.items()
            if each
        }
    ).rename({"estimate": "auc"})
    intervals = [formats.interval(each["ci_low"], each["ci_high"], write) for _, each in table.items()]
    rows = [
        Row(["AUC", *map(write, table.loc["auc"])]),
        Row([f"{formats.level(fit.level)} interval", *intervals], "indented"),
        Row(["Brier score", *map(write, table.loc["brier"])]),
        Row(["Calibration slope", *map(write, table.loc["calibration_slope"])]),
    ]
    return Table([Column("Measure", "left"), *(Column(name, "center") for name in table)], rows, table)


@EXHIBITS.add(when=lambda fit: fit.performance)
def confusion(fit: Regression, threshold: float | None = None) -> Table:
    """By default the cut is one half, or the share of events where one outcome is rare."""
    assert fit.performance
    share = fit.performance.prevalence
    at_share = threshold is None and abs(share - 0.5) > 0.3
    cut = threshold if threshold is not None else share if at_share else 0.5
    require_share("threshold", cut)
    # The margin keeps rows whose probabilities are equal but for rounding on one side.
    predicted = fit.fitted >= cut * (1 - 1e-9)
    trials = fit.rows.frequency * fit.rows.trials
    outcomes = np.array([fit.rows.y, 1 - fit.rows.y]) * trials
    counts = np.array([outcomes @ side for side in (predicted, ~predicted)]).round()
    names = [
        style.short(each, LONGEST_NAME)
        for each in (fit.outcome.event or "Event", fit.outcome.non_event or "No event")
    ]
    rows = [
        Row(
            [
                name,
                *(Cell(formats.count(n), "strong" if side == at else "plain") for side, n in enumerate(line)),
            ]
        )
        for at, (name, line) in enumerate(zip(names, counts, strict=True))
    ]
    right = counts.diagonal() / counts.sum(axis=0)
    rows.append(Row(["Share right", *map(formats.percent, right)], "total"))
    columns = [Column("Predicted", "left"), *(Column(name, "center", "Actual") for name in names)]
    details = {"threshold": cut, "at_share": at_share, "accuracy": counts.trace() / counts.sum()}
    return Table(columns, rows, pd.DataFrame(counts, names, names), details)
