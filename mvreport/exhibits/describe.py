"""Tables that say what each column of a table holds."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial

import pandas as pd

from mvreport.analysis.describe import HEAD_ROWS, Description
from mvreport.analysis.profile import FEW_VALUES, TEXT_EXAMPLES, Profile
from mvreport.errors import MvreportError, find_name, quoted
from mvreport.exhibits import formats, style
from mvreport.exhibits.catalog import Catalog
from mvreport.exhibits.model import Bars, Cell, Column, Row, Table
from mvreport.exhibits.tables import frame_table

EXHIBITS = Catalog()
MOST_COLUMNS = 50
SKEWED, MUCH_MISSING, LOPSIDED = 1.0, 0.2, 0.1
KIND_NAMES = {
    "number": "number",
    "binary": "yes or no",
    "category": "category",
    "text": "text",
    "date": "date",
    "counter": "row counter",
    "constant": "constant",
    "empty": "empty",
}


def to_suit(spread: float, decimals: int | None = None) -> formats.Format:
    """A format for a variable's statistics: the decimals that give its spread three significant digits."""
    if decimals is not None:
        return partial(formats.number, decimals=decimals)
    if not spread > 1e-5:
        return formats.significant
    return partial(formats.fixed, decimals=max(0, 2 - math.floor(math.log10(spread))))


def _as_typed(write: formats.Format) -> formats.Format:
    """The same, but a value from the data keeps its own digits where they are about as few."""
    return lambda value: min(formats.exact(value), write(value) + " ", key=len).rstrip()


@dataclass(frozen=True)
class Facts:
    result: Description
    kinds: list[tuple[str, int]]
    of_kind: dict[str, list[str]]
    missing: pd.Series
    """Shares of the rows, largest first, for the columns that have some values and lack others."""
    much_missing: list[str]
    skewed: list[str]
    """The most skewed first."""
    measures: list[str]
    """Columns of numbers with more than a few values."""
    far_out: list[str]
    """Those with the most extreme value first."""
    infinite: pd.Series
    missing_codes: dict[str, float]
    rarest: tuple[str, str, int] | None
    """The column, value and count of the smallest class, if any is under a tenth of its column."""

    def write(self, column: str, statistic: str) -> str:
        return _statistics(self.result, column, None)[statistic]

    def span(self, column: str) -> list[str]:
        profile = self.result.profiles[column]
        first, _, last = profile.dates
        if last - first < pd.Timedelta(days=2):
            return _moments(profile)[::2]
        return [f"{each.day} {each.month_name()} {each.year}" for each in (first, last)]


def facts(result: Description) -> Facts:
    summary, profiles = result.summary, result.profiles
    of_kind = {kind: [name for name, each in profiles.items() if each.kind == kind] for kind in KIND_NAMES}
    missing = (summary["missing"] / result.origin.rows).sort_values(ascending=False, kind="stable")
    missing = missing[(missing > 0) & (missing < 1)]
    measures = summary.loc[[name for name in of_kind["number"] if not profiles[name].frequencies]]
    skew = measures["skewness"].abs().sort_values(ascending=False, kind="stable")
    far = measures[measures["far_out"] > 0]
    reach = pd.concat([far["max"] - far["q3"], far["q1"] - far["min"]], axis=1).max(axis=1) / far["iqr"]
    classes = [
        (count / profiles[name].summary["n"], name, value, count)
        for name in (*of_kind["binary"], *of_kind["category"])
        if profiles[name].summary["distinct"] <= 5
        for value, count in profiles[name].frequencies.items()
    ]
    return Facts(
        result,
        kinds=Counter(result.kinds.values()).most_common(),
        of_kind=of_kind,
        missing=missing,
        much_missing=list(missing.index[missing >= MUCH_MISSING]),
        skewed=list(skew.index[skew > SKEWED]),
        measures=list(measures.index),
        far_out=list(reach.sort_values(ascending=False, kind="stable").index),
        infinite=summary["infinite"][summary["infinite"] > 0],
        missing_codes={name: each.missing_code for name, each in profiles.items() if each.missing_code},
        rarest=min(classes)[1:] if classes and min(classes)[0] < LOPSIDED else None,
    )


def _statistics(result: Description, name: str, decimals: int | None) -> dict[str, str]:
    values = result.profiles[name].summary
    write = to_suit(min(values["sd"], values["iqr"] or math.inf), decimals)
    typed = _as_typed(write)
    texts = {key: write(values[key]) for key in ("mean", "sd")}
    texts |= {key: typed(values[key]) for key in ("min", "q1", "median", "q3", "max", "iqr")}
    if "year" in name.casefold() and values["min"] >= 1000 and values["max"] <= 2200:
        texts = {key: text.replace(",", "") for key, text in texts.items()}
    return texts | {key: formats.fixed(values[key], decimals or 2) for key in ("cv", "skewness")}


def _moments(profile: Profile) -> list[str]:
    pattern = "%Y-%m-%d %H:%M" if any(each != each.normalize() for each in profile.dates) else "%Y-%m-%d"
    return [each.strftime(pattern) for each in profile.dates]


def _share(count: float, total: float) -> str:
    return f"{formats.count(count)} ({formats.percent(count / total)})" if count else "0"


def _commonest(profile: Profile) -> list[tuple[str, int]]:
    counts, distinct = list(profile.frequencies.items()), int(profile.summary["distinct"])
    room = (TEXT_EXAMPLES if profile.kind == "text" else FEW_VALUES) - 1
    if distinct <= room + 1:
        return counts
    top = sorted(counts, key=lambda pair: -pair[1])[:room]
    return [*top, (f"({distinct - room:,} others)", int(profile.summary["n"]) - sum(n for _, n in top))]


def _contents(result: Description, name: str, decimals: int | None) -> list[Cell]:
    """What a column holds, as lines of labels, their values, and a graph."""
    profile = result.profiles[name]
    values, lines = profile.summary, []
    bars = Bars(tuple(each / max(profile.histogram) for each in profile.histogram))
    if profile.dates:
        lines = list(zip(("First", "Median", "Last"), _moments(profile), strict=True))
    elif profile.kind == "counter":
        lines, bars = [("Range", f"{values['min']:.0f} to {values['max']:.0f}".replace("-", "−"))], Bars(())
    elif profile.kind == "text" and values["distinct"] == values["n"]:
        lines = [("All differ", f"e.g. {style.short(next(iter(profile.frequencies)), 20)}")]
    elif profile.frequencies:
        counts = _commonest(profile)
        lines = [(style.short(value, 26), _share(count, values["n"])) for value, count in counts]
        bars = Bars(tuple(count / values["n"] for _, count in counts), horizontal=True)
    if profile.kind == "number":
        text = _statistics(result, name, decimals)
        lines.append(("Mean (SD)", f"{text['mean']} ({text['sd']})"))
        if not profile.frequencies:
            lines += [("Median", text["median"]), ("Range", f"{text['min']} to {text['max']}")]
            with_cv = not math.isnan(values["cv"])
            lines.append(("IQR (CV)", f"{text['iqr']} ({text['cv']})") if with_cv else ("IQR", text["iqr"]))
    if values["infinite"]:
        lines.append(("Infinite", formats.count(values["infinite"])))
    labels, texts = zip(*lines, strict=True) if lines else (("No values",), ("",))
    return [Cell(labels), Cell(texts), Cell(bars=bars if bars.heights else None)]


def _chosen(names: Iterable[str], columns: str | Iterable[str] | None, most: int) -> list[str]:
    names = list(names)
    if columns is None:
        return names[:most]
    return [find_name(each, names) for each in ([columns] if isinstance(columns, str) else columns)]


@EXHIBITS.add()
def overview(
    result: Description,
    columns: str | Iterable[str] | None = None,
    decimals: int | None = None,
    most: int = MOST_COLUMNS,
) -> Table:
    names, rows = _chosen(result.profiles, columns, most), []
    for name in names:
        profile = result.profiles[name]
        heading = style.wrapped(result.origin.heading(name), 20, 3).split("\n")
        counts = (
            formats.count(profile.summary["distinct"]),
            _share(profile.summary["missing"], result.origin.rows),
        )
        kind = Cell(KIND_NAMES[profile.kind], "muted")
        rows.append(Row([Cell(tuple(heading), "strong"), kind, *_contents(result, name, decimals), *counts]))
    headers = [Column(header, "left") for header in ("Column", "Type", "Summary", "", "Graph")]
    details = {"cut": columns is None and len(names) < len(result.profiles)}
    return Table([*headers, Column("Distinct"), Column("Missing")], rows, result.summary.loc[names], details)


@EXHIBITS.add(when=lambda result: "number" in result.kinds.values())
def numbers(
    result: Description,
    columns: str | Iterable[str] | None = None,
    decimals: int | None = None,
    most: int = 200,
) -> Table:
    every = [name for name, kind in result.kinds.items() if kind == "number"]
    names = _chosen(every, columns, most)
    headers = {"mean": "Mean", "sd": "SD", "min": "Min", "q1": "Q1", "median": "Median", "q3": "Q3"}
    headers |= {"max": "Max", "skewness": "Skewness"}
    rows = [
        Row([result.origin.heading(name), *map(_statistics(result, name, decimals).__getitem__, headers)])
        for name in names
    ]
    details = {"of": len(every) if columns is None else len(names)}
    table = result.summary.loc[names, list(headers)]
    return Table([Column("Column", "left"), *map(Column, headers.values())], rows, table, details)


@EXHIBITS.add()
def dictionary(result: Description, meanings: Mapping[str, str] | None = None, most: int = 200) -> Table:
    """`meanings` explains columns at more length than their labels do."""
    explained = {find_name(name, result.profiles): str(text) for name, text in (meanings or {}).items()}
    names = list(result.profiles)[:most]
    contents = {
        "Column": names,
        "Meaning": [explained.get(name, result.origin.labels.get(name, "")) for name in names],
        "Unit": [result.origin.unit(name) for name in names],
        "Type": [KIND_NAMES[result.profiles[name].kind] for name in names],
        "Values": [_extent(result, name) for name in names],
    }
    contents = {header: cells for header, cells in contents.items() if any(cells)}
    rows = [Row(cells) for cells in zip(*contents.values(), strict=True)]
    return Table([Column(header, "left") for header in contents], rows, pd.DataFrame(contents))


def _extent(result: Description, name: str) -> str:
    profile = result.profiles[name]
    if profile.dates:
        return " to ".join(dict.fromkeys(_moments(profile)[::2]))
    if profile.frequencies:
        shown = [style.short(value) for value in profile.frequencies][:TEXT_EXAMPLES]
        rest = profile.summary["distinct"] - len(shown)
        return ", ".join(shown) + (f" and {formats.counted(rest, 'other')}" if rest else "")
    return "" if profile.kind == "empty" else "{min} to {max}".format(**_statistics(result, name, None))


@EXHIBITS.add()
def first_rows(
    result: Description,
    rows: int = 6,
    columns: str | Iterable[str] | None = None,
    decimals: int | None = None,
) -> Table:
    if not isinstance(rows, int) or not 1 <= rows <= HEAD_ROWS:
        raise MvreportError(f"rows must be a whole number from 1 to {HEAD_ROWS}, not {quoted(rows)}.")
    head = result.head.head(rows)[_chosen(result.head.columns, columns, 12)]
    return frame_table(head.map(_clipped).astype(head.select_dtypes(["number", "datetime"]).dtypes), decimals)


def _clipped(cell: object) -> object:
    return style.short(cell, 40) if isinstance(cell, str | list | dict | tuple) else cell
