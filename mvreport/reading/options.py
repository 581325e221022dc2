"""The options of `read`, checked, in one form however they were typed."""

import codecs
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from mvreport.errors import MvreportError, quoted, require_choice

TYPES = ("number", "date", "category", "caseless")
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}


@dataclass
class Options:
    sheet: str | int | None
    sep: str | None
    decimal: str | None
    encoding: str | None
    na: Any
    dates: str | None
    skip: int | None
    drop_lines: Any
    keep_lines: Any
    types: Any

    def __post_init__(self) -> None:
        if self.sep is not None:
            self.sep = _SEPARATOR_NAMES.get(str(self.sep), str(self.sep))
            if len(self.sep) != 1 or not self.sep.isascii() or self.sep.isalnum() or self.sep in '"\r\n\0':
                raise MvreportError(
                    f'sep cannot be {quoted(self.sep)}. Give one punctuation mark, "tab" or "space".'
                )
        if self.decimal is not None:
            require_choice("decimal", self.decimal, (".", ","))
        if self.dates is not None:
            require_choice("dates", self.dates, ("dmy", "mdy", "ymd"))
        if self.encoding is not None:
            self.encoding = _codec(self.encoding)
        if self.na is not None:
            self.na = frozenset(str(each).strip() for each in _several(self.na))
        if self.skip is not None:
            self.skip = _whole("skip", self.skip)
            if self.skip < 0:
                raise MvreportError(f"skip cannot be {self.skip}. Give the number of lines above the names.")
        self.drop_lines = [_whole("drop_lines", each) for each in _several(self.drop_lines)]
        self.keep_lines = [_whole("keep_lines", each) for each in _several(self.keep_lines)]
        self.types = _types(self.types)


def _several(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _whole(option: str, value: object) -> int:
    try:
        return int(str(value))
    except ValueError:
        raise MvreportError(f"{option} takes whole numbers, not {quoted(value)}.") from None


def _codec(name: object) -> str:
    try:
        "".encode(str(name))  # Unlike a look-up, this refuses codecs such as base64.
        return codecs.lookup(str(name)).name
    except (LookupError, ValueError):
        raise MvreportError(
            f'encoding cannot be {quoted(name)}. Give a name such as "utf-8", "cp1251" or "shift_jis".'
        ) from None


def _types(given: Any) -> dict[str, str]:
    if not isinstance(given, Mapping):
        pairs = [str(each).rpartition("=") for each in _several(given)]
        for name, sign, kind in pairs:
            if not name:
                raise MvreportError(f'types cannot be {quoted(sign + kind)}. Write it like "age=number".')
        given = {name.strip(): kind.strip() for name, _, kind in pairs}
    for name, kind in given.items():
        require_choice(f"The type of {quoted(name)}", kind, TYPES)
    return {str(name): kind for name, kind in given.items()}
