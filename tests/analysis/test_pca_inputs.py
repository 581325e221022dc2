"""What a PCA takes from a table, what it refuses, and what must not change its answer."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pca_reference import CRIME, DC, agree_but_for_sign, planted
from summaries_reference import IRIS, agree

import mvreport as mv

SEEDS = st.integers(0, 10_000)
TABLES = st.builds(planted, st.integers(5, 40), st.integers(3, 12), st.just(2), SEEDS)


@given(TABLES, SEEDS, st.booleans())
def test_row_and_column_order_change_nothing(data, seed, scale):
    shuffled = data.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    before, after = (mv.pca(each, scale=scale, components=2) for each in (data, shuffled))
    agree(after.eigenvalues, before.eigenvalues)
    agree(after.loadings.loc[data.columns], before.loadings, atol=1e-8)
    agree(after.scores.loc[data.index], before.scores, atol=1e-8)


@given(TABLES, SEEDS)
def test_units_do_not_change_a_correlation_pca(data, seed):
    random = np.random.default_rng(seed)
    converted = (data + random.uniform(-1e4, 1e4, data.shape[1])) * 10 ** random.uniform(
        -12, 12, data.shape[1]
    )
    before, after = (mv.pca(each, components=2, rotation="varimax") for each in (data, converted))
    agree(after.eigenvalues, before.eigenvalues, atol=1e-9)
    agree(after.scores, before.scores, atol=1e-7)
    agree(after.rotated_loadings, before.rotated_loadings, atol=1e-5)


@given(TABLES, st.booleans())
def test_all_components_give_the_table_back(data, scale):
    result = mv.pca(data, scale=scale, components=min(len(data) - 1, data.shape[1]))
    agree(result.inverse_transform(result.transform(data)), data, atol=1e-9)
    agree(result.scores.cov(), np.diag(result.eigenvalues), atol=1e-9)


@given(TABLES, st.booleans())
def test_q_is_what_the_kept_components_lose(data, scale):
    result = mv.pca(data, scale=scale, components=2)
    lost = (data - result.inverse_transform(result.scores)) / result.scale
    agree((lost**2).sum(axis=1), result.outliers["q"], atol=1e-9)


@given(TABLES, st.booleans(), st.sampled_from(["varimax", "promax"]))
def test_rotation_keeps_the_variance_and_the_fitted_values(data, scale, rotation):
    result = mv.pca(data, scale=scale, components=2, rotation=rotation)
    agree(result.rotated_variances.sum(), result.eigenvalues[:2].sum())
    agree(result.rotated_scores.cov(), result.component_correlations, atol=1e-9)
    fitted = (result.inverse_transform(result.scores) - data.mean()) / data.std()
    agree(result.rotated_scores @ result.rotated_loadings.T, fitted, atol=1e-9)


def test_relabelled_groups_keep_their_eta_squared():
    renamed = IRIS.assign(species=IRIS.species.map({"setosa": 3, "versicolor": 1, "virginica": 2}))
    agree(mv.pca(renamed, group="species").eta_squared, mv.pca(IRIS, group="species").eta_squared)


def test_default_columns_and_labels():
    result = mv.pca(CRIME.assign(ID=range(51), always=0.1, nothing=np.nan, region=["a", "b", "c"] * 17))
    reasons = {"ID": "counter", "always": "constant", "nothing": "empty", "region": "not numeric"}
    assert result.left_out == {"state": "not numeric", **reasons}
    assert list(result.scores.index) == list(CRIME.state)
    agree(result.eigenvalues, mv.pca(CRIME).eigenvalues)


def test_untidy_text_that_is_not_used_does_no_harm():
    untidy = CRIME.assign(region=["South", "south", "West"] * 17, day=["01/02/2020", "03/04/2020", "?!"] * 17)
    agree(mv.pca(untidy).eigenvalues, mv.pca(CRIME).eigenvalues)


def test_gaps_in_a_constant_column_cost_no_rows():
    assert mv.pca(CRIME.assign(always=[np.nan, 0.1, 0.1] * 17)).statistics.n == 51


def test_incomplete_rows_are_left_out_and_counted():
    data = IRIS.convert_dtypes()
    data.loc[[3, 7], "petal_width"] = pd.NA
    result = mv.pca(data)
    assert (result.origin.rows_used, result.origin.missing) == (148, {"petal_width": 2})
    pd.testing.assert_frame_equal(result.scores, mv.pca(IRIS.drop([3, 7])).scores)
    assert list(result.transform(data).isna().any(axis=1).loc[lambda gaps: gaps].index) == [3, 7]


def test_five_rows_of_a_hundred_columns_have_four_components():
    result = mv.pca(planted(5, 100, 2))
    assert len(result.eigenvalues) == 4
    agree(result.eigenvalues.sum(), 100)


def test_a_wide_table_never_forms_the_square_matrix():
    data = planted(20, 8000, 2)
    tracemalloc.start()
    result = mv.pca(data, components=2)
    assert result.rules["parallel"] == len(result.loading_intervals) / 8000 == 2
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8000**2 * 8 / 3


@pytest.mark.parametrize("rows", [DC, ["district of columbia"], CRIME.state == DC, list(CRIME.state == DC)])
def test_supplementary_rows_do_not_shape_the_axes(rows):
    result, without = mv.pca(CRIME, supplementary_rows=rows), mv.pca(CRIME[CRIME.state != DC])
    agree(result.loadings, without.loadings)
    agree(result.supplementary_scores, without.transform(CRIME).loc[[DC]])


def test_transform_finds_columns_by_name():
    result = mv.pca(CRIME)
    pd.testing.assert_frame_equal(result.transform(CRIME.iloc[:, ::-1]), result.scores)
    agree_but_for_sign(result.transform(CRIME.drop(columns="state").to_numpy()), result.scores.to_numpy())
    with pytest.raises(mv.MvreportError, match='no column "urban"'):
        result.transform(CRIME.drop(columns="urban"))


def test_later_changes_to_the_table_do_not_reach_the_result():
    data = planted(30, 4, 2)
    result, want = mv.pca(data), mv.pca(data.copy()).scores
    data.iloc[:, 0] = 0.0
    data.iloc[3, 1] = 99.0
    agree(result.scores, want)


def test_components_take_names():
    assert list(mv.pca(CRIME, names={"PC2": "Rural"}).scores) == ["PC1", "Rural"]
    assert list(mv.pca(CRIME, names="Crime", rotation="varimax").rotated_scores) == ["Crime", "RC2"]


def test_a_dominant_scale_is_noticed():
    assert mv.pca(CRIME, scale=False).dominant_variable == "violent"
    assert mv.pca(CRIME).dominant_variable is None


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (CRIME, {"components": 8}, "give only 7"),
        (CRIME, {"components": 0}, "components cannot be"),
        (CRIME, {"components": 2.5}, "components cannot be"),
        (CRIME, {"components": "scree"}, '"elbow"'),
        (CRIME, {"component": 2}, 'Did you mean "components"'),
        (CRIME, {"rotation": "oblimin"}, '"promax"'),
        (CRIME, {"columns": ["state", "murder"]}, '"state" does not hold numbers'),
        (CRIME, {"columns": ["murder"]}, "at least two numeric columns"),
        (CRIME, {"names": ["a", "b", "c"]}, "components=3"),
        (CRIME, {"names": ["a", "a"]}, "distinct"),
        (CRIME, {"supplementary_rows": "Hawai"}, 'Did you mean "Hawaii"'),
        (CRIME, {"columns": ["murder", "urban"], "supplementary_columns": "urban"}, "both"),
        (CRIME, {"seed": -1}, "seed"),
        (CRIME.head(1), {}, "at least two rows"),
        (CRIME.replace(24.2, np.inf), {}, '"murder" is infinite in row 9'),
        (CRIME.astype({"murder": str}).replace("24.2", "2a.2"), {}, '"murder" holds numbers, except'),
    ],
)
def test_bad_input_is_refused(data, options, message):
    with pytest.raises(mv.MvreportError, match=message):
        mv.pca(data, **options)
