"""The exhibits that each kind of result offers, by name.

The module `mvreport.exhibits.<kind>` has `EXHIBITS`, a `Catalog`, and `facts(result)`, which
gathers what the sentences in `templates/reports/<kind>` need beyond the result itself.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from numbers import Integral
from typing import Any, TypeVar

from mvreport.analysis.result import Result
from mvreport.errors import MvreportError, checked_call, quoted, unknown
from mvreport.exhibits.model import Exhibit

Maker = TypeVar("Maker", bound=Callable[..., Exhibit])


@dataclass
class Catalog:
    _entries: dict[str, tuple[Callable[..., Exhibit], Callable[[Any], object]]] = field(default_factory=dict)

    def add(self, when: Callable[[Any], object] = lambda result: True) -> Callable[[Maker], Maker]:
        """Offer the decorated function under its own name, for the results that `when` accepts."""

        def register(maker: Maker) -> Maker:
            self._entries[maker.__name__] = (maker, when)
            return maker

        return register

    def offers(self, result: Result, name: str) -> bool:
        return name in self._entries and bool(self._entries[name][1](result))

    def names(self, result: Result) -> list[str]:
        return [name for name in self._entries if self.offers(result, name)]

    def make(self, result: Result, name: str, **options: Any) -> Exhibit:
        if name not in self._entries:
            raise unknown("exhibit", name, self.names(result))
        if not self.offers(result, name):
            offered = ", ".join(self.names(result))
            raise MvreportError(
                f"The exhibit {quoted(name)} does not apply to this result. It has: {offered}."
            )
        return made_with(self._entries[name][0], result, options)


def made_with(maker: Callable[..., Exhibit], subject: object, options: Mapping[str, Any]) -> Exhibit:
    """An exhibit from a user's options, each checked against its name and, for a count, its type."""
    kinds = {name: each.annotation for name, each in inspect.signature(maker).parameters.items()}
    for name, value in options.items():
        kind, least = kinds.get(name), 0 if name in ("decimals", "labels") else 1
        is_count = kind is int or (kind == int | None and value is not None)
        if is_count and not (isinstance(value, Integral) and int(value) >= least):
            raise MvreportError(f"{name} must be a whole number from {least}, not {quoted(value)}.")
    return checked_call(maker)(subject, **options)


def catalog_of(result: Result) -> Catalog:
    catalog: Catalog = import_module(f"mvreport.exhibits.{result.kind}").EXHIBITS
    return catalog


def facts_of(result: Result) -> object:
    return import_module(f"mvreport.exhibits.{result.kind}").facts(result)
