"""A first write-up for an analysis, to edit."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import pandas as pd
import yaml
from markupsafe import Markup

import mvreport
from mvreport.analysis.result import Result
from mvreport.errors import MvreportError
from mvreport.exhibits.catalog import catalog_of
from mvreport.reporting.composer import Composer
from mvreport.reporting.files import write_files
from mvreport.reporting.markup import plain
from mvreport.reporting.theme import theme_for
from mvreport.reporting.writeups.fingerprints import relative_name


@dataclass(frozen=True)
class Call:
    """A call of a public function, which can be run now or written into a write-up."""

    DATA: ClassVar[object] = object()
    function: str
    arguments: Sequence[object]
    options: Mapping[str, object]

    def run(self, data: pd.DataFrame) -> Result:
        values = [
            data if each is self.DATA else each.run(data) if isinstance(each, Call) else each
            for each in self.arguments
        ]
        result: Result = getattr(mvreport, self.function)(*values, **self.options)
        return result

    def __str__(self) -> str:
        named = (f"{name}={_written(value)}" for name, value in self.options.items())
        return f"{self.function}({', '.join([*map(_written, self.arguments), *named])})"


def _written(value: object) -> str:
    if value is Call.DATA:
        return "data"
    # JSON's strings, numbers, lists and booleans are also Jinja's.
    return str(value) if isinstance(value, Call) else json.dumps(value, ensure_ascii=False)


def scaffold(path: Path, result: Result, call: Call, data: Path, reading: Mapping[str, object]) -> None:
    """Write the write-up that gives `result`. It never replaces a file."""
    if path.suffix != ".md":
        raise MvreportError(f"A write-up's name ends in .md, unlike {path}.")
    if path.exists():
        raise MvreportError(f"{path} exists already. Choose another name with -o.")
    theme = theme_for()
    location = relative_name(data.absolute(), path.absolute().parent)
    matter = {
        "title": plain(Composer(theme).wording(result, "title")),
        "data": {"path": location, **reading} if reading else location,
    }
    text = theme.prose.get_template("reports/new.md").render(
        front_matter=Markup(
            yaml.safe_dump(matter, sort_keys=False, allow_unicode=True, width=10_000).strip()
        ),
        name="fit" if result.kind == "regression" else "result",
        call=Markup(str(call)),
        exhibits=catalog_of(result).names(result),
        rows=result.origin.rows_used,
    )
    write_files({path: (text + "\n").encode()})
