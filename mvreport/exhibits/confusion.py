"""The confusion matrix and its statistics."""

from dataclasses import asdict, dataclass
from functools import partial

import numpy as np
import pandas as pd

from mvreport.analysis.confusion import Confusion
from mvreport.exhibits import formats
from mvreport.exhibits.catalog import Catalog
from mvreport.exhibits.heatmap import heatmap as shaded
from mvreport.exhibits.model import Cell, Column, Figure, Row, Table

EXHIBITS = Catalog()
WIDEST_MATRIX = 12
MOST_CLASS_ROWS = 30
FEW_CASES = 10
RATE_NAMES = {
    "sensitivity": "Sensitivity (recall)",
    "specificity": "Specificity",
    "ppv": "Positive predictive value (precision)",
    "npv": "Negative predictive value",
    "f1": "F1",
    "balanced_accuracy": "Balanced accuracy",
    "prevalence": "Prevalence",
    "detection_rate": "Detection rate",
    "detection_prevalence": "Detection prevalence",
}


@dataclass(frozen=True)
class Facts:
    baseline: str
    """The commonest actual class."""
    mistakes: pd.Series
    """Counts by actual and predicted class, largest first."""
    best: list[str]
    worst: list[str]
    """The classes with the highest and the lowest sensitivity."""
    never_predicted: list[str]
    never_actual: list[str]
    rare: list[str]
    rates: pd.DataFrame | None
    """Those of the positive class."""


def facts(result: Confusion) -> Facts:
    actual, predicted = result.matrix.sum(axis=0), result.matrix.sum(axis=1)
    found = result.by_class["sensitivity"]
    return Facts(
        baseline=actual.idxmax(),
        mistakes=_mistakes(result),
        best=list(found.index[found == found.max()]),
        worst=list(found.index[found == found.min()]),
        never_predicted=list(predicted.index[predicted == 0]),
        never_actual=list(actual.index[actual == 0]),
        rare=list(actual.index[(actual > 0) & (actual < FEW_CASES)]),
        rates=None if result.positive is None else result.rates.loc[result.positive],
    )


def _mistakes(result: Confusion) -> pd.Series:
    counts, classes = result.matrix.to_numpy().T, result.matrix.columns
    actual, predicted = np.nonzero(counts * (1 - np.eye(len(counts))))
    cells = pd.MultiIndex.from_arrays([classes[actual], classes[predicted]], names=["actual", "predicted"])
    return pd.Series(counts[actual, predicted], cells, name="count").sort_values(
        ascending=False, kind="stable"
    )


@EXHIBITS.add(when=lambda result: len(result.classes) <= WIDEST_MATRIX)
def matrix(result: Confusion) -> Table:
    counts = result.matrix
    rows = [
        Row(
            [
                name,
                *(
                    Cell(formats.count(n), "strong" if name == actual else "plain")
                    for actual, n in line.items()
                ),
                formats.count(line.sum()),
            ]
        )
        for name, line in counts.iterrows()
    ]
    totals = Row(["Total", *map(formats.count, counts.sum()), formats.count(result.statistics.n)], "total")
    columns = [
        Column("Predicted", "left"),
        *(Column(name, group="Actual") for name in counts),
        Column("Total"),
    ]
    return Table(columns, [*rows, totals], counts)


@EXHIBITS.add(when=lambda result: len(result.classes) > 1)
def heatmap(result: Confusion) -> Figure:
    return shaded(
        result.matrix / result.matrix.sum().replace(0, np.nan),
        "Share of the actual class",
        signed=False,
        printed=result.matrix,
        write=formats.count,
        row_title="Predicted",
        column_title="Actual",
    )


@EXHIBITS.add()
def statistics(result: Confusion, decimals: int = 3, exact_p: bool = False) -> Table:
    """With `exact_p`, a p-value under 0.001 keeps its digits."""
    values, write = result.statistics, partial(formats.fixed, decimals=decimals)

    def p_value(p: float) -> str:
        return formats.scientific(p, decimals) if exact_p and 0 < p < 0.001 else formats.p_value(p)

    def rate(name: str, count: float, total: float, estimate: float, low: float, high: float) -> Row:
        interval = formats.interval(low, high, write) if total else ""
        return Row([name, write(estimate), interval, f"{formats.count(count)} of {formats.count(total)}"])

    accuracy = values.correct, values.n, values.accuracy, values.accuracy_ci_low, values.accuracy_ci_high
    rows = [
        rate("Accuracy", *accuracy),
        Row(["No-information rate", write(values.no_information_rate)]),
        Row(["p, accuracy above that rate", p_value(values.accuracy_p)]),
        Row(["Cohen’s kappa", write(values.kappa)]),
        Row(["p, McNemar’s test", p_value(values.mcnemar_p)]),
    ]
    if result.positive is not None:
        rates = result.rates.loc[result.positive]
        rows.append(Row([Cell(f"Positive class: {result.positive}", span=4)], "heading"))
        rows += [
            rate(label, *rates.loc[name])
            if name in rates.index
            else Row([label, write(getattr(values, name))])
            for name, label in RATE_NAMES.items()
        ]
    interval = Column(f"{formats.level(result.level)} interval", "center")
    columns = [Column("Statistic", "left"), Column("Value"), interval, Column("Cases", "center")]
    return Table(columns, rows, pd.Series(asdict(values)).to_frame("value"))


def _shown_classes(result: Confusion, most: int) -> pd.DataFrame:
    """Where there are too many, those found least often."""
    table = result.by_class
    return table if len(table) <= most else table.sort_values("sensitivity", kind="stable").head(most)


@EXHIBITS.add()
def by_class(result: Confusion, decimals: int = 3, most: int = MOST_CLASS_ROWS) -> Table:
    table = _shown_classes(result, most)[list(RATE_NAMES)]
    if len(table) <= 5:
        headers = [Column("Statistic", "left"), *map(Column, table.index)]
        lines = table.rename(columns=RATE_NAMES).T
    else:
        brief = RATE_NAMES | {"sensitivity": "Sensitivity", "ppv": "PPV", "npv": "NPV"}
        headers, lines = [Column("Class", "left"), *map(Column, brief.values())], table
    rows = [Row([name, *(formats.fixed(each, decimals) for each in line)]) for name, line in lines.iterrows()]
    return Table(headers, rows, table, {"shown": len(table)})


@EXHIBITS.add()
def intervals(result: Confusion, decimals: int = 3, most: int = MOST_CLASS_ROWS) -> Table:
    names = {"sensitivity": "Sensitivity", "specificity": "Specificity", "ppv": "PPV", "npv": "NPV"}
    classes, write = _shown_classes(result, most).index, partial(formats.fixed, decimals=decimals)
    table = result.rates.loc[pd.MultiIndex.from_product([classes, names])]
    cells = [formats.interval(low, high, write) for low, high in table[["ci_low", "ci_high"]].to_numpy()]
    rows = [
        Row([name, formats.count(result.matrix[name].sum()), *cells[4 * at : 4 * at + 4]])
        for at, name in enumerate(classes)
    ]
    columns = [Column("Class", "left"), Column("Cases"), *(Column(name, "center") for name in names.values())]
    return Table(columns, rows, table, {"shown": len(classes)})


@EXHIBITS.add(when=lambda result: result.statistics.accuracy < 1)
def mistakes(result: Confusion, most: int = 10) -> Table:
    counts, totals = _mistakes(result), result.matrix.sum()
    rows = [
        Row([actual, predicted, formats.count(count), formats.percent(count / totals[actual])])
        for (actual, predicted), count in counts.head(most).items()
    ]
    columns = [
        Column("Actual", "left"),
        Column("Predicted", "left"),
        Column("Cases"),
        Column("Share of class"),
    ]
    return Table(columns, rows, counts.head(most).to_frame(), {"kinds": len(counts)})
