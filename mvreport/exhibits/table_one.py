"""Groups side by side: the table, its tests and the standardised differences."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mvreport.analysis.table_one import TableOne
from mvreport.exhibits import formats, style
from mvreport.exhibits.catalog import Catalog
from mvreport.exhibits.describe import to_suit
from mvreport.exhibits.model import Cell, Column, Figure, Row, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

EXHIBITS = Catalog()
MOST_VARIABLES, MOST_GROUPS_SHOWN, MOST_LEVELS_SHOWN = 50, 8, 12
NEGLIGIBLE = 0.1
"""The usual threshold for a standardised difference."""
TEST_NAMES = {
    "welch": "Welch",
    "kruskal_wallis": "Kruskal–Wallis",
    "chi2": "Pearson’s χ²",
    "fisher": "Fisher’s exact",
    "fisher_simulated": "Fisher’s, simulated",
}


@dataclass(frozen=True)
class Contrast:
    """The two groups that are furthest apart on one variable."""

    variable: str
    level: str | None
    high_group: str
    high: str
    low_group: str
    low: str


@dataclass(frozen=True)
class Facts:
    ranked: pd.DataFrame
    """The tests, largest standardised difference first, without those that have none."""
    contrasts: list[Contrast]
    clear: list[str]
    """With p < 0.05 after Holm's adjustment."""
    tested: int
    notable: int
    by_chance: float
    """The average standardised difference between random groups of these sizes."""
    uneven_gaps: list[str]
    """Variables that lack a tenth or more of their values in some group."""


def facts(result: TableOne) -> Facts:
    ranked = _ranked(result)
    gaps = result.summary["missing"].to_numpy().reshape(len(result.tests), -1) / result.sizes.to_numpy()
    first, second = (result.sizes.to_numpy()[side] for side in np.triu_indices(len(result.sizes), 1))
    return Facts(
        ranked,
        [_contrast(result, name) for name in ranked.index[:2] if ranked["smd"][name] > 0],
        clear=list(ranked.index[ranked["p_adjusted"] < 0.05]),
        tested=int(result.tests["p_value"].count()),
        notable=int((ranked["smd"] > NEGLIGIBLE).sum()),
        by_chance=float(np.sqrt(2 / np.pi * (1 / first + 1 / second)).mean()),
        uneven_gaps=list(result.tests.index[gaps.max(axis=1) >= 0.1]),
    )


def _ranked(result: TableOne) -> pd.DataFrame:
    return result.tests.dropna(subset="smd").sort_values("smd", ascending=False, kind="stable")


def _contrast(result: TableOne, name: str) -> Contrast:
    form, level = result.forms[name], None
    write: formats.Format = formats.percent
    if form == "counts":
        counts = result.frequencies.loc[name]
        shares = counts / counts.sum().replace(0, np.nan)
        level = shares.index[-1] if len(shares) == 2 else (shares.max(axis=1) - shares.min(axis=1)).idxmax()
        values = shares.loc[level]
    else:
        values, write = result.summary.loc[name, form], _format(result, name, None)
    return Contrast(name, level, values.idxmax(), write(values.max()), values.idxmin(), write(values.min()))


def _format(result: TableOne, name: str, decimals: int | None) -> formats.Format:
    overall = result.overall.loc[name]
    if result.forms[name] == "mean":
        return to_suit(overall["sd"], decimals)
    write = to_suit(overall["q3"] - overall["q1"] or overall["sd"], decimals)
    if decimals is not None:
        return write
    # One number of decimals for the whole row, and no more than its values need.
    quartiles = pd.concat([result.summary.loc[name], overall.to_frame().T])[["q1", "median", "q3"]].dropna()
    for places in range(3):
        if np.allclose(quartiles, quartiles.round(places), rtol=1e-12, atol=0):
            plain, largest = partial(formats.fixed, decimals=places), quartiles.abs().max(axis=None)
            return plain if len(plain(largest)) < len(write(largest)) else write
    return write


def _shown_variables(result: TableOne, most: int) -> list[str]:
    """Where there are too many, those that differ most."""
    tests = result.tests
    return list(tests.index if len(tests) <= most else tests["smd"].fillna(0).nlargest(most).index)


def _variable_rows(result: TableOne, name: str, groups: list[str], decimals: int | None) -> list[Row]:
    form, heading, test = result.forms[name], result.origin.heading(name), result.tests.loc[name]
    parts = [result.overall.loc[name], *(result.summary.loc[(name, group)] for group in groups)]
    verdict = [formats.fixed(test["smd"], 2), formats.p_value(test["p_value"])]
    if form == "counts":
        counts = result.frequencies.loc[name]
        counts = pd.concat([counts.sum(axis=1), counts[groups]], axis=1, ignore_index=True)
        if len(counts) > MOST_LEVELS_SHOWN:
            top = counts.nlargest(MOST_LEVELS_SHOWN - 1, 0)
            rest = (counts.sum() - top.sum()).to_frame(f"({len(counts) - len(top)} others)").T
            counts = pd.concat([top, rest])
        lines = {
            level: [
                f"{formats.count(n)} ({formats.percent(n / part['n'])})" if part["n"] else "no values"
                for n, part in zip(line, parts, strict=True)
            ]
            for level, line in counts.iterrows()
        }
        if list(lines) in (["0", "1"], ["False", "True"]):
            level, cells = lines.popitem()
            rows = [Row([f"{heading} = {level}", *cells, *verdict])]
        else:
            rows = [Row([heading, *[""] * len(parts), *verdict])]
            rows += [Row([level, *cells], "indented") for level, cells in lines.items()]
    else:
        write = _format(result, name, decimals)
        pattern, label = (
            ("{mean} ({sd})", "mean (SD)") if form == "mean" else ("{median} [{q1}, {q3}]", "median [Q1, Q3]")
        )
        cells = [pattern.format(**part.map(write)) if part["n"] else "no values" for part in parts]
        rows = [Row([f"{heading}, {label}", *cells, *verdict])]
    for gap in ("missing", "infinite"):
        if parts[0][gap]:
            texts = [gap, *(formats.count(part[gap]) for part in parts)]
            rows.append(Row([Cell(text, "muted") for text in texts], "indented"))
    return rows


@EXHIBITS.add()
def table(
    result: TableOne, decimals: int | None = None, p_values: bool = True, most: int = MOST_VARIABLES
) -> Table:
    """A randomised trial's baseline table is usually printed without `p_values`."""
    sizes, names = result.sizes, _shown_variables(result, most)
    groups = list(sizes.index if len(sizes) <= MOST_GROUPS_SHOWN else sizes.nlargest(MOST_GROUPS_SHOWN).index)
    by = result.origin.label(result.by)
    columns = [
        Column("Variable", "left"),
        Column("All", "center"),
        *(Column(each, "center", by) for each in groups),
    ]
    columns += [Column("SMD"), Column("p")][: 1 + bool(p_values)]
    rows = [Row(["Rows", *map(formats.count, [sizes.sum(), *sizes[groups]])])]
    rows += [row for name in names for row in _variable_rows(result, name, groups, decimals)]
    rows = [Row(row.cells[: len(columns)], row.style) for row in rows]
    details = {"variables": names, "groups": len(groups), "p_values": p_values}
    return Table(columns, rows, result.summary.loc[names], details)


@EXHIBITS.add()
def tests(result: TableOne, most: int = MOST_VARIABLES) -> Table:
    shown, rows = result.tests.loc[_shown_variables(result, most)], []
    for name, test in shown.iterrows():
        degrees = " and ".join(formats.count(each) for each in test[["df", "df_residual"]].dropna())
        statistic = formats.fixed(test["statistic"], 2) if degrees else ""
        cells = [TEST_NAMES.get(result.methods[name], "none"), statistic, degrees]
        rows.append(
            Row([result.origin.label(name), *cells, *map(formats.p_value, test[["p_value", "p_adjusted"]])])
        )
    columns = [
        Column("Variable", "left"),
        Column("Test", "left"),
        Column("Statistic"),
        Column("df", "center"),
    ]
    return Table([*columns, Column("p"), Column("Adjusted p")], rows, shown)


@EXHIBITS.add(when=lambda result: np.isfinite(result.tests["smd"]).sum() > 1)
def differences(result: TableOne, most: int = 25) -> Figure:
    every = _ranked(result)["smd"]
    sizes = every[np.isfinite(every)].head(most)

    def draw(canvas: "Canvas") -> None:
        axes, places = canvas.add_subplot(), np.arange(len(sizes))
        axes.axvline(NEGLIGIBLE, color=style.GREY, linestyle="--", linewidth=1)
        axes.hlines(places, 0, sizes, color=style.FAINT, linewidth=2)
        axes.plot(sizes, places, "o", clip_on=False)
        axes.set_yticks(places, [style.short(result.origin.label(name)) for name in sizes.index])
        axes.tick_params(axis="y", length=0)
        axes.set_xlim(0, 1.05 * max(sizes.max(), 2 * NEGLIGIBLE))
        axes.set(ylim=(len(sizes) - 0.4, -0.6), xlabel="Standardised mean difference")

    return Figure(draw, 5.4, 0.7 + 0.24 * len(sizes), {"shown": sizes})
