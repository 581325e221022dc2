from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from summaries_reference import TRIAL, R, agree

import mvreport as mv
from mvreport.analysis.confusion import from_counts
from mvreport.analysis.result import Origin

OVERALL = [
    "accuracy",
    "kappa",
    "accuracy_ci_low",
    "accuracy_ci_high",
    "no_information_rate",
    "accuracy_p",
    "mcnemar_p",
]


def scored(actual, predicted, /, **options):
    return mv.confusion(pd.DataFrame({"actual": list(actual), "predicted": list(predicted)}), **options)


@pytest.mark.parametrize(
    ("case", "actual", "predicted"), [("two", "ill", "flagged"), ("three", "grade", "graded")]
)
def test_equals_caret(case, actual, predicted):
    result, want = mv.confusion(TRIAL, actual=actual, predicted=predicted), R["confusion"][case]
    agree(result.matrix, want["matrix"])
    agree([getattr(result.statistics, name) for name in OVERALL], want["overall"])
    by_class = (
        [getattr(result.statistics, name) for name in result.by_class] if case == "two" else result.by_class
    )
    agree(by_class, want["by_class"])
    for rate in ("sensitivity", "ppv"):
        agree(result.rates.xs(rate, level="rate")[["ci_low", "ci_high"]], want[f"{rate}_ci"])
    assert result.undefined == {}


def test_one_of_three_classes_can_be_positive():
    result = mv.confusion(TRIAL, actual="grade", predicted="graded", positive="II")
    agree(result.statistics.specificity, R["confusion"]["three"]["by_class"][1][1])


def test_a_perfect_classifier_has_no_mcnemar_test():
    result = scored("aabb", "aabb")
    assert result.statistics.kappa == 1
    assert np.isnan(result.statistics.mcnemar_p)
    assert result.undefined == {"mcnemar_p": "no_errors"}
    agree([result.statistics.accuracy_ci_low, result.statistics.accuracy_ci_high], [0.025**0.25, 1])


def test_one_class_has_no_kappa():
    result = scored("aaa", "aaa")
    assert np.isnan(result.statistics.kappa)
    assert result.undefined == {"kappa": "one_class", "mcnemar_p": "one_class"}


def test_a_class_on_one_side_only_keeps_its_row_and_column():
    assert scored("aabb", "aaaa").undefined == dict.fromkeys(["ppv", "precision"], "never_predicted") | {
        "f1": "never_found"
    }
    result = scored([2, 2, 10, 10], [2, 3, 10, 2])
    assert result.classes == ["2", "3", "10"]
    assert result.matrix.to_numpy().tolist() == [[1, 0, 1], [1, 0, 0], [0, 0, 1]]
    assert np.isnan(result.by_class.sensitivity["3"])
    assert result.undefined == {"mcnemar_p": "pair_never_confused"}


@pytest.mark.parametrize("actual", [(0, 1), (0.0, 1.0), (False, True), ("no", "yes"), ("0", "1")])
@pytest.mark.parametrize("predicted", [(0, 1), (False, True), ("0", "1"), ("FALSE", "TRUE"), ("No", "Yes")])
def test_spelling_of_the_classes_changes_nothing(actual, predicted):
    rows = [actual[at] for at in (0, 0, 1, 1, 1)], [predicted[at] for at in (0, 1, 1, 1, 0)]
    assert scored(*rows).matrix.to_numpy().tolist() == [[1, 1], [1, 2]]
    assert (
        scored(*rows).statistics.sensitivity == scored(*rows, positive=True).statistics.sensitivity == 2 / 3
    )


def test_codes_with_leading_zeros_stay_apart():
    codes = pd.DataFrame({"actual": ["01", "1", "2"], "predicted": ["1", "1", "2"]}, dtype="category")
    assert mv.confusion(codes).statistics.correct == 2


def test_incomplete_rows_are_left_out_and_counted():
    result = scored(["a", "b", None, "b"], ["a", None, "a", "b"])
    assert (result.statistics.n, result.origin.missing) == (2, {"actual": 1, "predicted": 1})


def test_counts_may_be_weights():
    result = from_counts([[1.5, 0.0], [0.1, 2.2]], ["no", "yes"], Origin(None, 3, 3))
    assert (result.positive, result.statistics.sensitivity) == ("yes", 1)
    agree([result.statistics.specificity, result.statistics.accuracy], [1.5 / 1.6, 3.7 / 3.8])


def test_two_hundred_classes_are_allowed():
    assert scored(range(200), range(200)).statistics.accuracy == 1


@pytest.mark.parametrize(
    ("actual", "predicted", "options", "message"),
    [
        (range(201), range(201), {}, "201 different values, and the limit is 200 classes"),
        (range(200), range(1, 201), {}, "together have 201"),
        ([0, 1, 1], [0.0, 0.7, 1.0], {}, "Cut the probabilities"),
        ("abb", [1, 2, 2], {}, "Code both columns alike"),
        (["cat", "dog"], ["Cat", "dog"], {}, 'has "cat" where "predicted" has "Cat"'),
        ([0, 1], [0, np.inf], {}, "infinite in row 2"),
        ("ab", "ab", {"positive": "c"}, 'positive is "c"'),
        ("ab", "ab", {"level": 95}, "level must be"),
        ("ab", "ab", {"predicted": "actual"}, "two different columns"),
    ],
)
def test_refusals(actual, predicted, options, message):
    with pytest.raises(mv.MvreportError, match=message):
        scored(actual, predicted, **options)


@given(st.permutations("xyz"), st.integers(0, 99))
def test_row_order_and_names_change_nothing(names, seed):
    renamed = TRIAL.sample(frac=1, random_state=seed).replace(
        dict(zip(["I", "II", "III"], names, strict=True))
    )
    first, second = (mv.confusion(each, actual="grade", predicted="graded") for each in (TRIAL, renamed))
    agree(list(asdict(second.statistics).values()), list(asdict(first.statistics).values()))
    agree(second.by_class.loc[names], first.by_class)
