"""Rows split in two by their principal component scores, without looking at any label."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from mvreport.analysis.columns import Floats, Mask, complete_rows, find_columns
from mvreport.analysis.confusion import Confusion, encode_classes, from_counts
from mvreport.analysis.levels import find_level
from mvreport.analysis.measurements import numbers_in
from mvreport.analysis.pca import PCA, pca
from mvreport.analysis.result import Origin, Result
from mvreport.analysis.ridits import as_ranks, orders_of, ridits
from mvreport.errors import (
    MvreportError,
    checked_call,
    find_name,
    listed,
    quoted,
    require_choice,
    require_share,
)
from mvreport.reading import as_frame

METHODS = ("first", "weighted", "pridit")
_TIE = 1e-10
"""In standard deviations of the score. Equal rows can differ by this much through rounding."""


@dataclass(frozen=True, eq=False, repr=False)
class Classification(Result):
    kind: ClassVar[str] = "pca_classify"
    stored: ClassVar[tuple[str, ...]] = (
        *("method", "quantile", "cut", "label", "sides", "sizes", "left_out", "shares", "weights", "means"),
        *("auc", "confusion"),
    )

    origin: Origin
    method: str
    quantile: float
    pca: PCA
    """For PRIDIT, of the RIDIT scores."""
    values: Floats
    """The rows classified, before any RIDIT scoring."""
    orders: dict[str, pd.Index]
    """The levels of each ordered category, which enters as its rank from 0."""
    sides: dict[str, str]
    """What the "low" and the "high" side are called."""
    label: str | None = None
    actual: pd.Series | None = None
    """Each row's known class."""
    confusion: Confusion | None = None

    @property
    def left_out(self) -> dict[str, str]:
        return self.pca.left_out

    @property
    def shares(self) -> pd.Series:
        """The weight of each component in the score."""
        explained = self.pca.explained.iloc[: self.pca.kept]
        return (explained / explained.sum()).rename("share")

    @property
    def weights(self) -> pd.Series:
        """Of each variable in the score, once centred and, if asked, standardised."""
        return (self.pca.eigenvectors.iloc[:, : self.pca.kept] @ self.shares).rename("weight")

    @cached_property
    def scores(self) -> pd.Series:
        return (self.pca.scores @ self.shares).rename("score")

    @cached_property
    def cut(self) -> float:
        return float(np.quantile(self.scores, self.quantile))

    @cached_property
    def high(self) -> Mask:
        return self._above_the_cut(self.scores)

    @property
    def classes(self) -> pd.Series:
        return self._classified(self.scores)["class"]

    @property
    def table(self) -> pd.DataFrame:
        """Each row's `score` and `class`, and its `actual` class if known, by its name or number."""
        table = self._classified(self.scores).set_axis(self.pca.row_labels)
        return table if self.actual is None else table.assign(actual=self.actual.array)

    @property
    def sizes(self) -> dict[str, int]:
        return {"low": int((~self.high).sum()), "high": int(self.high.sum())}

    @cached_property
    def means(self) -> pd.DataFrame:
        """Of each variable on each side."""
        members = {"low": ~self.high, "high": self.high}
        return pd.DataFrame(
            {side: (rows / rows.sum()) @ self.values for side, rows in members.items()}, self.pca.variables
        )

    @cached_property
    def auc(self) -> float | None:
        """The chance that a row of the high side's class outscores one of the other, whatever the cut."""
        if self.actual is None:
            return None
        known = self.actual.notna().to_numpy()
        ranks = ridits((self.scores[known] / self._tie).round().to_numpy())
        upper = (self.actual[known] == self.sides["high"]).to_numpy()
        return float(1 + ranks[upper].mean() - ranks[~upper].mean()) / 2

    @checked_call
    def predict(self, new: Any) -> pd.DataFrame:
        """The `score` and `class` of new rows, by the same weights and cut. Missing where a value is."""
        frame = as_frame(new)
        names = [find_name(name, frame.columns) for name in self.pca.variables]
        frame = as_ranks(frame.rename(columns=dict(zip(names, self.pca.variables, strict=True))), self.orders)
        if self.method == "pridit":
            columns = zip(self.pca.variables, self.values.T, strict=True)
            frame = pd.DataFrame(
                {name: ridits(numbers_in(frame, name), seen) for name, seen in columns}, frame.index
            )
        return self._classified((self.pca.transform(frame) @ self.shares).set_axis(frame.index))

    @cached_property
    def _tie(self) -> float:
        return _TIE * float(self.scores.std())

    def _above_the_cut(self, scores: pd.Series) -> Mask:
        return np.asarray(scores > self.cut + self._tie)

    def _classified(self, scores: pd.Series) -> pd.DataFrame:
        codes = np.where(scores.isna(), -1, self._above_the_cut(scores))
        classes = pd.Categorical.from_codes(codes, [self.sides["low"], self.sides["high"]])
        return pd.DataFrame({"score": scores.to_numpy(), "class": classes}, scores.index)


@checked_call
def pca_classify(
    data: Any,
    columns: str | Iterable[str] | None = None,
    *,
    label: str | None = None,
    method: str = "first",
    components: int | float | str | None = None,
    scale: bool = True,
    quantile: float = 0.5,
    positive: object = None,
    level: float = 0.95,
) -> Classification:
    """Split the rows in two at a quantile of a principal component score.

    Args:
        data: A table, or the path of one.
        columns: The variables. By default as for `pca`; PRIDIT also takes yes-or-no and ordered columns.
        label: A column of known classes. It only names the two sides and scores the result.
        method: "first" scores by the first component; "weighted" by several, weighted by their shares
            of the variance; "pridit" by the first component of the variables' RIDIT scores.
        components: For "weighted", as for `pca`. By default its rule's number, but at least two.
        scale: Standardise the variables, or only centre them.
        quantile: The share of the rows that goes to the low side.
        positive: The class that sensitivity refers to. Of three or more, it is set against the rest.
        level: The confidence level of the intervals.
    """
    require_choice("method", method, METHODS)
    require_share("quantile", quantile)
    if components is not None and method != "weighted":
        raise MvreportError(f'components is for the method "weighted": {quoted(method)} uses only the first.')
    if positive is not None and label is None:
        raise MvreportError("positive names one of the known classes, so it needs label.")
    frame = as_frame(data)
    columns = None if columns is None else find_columns(frame, columns)
    if label is not None:
        label = find_name(label, frame.columns)
        if positive is not None:
            frame = frame.copy(deep=False)
            frame[label] = _against_the_rest(frame, label, positive)
        if label in (columns or ()):
            raise MvreportError(f"The label {quoted(label)} cannot be among the columns that make the score.")
    candidates = [name for name in columns or frame.columns if name != label]
    orders = orders_of(frame, candidates) if method == "pridit" else {}
    frame = as_ranks(frame, orders)
    options: dict[str, Any] = {"scale": scale, "group": label, "level": level}
    axes = plain = pca(frame, columns, components=components if method == "weighted" else 1, **options)
    if method == "weighted" and components is None and axes.kept < 2 <= axes.decomposition.rank:
        axes = pca(frame, columns, components=2, **options)
    if method == "pridit":
        axes = pca(_with_ridits(plain), plain.variables, components=1, **options)
        axes.left_out.update(plain.left_out)

    result = Classification(
        plain.origin, method, quantile, axes, plain.selection.values, orders, {"low": "low", "high": "high"}
    )
    if not result.high.any():
        below = (result.scores < result.cut - result._tie).mean()
        raise MvreportError(
            f"So many rows share the highest score that none is above its {quantile:g} quantile. "
            f"Choose a quantile under {np.floor(below * 1000) / 1000 or below:.3g}."
        )
    return result if label is None else _scored(result, label, positive)


def _against_the_rest(frame: pd.DataFrame, label: str, positive: object) -> Any:
    complete_rows(frame, [label])  # refuses misspelt classes before they can join the rest
    codes, names = encode_classes(frame[label])
    if len(names) <= 2:
        return frame[label]
    name = find_level(positive, names, "positive")
    return pd.Categorical.from_codes(
        np.where(codes < 0, -1, codes == names.index(name)), [f"not {name}", name]
    )


def _with_ridits(plain: PCA) -> pd.DataFrame:
    rows = plain.selection.frame.iloc[plain.selection.active]
    columns = np.array([ridits(column) for column in plain.selection.values.T])
    scored = pd.DataFrame(columns.T, rows.index, plain.selection.variables, copy=False)
    table = pd.concat([rows.drop(columns=plain.variables), scored], axis=1)
    table.attrs = rows.attrs
    return table


def _scored(result: Classification, label: str, positive: object) -> Classification:
    codes, names = encode_classes(result.pca.column(label))
    if len(names) != 2:
        remedy = " Name one as positive to set it against the rest, or keep the rows of two." * (
            len(names) > 2
        )
        raise MvreportError(
            f"The label {quoted(label)} must have two classes, but has {listed(names)}.{remedy}"
        )
    known = codes >= 0
    counts = np.bincount(2 * result.high[known] + codes[known], minlength=4).reshape(2, 2)
    # The high side takes the name of the class that has the larger share of its rows there.
    order = slice(None, None, 1 if counts[1, 1] * counts[0, 0] >= counts[1, 0] * counts[0, 1] else -1)
    unlabelled = {} if known.all() else {label: int((~known).sum())}
    origin = replace(result.origin, rows=len(codes), rows_used=int(known.sum()), missing=unlabelled)
    return replace(
        result,
        sides=dict(zip(("low", "high"), names[order], strict=True)),
        label=label,
        actual=pd.Series(pd.Categorical.from_codes(codes, names), result.scores.index, name=label),
        confusion=from_counts(
            counts[order], names, origin, positive=positive, level=result.pca.level, actual=label
        ),
    )
