"""Regressions side by side, with a test where one is nested in another."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mvreport.analysis.regression import Regression
from mvreport.analysis.regression.functions import on_complete_rows
from mvreport.analysis.regression.nesting import contains, nested_test, same_outcome
from mvreport.analysis.result import Origin, Result
from mvreport.errors import MvreportError, checked_call, listed, quoted

_CRITERIA = ["log_likelihood", "aic", "bic"]
_ALWAYS = ["n", "parameters", "df_residual", "deviance", *_CRITERIA]
_MEASURES = ["r2", "r2_adjusted", "sigma", "r2_mcfadden", "r2_cragg_uhler", "r2_tjur", "deviance_explained"]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    kind = "comparison"
    stored = ("formulas", "statistics", "tests", "coefficients", "incomparable", "lowest_aic", "lowest_bic")

    origin: Origin
    models: dict[str, Regression]

    @property
    def level(self) -> float:
        return next(iter(self.models.values())).level

    @property
    def formulas(self) -> dict[str, str]:
        return {name: fit.formula for name, fit in self.models.items()}

    @cached_property
    def incomparable(self) -> str | None:
        """Why AIC and BIC cannot rank these models, if they cannot."""
        fits = list(self.models.values())
        reasons = {
            "outcomes": not all(same_outcome(fits[0], fit) for fit in fits),
            "families": len({fit.family in ("gaussian", "gamma") for fit in fits}) > 1,
            "quasi": any(fit.family == "quasi_poisson" for fit in fits),
            "firth": any(fit.firth for fit in fits),
            "exact": any(fit.exact_fit for fit in fits),
        }
        return next((reason for reason, holds in reasons.items() if holds), None)

    @cached_property
    def statistics(self) -> pd.DataFrame:
        rows = [asdict(fit.statistics) for fit in self.models.values()]
        found = pd.DataFrame(rows, pd.Index(list(self.models), name="model"))
        table = found[_ALWAYS].copy()
        table[_CRITERIA] = math.nan if self.incomparable else found[_CRITERIA]
        for name in ("aic", "bic"):
            table[f"delta_{name}"] = table[name] - table[name].min()
        return table.join(found[_MEASURES].astype(float).dropna(axis=1, how="all"))

    @property
    def lowest_aic(self) -> str | None:
        return None if self.incomparable else str(self.statistics["aic"].idxmin())

    @property
    def lowest_bic(self) -> str | None:
        return None if self.incomparable else str(self.statistics["bic"].idxmin())

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        return pd.concat({name: fit.coefficients for name, fit in self.models.items()}, names=["model"])

    @cached_property
    def tests(self) -> pd.DataFrame:
        """Each model with the nearest earlier one that it contains or is contained in."""
        models, keys, rows = self.models, [], []
        within = {
            (small, large)
            for small in models
            for large in models
            if small != large and contains(models[large], models[small])
        }
        names = list(models)
        for at, name in enumerate(names):
            pairs = (pair for other in names[:at][::-1] for pair in ((other, name), (name, other)))
            if pair := next((pair for pair in pairs if pair in within), None):
                small, large = pair
                around = [models[large], *(models[each] for each in names if (large, each) in within)]
                kind, row = nested_test(models[small], models[large], min(around, key=_df_residual))
                keys.append((large, small, kind))
                rows.append(row)
        index = pd.MultiIndex.from_tuples(keys, names=["model", "against", "test"])
        return pd.DataFrame(np.reshape(rows, (-1, 3)), index, ["statistic", "df", "p_value"]).astype(
            {"df": int}
        )


def _df_residual(fit: Regression) -> int:
    return fit.df_residual


@checked_call
def compare(*fits: Regression, names: Sequence[str] | None = None, common_rows: bool = False) -> Comparison:
    """Set models of the same rows side by side.

    Args:
        fits: Two or more results of `lm`, `logit`, `glm` or `from_statsmodels`.
        names: What to call them, in order.
        common_rows: Fit them again, on the rows that are complete for all of them.
    """
    if strays := [type(fit).__name__ for fit in fits if not isinstance(fit, Regression)]:
        raise MvreportError(
            f"compare takes results of lm, logit, glm or from_statsmodels, one by one, not a {strays[0]}."
        )
    if len(fits) < 2:
        raise MvreportError("compare needs at least two models.")
    if names is None:
        names = [f"Model {at + 1}" for at in range(len(fits))]
    labels = [str(name) for name in names] if isinstance(names, list | tuple) else []
    if len(set(labels)) != len(fits) or len(labels) != len(fits):
        raise MvreportError(f"names must be a list of {len(fits)} different names, one for each model.")
    if len({fit.level for fit in fits}) > 1:
        raise MvreportError("The models have intervals of different levels. Fit them with the same level.")
    if common_rows:
        columns = [name for fit in fits for name in fit.origin.missing]
        fits = tuple(on_complete_rows(fit, columns) for fit in fits)
    models = dict(zip(labels, fits, strict=True))
    for name in labels[1:]:
        _require_same_rows(models, labels[0], name)
    return Comparison(fits[0].origin, models)


def _require_same_rows(models: dict[str, Regression], first: str, second: str) -> None:
    one, other = models[first], models[second]
    if _same_rows(one, other):
        return
    missing = sorted(one.origin.missing.keys() ^ other.origin.missing.keys())
    remedy = "Fit them to the same table, in the same order"
    if missing and one.origin.rows == other.origin.rows:
        remedy = (
            f"Values are missing in {listed(missing)}: add common_rows=True (--common-rows) to fit "
            "every model to the rows that are complete for all"
        )
    raise MvreportError(
        f"{quoted(first)} and {quoted(second)} were fitted to different rows ({len(one.rows.y):,} and "
        f"{len(other.rows.y):,}), so they cannot be compared. {remedy}."
    )


def _same_rows(one: Regression, other: Regression) -> bool:
    """Judged by the values of the columns that both use, since a table may have been renumbered."""
    if len(one.rows.y) != len(other.rows.y):
        return False
    ours, theirs = one.rows, other.rows
    if ours.table.index.equals(theirs.table.index) and not np.array_equal(ours.used, theirs.used):
        return False
    if ours.table.index[ours.used].equals(theirs.table.index[theirs.used]) and same_outcome(one, other):
        return True
    shared = [name for name in (*one.outcome.columns, *ours.columns) if name in theirs.table]
    cells = [rows.table.loc[rows.used, list(dict.fromkeys(shared))].to_numpy() for rows in (ours, theirs)]
    return bool(np.array_equal(*cells)) if shared else same_outcome(one, other)
