"""The numbers of a PCA, against R."""

import numpy as np
import pytest
from pca_reference import CRIME, DC, R, agree_but_for_sign, planted, signs_matching, table
from summaries_reference import IRIS, agree

import mvreport as mv
from mvreport.analysis.pca import bootstrap

TABLES = {"crime": CRIME, **{name: table(values) for name, values in R["tables"].items()}}
BASES = pytest.mark.parametrize(("basis", "scale"), [("scaled", True), ("unscaled", False)])


@BASES
@pytest.mark.parametrize("name", TABLES)
def test_components_are_prcomps(name, basis, scale):
    want = R["prcomp"][name][basis]
    result = mv.pca(TABLES[name], scale=scale, components=len(want["eigenvalues"]))
    agree(result.eigenvalues, want["eigenvalues"], atol=0)  # ill_scaled spans 24 powers of ten
    signs = signs_matching(result.eigenvectors, want["eigenvectors"])
    agree(result.eigenvectors * signs, want["eigenvectors"], atol=1e-10)
    agree(result.loadings * signs, want["loadings"], atol=1e-9)
    agree(result.scores.head(6) * signs, want["scores"], rtol=1e-7, atol=0)


def test_nearly_dependent_columns_keep_their_small_eigenvalue():
    random = np.random.default_rng(0)
    x, y, error = random.normal(size=(3, 200))
    values = np.column_stack([x, y, x + y + 1e-7 * error])
    singular = np.linalg.svd(values - values.mean(axis=0), compute_uv=False)
    agree(mv.pca(table(values), scale=False).eigenvalues, singular**2 / 199, rtol=1e-6, atol=0)


def test_the_largest_weight_is_positive_and_the_first_in_a_tie():
    vectors = mv.pca(CRIME).eigenvectors
    assert (vectors.max() > -vectors.min()).all()
    assert (mv.pca(CRIME, ["murder", "hs_grad"]).eigenvectors.loc["murder"] > 0).all()


def test_adequacy_is_psychs():
    result, want = mv.pca(CRIME), R["adequacy"]
    s, test = result.statistics, want["bartlett"]
    agree([s.kmo, *result.kmo], [want["kmo"], *want["each"]])
    agree(
        [s.bartlett_chi2, s.bartlett_df, s.bartlett_p], [test["chisq"], test["df"], test["p.value"]], atol=0
    )


@pytest.mark.parametrize(
    ("data", "reason", "rank"),
    [
        (planted(5, 100, 2), "too few rows", 4),
        (CRIME.assign(total=CRIME.violent + CRIME.murder), "dependent columns", 7),
    ],
)
def test_a_singular_matrix_has_no_adequacy(data, reason, rank):
    s = mv.pca(data).statistics
    assert (s.singular, s.rank) == (reason, rank)
    assert np.isnan([s.kmo, s.bartlett_chi2, s.bartlett_p]).all()


def test_contributions_and_supplementary_parts_are_factominers():
    result = mv.pca(CRIME, components=2, supplementary_rows=DC, supplementary_columns="urban")
    want, divisor = R["factominer"], np.sqrt(50 / 49)  # FactoMineR divides by n
    signs = signs_matching(result.loadings.iloc[:, :2], want["loadings"])
    agree(result.loadings.iloc[:, :2] * signs, want["loadings"])
    agree(result.squared_loadings.iloc[:, :2], want["cos2"])
    agree(100 * result.contributions.iloc[:, :2], want["contributions"])
    agree(result.scores * signs * divisor, want["scores"])
    agree(result.row_cos2, want["row_cos2"])
    agree(100 * result.row_contributions, want["row_contributions"])
    agree(result.supplementary_scores * signs * divisor, want["supplementary_scores"])
    agree(result.supplementary_loadings * signs, want["supplementary_loadings"])


def test_groups_are_factominers():
    result = mv.pca(IRIS, components=2, group="species")
    agree(result.groups["species"].p_values, R["species"]["p_values"][:2], rtol=1e-7, atol=0)
    agree(result.eta_squared, R["species"]["eta_squared"])
    agree_but_for_sign(result.groups["species"].means * np.sqrt(150 / 149), R["species"]["means"])


def test_varimax_is_psychs():
    result, want = mv.pca(CRIME, components=3, rotation="varimax"), R["varimax"]
    signs = signs_matching(result.rotated_loadings, want["loadings"])
    # Both stop within 1e-6 of the optimum.
    agree(result.rotated_loadings * signs, want["loadings"], atol=1e-6)
    agree(result.rotated_scores.head(6) * signs, want["scores"], atol=1e-6)
    agree(result.rotated_variances, want["variances"], atol=1e-6)
    agree(result.communalities, want["communality"])
    agree(result.uniquenesses, want["uniqueness"])


def test_promax_is_rs():
    result, want = mv.pca(CRIME, components=3, rotation="promax"), R["promax"]
    order = np.argsort(want["variances"])[::-1]
    loadings = np.array(want["loadings"])[:, order]
    signs = signs_matching(result.rotated_loadings, loadings)
    agree(result.rotated_loadings * signs, loadings, atol=1e-6)
    agree(result.rotated_scores.head(6) * signs, np.array(want["scores"])[:, order], atol=1e-6)
    agree(result.rotated_variances, np.array(want["variances"])[order], atol=1e-6)
    correlations = np.array(want["correlations"])[np.ix_(order, order)]
    agree(result.component_correlations * np.outer(signs, signs), correlations, atol=1e-6)


def test_varimax_of_two_variables_is_the_symmetric_optimum():
    # R's iteration stalls here. The rows are unit vectors at acos(r) to each other, about the diagonal.
    half = np.arccos(CRIME.murder.corr(CRIME.poverty)) / 2
    result = mv.pca(CRIME, ["murder", "poverty"], components=2, rotation="varimax")
    agree(np.sort(result.rotated_loadings), [np.cos(np.pi / 4 + np.array([half, -half]))] * 2, atol=1e-6)


def test_distances_and_their_limits():
    result, want = mv.pca(CRIME), R["outliers"]
    limits = result.outlier_limits
    agree(result.outliers, np.column_stack([want["t2"], want["q"]]))
    agree([limits.t2, result.supplementary_limits.t2], [want["t2_limit"], want["t2_new_limit"]])
    # R's values are exact, and the saddlepoint approximation is good to about 1%.
    agree([limits.q, result.extreme_limits.q], [want["q_limit"], want["q_extreme_limit"]], rtol=0.01)
    assert list(result.odd_rows.index[result.odd_rows["extreme"]]) == [DC, "Hawaii"]
    assert result.statistics.n == 51


def test_limits_are_crossed_at_their_stated_rate():
    result = mv.pca(planted(20_000, 12, 3), level=0.9)
    limits = result.outlier_limits
    agree((result.outliers > [limits.t2, limits.q]).mean(), [0.1, 0.1], atol=0.007)


@pytest.mark.parametrize("shape", [(12, 6), (30, 200), (5000, 12)])
def test_normal_rows_of_any_shape_are_seldom_called_odd(shape):
    results = [mv.pca(planted(*shape, 3, seed), components=2) for seed in range(60)]
    assert 0.035 < np.mean([each.outliers.q > each.outlier_limits.q for each in results]) < 0.065
    # 3 are expected, and more than 7 has a chance of 1%.
    assert sum(each.odd_rows["extreme"].any() for each in results) <= 7


def test_new_rows_have_their_own_limit_for_q():
    apart = np.arange(115) >= 15
    results = [mv.pca(planted(115, 6, 2, seed), components=2, supplementary_rows=apart) for seed in range(60)]
    crossed = [each.supplementary_outliers.q > each.supplementary_limits.q for each in results]
    assert 0.025 < np.mean(crossed) < 0.075


@BASES
def test_wishart_draws_match_simulated_rows(basis, scale):
    # A 95th percentile of 1,000 draws has a standard error of up to about 0.7%.
    agree(mv.pca(CRIME, scale=scale).noise_eigenvalues, R["noise"][basis], rtol=0.02)


@pytest.mark.parametrize(("rows", "columns", "components"), [(200, 12, 3), (300, 40, 5), (40, 600, 4)])
def test_parallel_analysis_and_the_elbow_recover_a_planted_number(rows, columns, components):
    result = mv.pca(planted(rows, columns, components), components="parallel")
    assert result.kept == result.rules["elbow"] == components


@pytest.mark.parametrize("shape", [(100, 8), (20, 60)])
def test_parallel_analysis_finds_none_in_noise(shape):
    found = [mv.pca(np.random.default_rng(seed).normal(size=shape)).rules["parallel"] for seed in range(30)]
    assert np.count_nonzero(found) <= 4  # 1.5 are expected, and more than 4 has a chance under 2%


@pytest.mark.parametrize(
    ("components", "rule", "kept"),
    [
        (None, "kaiser", 2),
        (4, "count", 4),
        (0.9, "variance", 4),
        ("variance", "variance", 3),
        (1.0, "variance", 7),
    ],
)
def test_choosing_components(components, rule, kept):
    # The eigenvalues add up to 58%, 79%, 88% and 95% of the total, and two exceed 1.
    result = mv.pca(CRIME, components=components)
    assert (result.rule, result.kept, result.scores.shape) == (rule, kept, (51, kept))


@BASES
def test_bootstrap_intervals_match_a_plain_bootstrap(basis, scale):
    result = mv.pca(IRIS, scale=scale, components=2)
    intervals = {
        "eigenvalues": result.eigenvalue_intervals[:2],
        "loadings": result.loading_intervals.loc["PC1"],
    }
    for name, got in intervals.items():
        want = np.sort(R["bootstrap"][basis][name])
        # From 1,000 resamples a limit has a standard error of about 2.5% of the width.
        assert (np.abs(got[["ci_low", "ci_high"]] - want) < 0.1 * np.diff(want)).all(axis=None)


def test_resampling_groups_of_rows_gives_the_asymptotic_interval():
    result = mv.pca(planted(50_000, 6, 1), scale=False, components=1)
    assert bootstrap.Plan.of(result.decomposition, 1).units < 50_000
    estimate, low, high = result.eigenvalue_intervals.iloc[0]
    agree(high - low, 2 * 1.96 * estimate * np.sqrt(2 / 50_000), rtol=0.12)


def test_an_eigenvalue_that_is_mostly_chance_has_no_interval():
    # The third is 0.4 in the population, and near 5 in any sample of this shape.
    intervals = mv.pca(planted(60, 400, 2), components=2).eigenvalue_intervals
    assert list(intervals["ci_low"].notna()) == [True, True, False]


def test_the_first_eigenvalue_of_correlations_cannot_be_under_one():
    assert mv.pca(np.random.default_rng(0).normal(size=(12, 3))).eigenvalue_intervals["ci_low"].iloc[0] >= 1


def test_the_seed_fixes_the_random_parts():
    first, again, other = (mv.pca(CRIME, seed=seed) for seed in (3, 3, 4))
    for part in ("noise_eigenvalues", "eigenvalue_intervals", "loading_intervals"):
        assert getattr(first, part).equals(getattr(again, part))
        assert not getattr(first, part).equals(getattr(other, part))


def test_equal_eigenvalues_are_called_close():
    random = np.random.default_rng(0)
    result = mv.pca(random.normal(size=(300, 4)) * [5, 2, 2, 0.5], scale=False, components=3)
    assert result.close_pairs == [("PC2", "PC3")]


def test_equal_eigenvalues_are_called_close_in_small_samples_too():
    tables = np.random.default_rng(0).normal(size=(100, 30, 4)) * [6, 2, 2, 0.5]
    found = [("PC2", "PC3") in mv.pca(each, scale=False, components=3).close_pairs for each in tables]
    assert sum(found) >= 88  # the test is at 5%
