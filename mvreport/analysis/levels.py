"""The order and names of a category's levels, and which of two is the event."""

from collections.abc import Sequence
from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mvreport.errors import MvreportError, listed, quoted

_AFFIRMATIVE = {"1", "true", "yes"}


def level_name(value: object) -> str:
    """A level as people write it: 2 and 2.0 are both "2"."""
    if isinstance(value, float | np.floating) and float(value).is_integer() and abs(float(value)) < 1e15:
        return str(int(value))
    return str(value)


def sort_key(value: object) -> tuple[int, float, str, str]:
    """Numbers by size, then text as a dictionary and R order it: apple, Banana, cherry."""
    if isinstance(value, Real | np.bool_):
        return 0, float(value), "", ""
    return 1, 0.0, str(value).casefold(), str(value).swapcase()


def encode(column: pd.Series) -> tuple[NDArray[np.intp], list[str]]:
    """Each row's level as a position (−1 where missing), and the names of the levels that occur, in order."""
    own_order = isinstance(column.dtype, pd.CategoricalDtype)
    codes, found = pd.factorize(column, sort=own_order)
    values = list(found)
    in_order = values if own_order else sorted(values, key=sort_key)
    names = list(dict.fromkeys(map(level_name, in_order)))
    position = {name: at for at, name in enumerate(names)}
    return np.array([*(position[level_name(value)] for value in values), -1], dtype=np.intp)[codes], names


def find_level(wanted: object, levels: Sequence[str], option: str) -> str:
    """The level that an option names, as typed in Python or on the command line."""
    name = level_name(wanted)
    if name in levels:
        return name
    matches = [level for level in levels if level.casefold() == name.casefold()]
    if len(matches) != 1:
        raise MvreportError(f"{option} is {quoted(name)}, but the values are {listed(levels)}.")
    return matches[0]


def pick_event(levels: Sequence[str], wanted: object = None, option: str = "event") -> str:
    """The level asked for, else 1, true or yes, the larger of two numbers, or the last in order."""
    if wanted is not None:
        return find_level(wanted, levels, option)
    try:
        return max(levels, key=float)
    except ValueError:
        return next((level for level in levels if level.casefold() in _AFFIRMATIVE), levels[-1])
