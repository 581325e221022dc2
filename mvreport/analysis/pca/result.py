"""The result of a principal component analysis."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mvreport.analysis.columns import Floats, complete_rows
from mvreport.analysis.pca.components import Components
from mvreport.analysis.pca.outliers import Limits, distances
from mvreport.analysis.pca.selection import (
    Positions,
    incomplete_columns,
    is_measure,
    numbers,
    result_index,
)
from mvreport.analysis.pca.supplementary import Groups, correlate
from mvreport.errors import MvreportError, checked_call, find_name
from mvreport.reading import as_frame

MOST_STORED_CELLS = 5000
"""A larger table is left out of the JSON, which is meant to be read and kept under version control."""


@dataclass(frozen=True, eq=False, repr=False)
class PCA(Components):
    """The components, and where the rows lie on them. See `mvreport.pca`."""

    kind: ClassVar[str] = "pca"
    stored: ClassVar[tuple[str, ...]] = (
        *("scaled", "rule", "rotation", "level", "seed", "left_out", "statistics", "kmo", "centre", "scale"),
        *("correlations", "eigenvalues", "explained", "cumulative", "rules", "eigenvectors", "loadings"),
        *(
            "kept_loadings",
            "communalities",
            "rotated_loadings",
            "rotated_variances",
            "component_correlations",
        ),
        *("eigenvalue_intervals", "loading_intervals", "scores", "rotated_scores", "outlier_limits"),
        *("odd_rows", "groups", "supplementary_loadings", "supplementary_scores"),
    )

    def stored_names(self) -> Iterable[str]:
        def fits(name: str) -> bool:
            if name == "correlations":  # too large even to form, for a wide table
                return len(self.variables) ** 2 <= MOST_STORED_CELLS
            value = getattr(self, name)
            return value is not None and getattr(value, "size", 0) <= MOST_STORED_CELLS

        return [name for name in self.stored if fits(name)]

    @property
    def row_labels(self) -> pd.Index:
        """What a report calls each row of `scores`: its name, its ID, or its number from 1."""
        return self.selection.row_labels[self.selection.active]

    def _score_table(self, values: Floats, index: pd.Index) -> pd.DataFrame:
        scores = self.decomposition.project(values, self.kept)
        return pd.DataFrame(scores, index, self.names[: self.kept], copy=False)

    @cached_property
    def scores(self) -> pd.DataFrame:
        return self._score_table(self.selection.values, self.selection.index[self.selection.active])

    @cached_property
    def rotated_scores(self) -> pd.DataFrame | None:
        return self._rotated and self.rotate_scores(self.scores)

    def rotate_scores(self, scores: pd.DataFrame) -> pd.DataFrame:
        """Scores, such as those from `transform`, on the rotated components, which have variance 1."""
        if self._rotated is None:
            raise MvreportError('This PCA is not rotated. Give it rotation="varimax" or "promax".')
        standardised = self._kept_scores(scores)[0] / np.sqrt(self.decomposition.eigenvalues[: self.kept])
        return pd.DataFrame(self._rotated.scores(standardised), scores.index, self.rotated_names)

    @property
    def row_contributions(self) -> pd.DataFrame:
        """The share of a component's variance that comes from each row."""
        return self.contributions_at(slice(None))

    def contributions_at(self, positions: Positions) -> pd.DataFrame:
        return self.scores.iloc[positions] ** 2 / (
            (self.decomposition.n - 1) * self.decomposition.eigenvalues[: self.kept]
        )

    @property
    def row_cos2(self) -> pd.DataFrame:
        """The share of a row's squared distance from the centre that lies along each component."""
        return self.cos2_at(slice(None))

    def cos2_at(self, positions: Positions) -> pd.DataFrame:
        squares = self.scores.iloc[positions] ** 2
        return squares.div(squares.sum(axis=1).to_numpy() + self.outliers["q"].to_numpy()[positions], axis=0)

    def _distance_table(self, values: Floats, index: pd.Index) -> pd.DataFrame:
        t2, q = distances(self.decomposition, values, self.kept)
        return pd.DataFrame({"t2": t2, "q": q}, index, copy=False)

    @cached_property
    def outliers(self) -> pd.DataFrame:
        """Hotelling's T² (`t2`) and the squared reconstruction error (`q`) of every active row."""
        return self._distance_table(self.selection.values, self.scores.index)

    @cached_property
    def outlier_limits(self) -> Limits:
        return Limits.of(self.decomposition, self.kept, 1 - self.level)

    @cached_property
    def extreme_limits(self) -> Limits:
        """Limits that allow for the number of rows and for there being two of them (Bonferroni's)."""
        return Limits.of(self.decomposition, self.kept, (1 - self.level) / (2 * self.decomposition.n))

    @cached_property
    def odd_positions(self) -> NDArray[np.intp]:
        """Among the rows of `scores`, those of `odd_rows`."""
        excess = self.outlier_limits.excess(self.outliers)
        beyond = np.flatnonzero(excess > 1)
        extremity = self.extreme_limits.excess(self.outliers.iloc[beyond])
        return beyond[np.lexsort((-excess[beyond], extremity <= 1))[:10]]

    @cached_property
    def odd_rows(self) -> pd.DataFrame:
        """By label, the ten rows that are farthest beyond either limit, the `extreme` ones first.

        `contribution` is the row's largest to any kept component, and `component` says which.
        """
        positions = self.odd_positions
        odd = self.outliers.iloc[positions].set_axis(self.row_labels[positions])
        shares = self.contributions_at(positions).to_numpy()
        return odd.assign(
            extreme=self.extreme_limits.excess(odd) > 1,
            component=[self.names[at] for at in shares.argmax(axis=1)],
            contribution=shares.max(axis=1),
        )

    # What did not shape the axes

    def column(self, name: str) -> pd.Series:
        """A column of the table, for the rows of `scores`."""
        frame = self.selection.frame
        return frame[find_name(name, frame.columns)].iloc[self.selection.active]

    @cached_property
    def groups(self) -> dict[str, Groups]:
        """For `group` and each supplementary category: sizes, mean scores and η²."""
        others = [name for name in self.supplementary_columns if not is_measure(self.column(name).dtype)]
        names = [self.group, *others] if self.group else others
        return {name: Groups.of(self.column(name), self.scores) for name in names}

    @property
    def eta_squared(self) -> pd.Series | None:
        return self.groups[self.group].eta_squared if self.group else None

    def correlate_supplementary(self, scores: pd.DataFrame) -> pd.DataFrame:
        names = [name for name in self.supplementary_columns if is_measure(self.column(name).dtype)]
        values = numbers(self.selection.frame, names)[self.selection.active]
        return pd.DataFrame(correlate(values, scores.to_numpy()), names, scores.columns)

    @cached_property
    def supplementary_loadings(self) -> pd.DataFrame:
        return self.correlate_supplementary(self.scores)

    @cached_property
    def supplementary_values(self) -> pd.DataFrame:
        rows = self.selection.supplementary
        values = numbers(self.selection.frame.iloc[rows], self.selection.variables)
        return pd.DataFrame(values, self.selection.row_labels[rows], self.variables)

    @property
    def supplementary_scores(self) -> pd.DataFrame:
        return self._score_table(self.supplementary_values.to_numpy(), self.supplementary_values.index)

    @property
    def supplementary_outliers(self) -> pd.DataFrame:
        return self._distance_table(self.supplementary_values.to_numpy(), self.supplementary_values.index)

    @property
    def supplementary_limits(self) -> Limits:
        return Limits.of_new_rows(self.decomposition, self.kept, 1 - self.level)

    @checked_call
    def transform(self, new: Any) -> pd.DataFrame:
        """Scores of new rows on the kept components. A row with a missing value has missing scores."""
        frame = as_frame(new)
        values = _columns_of(frame, new, self.selection.variables)
        return self._score_table(values, result_index(frame, self.selection.labels))

    @checked_call
    def inverse_transform(self, scores: Any) -> pd.DataFrame:
        """The rows, in their original units, that these scores on the kept components stand for."""
        values, index = self._kept_scores(scores)
        axes = self.decomposition
        rebuilt = values @ axes.eigenvectors[:, : self.kept].T * axes.divisors + axes.centre
        return pd.DataFrame(rebuilt, index, self.selection.variables, copy=False)

    def _kept_scores(self, scores: Any) -> tuple[Floats, pd.Index]:
        frame = as_frame(scores)
        return _columns_of(frame, scores, list(self.names[: self.kept])), frame.index


def _columns_of(frame: pd.DataFrame, given: Any, wanted: list[str]) -> Floats:
    """Columns by name, or by position if a bare array was given."""
    if isinstance(given, np.ndarray) and given.dtype.names is None:
        if frame.shape[1] != len(wanted):
            raise MvreportError(f"The array needs {len(wanted):,} columns, but has {frame.shape[1]:,}.")
        names = list(frame.columns)
    else:
        names = [find_name(name, frame.columns) for name in wanted]
    values = numbers(frame, names)
    if np.isinf(values).any():
        complete_rows(frame, incomplete_columns(values, names))
    return values
