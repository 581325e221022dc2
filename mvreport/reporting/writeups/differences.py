"""What moved between a stored record or text and its rebuild, leaving out noise in the last digits."""

import difflib
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from mvreport.errors import listed, quoted
from mvreport.exhibits import formats
from mvreport.text import visible

RELATIVE_NOISE = 1e-6
SCALE_NOISE = 1e-9
"""As a share of the largest value in the same column: what a true zero can come out as."""
ABSOLUTE_NOISE = 1e-12
_NUMBER = re.compile(r"(?:≈\s0|[−-]?\d[\d,]*(?:\.\d+)?(?:\s×\s10[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+| \\times 10\^\{-?\d+\})?)")
_POWER = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-", ",{}≈ \u00a0")
_MACHINE_BOUND = re.compile(r"\b[0-9a-f]{64}\b|(?<=\*\*Software:\*\*).*")


@dataclass(frozen=True)
class Change:
    path: tuple[str, ...]
    text: str


def changes(
    old: Any, new: Any, path: tuple[str, ...] = (), noise: float = ABSOLUTE_NOISE
) -> Iterator[Change]:
    if _is_table(old) and _is_table(new):
        yield from _table_changes(old, new, path)
    elif isinstance(old, dict) and isinstance(new, dict):
        # Entries that only one side has come from another version of mvreport, not from the data.
        for key in (key for key in new if key in old and key != "source"):
            yield from changes(old[key], new[key], (*path, key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for at, (before, after) in enumerate(zip(old, new, strict=True), 1):
            yield from changes(before, after, (*path, str(at)), _noise_in([*old, *new]))
    elif _is_number(old) and _is_number(new):
        if not math.isclose(old, new, rel_tol=RELATIVE_NOISE, abs_tol=noise):
            yield Change(path, _moved(old, new))
    elif old != new:
        yield Change(path, f"{_shown(old)} → {_shown(new)}")


def _is_table(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() == {"columns", "index", "data"}


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _noise_in(values: list[Any]) -> float:
    return max(
        ABSOLUTE_NOISE, SCALE_NOISE * max((abs(each) for each in values if _is_number(each)), default=0)
    )


def _name(label: Any) -> str:
    return " ".join(map(str, label)) if isinstance(label, list) else str(label)


def _table_changes(old: dict[str, Any], new: dict[str, Any], path: tuple[str, ...]) -> Iterator[Change]:
    if old == new:
        return
    pairs = {}
    for axis, word in (("index", "rows"), ("columns", "columns")):
        before, after = [_name(each) for each in old[axis]], [_name(each) for each in new[axis]]
        if before == after:
            pairs[axis] = [(name, at, at) for at, name in enumerate(after)]
            continue
        was, kept = {name: at for at, name in enumerate(before)}, set(after)
        pairs[axis] = [(name, was[name], at) for at, name in enumerate(after) if name in was]
        if gone := [name for name in before if name not in kept]:
            yield Change(path, f"{word} gone: {listed(gone, 4)}")
        if added := [name for name in after if name not in was]:
            yield Change(path, f"{word} added: {listed(added, 4)}")
    for column, old_column, new_column in pairs["columns"]:
        noise = _noise_in([row[new_column] for row in new["data"]])
        for row, old_row, new_row in pairs["index"]:
            before, after = old["data"][old_row][old_column], new["data"][new_row][new_column]
            if before != after:
                yield from changes(before, after, (*path, row, column), noise)


def _moved(old: float, new: float) -> str:
    if isinstance(old, int) and isinstance(new, int):
        return f"{formats.count(old)} → {formats.count(new)}"
    digits = next(n for n in range(3, 18) if formats.significant(old, n) != formats.significant(new, n))
    return f"{formats.significant(old, digits)} → {formats.significant(new, digits)}"


def _shown(value: Any) -> str:
    if value is None or _is_number(value):
        return formats.significant(value)
    return f"{len(value)} items" if isinstance(value, list | dict) else quoted(value)


def first_text_change(old: str, new: str) -> str | None:
    """The first line of a report that reads differently, beyond the rounding of a last digit."""
    before, after = (_MACHINE_BOUND.sub("", text).splitlines() for text in (old, new))
    old_shape, new_shape = [[_NUMBER.sub("0", line) for line in lines] for lines in (before, after)]
    for action, old_from, old_to, new_from, new_to in difflib.SequenceMatcher(
        None, old_shape, new_shape, False
    ).get_opcodes():
        was, now = before[old_from:old_to], after[new_from:new_to]
        if not (was and now):
            lines = quoted(visible(" ".join(was + now).strip()))
            return f"{lines}, which is {'new' if now else 'gone'}."
        if action != "equal":
            return _contrast(" ".join(was), " ".join(now))
        for old_line, new_line in zip(was, now, strict=True):
            if not all(map(_same_figure, _NUMBER.findall(old_line), _NUMBER.findall(new_line))):
                return _contrast(old_line, new_line)
    return None


def _same_figure(old: str, new: str) -> bool:
    if old == new:
        return True
    (before, old_step), (after, new_step) = _value_and_step(old), _value_and_step(new)
    return abs(before - after) <= max(1.5 * max(old_step, new_step), SCALE_NOISE)


def _value_and_step(figure: str) -> tuple[float, float]:
    """Only a figure with decimals can have been rounded either way: a count that differs has changed."""
    mantissa, _, power = re.sub(r"\s×\s10| \\times 10\^", "e", figure).translate(_POWER).partition("e")
    decimals, scale = len(mantissa.partition(".")[2]), 10.0 ** int(power or 0)
    return float(mantissa) * scale, scale * 10.0**-decimals if decimals else 0


def _contrast(old: str, new: str) -> str:
    shared = next((at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), None)
    start = max(0, (min(len(old), len(new)) if shared is None else shared) - 25)
    lead = "…" if start else ""
    return f"{quoted(lead + visible(old[start:]))} → {quoted(lead + visible(new[start:]))}"
