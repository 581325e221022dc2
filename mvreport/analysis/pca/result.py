"""The result of a principal component analysis."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from mvreport.analysis.columns import Floats, complete_rows, find_name
from mvreport.analysis.pca import bootstrap
from mvreport.analysis.pca.adequacy import Statistics, assess
from mvreport.analysis.pca.decomposition import MOST_COMPONENTS, Decomposition
from mvreport.analysis.pca.outliers import Limits, distances
from mvreport.analysis.pca.rotation import Rotated, rotate
from mvreport.analysis.pca.rules import RULES, Rules
from mvreport.analysis.pca.selection import Selection, incomplete_columns, is_measure, numbers, result_index
from mvreport.analysis.pca.supplementary import Groups, correlate
from mvreport.analysis.result import Origin, Result
from mvreport.errors import MvreportError, checked_call
from mvreport.reading import as_frame

MOST_STORED_VARIABLES = 100
"""Past this, matrices with a column for every variable or every component are not stored."""


@dataclass(frozen=True, eq=False, repr=False)
class PCA(Result):
    """Tables of variables have a row for each, and a column for each component. See `mvreport.pca`."""

    kind: ClassVar[str] = "pca"
    stored: ClassVar[tuple[str, ...]] = (
        *("scaled", "rule", "rotation", "level", "seed", "left_out", "statistics", "kmo", "centre", "scale"),
        *("correlations", "eigenvalues", "explained", "cumulative", "rules", "eigenvectors", "loadings"),
        *("communalities", "rotated_loadings", "rotated_variances", "component_correlations"),
        *("eigenvalue_intervals", "loading_intervals", "scores", "rotated_scores", "outlier_limits"),
        *("odd_rows", "groups", "supplementary_loadings", "supplementary_scores"),
    )

    origin: Origin
    selection: Selection
    decomposition: Decomposition
    criteria: Rules
    scaled: bool
    rule: str
    kept: int
    names: tuple[str, ...]
    """Of all the unrotated components."""
    rotation: str | None
    rotated_names: tuple[str, ...]
    group: str | None
    supplementary_columns: tuple[str, ...]
    level: float
    seed: int

    def stored_names(self) -> Iterable[str]:
        large = ("correlations", "eigenvectors") if len(self.variables) > MOST_STORED_VARIABLES else ()
        return [name for name in self.stored if name not in large and getattr(self, name) is not None]

    def failed_checks(self) -> tuple[str, ...]:
        checks = {
            "sampling adequacy": self.statistics.kmo < 0.5 - 1e-9,
            "correlation": self.statistics.bartlett_p > 0.05,
            "scale": self.dominant_variable is not None,
        }
        return tuple(name for name, failed in checks.items() if failed)

    # The axes

    @cached_property
    def variables(self) -> pd.Index:
        return pd.Index(self.selection.variables, name="variable")

    @property
    def left_out(self) -> dict[str, str]:
        """Columns not analysed, each as "not numeric", "counter", "empty" or "constant"."""
        return self.selection.left_out

    @property
    def centre(self) -> pd.Series:
        return pd.Series(self.decomposition.centre, self.variables, name="centre")

    @property
    def scale(self) -> pd.Series:
        """What each centred variable is divided by: its standard deviation, or 1."""
        return pd.Series(self.decomposition.divisors, self.variables, name="scale")

    @property
    def eigenvalues(self) -> pd.Series:
        return pd.Series(self.decomposition.eigenvalues, self.names, name="eigenvalue")

    @property
    def explained(self) -> pd.Series:
        return (self.eigenvalues / self.eigenvalues.sum()).rename("explained")

    @property
    def cumulative(self) -> pd.Series:
        return self.explained.cumsum().clip(upper=1).rename("cumulative")

    @cached_property
    def eigenvectors(self) -> pd.DataFrame:
        return pd.DataFrame(self.decomposition.eigenvectors, self.variables, self.names)

    @cached_property
    def loadings(self) -> pd.DataFrame:
        return pd.DataFrame(self.decomposition.loadings, self.variables, self.names)

    @property
    def squared_loadings(self) -> pd.DataFrame:
        """The share of a variable's variance that a component holds, also called its cos²."""
        return self.loadings**2

    @property
    def contributions(self) -> pd.DataFrame:
        """The share of a component's variance that comes from each variable."""
        return self.eigenvectors**2

    @property
    def communalities(self) -> pd.Series:
        return (self.loadings.iloc[:, : self.kept] ** 2).sum(axis=1).clip(upper=1).rename("communality")

    @property
    def uniquenesses(self) -> pd.Series:
        return (self.loadings.iloc[:, self.kept :] ** 2).sum(axis=1).rename("uniqueness")

    @property
    def correlations(self) -> pd.DataFrame:
        if len(self.variables) > MOST_COMPONENTS:
            raise MvreportError(
                f"The correlations of {len(self.variables):,} variables are too many to hold; the limit is "
                f"{MOST_COMPONENTS:,}. For some of them, multiply their rows of `loadings` by the transpose."
            )
        return (self.loadings @ self.loadings.T).clip(-1, 1)

    # Was it appropriate, how many, and how sure

    @cached_property
    def _adequacy(self) -> tuple[Statistics, Floats]:
        return assess(self.decomposition, self.kept)

    @property
    def statistics(self) -> Statistics:
        return self._adequacy[0]

    @property
    def kmo(self) -> pd.Series:
        return pd.Series(self._adequacy[1], self.variables, name="kmo")

    @property
    def variance_shares(self) -> pd.Series:
        """Each variable's share of the total variance, as analysed."""
        variances = self.decomposition.variances
        return pd.Series(variances / variances.sum(), self.variables, name="share")

    @property
    def dominant_variable(self) -> str | None:
        """One with more variance than all the others together, and over four times that of the next."""
        first, second = (largest := self.variance_shares.nlargest(2))
        return str(largest.index[0]) if first > max(0.5, 4 * second) else None

    @property
    def rules(self) -> pd.Series:
        """How many components each rule keeps. The elbow is NaN where the scree has none."""
        return pd.Series({rule: getattr(self.criteria, rule) for rule in RULES}, dtype=float, name="kept")

    @property
    def noise_eigenvalues(self) -> pd.Series:
        return pd.Series(self.criteria.noise, self.names, name="noise")

    @cached_property
    def _limits(self) -> tuple[Floats, Floats] | None:
        if self.decomposition.n < bootstrap.FEWEST_ROWS:
            return None
        return bootstrap.bootstrap(
            self.decomposition, self.selection.values, self.kept, self.level, self.seed
        )

    @property
    def eigenvalue_intervals(self) -> pd.DataFrame | None:
        if self._limits is None:
            return None
        low, high = np.minimum(self._limits[0], len(self.variables) if self.scaled else np.inf)
        return self.eigenvalues.iloc[: len(low)].to_frame("estimate").assign(ci_low=low, ci_high=high)

    @property
    def loading_intervals(self) -> pd.DataFrame | None:
        """A row for each (component, variable), for the leading kept components."""
        if self._limits is None:
            return None
        low, high = self._limits[1][..., : self.kept]
        columns = {"estimate": self.decomposition.loadings[:, : low.shape[1]], "ci_low": low, "ci_high": high}
        index = pd.MultiIndex.from_product([self.names[: low.shape[1]], self.variables])
        table = pd.DataFrame({name: each.T.ravel() for name, each in columns.items()}, index, dtype=float)
        return table.rename_axis(["component", "variable"])

    @property
    def close_pairs(self) -> list[tuple[str, str]]:
        """Neighbouring components whose eigenvalues are too close for their axes to be read apart."""
        positions = bootstrap.close_pairs(self.decomposition, self.kept)
        return [(self.names[at], self.names[at + 1]) for at in positions]

    # Rotation. Each of these is None without one.

    @cached_property
    def _rotated(self) -> Rotated | None:
        return rotate(self.decomposition.loadings[:, : self.kept], self.rotation) if self.rotation else None

    @property
    def rotated_loadings(self) -> pd.DataFrame | None:
        return self._rotated and pd.DataFrame(self._rotated.pattern, self.variables, self.rotated_names)

    @property
    def rotated_variances(self) -> pd.Series | None:
        """These add up to the kept eigenvalues."""
        total, names = self.decomposition.variances, self.rotated_names
        return self._rotated and pd.Series(self._rotated.variances(total), names, name="variance")

    @property
    def component_correlations(self) -> pd.DataFrame | None:
        names = self.rotated_names
        return self._rotated and pd.DataFrame(self._rotated.correlations, names, names)

    @cached_property
    def rotated_scores(self) -> pd.DataFrame | None:
        return self._rotated and self.rotate_scores(self.scores)

    def rotate_scores(self, scores: pd.DataFrame) -> pd.DataFrame:
        """Scores, such as those from `transform`, on the rotated components, which have variance 1."""
        if self._rotated is None:
            raise MvreportError('This PCA is not rotated. Give it rotation="varimax" or "promax".')
        standardised = self._kept_scores(scores)[0] / np.sqrt(self.decomposition.eigenvalues[: self.kept])
        return pd.DataFrame(self._rotated.scores(standardised), scores.index, self.rotated_names)

    # Rows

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

    @property
    def row_contributions(self) -> pd.DataFrame:
        """The share of a component's variance that comes from each row."""
        return self._contributions_of(self.scores)

    def _contributions_of(self, scores: pd.DataFrame) -> pd.DataFrame:
        return scores**2 / ((self.decomposition.n - 1) * self.decomposition.eigenvalues[: self.kept])

    @property
    def row_cos2(self) -> pd.DataFrame:
        """The share of a row's squared distance from the centre that lies along each component."""
        squares = self.scores**2
        return squares.div(squares.sum(axis=1).to_numpy() + self.outliers["q"].to_numpy(), axis=0)

    def _distance_table(self, values: Floats, index: pd.Index) -> pd.DataFrame:
        t2, q = distances(self.decomposition, values, self.kept)
        return pd.DataFrame({"t2": t2, "q": q}, index, copy=False)

    @cached_property
    def outliers(self) -> pd.DataFrame:
        """Hotelling's T² (`t2`) and the squared reconstruction error (`q`) of every active row."""
        return self._distance_table(self.selection.values, self.scores.index)

    @property
    def outlier_limits(self) -> Limits:
        return Limits.of(self.decomposition, self.kept, 1 - self.level)

    @property
    def extreme_limits(self) -> Limits:
        """Limits that allow for the number of rows and for there being two of them (Bonferroni's)."""
        return Limits.of(self.decomposition, self.kept, (1 - self.level) / (2 * self.decomposition.n))

    @cached_property
    def odd_rows(self) -> pd.DataFrame:
        """By label, the ten rows that are farthest beyond either limit, the `extreme` ones first.

        `contribution` is the row's largest to any kept component, and `component` says which.
        """
        excess = self.outlier_limits.excess(self.outliers)
        extremity = self.extreme_limits.excess(self.outliers)
        order = pd.Series(np.where(extremity > 1, extremity, 1 - 1 / np.fmax(excess, 1)))
        positions = order[excess > 1].nlargest(10).index
        odd = self.outliers.iloc[positions].set_axis(self.row_labels[positions])
        shares = self._contributions_of(self.scores.iloc[positions]).to_numpy()
        return odd.assign(
            extreme=extremity[positions] > 1,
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
