"""A user's Markdown file, with its data, as a document."""

import inspect
import math
import os
import re
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd
import yaml
from jinja2 import nodes
from markupsafe import Markup

import mvreport
from mvreport.analysis.result import Result
from mvreport.errors import MvreportError, checked_call, find_name, quoted, unknown
from mvreport.exhibits.model import FULL_WIDTH
from mvreport.reading import Source, annotate, annotations, read, source_of
from mvreport.reporting.composer import Composer, name_results, sources_of, versions
from mvreport.reporting.document import Document, Place
from mvreport.reporting.figures import blank_canvas, house_style
from mvreport.reporting.markup import all_tokens, escape
from mvreport.reporting.mistakes import MistakeError, located, place_in
from mvreport.reporting.theme import Theme
from mvreport.reporting.writeups.embedded import image_files, require_images, require_maths
from mvreport.reporting.writeups.front_matter import DataFile, split_front_matter

ANALYSES = (
    "lm", "logit", "glm", "compare", "from_statsmodels", "pca", "pcr", "pca_classify",
    "scale", "confusion", "describe", "correlation",
)  # fmt: skip
_PYTHON = (abs, all, any, enumerate, float, int, len, list, max, min, round, sorted, str, sum, zip)
_OWN_TITLE = re.compile(r"\s*# (.+)")


class WriteUp:
    def __init__(self, path: Path, theme: Theme) -> None:
        self.path, self._theme = path, theme
        self.inputs = [path, *theme.own_files()]
        """Every file that the document depends on. It grows as the text is rendered."""
        self.matter, self._text = split_front_matter(_text_of(path), path)
        self._sources: list[Source | None] = []
        self._styling = ExitStack()
        self._composer = Composer(theme)

    def use_data(self, name: str | None, path: Path) -> bool:
        """Read another file for the named table, or for the only one. False where there is no such table."""
        files = self.matter.data
        if name is None and len(files) > 1:
            raise MistakeError(
                place_in(self.path), f"Say which table the file replaces, as in {next(iter(files))}=FILE."
            )
        if name is not None and name not in files:
            return False
        name = name or next(iter(files), "data")
        files[name] = replace(files.get(name, DataFile(path, {}, place_in(self.path))), path=path)
        return True

    def use_parameter(self, name: str, value: object) -> bool:
        """Text, as from the command line, takes the kind of the default. False for an unknown name."""
        if name not in self.matter.params:
            return False
        default = self.matter.params[name]
        if isinstance(value, str) and not isinstance(default, str):
            value = _parsed_like(default, value, name, self.path)
        self.matter.params[name] = value
        return True

    def document(self) -> Document:
        composer = self._composer
        context = {**self._functions(), "params": self.matter.params, **self._tables()}
        loader = _Loader(self, self._text, self._theme.prose.loader)
        environment = self._theme.prose.overlay(loader=loader, bytecode_cache=None)  # no copy of users' text
        environment.globals = {**environment.globals, **context}
        with located(lambda: [*context, *_assigned(environment, self._text)]):
            with self._styling:
                module = environment.get_template(self.path.name).make_module()
            named = {name: value for name, value in vars(module).items() if not name.startswith("_")}
            results = name_results(_results_among(named), composer.shown_results)
            sources = sources_of(results.values(), self._sources)
            title, body = self._title_and_body(str(module))
            layout = composer.macros("reports/layout.md")
            if false := [claim for claim in composer.claims if not claim.holds]:
                body = str(layout.false_claims(false)) + body
            body += str(layout.provenance(sources, results, composer.claims, self.matter.params, versions()))
            tokens = all_tokens(body)
            images = image_files(tokens, self.path.parent)
            self.inputs += images.values()
            require_images(images, self._place_of)
            require_maths(tokens, self._place_of)
            return composer.document(
                title,
                str(layout.byline(self.matter.author, self.matter.date)).strip(),
                body,
                results,
                sources,
                values={name: value for name, value in named.items() if isinstance(value, Real)},
                parameters=self.matter.params,
                images=images,
            )

    def _title_and_body(self, body: str) -> tuple[str, str]:
        if self.matter.title is None and (own := _OWN_TITLE.match(body)):
            return own[1], body[own.end() :]
        return str(escape(self.matter.title or self.path.stem)), body

    def _functions(self) -> dict[str, Any]:
        composer = self._composer
        return {
            **{name: self._analysis(name) for name in ANALYSES},
            **composer.functions,
            "expect": checked_call(composer.expect),
            "facts": composer.facts,
            "findings": lambda caller: composer.callout(
                "findings", Markup(inspect.cleandoc("\n" + caller()))
            ),
            "figure": self._figure,
            "read": lambda path, **options: self._read(self.path.parent / path, options),
            "source": source_of,
            "np": np,
            "pd": pd,
            **{each.__name__: each for each in _PYTHON},
        }

    def _analysis(self, name: str) -> Callable[..., Result]:
        def call(*args: Any, **kwargs: Any) -> Result:
            function: Callable[..., Result] = getattr(mvreport, name)
            order = list(inspect.signature(function).parameters)
            if "data" in kwargs:
                kwargs["data"] = self._loaded(kwargs["data"])
            given = [
                self._loaded(each) if order[at : at + 1] == ["data"] else each for at, each in enumerate(args)
            ]
            return function(*given, **kwargs)

        call.__name__ = name
        return call

    def _loaded(self, data: Any) -> Any:
        if isinstance(data, str):
            return self._read(self.path.parent / data, {})
        # Labels are put on again, since a merge or a summary drops them and the text may add columns.
        return self._annotated(data.copy(deep=False)) if isinstance(data, pd.DataFrame) else data

    def _annotated(self, frame: pd.DataFrame) -> pd.DataFrame:
        for what, written in (("labels", self.matter.labels), ("units", self.matter.units)):
            found = {_column_for(name, frame.columns) or name: each.text for name, each in written.items()}
            annotate(frame, what, found)
        self._composer.labels |= annotations(frame, "labels")
        return frame

    def _figure(self, width: float = FULL_WIDTH, height: float = 3.4) -> Any:
        self._styling.enter_context(house_style())
        return blank_canvas(width, height)

    def _read(self, path: Path, options: Mapping[str, Any]) -> pd.DataFrame:
        self.inputs.append(path)
        frame = read(path, **options)
        self._sources.append(source_of(frame))
        return self._annotated(frame)

    def _tables(self) -> dict[str, pd.DataFrame]:
        tables = {}
        for name, file in self.matter.data.items():
            try:
                tables[name] = self._read(file.path, file.options)
            except MvreportError as error:
                raise MistakeError(file.place, str(error)) from error
        for name, written in (*self.matter.labels.items(), *self.matter.units.items()):
            if any(_column_for(name, table.columns) for table in tables.values()):
                continue
            if name not in self._text:
                columns = [column for table in tables.values() for column in table]
                raise MistakeError(written.place, str(unknown("column", name, columns)))
        return tables

    def _place_of(self, rendered: str) -> Place:
        """The line that has the longest opening of this text, whose rest Jinja may have filled in."""
        openings = (rendered[:length] for length in range(len(rendered), 0, -1))
        at = next((self._text.index(each) for each in openings if each in self._text), None)
        return place_in(self.path, None if at is None else self._text.count("\n", 0, at) + 1)


class _Loader(jinja2.BaseLoader):
    """The write-up and whatever it includes from its own folder, then the theme's templates."""

    def __init__(self, writeup: WriteUp, text: str, theme: Any) -> None:
        self._writeup, self._text, self._theme = writeup, text, theme

    def get_source(self, environment: jinja2.Environment, template: str) -> Any:
        path = self._writeup.path.parent / template
        if path == self._writeup.path:
            return self._text, os.fspath(path), None
        if not path.is_file():
            return self._theme.get_source(environment, template)
        self._writeup.inputs.append(path)
        return _text_of(path), os.fspath(path), None


def _text_of(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise MistakeError(place_in(path, line), "This is not UTF-8 text. Save the file as UTF-8.") from error
    except OSError as error:
        raise MistakeError(place_in(path), f"{error.strerror}.") from error


def _column_for(name: str, columns: Any) -> str | None:
    try:
        return find_name(name, columns)
    except MvreportError:
        return None


def _assigned(environment: jinja2.Environment, text: str) -> list[str]:
    return [name.name for name in environment.parse(text).find_all(nodes.Name) if name.ctx != "load"]


def _results_among(named: Mapping[str, Any]) -> dict[str, Result]:
    results = {}
    for name, value in named.items():
        members = (
            value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else []
        )
        results.update({f"{name}[{key}]": each for key, each in members if isinstance(each, Result)})
        if isinstance(value, Result):
            results[name] = value
    return results


def _parsed_like(default: object, text: str, name: str, path: Path) -> object:
    try:
        if isinstance(default, int | float) and not isinstance(default, bool):
            number = float(text)
            return (
                int(number)
                if math.isfinite(number) and number.is_integer() and isinstance(default, int)
                else number
            )
        value = yaml.safe_load(text)
        if default is None or isinstance(value, type(default)):
            return value
    except (ValueError, yaml.YAMLError):
        pass
    raise MistakeError(
        place_in(path), f"The parameter {name} must be like {quoted(default)}, not {quoted(text)}."
    )
