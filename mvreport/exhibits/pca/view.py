"""The components that an exhibit shows, rotated or not, behind one interface."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mvreport.analysis.columns import Floats
from mvreport.analysis.levels import level_name
from mvreport.analysis.pca import PCA
from mvreport.errors import MvreportError, quoted
from mvreport.exhibits import formats, style
from mvreport.exhibits.catalog import Catalog

EXHIBITS = Catalog()

STRONG, WEAK = 0.5, 0.3
"""Loadings from the first are used to describe a component, and those below the second are muted."""
MOST_SHOWN, MOST_OF_MANY = 8, 6
MOST_VARIABLES, SOME_VARIABLES = 40, 20
"""A table has every variable up to the first number, and otherwise the second number of them."""
Components = int | str | Iterable[int | str] | None


@dataclass(frozen=True, eq=False)
class View:
    result: PCA
    positions: list[int]
    rotated: bool

    @classmethod
    def of(
        cls,
        result: PCA,
        components: Components = None,
        *,
        most: int = MOST_SHOWN,
        rotated: bool | None = False,
    ) -> "View":
        """These components, by number from 1 or by name; by default up to `most` leading ones.

        With `rotated=None`, they are the rotated ones if there are any and enough of them.
        """
        if components is None:
            components = range(1, min(leading(result), most) + 1)
        single = isinstance(components, str) or not isinstance(components, Iterable)
        wanted: list[Any] = [components] if single else [*components]  # type: ignore[misc]
        if rotated is None:
            rotated = result.rotation is not None and all(
                each in result.rotated_names or each in range(result.kept + 1) for each in wanted
            )
        if rotated and result.rotation is None:
            raise MvreportError('This PCA is not rotated. Give it rotation="varimax" or "promax".')
        names = result.rotated_names if rotated else result.names[: result.decomposition.rank]
        positions = [_position(each, names) for each in wanted]
        if not positions or len(set(positions)) < len(positions):
            raise MvreportError(f"components must name different components, not {quoted(components)}.")
        return cls(result, positions, rotated)

    @classmethod
    def plane(cls, result: PCA, components: Components, rotated: bool | None) -> "View":
        view = cls.of(result, components, rotated=rotated)
        if len(view.positions) != 2:
            raise MvreportError(f"components must be a pair, such as (1, 3), not {quoted(components)}.")
        return view

    @cached_property
    def loadings(self) -> pd.DataFrame:
        source: Any = self.result.rotated_loadings if self.rotated else self.result.loadings
        return source.iloc[:, self.positions]

    @property
    def oblique(self) -> bool:
        return self.rotated and self.result.rotation == "promax" and self.result.kept > 1

    @property
    def names(self) -> list[str]:
        return list(self.loadings.columns)

    @cached_property
    def variances(self) -> pd.Series:
        variances: Any = self.result.rotated_variances
        return (variances if self.rotated else self.result.eigenvalues).iloc[self.positions]

    @property
    def shares(self) -> pd.Series:
        return self.variances / self.result.eigenvalues.sum()

    @property
    def titles(self) -> list[str]:
        return [f"{style.short(name, 36)} ({formats.percent(share)})" for name, share in self.shares.items()]

    @property
    def details(self) -> dict[str, Any]:
        dropped = [self.result.names[at] for at in self.positions if at >= self.result.kept]
        return {
            "components": self.names,
            "dropped": dropped,
            "rotated": self.rotated,
            "oblique": self.oblique,
        }

    def project(self, values: Floats) -> Floats:
        axes, kept = self.result.decomposition, self.result.kept
        if not self.rotated:
            return axes.project(values, self.positions)
        plain = pd.DataFrame(axes.project(values, kept), columns=self.result.names[:kept])
        return np.asarray(self.result.rotate_scores(plain).iloc[:, self.positions])

    @cached_property
    def scores(self) -> pd.DataFrame:
        result = self.result
        if max(self.positions) >= result.kept:
            return pd.DataFrame(self.project(result.selection.values), columns=self.names, copy=False)
        source: Any = result.rotated_scores if self.rotated else result.scores
        return source.iloc[:, self.positions]

    def outermost(self, most: int) -> NDArray[np.intp]:
        """The positions of the rows farthest from the centre, in standard deviations of each component."""
        weights = np.ones(len(self.names)) if self.rotated else 1 / self.variances.to_numpy()
        return largest(self.scores.to_numpy() ** 2 @ weights, max(most, 1))[:most]

    def variables(self, most: int | None = None, sort: bool = True) -> pd.Index:
        """The variables, grouped by the component that each loads on most and strongest first.

        Past `most`, the components take turns to contribute their strongest.
        """
        if most is None:
            most = MOST_VARIABLES if len(self.loadings) <= MOST_VARIABLES else SOME_VARIABLES
        sizes = self.loadings.abs().to_numpy().round(10)
        table = pd.DataFrame({"home": sizes.argmax(axis=1), "size": -sizes.max(axis=1)}, self.loadings.index)
        if len(table) > most:
            turns = pd.DataFrame(-sizes).rank(method="first").min(axis=1).to_numpy()
            table = table.iloc[np.sort(np.argsort(turns, kind="stable")[:most])]
        return table.sort_values(["home", "size"], kind="stable").index if sort else table.index


def leading(result: PCA) -> int:
    """How many components to show: those kept, or of many kept, a few that stand above the noise."""
    if result.kept <= MOST_SHOWN:
        return result.kept
    return int(np.clip(result.criteria.parallel, 2, MOST_OF_MANY))


def _position(component: object, names: tuple[str, ...]) -> int:
    if isinstance(component, Integral) and 1 <= int(component) <= len(names):
        return int(component) - 1
    if component not in names:
        raise MvreportError(
            f"components cannot include {quoted(component)}. Give a component's name, or its number "
            f"from 1 to {len(names):,}."
        )
    return names.index(component)


def largest(values: Floats, most: int) -> NDArray[np.intp]:
    """The positions of the largest values, largest first and ties in row order."""
    if len(values) > most:
        candidates = np.flatnonzero(values >= np.partition(values, -most)[-most])
    else:
        candidates = np.arange(len(values))
    return candidates[np.argsort(-values[candidates], kind="stable")[:most]]


def row_names(result: PCA, positions: Any) -> list[str]:
    """Labels, with the row's number where a label is missing or shared."""
    labels = result.row_labels
    names = label_texts(labels[positions])
    if labels.is_unique and not labels.hasnans:
        return names
    numbers = np.arange(1, result.origin.rows + 1)[result.selection.active][positions]
    return [
        f"row {number}" if absent else f"{name} (row {number})"
        for name, number, absent in zip(names, numbers, labels[positions].isna(), strict=True)
    ]


def label_texts(labels: Iterable[object]) -> list[str]:
    """Dates lose a time of day, or seconds, that none of them has."""
    texts = [level_name(label) for label in labels]
    for idle, ending in ((" 00:00:00", " 00:00:00"), (":00", r" \d\d:\d\d:00")):
        if all(re.search(f"{ending}$", text) for text in texts):
            return [text.removesuffix(idle) for text in texts]
    return texts


def rows_are_named(result: PCA) -> bool:
    return not pd.api.types.is_numeric_dtype(result.row_labels.dtype)


def row_stub(result: PCA) -> str:
    return result.origin.label(str(result.row_labels.name or "Row"))
