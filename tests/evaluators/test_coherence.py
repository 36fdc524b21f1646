import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from helpers import block, dataset, judged, random_blocks
from reference import measures as naive

FACTORS, PROFILE = np.array([1, 2, 4]), np.array([1, 3, 2, 6])


def coherence(values, **params):
    whole = block(*map(range, np.shape(values)))
    return judged(dataset(values), [whole], "coherence", **params).summary


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@given(st.integers(0, 999), st.sampled_from([0, 0.3]), st.sampled_from([8, 40]))
def test_equals_pandas_with_ties_and_missing_values(seed, missing, width):
    rng = np.random.default_rng(seed)
    values = rng.integers(1, 9, (9, width)).astype(float)
    values[rng.random(values.shape) < missing] = np.nan
    values[0] = 4
    data, patterns = dataset(values), random_blocks(rng, values.shape, 3, smallest=2)
    for pattern, (_, found) in zip(
        patterns, judged(data, patterns, "coherence").per_pattern.iterrows(), strict=True
    ):
        expected = naive.coherence(data.to_frame().loc[pattern.genes, pattern.conditions])
        assert dict(found) == pytest.approx(expected, rel=1e-5, abs=1e-7, nan_ok=True)


def test_spearman_is_scipys_and_a_sample_of_pairs_comes_close():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(120, 30)) + np.outer(rng.normal(size=120), rng.normal(size=30))
    expected = np.abs(stats.spearmanr(values.T).statistic)[np.triu_indices(120, 1)].mean()
    assert coherence(values, max_pairs=10**4)["spearman"] == pytest.approx(expected)
    assert coherence(values)["spearman"] == pytest.approx(expected, abs=0.01)


def test_the_residue_is_0_for_shifts_but_not_for_scalings():
    assert coherence(np.add.outer(FACTORS, PROFILE))["msr"] == pytest.approx(0)
    scaled = coherence(np.outer(FACTORS, PROFILE))
    assert (scaled["msr"], scaled["scaling_residue"]) == pytest.approx((49 / 9, 0))


def test_each_virtual_error_is_0_for_shift_and_scale_along_its_axis():
    by_condition = np.outer(FACTORS, PROFILE) + np.array([20, -7, 0, 3])
    for values, right, wrong in (
        (by_condition, "transposed_virtual_error", "virtual_error"),
        (by_condition.T, "virtual_error", "transposed_virtual_error"),
    ):
        assert coherence(values)[right] == pytest.approx(0, abs=1e-9)
        assert coherence(values)[wrong] > 0.1


@pytest.mark.parametrize("values", [[[1, 2, 3]], [[1], [2]], [[np.nan] * 2] * 2])
def test_a_trivial_pattern_is_not_perfect(values):
    assert np.isnan(list(coherence(values).values())).all()
