import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from summaries_reference import IRIS, TWO_SPECIES, R, agree

import mvreport as mv
from mvreport.analysis.pca_classify import METHODS


@pytest.mark.parametrize("method", METHODS)
def test_equals_r(method):
    components = 3 if method == "weighted" else None
    result = mv.pca_classify(TWO_SPECIES, label="species", method=method, components=components, quantile=0.3)
    want = R["pca_classify"][method]
    agree(result.scores.head(6), want["scores"])
    agree([result.cut, result.auc], [want["cut"], want["auc"]])
    agree(result.confusion.matrix.loc["virginica"], want["high"])
    assert result.sides == {"low": "versicolor", "high": "virginica"}


@pytest.mark.parametrize("method", METHODS)
def test_new_rows_are_classified_as_the_same_rows_were(method):
    result = mv.pca_classify(TWO_SPECIES, method=method)
    new = TWO_SPECIES[::7].copy()
    new.iloc[0, 0] = np.nan
    predicted = result.predict(new)
    assert predicted.iloc[0].isna().all()
    agree(predicted.score[1:], result.scores[new.index[1:]])
    assert list(predicted["class"][1:]) == list(result.classes[new.index[1:]])


def test_without_labels_the_sides_are_high_and_low():
    result = mv.pca_classify(IRIS, quantile=1 / 3)
    assert (result.confusion, result.auc) == (None, None)
    assert list(result.classes) == ["low"] * 50 + ["high"] * 100


def test_weighted_takes_at_least_two_components():
    assert list(mv.pca_classify(TWO_SPECIES, method="weighted").shares.index) == ["PC1", "PC2"]


def test_one_class_can_stand_against_the_rest():
    result = mv.pca_classify(IRIS, label="species", positive="setosa", quantile=1 / 3)
    assert result.sides == {"low": "setosa", "high": "not setosa"}
    assert result.confusion.matrix.to_numpy().tolist() == [[100, 0], [0, 50]]


def test_a_numeric_label_stays_out_of_the_score_and_may_have_gaps():
    known = (TWO_SPECIES.species == "virginica").astype(float).mask(TWO_SPECIES.index % 4 == 0)
    result = mv.pca_classify(TWO_SPECIES.assign(known=known), label="known")
    agree(result.scores, mv.pca_classify(TWO_SPECIES).scores)
    assert (result.confusion.statistics.n, result.table.actual.count(), len(result.table)) == (75, 75, 100)


def test_pridit_takes_ordered_and_yes_or_no_columns():
    numbers = pd.DataFrame(
        {"late": [0, 0, 1, 1, 0, 1], "cash": [0, 1, 1, 1, 0, 0], "size": [0, 1, 2, 2, 0, 1]}
    )
    worded = numbers.assign(
        late=numbers.late.map({0: "No", 1: "Yes"}),
        cash=numbers.cash.astype(bool),
        size=pd.Categorical.from_codes(numbers["size"], ["small", "medium", "large"], ordered=True),
    )
    result = mv.pca_classify(worded, method="pridit")
    agree(result.scores, mv.pca_classify(numbers, method="pridit").scores)
    agree(result.predict(worded.astype({"size": str})).score, result.scores)
    with pytest.raises(mv.MvreportError, match='"late" has "Maybe"'):
        result.predict(worded.assign(late="Maybe"))


def test_equal_rows_stay_on_one_side():
    data = pd.DataFrame(np.repeat([[0.1, 0.7], [0.3, 0.8], [0.9, 1.3]], [30, 41, 30], axis=0))
    assert mv.pca_classify(data).sizes == {"low": 71, "high": 30}
    with pytest.raises(mv.MvreportError, match=r"quantile under 0\.702"):
        mv.pca_classify(data, quantile=0.9)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "species"}, "Name one as positive"),
        ({"label": "species", "positive": "rose"}, 'positive is "rose"'),
        ({"label": "petal_width", "columns": ["petal_width", "sepal_width"]}, "cannot be among"),
        ({"positive": "setosa"}, "needs label"),
        ({"components": 2}, 'for the method "weighted"'),
        ({"quantile": 50}, "quantile must be"),
        ({"method": "ridit"}, "pridit"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(mv.MvreportError, match=message):
        mv.pca_classify(IRIS, **options)


@given(st.sampled_from(METHODS), st.floats(0.05, 0.95), st.floats(1e-6, 1e6), st.integers(0, 99))
def test_labels_units_and_row_order_do_not_move_the_split(method, quantile, factor, seed):
    changed = TWO_SPECIES.sample(frac=1, random_state=seed)
    changed = changed.assign(sepal_width=changed.sepal_width * factor, species=TWO_SPECIES.species.to_numpy())
    shuffled = mv.pca_classify(changed, label="species", method=method, quantile=quantile)
    plain = mv.pca_classify(TWO_SPECIES, method=method, quantile=quantile)
    assert set(changed.index[shuffled.high]) == set(TWO_SPECIES.index[plain.high])
    assert shuffled.confusion.statistics.kappa >= -1e-12


@given(st.floats(0.1, 8))
def test_pridit_depends_only_on_ranks(power):
    bent = TWO_SPECIES.assign(petal_length=TWO_SPECIES.petal_length**power)
    agree(*(mv.pca_classify(each, method="pridit").scores for each in (bent, TWO_SPECIES)))
