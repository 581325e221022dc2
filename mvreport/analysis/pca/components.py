"""What a principal component analysis says about the variables."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from mvreport.analysis.columns import Floats
from mvreport.analysis.pca import bootstrap
from mvreport.analysis.pca.adequacy import Statistics, assess
from mvreport.analysis.pca.decomposition import MOST_COMPONENTS, Decomposition
from mvreport.analysis.pca.rotation import Rotated, rotate
from mvreport.analysis.pca.rules import RULES, Rules
from mvreport.analysis.pca.selection import Selection
from mvreport.analysis.result import Origin, Result
from mvreport.errors import MvreportError


@dataclass(frozen=True, eq=False, repr=False)
class Components(Result):
    """Tables of variables have a row for each, and a column for each component."""

    origin: Origin
    selection: Selection
    decomposition: Decomposition
    criteria: Rules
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

    def failed_checks(self) -> tuple[str, ...]:
        checks = {
            "sampling adequacy": self.statistics.kmo < 0.5 - 1e-9,
            "correlation": self.statistics.bartlett_p > 0.05,
            "scale": self.dominant_variable is not None,
        }
        return tuple(name for name, failed in checks.items() if failed)

    # The axes

    @property
    def scaled(self) -> bool:
        return self.decomposition.scaled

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
    def kept_loadings(self) -> pd.DataFrame:
        return self.loadings.iloc[:, : self.kept]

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
        return (self.kept_loadings**2).sum(axis=1).clip(upper=1).rename("communality")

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
        """One with more variance than all the others together, and over three times that of the next."""
        first, second = (largest := self.variance_shares.nlargest(2))
        return str(largest.index[0]) if first > max(0.5, 3 * second) else None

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
        """For the leading components. The limits are NaN for one that chance inflates too much."""
        if self._limits is None:
            return None
        low, high = self._limits[0]
        return self.eigenvalues.iloc[: len(low)].to_frame("estimate").assign(ci_low=low, ci_high=high)

    @property
    def loading_intervals(self) -> pd.DataFrame | None:
        """A row for each (component, variable), for the leading kept components."""
        if self._limits is None:
            return None
        low, high = self._limits[1][..., : self.kept]
        columns = {"estimate": self.decomposition.loadings[:, : low.shape[1]], "ci_low": low, "ci_high": high}
        index = pd.MultiIndex.from_product([self.names[: low.shape[1]], self.variables])
        table = pd.DataFrame({name: each.T.ravel() for name, each in columns.items()}, index)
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
