"""The templates in use: the built-in ones, under any that a folder of the user's replaces."""

from contextlib import suppress
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import jinja2
from jinja2.bccache import Bucket

from mvreport.errors import MvreportError, quoted, unknown
from mvreport.reporting.prose import ProseEnvironment


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Compiling a report's templates takes a fifth of a short run. Jinja keeps them in a private folder."""

    def get_source_checksum(self, source: str) -> str:
        return super().get_source_checksum(f"{_compiler_stamp()}{source}")

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


@cache
def _compiler_stamp() -> int:
    """Changes when Jinja, or our dialect of it, is reinstalled or edited."""
    return sum(
        path.stat().st_mtime_ns for path in [Path(jinja2.__file__), *Path(__file__).parent.glob("*.py")]
    )


class Theme:
    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._built_in = jinja2.PackageLoader("mvreport.templates", ".")
        own = [jinja2.FileSystemLoader(folder, encoding="utf-8-sig")] if folder else []
        self._loader = jinja2.ChoiceLoader([*own, self._built_in])
        self._compiled = None
        with suppress(OSError, RuntimeError):  # there is no folder that is safe to use
            self._compiled = None if folder else _CompiledTemplates(pattern="mvreport-%s.cache")

    @cached_property
    def prose(self) -> jinja2.Environment:
        """For templates that write Markdown."""
        return ProseEnvironment(self._loader, self._compiled)

    @cached_property
    def html(self) -> jinja2.Environment:
        return jinja2.Environment(
            loader=self._loader,
            bytecode_cache=self._compiled,
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )

    def macros(self, name: str, **context: Any) -> Any:
        environment = self.html if name.endswith(".html") else self.prose
        return environment.get_template(name).make_module(context)

    def text(self, name: str) -> str:
        """A file that is not a template, such as the stylesheet."""
        return self._loader.get_source(self.html, name)[0]

    def own_files(self) -> list[Path]:
        found = sorted(self.folder.rglob("*")) if self.folder else []
        return [path for path in found if path.is_file() and not path.name.startswith(".")]

    def require_effect(self) -> None:
        """A misplaced override would otherwise be ignored in silence."""
        if self.folder is None:
            return
        if not self.folder.is_dir():
            raise MvreportError(f"There is no templates folder {quoted(self.folder)}.")
        known = [name for name in self._built_in.list_templates() if "__" not in name]
        own = [path.relative_to(self.folder).as_posix() for path in self.own_files()]
        if own and not set(own) & set(known):
            raise MvreportError(
                f"Nothing in {self.folder} replaces a template. {unknown('template', own[0], known)}"
            )


_theme = cache(Theme)
forget_themes = _theme.cache_clear


def theme_for(folder: str | PathLike[str] | None = None) -> Theme:
    theme = _theme(None if folder is None else Path(folder).absolute())
    theme.require_effect()
    return theme
