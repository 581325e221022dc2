"""Groups of rows side by side, as in the "Table 1" of a paper."""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from mvreport.analysis import group_tests
from mvreport.analysis.columns import complete_rows, floats, is_date, is_number
from mvreport.analysis.group_tests import GroupTest
from mvreport.analysis.levels import encode
from mvreport.analysis.profile import MOST_LEVELS, Profile, moments, profile, quartiles, typed_columns
from mvreport.analysis.result import Origin, Result
from mvreport.errors import MvreportError, find_name, listed, quoted

MOST_GROUPS = 100
SKEWED = 1.0
"""Past this skewness within the groups, a median describes a variable better than a mean."""
_NUMBERS = ["n", "mean", "sd", "q1", "median", "q3"]


@dataclass(frozen=True, eq=False, repr=False)
class TableOne(Result):
    kind: ClassVar[str] = "table_one"
    stored: ClassVar[tuple[str, ...]] = (
        *("by", "sizes", "forms", "methods", "tests", "summary", "overall", "frequencies"),
        *("left_out", "unclear"),
    )

    origin: Origin
    by: str
    sizes: pd.Series
    """The rows in each group."""
    forms: dict[str, str]
    """How each variable is given: "mean", "median" or "counts"."""
    methods: dict[str, str]
    """Each variable's test, or the reason why it has none."""
    tests: pd.DataFrame
    """By variable: the standardised difference `smd`, the test, and `p_adjusted` by Holm's method."""
    summary: pd.DataFrame
    """By variable and group: `n`, `missing`, `infinite`, and for numbers the mean, SD and quartiles."""
    overall: pd.DataFrame
    """The same by variable, for all groups together."""
    frequencies: pd.DataFrame
    """Counts by variable and level, with a column for each group."""
    left_out: dict[str, str]
    """The kind of each column that cannot be compared."""
    unclear: dict[str, str]


@dataclass(frozen=True)
class _Comparison:
    form: str
    test: GroupTest
    smd: float
    by_group: Any
    """A row of `_NUMBERS` for each group, and a last one for all of them."""
    levels: dict[str, Any]


def table_one(
    frame: pd.DataFrame, names: list[str], by: str, forced: dict[str, list[str]], seed: int
) -> TableOne:
    if not isinstance(seed, int) or seed < 0:
        raise MvreportError(f"seed must be a whole number from 0 up, not {quoted(seed)}.")
    by = find_name(by, frame.columns)
    grouped, missing = complete_rows(frame, [by])
    used = frame if grouped.all() else frame[grouped]
    forms = _forced_forms(forced)
    typed, unclear = typed_columns(used, list(dict.fromkeys([by, *names, *forms])))
    codes, groups = _groups(typed.pop(by))
    members = np.split(np.argsort(codes.astype(np.int8), kind="stable"), np.bincount(codes).cumsum()[:-1])

    left_out: dict[str, str] = {}
    compared, gaps = {}, []
    for name, column in typed.items():
        if name in forms and name in unclear:
            raise MvreportError(unclear[name])
        found = profile(column, name in unclear)
        form = forms.get(name) or _default_form(found)
        if form is None or found.kind == "empty":
            left_out[name] = found.kind
            continue
        _require_form(column, found, form)
        absent = column.isna().to_numpy()
        infinite = np.isinf(floats(column)) if found.summary["infinite"] else np.zeros_like(absent)
        gaps.append([np.bincount(codes[each], minlength=len(groups)) for each in (absent, infinite)])
        if absent.any():
            missing[name] = int(absent.sum())
        if form == "counts":
            compared[name] = _categories(column.mask(infinite) if infinite.any() else column, codes, seed)
        else:
            compared[name] = _numbers(floats(column), members, form)
    if not compared:
        raise MvreportError(
            f"There is no number or category to compare between the groups of {quoted(by)}."
            + (
                f" {listed(left_out)}: text, dates, counters and constants are not compared."
                if left_out
                else ""
            )
        )
    sizes = pd.Series([len(each) for each in members], index=pd.Index(groups, name="group"), name="n")
    return TableOne(
        Origin.of(frame, len(used), missing),
        by,
        sizes,
        {name: each.form for name, each in compared.items()},
        {name: each.test.name for name, each in compared.items()},
        *_tables(compared, np.array(gaps), sizes.index),
        left_out,
        unclear,
    )


def _forced_forms(forced: dict[str, list[str]]) -> dict[str, str]:
    forms: dict[str, str] = {}
    for form, names in forced.items():
        if twice := [name for name in names if name in forms]:
            raise MvreportError(f"Name {listed(twice)} in only one of means, medians and counts.")
        forms |= dict.fromkeys(names, form)
    return forms


def _groups(column: pd.Series) -> tuple[Any, list[str]]:
    distinct = column.nunique()
    if not 2 <= distinct <= MOST_GROUPS or distinct == len(column):
        raise MvreportError(
            f"by must name a column with 2 to {MOST_GROUPS} groups of rows, but {quoted(column.name)} has "
            f"{distinct:,} different value{'s' * (distinct > 1)} in {len(column):,} rows."
        )
    return encode(column.astype(str) if is_date(column) else column)


def _default_form(found: Profile) -> str | None:
    if found.kind == "number" and not found.frequencies:
        return "by_shape"
    return "counts" if found.kind in ("number", "binary", "category") else None


def _require_form(column: pd.Series, found: Profile, form: str) -> None:
    if form != "counts" and not is_number(column):
        raise MvreportError(f"{form}s names {quoted(column.name)}, which does not hold numbers.")
    if form == "counts" and found.summary["distinct"] > MOST_LEVELS:
        raise MvreportError(
            f"counts names {quoted(column.name)}, which has {found.summary['distinct']:,} different values. "
            f"The limit is {MOST_LEVELS}."
        )


def _categories(column: pd.Series, codes: Any, seed: int) -> _Comparison:
    levels, names = encode(column)
    groups = codes.max() + 1
    cells = np.bincount((levels + 1) * groups + codes, minlength=(len(names) + 1) * groups)
    table = cells.reshape(-1, groups)[1:]
    by_group = np.full((groups + 1, len(_NUMBERS)), np.nan)
    by_group[:, 0] = [*table.sum(axis=0), table.sum()]
    seen = table[:, table.any(axis=0)]
    test, smd = GroupTest("one_group"), np.nan
    if seen.shape[1] > 1:
        test, smd = group_tests.independence(seen, seed), group_tests.share_difference(seen)
    return _Comparison("counts", test, smd, by_group, dict(zip(names, table, strict=True)))


def _numbers(values: Any, members: list[Any], form: str) -> _Comparison:
    samples = [np.sort(each[np.isfinite(each)]) for each in (*(values[rows] for rows in members), values)]
    nothing = [0, *[np.nan] * 6]
    described = np.array(
        [[len(each), *moments(each), *quartiles(each)] if len(each) else nothing for each in samples]
    )
    seen = described[:-1][described[:-1, 0] > 0]
    sizes, means, sds, skews = seen[:, :4].T
    if form == "by_shape":
        form = "median" if abs(sizes @ np.nan_to_num(skews)) > SKEWED * sizes.sum() else "mean"
    test, smd = GroupTest("one_group"), np.nan
    if len(seen) > 1:
        smd = (
            group_tests.mean_difference(means[sizes > 1], sds[sizes > 1]) if (sizes > 1).sum() > 1 else np.nan
        )
        if form == "mean":
            test = group_tests.welch(sizes, means, sds)
        else:
            test = group_tests.kruskal_wallis([each for each in samples[:-1] if len(each)])
    return _Comparison(form, test, smd, np.delete(described, 3, axis=1), {})


def _tables(
    compared: dict[str, _Comparison], gaps: Any, groups: pd.Index
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    variables = pd.Index(list(compared), name="variable")
    tests = pd.DataFrame([{"smd": each.smd, **asdict(each.test)} for each in compared.values()], variables)
    tests = tests.drop(columns="name").assign(p_adjusted=group_tests.holm(floats(tests["p_value"])))

    def described(numbers: Any, gaps: Any, index: pd.Index) -> pd.DataFrame:
        table = pd.DataFrame(numbers.reshape(len(index), -1), index, _NUMBERS).astype({"n": int})
        return table.assign(missing=gaps[:, 0].ravel(), infinite=gaps[:, 1].ravel())

    numbers = np.array([each.by_group for each in compared.values()])
    summary = described(numbers[:, :-1], gaps, pd.MultiIndex.from_product([variables, groups]))
    overall = described(numbers[:, -1], gaps.sum(axis=2), variables)
    counts = {(name, level): row for name, each in compared.items() for level, row in each.levels.items()}
    levels = pd.MultiIndex.from_tuples(list(counts), names=["variable", "level"])
    return tests, summary, overall, pd.DataFrame(list(counts.values()), levels, groups)
