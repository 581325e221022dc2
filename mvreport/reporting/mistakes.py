"""Saying where in a template or write-up something went wrong."""

import os
import re
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from types import FrameType

import jinja2

from mvreport.errors import MvreportError, quoted, unknown
from mvreport.reporting.document import Place
from mvreport.reporting.filters import FILTERS
from mvreport.reporting.prose import UnknownVariableError
from mvreport.text import visible

_BUILT_IN = str(files("mvreport.templates"))
_NOT_JINJA = {
    r"comment|char '\\\\'": "In maths, put a space between a brace and a following brace, # or %.",
    r"char '[&^]'|unexpected '~'": 'Jinja has no &, | or ~ for columns: write data.query("a > 1 and b < 2").',
    r"got 'for'": "Jinja has no comprehensions: use {% for %}, or the filters map and select.",
    r"statement', got 'string'": "Jinja has no f-strings: use a filter, as in {{ x | number(2) }}.",
    r"block', got '\['|assign attribute": "To add a column, write {% set data = data.assign(name=…) %}.",
}
"""What Python's habits and LaTeX's braces make Jinja say, and what to write instead."""


class MistakeError(MvreportError):
    """Bad input at a known place in a file."""

    def __init__(self, place: Place, problem: str) -> None:
        super().__init__(f"{place}: {problem}")
        self.place, self.problem = place, problem


def place_in(file: str | Path, line: int | None = None) -> Place:
    """A place named from the working folder where it lies below it, as editors and CI expect."""
    path = Path(os.path.normpath(Path(file).absolute()))
    shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    return Place(visible(shown.as_posix()), line)


def calling_place() -> Place:
    """The line of the user's template that is being rendered."""
    return next(_users_lines(traceback.walk_stack(sys._getframe())), Place("report"))


def _users_lines(frames: Iterable[tuple[FrameType, int]]) -> Iterator[Place]:
    for frame, line in frames:
        file, template = frame.f_code.co_filename, frame.f_globals.get("__jinja_template__")
        # Where Jinja has rewritten a traceback, the line is the template's own already.
        if (template or "__jinja_exception__" in frame.f_globals) and not Path(file).is_relative_to(
            _BUILT_IN
        ):
            yield place_in(file, template.get_corresponding_lineno(line) if template else line)


@contextmanager
def located(variables: Callable[[], Iterable[str]] = tuple) -> Iterator[None]:
    """Turn whatever goes wrong in a user's template into an error with its file and line."""
    try:
        yield
    except (MistakeError, MemoryError):
        raise
    except jinja2.TemplateSyntaxError as error:
        line = "".join((error.source or "").splitlines()[error.lineno - 1 : error.lineno])
        place = place_in(error.filename or "", error.lineno)
        raise MistakeError(place, _jinja_problem(error.message or "", line)) from error
    except Exception as error:
        lines = list(_users_lines(traceback.walk_tb(error.__traceback__)))
        if not lines:
            raise
        raise MistakeError(lines[-1], _problem(error, variables)) from error


def _jinja_problem(message: str, line: str = "") -> str:
    if absent := re.match(r"No filter named '(\w+)'", message):
        return str(unknown("filter", absent[1], [*FILTERS, *jinja2.filters.FILTERS]))
    advice = [words for sign, words in _NOT_JINJA.items() if re.search(sign, message)]
    if re.search(r"(?<!\\)\blambda\b.*:", line):
        advice = ["Jinja has no lambda: use a column's own methods, or data.eval()."]
    return " ".join([f"Bad Jinja: {message.rstrip('.')}.", *advice])


def _problem(error: Exception, variables: Callable[[], Iterable[str]]) -> str:
    if isinstance(error, UnknownVariableError):
        return str(unknown("variable or function", error.message, variables()))
    if isinstance(error, jinja2.TemplateNotFound):
        return f"There is no template {quoted(error.name)}."
    if isinstance(error, MvreportError | jinja2.UndefinedError):
        return str(error)
    if isinstance(error, jinja2.TemplateRuntimeError):
        return _jinja_problem(str(error))
    return f"{type(error).__name__}: {visible(str(error))}"
