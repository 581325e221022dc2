"""Predicted classes against actual ones, with the statistics of caret's `confusionMatrix`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import special

from mvreport.analysis.columns import Floats, complete_rows
from mvreport.analysis.levels import encode, level_name, pick_event, sort_key
from mvreport.analysis.result import Origin, Result
from mvreport.errors import MvreportError, checked_call, find_name, listed, quoted, require_share
from mvreport.reading import as_frame

MOST_CLASSES = 200
_TRUTH_VALUES = {"true": "1", "yes": "1", "false": "0", "no": "0"}


@dataclass(frozen=True)
class ConfusionStatistics:
    """NaN marks an undefined value. Those from `sensitivity` on are NaN without a positive class."""

    n: float
    correct: float
    accuracy: float
    accuracy_ci_low: float
    accuracy_ci_high: float
    no_information_rate: float
    accuracy_p: float
    kappa: float
    mcnemar_chi2: float
    mcnemar_df: int
    mcnemar_p: float
    sensitivity: float
    specificity: float
    ppv: float
    npv: float
    precision: float
    recall: float
    f1: float
    prevalence: float
    detection_rate: float
    detection_prevalence: float
    balanced_accuracy: float


@dataclass(frozen=True, eq=False, repr=False)
class Confusion(Result):
    kind: ClassVar[str] = "confusion"
    stored: ClassVar[tuple[str, ...]] = ("positive", "matrix", "statistics", "by_class", "rates", "undefined")

    origin: Origin
    matrix: pd.DataFrame
    """Counts, with a row for each predicted class and a column for each actual one, as in caret."""
    statistics: ConfusionStatistics
    by_class: pd.DataFrame
    """Each class against all the others."""
    rates: pd.DataFrame
    """By class and rate: `count` out of `total`, the `estimate` and its exact interval."""
    undefined: dict[str, str]
    """A code for the reason why each undefined member of `statistics` is so."""
    positive: str | None
    level: float
    actual: str
    predicted: str
    respelt: dict[str, str]
    """Predicted values that the actual column spells another way, such as 1 for True."""

    @property
    def classes(self) -> list[str]:
        return list(self.matrix.columns)


@checked_call
def confusion(
    data: Any,
    *,
    actual: str = "actual",
    predicted: str = "predicted",
    positive: object = None,
    level: float = 0.95,
) -> Confusion:
    """Score a column of predicted classes against a column of actual ones.

    Args:
        data: A table, or the path of one.
        actual: The column of true classes.
        predicted: The column of predicted classes.
        positive: The class that sensitivity refers to. With two classes it is by default 1, true or yes,
            the larger number, or the last in sort order.
        level: The confidence level of the intervals.
    """
    require_share("level", level)
    frame = as_frame(data)
    actual, predicted = find_name(actual, frame.columns), find_name(predicted, frame.columns)
    if actual == predicted:
        raise MvreportError(f"actual and predicted are both {quoted(actual)}. Name two different columns.")
    complete, missing = complete_rows(frame, [actual, predicted])
    truth, true_names = encode_classes(frame[actual][complete])
    guess, guessed_names = encode_classes(frame[predicted][complete])
    respelt = _respellings(true_names, guessed_names)
    guessed_names = [respelt.get(name, name) for name in guessed_names]
    _require_same_coding(true_names, guessed_names, actual, predicted)

    classes = list(dict.fromkeys([*true_names, *guessed_names]))
    _require_few(len(classes), f"{quoted(actual)} and {quoted(predicted)} together have")
    if len(classes) > len(true_names) and not isinstance(frame[actual].dtype, pd.CategoricalDtype):
        classes.sort(key=lambda name: sort_key(_as_number(name)))
    names, size = pd.Index(classes), len(classes)
    cells = names.get_indexer(guessed_names)[guess] * size + names.get_indexer(true_names)[truth]
    return from_counts(
        np.bincount(cells, minlength=size**2).reshape(size, size),
        classes,
        Origin.of(frame, int(complete.sum()), missing),
        positive=_own_spelling(positive, classes),
        level=level,
        actual=actual,
        predicted=predicted,
        respelt=respelt,
    )


def from_counts(
    counts: Any,
    classes: Sequence[str],
    origin: Origin,
    *,
    positive: object = None,
    level: float = 0.95,
    actual: str = "",
    predicted: str = "",
    respelt: dict[str, str] | None = None,
) -> Confusion:
    """The result for `counts[predicted, actual]`, which may be sums of weights."""
    names = pd.Index(classes)
    matrix = pd.DataFrame(counts, index=names.rename("predicted"), columns=names.rename("actual"))
    chosen = pick_event(classes, positive, "positive") if len(classes) == 2 or positive is not None else None
    table = matrix.to_numpy(float)
    rates = _rates(table, names, level)
    by_class = _by_class(rates, names)
    of_positive = by_class.reindex([chosen]).iloc[0]
    overall = _overall(table, level)
    statistics = ConfusionStatistics(**overall, **of_positive.to_dict())
    undefined = _undefined_overall(statistics, len(classes))
    if chosen is not None:
        undefined |= undefined_rates(of_positive)
    return Confusion(
        origin,
        matrix,
        statistics,
        by_class,
        rates,
        undefined,
        chosen,
        level,
        actual,
        predicted,
        respelt or {},
    )


def encode_classes(column: pd.Series) -> tuple[Any, list[str]]:
    """As `encode`, but a column of scores or IDs is refused before its values are sorted and named."""
    _require_few(column.nunique(), f"Column {quoted(column.name)} has")
    return encode(column)


def _require_few(classes: int, subject: str) -> None:
    if classes > MOST_CLASSES:
        raise MvreportError(
            f"{subject} {classes:,} different values, and the limit is {MOST_CLASSES} classes. "
            "If they are scores or probabilities, cut them into classes first."
        )


def _as_number(name: str) -> float | str:
    try:
        return float(name)
    except ValueError:
        return name


def _meaning(name: str) -> str:
    """One spelling for 1, 1.0, true and yes. A code with a leading zero keeps it."""
    is_code = name[:1] == "0" and name[1:2].isdigit()
    return _TRUTH_VALUES.get(name.casefold()) or (name if is_code else level_name(_as_number(name)))


def _respellings(known: Sequence[str], others: Sequence[str]) -> dict[str, str]:
    by_meaning = {_meaning(name): name for name in known}
    meanings = {name: _meaning(name) for name in others}
    if len(by_meaning) < len(known) or len(set(meanings.values())) < len(others):
        return {}  # a column that has both "no" and 0 tells them apart
    # "no" is 0 only in a yes-or-no column, not among the grades 0, 1, 2.
    two_valued = {*by_meaning, *meanings.values()} <= {"0", "1"}
    return {
        name: by_meaning[meaning]
        for name, meaning in meanings.items()
        if name not in known
        and meaning in by_meaning
        and (two_valued or _as_number(name.casefold()) == _as_number(by_meaning[meaning].casefold()))
    }


def _own_spelling(positive: object, classes: Sequence[str]) -> object:
    if positive is None:
        return None
    return _respellings(classes, [level_name(positive)]).get(level_name(positive), positive)


def _require_same_coding(
    true_names: list[str], guessed_names: list[str], actual: str, predicted: str
) -> None:
    only_true = {name.casefold(): name for name in true_names if name not in guessed_names}
    only_guessed = [name for name in guessed_names if name not in true_names]
    for name in only_guessed:
        if name.casefold() in only_true:
            raise MvreportError(
                f"{quoted(actual)} has {quoted(only_true[name.casefold()])} where {quoted(predicted)} has "
                f"{quoted(name)}. If they are one class, spell them alike; if not, rename one."
            )
    scores = [name for name in only_guessed if isinstance(value := _as_number(name), float) and 0 < value < 1]
    disjoint = len(only_guessed) == len(guessed_names) and len(true_names) + len(guessed_names) > 2
    if disjoint or (scores and len(true_names) <= 2):
        remedy = "Cut the probabilities into classes first." if scores else "Code both columns alike."
        raise MvreportError(
            f"{quoted(predicted)} has the values {listed(guessed_names, 5)}, but the classes in "
            f"{quoted(actual)} are {listed(true_names, 5)}. {remedy}"
        )


def _share(count: Any, total: Any) -> Any:
    return count / np.where(total > 0, total, np.nan)


def _exact_interval(count: Any, total: Any, level: float) -> tuple[Floats, Floats]:
    """Clopper and Pearson's interval, as `binom.test` gives it."""
    tail, rest = (1 - level) / 2, total - count
    low = np.where(count > 0, special.betaincinv(count, rest + 1, tail), 0)
    high = np.where(rest > 0, special.betaincinv(count + 1, rest, 1 - tail), 1)
    return np.where(total > 0, low, np.nan), np.where(total > 0, high, np.nan)


def _rates(table: Floats, classes: pd.Index, level: float) -> pd.DataFrame:
    # Sums of the cells themselves, since subtracting sums of weights would leave a trace where 0 is due.
    others = 1 - np.eye(len(table))
    hits, false_alarms, misses = np.diag(table), (table * others).sum(axis=1), (table * others).sum(axis=0)
    rejections, everything = ((others @ table) * others).sum(axis=1), np.full(len(table), table.sum())
    parts = {
        "sensitivity": (hits, hits + misses),
        "specificity": (rejections, rejections + false_alarms),
        "ppv": (hits, hits + false_alarms),
        "npv": (rejections, rejections + misses),
        "prevalence": (hits + misses, everything),
        "detection_rate": (hits, everything),
        "detection_prevalence": (hits + false_alarms, everything),
    }
    count, total = (np.column_stack(side).ravel() for side in zip(*parts.values(), strict=True))
    low, high = _exact_interval(count, total, level)
    return pd.DataFrame(
        {"count": count, "total": total, "estimate": _share(count, total), "ci_low": low, "ci_high": high},
        index=pd.MultiIndex.from_product([classes, list(parts)], names=["class", "rate"]),
    )


def _by_class(rates: pd.DataFrame, classes: pd.Index) -> pd.DataFrame:
    estimates = rates["estimate"].to_numpy().reshape(len(classes), -1)
    table = pd.DataFrame(estimates, index=classes.rename("class"), columns=list(rates.index.unique("rate")))
    precision, recall = table["ppv"], table["sensitivity"]
    table.insert(4, "precision", precision)
    table.insert(5, "recall", recall)
    table.insert(6, "f1", _share(2 * precision * recall, precision + recall))
    return table.assign(balanced_accuracy=(recall + table["specificity"]) / 2)


def _overall(table: Floats, level: float) -> dict[str, Any]:
    correct = float(np.trace(table))
    wrong = float(table[~np.eye(len(table), dtype=bool)].sum())
    n = correct + wrong
    low, high = _exact_interval(correct, n, level)
    commonest = min(float(table.sum(axis=0).max()) / n, 1.0)
    by_chance = np.outer(table.sum(axis=1), table.sum(axis=0)) / n
    np.fill_diagonal(by_chance, 0)

    upper = np.triu_indices(len(table), 1)
    gaps, discordant = np.abs(table - table.T)[upper], (table + table.T)[upper]
    if len(table) == 2 and gaps.any():
        gaps = np.maximum(gaps - 1, 0)
    chi2 = float(_share(gaps**2, discordant).sum()) if len(gaps) else np.nan
    return {
        "n": int(n) if n.is_integer() else n,
        "correct": int(correct) if correct.is_integer() else correct,
        "accuracy": correct / n,
        "accuracy_ci_low": float(low),
        "accuracy_ci_high": float(high),
        "no_information_rate": commonest,
        "accuracy_p": float(special.betainc(correct, wrong + 1, commonest)) if correct else 1.0,
        "kappa": float(1 - _share(wrong, by_chance.sum())),
        "mcnemar_chi2": chi2,
        "mcnemar_df": len(gaps),
        "mcnemar_p": float(special.chdtrc(len(gaps), chi2)),
    }


def _undefined_overall(statistics: ConfusionStatistics, classes: int) -> dict[str, str]:
    reasons = {"kappa": "one_class"} if np.isnan(statistics.kappa) else {}
    if np.isnan(statistics.mcnemar_p):
        no_errors = "one_class" if classes == 1 else "no_errors"
        reasons["mcnemar_p"] = no_errors if statistics.accuracy == 1 else "pair_never_confused"
    return reasons


def undefined_rates(of_class: pd.Series) -> dict[str, str]:
    """A code for the reason behind each NaN in one row of `by_class`."""
    reasons = {
        "sensitivity": "never_occurs",
        "recall": "never_occurs",
        "specificity": "always_occurs",
        "ppv": "never_predicted",
        "precision": "never_predicted",
        "npv": "always_predicted",
        "f1": "never_found",
        "balanced_accuracy": "never_occurs" if of_class["prevalence"] == 0 else "always_occurs",
    }
    return {name: reason for name, reason in reasons.items() if np.isnan(of_class[name])}
