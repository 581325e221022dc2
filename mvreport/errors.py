"""The one exception for bad input, and the pieces that its messages share."""

import difflib
import functools
import inspect
from collections.abc import Callable, Collection, Iterable
from typing import ParamSpec, TypeVar

from mvreport.text import loose, visible

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")
LONGEST_QUOTE = 60


class MvreportError(Exception):
    """Bad input or usage. The message names the cause and, where there is one, the remedy."""


def quoted(value: object) -> str:
    """A user's name or cell, on one line and safe to print."""
    text = visible(str(value))
    return f'"{text[:LONGEST_QUOTE]}…"' if len(text) > LONGEST_QUOTE else f'"{text}"'


def listed(values: Iterable[object], most: int = 8) -> str:
    everything = list(values)
    shown = ", ".join(quoted(value) for value in everything[:most])
    return shown if len(everything) <= most else f"{shown} and {len(everything) - most:,} more"


def unknown(kind: str, name: object, known: Iterable[object]) -> MvreportError:
    """The error for a name that does not exist, with the nearest ones that do."""
    names = {str(each).casefold(): each for each in known}
    near = difflib.get_close_matches(str(name).casefold(), names, n=3)
    if near:
        hint = f" Did you mean {' or '.join(quoted(names[each]) for each in near)}?"
    else:
        hint = f" Choose from {listed(names.values(), most=20)}." if names else ""
    return MvreportError(f"There is no {kind} {quoted(name)}.{hint}")


def find_name(name: object, names: Collection[str], kind: str = "column") -> str:
    """An exact match, else the one name that matches ignoring case, spaces and punctuation."""
    if str(name) in names:
        return str(name)
    wanted = loose(name)
    matches = [each for each in names if wanted and loose(each) == wanted]
    if len(matches) > 1:
        raise MvreportError(f"{quoted(name)} could be any of {listed(matches)}. Spell the {kind} exactly.")
    if not matches:
        raise unknown(kind, name, names)
    return str(matches[0])


def require_choice(option: str, value: object, allowed: Collection[object]) -> None:
    if not any(value == each for each in allowed):
        raise MvreportError(f"{option} cannot be {quoted(value)}. Choose from {listed(allowed, most=20)}.")


def require_share(option: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value < 1:
        raise MvreportError(f"{option} must be a number between 0 and 1, not {quoted(value)}.")


def checked_call(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Make a misspelt or missing argument of a public function an error that names the nearest option."""
    signature = inspect.signature(function)
    open_ended = any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values())

    @functools.wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        for name in kwargs:
            if name not in signature.parameters and not open_ended:
                raise unknown(f"{function.__name__}() option", name, signature.parameters)
        try:
            signature.bind(*args, **kwargs)
        except TypeError as error:
            raise MvreportError(f"{function.__name__}(): {error}.") from None
        return function(*args, **kwargs)

    return call


def explained(error: Exception) -> str:
    """Any error as a message for the command line."""
    if isinstance(error, MvreportError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Use fewer rows, columns or terms."
    if isinstance(error, OSError) and error.filename:
        return f"{visible(str(error.filename))}: {error.strerror}."
    return f"A fault in mvreport: {type(error).__name__}: {visible(str(error))}. --debug shows where."
