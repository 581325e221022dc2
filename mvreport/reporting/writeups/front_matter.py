"""The YAML at the top of a write-up."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from mvreport.errors import quoted, unknown
from mvreport.reporting.document import Place
from mvreport.reporting.mistakes import MistakeError, place_in

KEYS = ("title", "author", "date", "data", "labels", "units", "params")
_BLOCK = re.compile(r"---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Written:
    """Text exactly as typed, so that `no`, `2027-01-04` and `1.10` do not become YAML's types."""

    text: str
    place: Place


@dataclass(frozen=True)
class DataFile:
    path: Path
    options: dict[str, Any]
    place: Place


@dataclass
class FrontMatter:
    title: str | None = None
    author: str | None = None
    date: str | None = None
    data: dict[str, DataFile] = field(default_factory=dict)
    """By the variable that holds each table."""
    labels: dict[str, Written] = field(default_factory=dict)
    units: dict[str, Written] = field(default_factory=dict)
    params: dict[str, Any] = field(default_factory=dict)


def split_front_matter(text: str, path: Path) -> tuple[FrontMatter, str]:
    """The front matter, and the text with blank lines in its stead, so that line numbers hold."""
    if not re.match(r"---[ \t]*\n", text):
        return FrontMatter(), text
    block = _BLOCK.match(text)
    if block is None:
        raise MistakeError(place_in(path, 1), "The front matter has no closing line of three dashes.")
    try:
        root = yaml.compose("\n" + block[1], yaml.SafeLoader)
        matter = _Reader(path).front_matter(root) if root else FrontMatter()
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or getattr(error, "reason", "it cannot be parsed")
        advice = " Put text that holds a colon in quotes." if "mapping values" in problem else ""
        place = place_in(path, min(mark.line + 1, block[0].count("\n")) if mark else 1)
        raise MistakeError(place, f"Bad YAML: {problem}.{advice}") from error
    return matter, "\n" * block[0].count("\n") + text[block.end() :]


class _Reader:
    def __init__(self, path: Path) -> None:
        self.path = path

    def front_matter(self, root: yaml.Node) -> FrontMatter:
        matter = FrontMatter()
        for key, node in self.entries(root, "The front matter", KEYS).items():
            if key == "data":
                matter.data = self.data(node)
            elif key == "params":
                matter.params = {name: _typed(each) for name, each in self.entries(node, key).items()}
            elif key in ("labels", "units"):
                named = self.entries(node, key).items()
                setattr(
                    matter,
                    key,
                    {name: Written(self.text(each, name), self.place(each)) for name, each in named},
                )
            elif key == "author" and isinstance(node, yaml.SequenceNode):
                matter.author = ", ".join(self.text(each, key) for each in node.value)
            else:
                setattr(matter, key, self.text(node, key))
        return matter

    def data(self, node: yaml.Node) -> dict[str, DataFile]:
        if isinstance(node, yaml.ScalarNode) or "path" in self.entries(node, "data"):
            return {"data": self.data_file(node)}
        files = self.entries(node, "data")
        for name, each in files.items():
            if not name.isidentifier():
                raise MistakeError(self.place(each), f"{quoted(name)} must be a name such as cars or wave_2.")
        return {name: self.data_file(each) for name, each in files.items()}

    def data_file(self, node: yaml.Node) -> DataFile:
        entries = {"path": node} if isinstance(node, yaml.ScalarNode) else self.entries(node, "A data file")
        if "path" not in entries:
            raise MistakeError(self.place(node), "A data file needs a path.")
        path = self.path.parent / Path(self.text(entries.pop("path"), "path")).expanduser()
        return DataFile(path, {name: _as_typed(each) for name, each in entries.items()}, self.place(node))

    def entries(self, node: yaml.Node, what: str, allowed: tuple[str, ...] = ()) -> dict[str, yaml.Node]:
        if not isinstance(node, yaml.MappingNode):
            raise MistakeError(self.place(node), f"{what} must be lines of the form name: value.")
        entries = {}
        for key, value in node.value:
            name = self.text(key, "A name")
            if allowed and name not in allowed:
                raise MistakeError(self.place(key), str(unknown("front matter key", name, allowed)))
            if name in entries:
                raise MistakeError(self.place(key), f"{quoted(name)} is given twice.")
            entries[name] = value
        return entries

    def text(self, node: yaml.Node, what: str) -> str:
        if not isinstance(node, yaml.ScalarNode):
            raise MistakeError(self.place(node), f"{what} must be text. Put it in quotes.")
        return str(node.value).strip("\n")

    def place(self, node: yaml.Node) -> Place:
        return place_in(self.path, node.start_mark.line + 1)


def _typed(node: yaml.Node) -> Any:
    return yaml.constructor.SafeConstructor().construct_document(node)


def _as_typed(node: yaml.Node) -> Any:
    """Reading options arrive as text, as they do from the command line."""
    return yaml.constructor.BaseConstructor().construct_document(node)
