"""Dates in their usual spellings."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cached_property, lru_cache

import pandas as pd

ORDERS = {"dmy": "day, month, year", "mdy": "month, day, year", "ymd": "year, month, day"}
_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: f"{at:02}" for at, name in enumerate(_NAMES.split(), 1) for size in (3, 4, 9)}
_SHAPE = str.maketrans("012345678", "999999999")
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY, _MONTH, _YEAR = r"(?P<d>99?)(?:st|nd|rd|th|\.)?", r"(?P<m>[a-z]{3,9})\.?", r"(?P<y>9999|99)"
_TIME = (
    r"(?:(?:t|,? +)(?P<hour>99?)(?P<rest>:99(?::99(?:\.9+)?)?) ?(?P<half>[ap]m)?"
    r" ?(?P<zone>z|utc|gmt|[-+]99(?::?99)?)?)?"
)
_PATTERNS = [
    re.compile(_WEEKDAY + date + _TIME, re.IGNORECASE)
    for date in (
        r"(?P<y>9999)(?P<by>[-/.])(?P<m>99?)(?P=by)(?P<d>99?)",
        r"(?P<y>9999)年(?P<m>99?)月(?P<d>99?)日",
        rf"(?P<y>9999)[- /]{_MONTH}[- /]{_DAY}",
        # With dots and a short year, 1.2.10 is more likely a version.
        rf"(?!9\.99?\.99$|99\.9\.99$)(?P<a>99?)(?P<by>[-/.])(?P<b>99?)(?P=by){_YEAR}",
        rf"{_DAY}[- /]?{_MONTH},?[- /]?{_YEAR}",
        rf"{_MONTH}[- /]{_DAY},?[- /]{_YEAR}",
    )
]
_ISO = re.compile(r"9999-99-99(?:[T ]99:99[:.9]*(?:Z|[-+]99:99)?)?")
SERIAL = re.compile(r"[3-5]\d{4}(?:\.\d+)?")
"""A spreadsheet's count of days, from 1982 to 2064. Other programs' counts for those years are smaller."""


def number_as_date(cell: str) -> str:
    """20260328 or 46109 as 2026-03-28, where a column is said to hold dates."""
    if SERIAL.fullmatch(cell):
        return (datetime(1899, 12, 30) + timedelta(seconds=round(float(cell) * 86400))).isoformat()
    return re.sub(r"^(\d{4})(\d\d)(\d\d)(?:\.0)?$", r"\1-\2-\3", cell)


def looks_like_date(cell: str) -> bool:
    return _match(cell.translate(_SHAPE)) is not None


@lru_cache(maxsize=4096)
def _match(shape: str) -> re.Match[str] | None:
    found = next(filter(None, (pattern.fullmatch(shape) for pattern in _PATTERNS)), None)
    month = found.groupdict().get("m", "9") if found else ""
    return found if month.isdigit() or month.lower() in _MONTHS else None


class Dates:
    """A column's distinct cells, seen as dates."""

    def __init__(self, cells: Sequence[str], order: str | None = None) -> None:
        self._cells = cells
        self._shapes = "\0".join(cells).translate(_SHAPE).split("\0") if cells else []
        self._matches = {shape: found for shape in dict.fromkeys(self._shapes) if (found := _match(shape))}
        self._open = {shape for shape, found in self._matches.items() if "a" in found.re.groupindex}
        self._readings: dict[str, pd.DatetimeIndex] = {}
        self.own_order = None
        if self._open and order != "ymd":
            day_first, month_first = (self._read(each).notna().sum() for each in ("dmy", "mdy"))
            self.own_order = None if day_first == month_first else "dmy" if day_first > month_first else "mdy"
        self.order = self.own_order or order
        self.needs_order = bool(self._open) and not self.order

    @cached_property
    def values(self) -> pd.DatetimeIndex:
        """NaT for a cell that is no date."""
        return self._read(self.order or "dmy")

    def twofold(self) -> int | None:
        """The position of a cell such as 03/04/2026, when nothing decides how to read it."""
        if not self.needs_order:
            return None
        differ = (self.values != self._read("mdy")) & self.values.notna()
        return int(differ.argmax()) if differ.any() else None

    def changes(self) -> list[str]:
        """What reading them did, each as a sentence with a place for the columns' names."""
        matches = self._matches.values()
        sentences = {
            f"Dates in {{}} were read as {ORDERS[self.order or 'dmy']}.": self._open,
            "Two-digit years in {} were read as 1969 to 2068.": any(len(each["y"]) == 2 for each in matches),
            "Times in {} were converted to UTC.": any(each["zone"] for each in matches),
        }
        return [sentence for sentence, applies in sentences.items() if applies]

    def _read(self, order: str) -> pd.DatetimeIndex:
        if order not in self._readings:
            ready = set(filter(_ISO.fullmatch, self._matches))
            spelt = [
                cell if shape in ready else _iso(cell, self._matches.get(shape), order)
                for cell, shape in zip(self._cells, self._shapes, strict=True)
            ]
            moments = pd.to_datetime(spelt, format="ISO8601", errors="coerce", utc=True, cache=False)
            self._readings[order] = moments.tz_localize(None)
        return self._readings[order]


def _iso(cell: str, found: re.Match[str] | None, order: str) -> str | None:
    if found is None:
        return None
    part = {name: cell[found.start(name) : found.end(name)].lower() for name in found.re.groupindex}
    if "a" in part:
        part.update(zip(order, (part["a"], part["b"], part["y"]), strict=True))
    year = part["y"] if len(part["y"]) == 4 else 1969 + (int(part["y"]) - 69) % 100
    date = f"{year}-{_MONTHS.get(part['m'], part['m']):0>2}-{part['d']:0>2}"
    if not part["hour"]:
        return date
    hour = int(part["hour"]) % 12 + 12 * (part["half"] == "pm") if part["half"] else int(part["hour"])
    return f"{date}T{hour:02}{part['rest']}{'' if part['zone'].isalpha() else part['zone']}"
