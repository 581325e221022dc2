"""What kind of thing one column holds, and its summary."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api import types

from mvreport.analysis.columns import Floats, floats, is_counter, is_date, is_number
from mvreport.analysis.levels import encode
from mvreport.analysis.measurements import objections

Kind = Literal["number", "binary", "category", "text", "date", "counter", "constant", "empty"]

FEW_VALUES = 9
"""A column with no more distinct values than this has them all counted."""
MOST_LEVELS = 200
TEXT_EXAMPLES = 4
"""Text may be names or addresses, so a result keeps no more of it than a report can show."""
FENCE = 3.0
"""Tukey's outer fence, in interquartile ranges beyond a quartile."""
SUMMARY_COLUMNS = (
    *("n", "missing", "infinite", "distinct"),
    *("mean", "sd", "min", "q1", "median", "q3", "max", "iqr", "cv", "skewness", "far_out"),
)
_MISSING_CODES = {sign * (10.0**digits - 1) for sign in (1, -1) for digits in range(2, 8)} | {-9.0}
_BINS = 14


@dataclass(frozen=True, eq=False)
class Profile:
    kind: Kind
    summary: dict[str, float]
    """Those of `SUMMARY_COLUMNS` that apply."""
    frequencies: dict[str, int] = field(default_factory=dict)
    """Every value in order where there are few, else the commonest first."""
    histogram: tuple[int, ...] = ()
    dates: tuple[pd.Timestamp, ...] = ()
    """The first, the median and the last."""
    missing_code: float | None = None
    """A value such as −999 that stands far from all the others."""


def typed_columns(frame: pd.DataFrame, names: list[str]) -> tuple[dict[str, pd.Series], dict[str, str]]:
    """Each column in the type that its cells have, and the objections to those that would be misread."""
    # Taken without `attrs`, which pandas would otherwise copy at every step.
    bare = pd.DataFrame(frame)
    return {name: _typed(bare[name]) for name in names}, objections(frame, names)


def _typed(column: pd.Series) -> pd.Series:
    if types.is_timedelta64_dtype(column.dtype):
        return column.dt.total_seconds()
    mixed = column.dtype == object and types.infer_dtype(column) not in ("string", "empty")
    return column.map(str, na_action="ignore") if mixed else column


def profile(column: pd.Series, unclear: bool = False) -> Profile:
    missing = int(column.isna().sum())
    present = column.dropna() if missing else column
    counts = {"n": len(present), "missing": missing, "infinite": 0, "distinct": 0}
    if present.empty:
        return Profile("empty", {**counts})
    if is_date(column):
        return _dates(present, {**counts})
    if is_number(column):
        return _numbers(present, {**counts}, may_count_rows=not missing)
    return _labels(present, {**counts}, unclear)


def moments(values: Floats) -> tuple[float, float, float]:
    """The mean, the standard deviation (n − 1) and the skewness m₃ / m₂^1.5, without overflow."""
    low, high = values.min(), values.max()
    if low == high:
        return float(low), 0.0 if len(values) > 1 else np.nan, np.nan
    unit = 2.0 ** (np.frexp(max(-low, high))[1] - 1.0)  # a power of two, so dividing is exact
    deviations = values / unit
    mean = deviations.mean()
    deviations -= mean
    # Far from zero, the first mean is off by enough to bend the skewness.
    drift = deviations.mean()
    deviations -= drift
    mean += drift
    powers = deviations * deviations
    squares = powers.sum()
    powers *= deviations
    skewness = powers.mean() / (squares / len(values)) ** 1.5
    return float(mean * unit), float(np.sqrt(squares / (len(values) - 1)) * unit), float(skewness)


def quartiles(ordered: Floats) -> Floats:
    """R's default quantiles (type 7) of values that are already sorted."""
    places = np.array([0.25, 0.5, 0.75]) * (len(ordered) - 1)
    below, above = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    result: Floats = below + (above - below) * (places % 1)
    return result


def _numbers(present: pd.Series, counts: dict[str, float], may_count_rows: bool) -> Profile:
    # Whole numbers are compared as such: as floats, long IDs would run together.
    exact = np.sort(present.to_numpy() if types.is_integer_dtype(present.dtype) else floats(present))
    if exact.dtype.kind == "f":
        exact = exact[exact.searchsorted(-np.inf, "right") : exact.searchsorted(np.inf)]
    counts |= {"n": len(exact), "infinite": len(present) - len(exact)}
    if not len(exact):
        return Profile("empty", counts)
    ordered, changes = exact.astype(float, copy=False), exact[1:] != exact[:-1]
    distinct = int(changes.sum()) + 1
    mean, sd, skewness = moments(ordered)
    q1, median, q3 = map(float, quartiles(ordered))
    reach = FENCE * (q3 - q1)
    within = ordered.searchsorted(q3 + reach, "right") - ordered.searchsorted(q1 - reach)
    summary = counts | {
        "distinct": distinct,
        "mean": mean,
        "sd": sd,
        "min": ordered[0],
        "q1": q1,
        "median": median,
        "q3": q3,
        "max": ordered[-1],
        "iqr": q3 - q1,
        "cv": sd / mean if ordered[0] >= 0 and mean > 0 else np.nan,
        "skewness": skewness,
        "far_out": len(ordered) - int(within) if reach else 0,
    }
    all_differ = distinct == len(present)
    if may_count_rows and all_differ and is_counter(present):
        return Profile("counter", summary)
    # A dose of 0.5, 1 or 2 is a set of levels too, but measurements can repeat by chance in a small table.
    levels = distinct <= FEW_VALUES and len(ordered) >= distinct * (10 if (ordered % 1).any() else 2)
    code = _missing_code(ordered) if distinct > 2 else None
    zero_one = distinct == 2 and ordered[0] == 0 and ordered[-1] == 1
    if distinct == 1 or zero_one or levels:
        kind: Kind = "constant" if distinct == 1 else "binary" if zero_one else "number"
        starts = np.flatnonzero(np.r_[True, changes])
        repeats = pd.Series(np.diff(starts, append=len(exact)), index=exact[starts])
        return Profile(kind, summary, _named(repeats, in_order=True), missing_code=code)
    return Profile("number", summary, histogram=_histogram(ordered), missing_code=code)


def _missing_code(ordered: Floats) -> float | None:
    """An extreme like 999, further from the rest than they are wide, or like −99 below no other negative."""
    for end in (ordered[0], ordered[-1]):
        if end in _MISSING_CODES:
            rest = ordered[ordered != end]
            gap = min(abs(end - rest[0]), abs(end - rest[-1]))
            if gap > rest[-1] - rest[0] or end < -9 < 0 <= rest[0]:
                return float(end)
    return None


def _histogram(ordered: Any) -> tuple[int, ...]:
    low, high = float(ordered[0]), float(ordered[-1])
    bins = min(_BINS, int(np.log2(len(ordered))) + 2)
    if high - low < 10 * bins and (ordered % 1 == 0).all():
        # Each bar takes as many whole numbers as the next, or an even spread would look like a comb.
        edges = np.arange(low, high + 0.5, np.ceil((high - low + 1) / bins))
    else:
        edges = low + np.arange(bins) * (high / bins - low / bins)
    return tuple(np.diff(ordered.searchsorted(edges), append=len(ordered)).tolist())


def _dates(present: pd.Series, counts: dict[str, float]) -> Profile:
    moments_in_time = pd.DatetimeIndex(present)
    ticks = np.sort(moments_in_time.asi8)
    counts["distinct"] = int((ticks[1:] != ticks[:-1]).sum()) + 1
    picked = pd.DatetimeIndex(ticks[[0, (len(ticks) - 1) // 2, -1]].view(f"M8[{moments_in_time.unit}]"))
    if moments_in_time.tz is not None:
        picked = picked.tz_localize("UTC").tz_convert(moments_in_time.tz)
    if counts["distinct"] == 1:
        return Profile("constant", counts, dates=tuple(picked))
    return Profile("date", counts, histogram=_histogram(ticks.astype(float)), dates=tuple(picked))


def _labels(present: pd.Series, counts: dict[str, float], unclear: bool) -> Profile:
    repeats = present.value_counts(sort=False)
    repeats = repeats[repeats > 0]
    distinct = counts["distinct"] = len(repeats)
    declared = isinstance(present.dtype, pd.CategoricalDtype)
    mostly_unique = not declared and 2 * distinct > len(present) and distinct > 4
    kind: Kind
    if unclear or mostly_unique or distinct > MOST_LEVELS:
        kind = "text"
    else:
        kind = "constant" if distinct == 1 else "binary" if types.is_bool_dtype(present.dtype) else "category"
    if kind == "text":
        return Profile(kind, counts, _named(repeats.nlargest(TEXT_EXAMPLES), in_order=False))
    return Profile(kind, counts, _named(repeats, in_order=distinct <= FEW_VALUES))


def _named(repeats: pd.Series, in_order: bool) -> dict[str, int]:
    positions, names = encode(repeats.index.to_series())
    totals = np.bincount(positions, repeats.to_numpy(float)).astype(int).tolist()
    pairs = list(zip(names, totals, strict=True))
    return dict(pairs if in_order else sorted(pairs, key=lambda pair: -pair[1]))
