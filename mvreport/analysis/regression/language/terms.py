"""What a model is made of: variables, the factors computed from them, terms and coefficients."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from mvreport.analysis.regression.language.bases import Basis
from mvreport.analysis.regression.language.expressions import bare
from mvreport.analysis.regression.language.syntax import Node

INTERCEPT = "Intercept"
NameOf = Callable[[str], str]
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Variable:
    """A column among the predictors, over the rows used."""

    name: str
    kind: str
    """`number`, `binary` (numbers 0 and 1), `category` or `date` (counted in days from 1970)."""
    typical: float | str
    """The mean, or the commonest value of a category or a binary variable."""
    levels: tuple[str, ...] = ()
    """Those that have rows."""
    reference: str | None = None
    low: float | None = None
    high: float | None = None
    sd: float | None = None
    partners: tuple[str, ...] = ()
    """The variables that share a term with it."""
    curved: bool = False
    """Whether it enters through anything but a straight line or its own levels."""
    simple: bool = True
    """Whether it enters once, alone and untransformed."""


@dataclass(frozen=True)
class Factor:
    """One expression of a formula, such as `race`, `log(lwt)` or `poly(age, 2)`."""

    expression: Node
    transform: str | None = None
    """A function's name, or `raw_poly`, `power`, `multiple`, `condition` or `expression`."""
    constant: float | None = None
    """The exponent or the multiplier."""
    levels: tuple[str, ...] = ()
    reference: str | None = None
    empty_levels: tuple[str, ...] = ()
    basis: Basis | None = None

    @property
    def degrees(self) -> range:
        """The numbers of the columns of a polynomial or a spline; else none."""
        return range(1, self.basis.size + 1 if self.basis and self.transform != "scale" else 1)

    @cached_property
    def variables(self) -> tuple[str, ...]:
        return self.expression.columns

    @property
    def label(self) -> str:
        return self.labelled(str)

    def labelled(self, name_of: NameOf, degree: int | None = None) -> str:
        node = bare(self.expression)
        if self.transform == "factor":
            return bare(node.arguments[0]).written(name_of)
        if self.transform == "power" and self.constant and self.constant > 1 and self.constant % 1 == 0:
            return _raised(node.arguments[0], int(self.constant), name_of)
        if self.transform == "raw_poly" and degree:
            return _raised(node.arguments[0], degree, name_of)
        if self.degrees:
            subject, part = node.arguments[0].written(name_of), "spline" if node.calls("ns") else "degree"
            return (
                f"{subject}: {part} {degree}" if degree else f"{node.value}({subject}, {len(self.degrees)})"
            )
        return node.written(name_of)


def _raised(base: Node, power: int, name_of: NameOf) -> str:
    written = base.written(name_of)
    if base.operator not in ("column", "call", "("):
        written = f"({written})"
    return written if power == 1 else written + str(power).translate(_SUPERSCRIPTS)


@dataclass(frozen=True)
class Term:
    label: str
    factors: tuple[Factor, ...]
    contrasts: tuple[bool, ...]
    """For each factor, whether its reference level is left out."""

    @cached_property
    def variables(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for factor in self.factors for name in factor.variables))

    def labelled(self, name_of: NameOf) -> str:
        return " × ".join(factor.labelled(name_of) for factor in self.factors)

    def parts(self) -> list[list["Part"]]:
        """The columns that each factor brings to the product."""
        return [_parts(*pair) for pair in zip(self.factors, self.contrasts, strict=True)]


@dataclass(frozen=True)
class Part:
    """A factor's share in one coefficient: a level, a column of a polynomial or spline, or just its value."""

    factor: Factor
    level: str | None = None
    reference: str | None = None
    degree: int | None = None

    def labelled(self, name_of: NameOf, alone: bool) -> str:
        name = self.factor.labelled(name_of, self.degree)
        if self.level is None or (self.factor.transform == "condition" and self.level == "True"):
            return name
        return level_label(name, self.level, self.reference if alone else None)


def level_label(name: str, level: str, reference: str | None) -> str:
    return f"{name}: {level}" if reference is None else f"{name}: {level} (vs {reference})"


def _parts(factor: Factor, contrast: bool) -> list[Part]:
    if factor.levels:
        reference = factor.reference if contrast else None
        return [Part(factor, level, reference) for level in factor.levels if level != reference]
    return [Part(factor, degree=degree) for degree in factor.degrees] or [Part(factor)]


@dataclass(frozen=True)
class Coefficient:
    label: str
    term: Term | None = None
    """None for the intercept."""
    parts: tuple[Part, ...] = ()

    @property
    def variables(self) -> tuple[str, ...]:
        return self.term.variables if self.term else ()

    def labelled(self, name_of: NameOf) -> str:
        return " × ".join(part.labelled(name_of, len(self.parts) == 1) for part in self.parts) or INTERCEPT


@dataclass(frozen=True)
class Alias:
    """Why a coefficient cannot be estimated."""

    cause: str
    """`empty_level`, `empty_cell`, `constant` or `collinear`."""
    sources: tuple[str, ...] = ()
    """The coefficients whose columns combine to give its column."""


@dataclass(frozen=True)
class Outcome:
    """The left side of the formula, and the columns that say how much each row counts."""

    label: str
    columns: tuple[str, ...]
    transform: str | None = None
    event: str | None = None
    non_event: str | None = None
    trials: str | None = None
    exposure: str | None = None
    frequency_weights: str | None = None
    precision_weights: str | None = None
    offsets: tuple[str, ...] = ()
