from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import biquarry as bq
from biquarry_evaluators.association import associate
from helpers import block, dataset, labelled, result_of


def study(n_samples=40, **columns):
    """Three patterns over all samples, of which the first is high in the later half."""
    rng = np.random.default_rng(0)
    values, is_late = rng.normal(size=(30, n_samples)), np.arange(n_samples) >= n_samples // 2
    values[:10] += 3 * is_late
    data = labelled(values, np.where(is_late, "ill", "well"), **columns)
    every = range(n_samples)
    return result_of(data, [block(range(at, at + 10), every) for at in (0, 10, 20)]), data


def test_numbers_and_classes_equal_scipy_and_ids_are_skipped():
    weight = np.where(np.arange(40) % 7, np.random.default_rng(1).normal(size=40), np.nan)
    ids = {"name": [f"s{n}" for n in range(40)], "mouse_id": range(40), "same": ["x"] * 40}
    result, data = study(weight=weight, strain=list("abcd") * 10, **ids)
    found = bq.evaluate(result, data, "traits")
    table = found.tables["traits"]
    assert list(table) == ["pattern", "trait", "level", "r", "p", "p_adjusted"]
    assert table.groupby("trait").size().to_dict() == {"label": 3, "strain": 12, "weight": 3}
    for row in table.itertuples():
        column = data.condition_info[row.trait].dropna()
        trait = (column == row.level).astype(float) if row.level else column
        expected = stats.pearsonr(result.activity.iloc[:, row.pattern][trait.index], trait)
        assert (row.r, row.p) == pytest.approx(tuple(expected), rel=1e-6, abs=0)
    assert (table["p_adjusted"] >= stats.false_discovery_control(table["p"]) * (1 - 1e-9)).all()
    assert found.per_pattern.loc[0, ["trait", "level"]].tolist() == ["label", "ill"]
    assert found.summary["fraction_significant"] == pytest.approx(1 / 3)


@given(st.integers(0, 10**6))
def test_partial_correlation_is_a_regression_with_and_without_each_sample(seed):
    rng = np.random.default_rng(seed)
    x, y, age = rng.standard_t(3, (3, 15))
    design = pd.DataFrame({"batch": pd.Categorical(list("abc") * 5), "age": age})
    terms = pd.get_dummies(design, dtype=float).to_numpy()

    def naive(kept):
        own = terms[kept]
        r = np.corrcoef([v[kept] - own @ np.linalg.lstsq(own, v[kept])[0] for v in (x, y)])[0, 1]
        degrees = len(own) - 5
        return r, 2 * stats.t.sf(abs(r) * (degrees / (1 - r**2)) ** 0.5, degrees)

    r, p = naive(np.arange(15))
    without = [naive(np.arange(15) != left_out) for left_out in range(15)]
    robust = max(p, *(own if other * r > 0 else 1 for other, own in without))
    assert np.ravel(associate(x[:, None], y, design)) == pytest.approx([r, p, robust])


def test_one_outlying_sample_makes_no_association():
    x, y = np.random.default_rng(0).normal(size=(2, 60)) + 20 * (np.arange(60) == 0)
    found = associate(x[:, None], y, pd.DataFrame(index=range(60)))
    assert found.p < 1e-15
    assert found.robust_p > 0.05


def test_a_batch_is_pointed_out_and_then_left_out():
    result, data = study(batch=[4] * 18 + [7] * 22)
    (note,) = bq.evaluate(result, data, "traits").notes
    assert "--adjust-for batch" in note
    adjusted = bq.evaluate(bq.mine(data, "random", adjust_for=["batch"]), data, "traits")
    assert set(adjusted.tables["traits"]["trait"]) == {"label"}


def test_what_shaped_the_patterns_is_not_tested():
    result, data = study(group=["x"] * 20 + ["y"] * 20, age=np.arange(40.0) % 13)
    supervised = replace(result, provenance=result.provenance | {"supervised": True})
    assert set(bq.evaluate(supervised, data, "traits").tables["traits"]["trait"]) == {"age"}
    assert "--samples" in bq.evaluate(result, dataset(data.values), "traits").skipped


def test_biomarker_tests_the_activity_of_a_pattern_that_names_no_samples():
    result, data = study()
    table = bq.evaluate(result, data, "biomarker").per_pattern
    groups = (own for _, own in result.activity.groupby(data.labels))
    assert table["p"].tolist() == pytest.approx(stats.ttest_ind(*groups).pvalue, rel=1e-6, abs=0)
    assert set(table["test"]) == {"activity"}


def test_a_perfect_split_of_four_against_four_is_significant():
    data = study(8)[1]
    others = [block(range(10 + n, 15 + n), [0, 1, 6, 7]) for n in range(5)]
    result = result_of(data, [block(range(10), range(4, 8)), *others])
    for name in ("biomarker", "traits"):
        p = bq.evaluate(result, data, name).per_pattern["p_adjusted"]
        assert (p < 0.05).tolist() == [True] + [False] * 5


@pytest.mark.parametrize(
    ("numbers", "label"),
    [(np.arange(40) + 20, None), ([*range(40, 58)] * 2 + [40] * 4, None), ([0.1, 2.5] * 20, "x")],
)
def test_a_measurement_gives_no_classes(workdir, planted, numbers, label):
    data = bq.read(
        "expression.tsv", samples=pd.DataFrame({"x": numbers}, planted.conditions), label="x"
    )
    assert data.label == label
    assert any("is a trait" in note for note in data.notes) == (label is None)


@pytest.mark.slow
def test_shuffled_traits_of_the_liver_are_rarely_significant(public):
    folder = public / "mouse_liver"
    data = bq.read(folder / "female.tsv.gz", samples=folder / "female.traits.tsv")
    result, sheet = bq.mine(data), data.condition_info
    assert bq.evaluate(result, data, "traits").summary["fraction_significant"] > 0.5
    shuffled = (sheet.sample(frac=1, random_state=n).set_axis(sheet.index) for n in range(50))
    found = (bq.evaluate(result, replace(data, condition_info=s), "traits") for s in shuffled)
    assert sum(each.summary["fraction_significant"] > 0 for each in found) <= 3


@pytest.mark.parametrize(("mark", "word"), [(".", "ND"), (",", "NA"), (",", "[Not Available]")])
def test_a_word_or_a_decimal_comma_leaves_a_measurement_numeric(workdir, planted, mark, word):
    weights = np.linspace(20, 40, 40).round(2)
    sheet = pd.DataFrame({"weight": [word, *(str(w).replace(".", mark) for w in weights[1:])]})
    sheet.set_axis(planted.conditions).to_csv("s.csv", sep=";")
    data = bq.read("expression.tsv", samples="s.csv")
    assert data.condition_info["weight"].tolist() == pytest.approx(
        [np.nan, *weights[1:]], nan_ok=True
    )
    assert any(word in note for note in data.notes) == (word != "NA")


def test_a_batch_that_is_also_the_biology_is_told_before_and_after():
    result, data = study(batch=["x"] * 20 + ["y"] * 20)
    assert "differences in 'label' too" in bq.evaluate(result, data, "traits").notes[0]
    data = replace(data, label=None)
    adjusted = bq.mine(data, "random", adjust_for=["batch"])
    assert "removed all differences in 'label'" in bq.evaluate(adjusted, data, "traits").notes[0]


@pytest.mark.parametrize(
    ("mark", "large", "expected"),
    [
        (".", "1,234.5", 1234.5),
        (",", "1.234,5", 1234.5),
        (",", "1 234,5", 1234.5),
        (",", "1.234", "1.234"),
    ],
)
def test_thousands_are_read_where_they_are_unambiguous(workdir, planted, mark, large, expected):
    sheet = pd.DataFrame({"x": [large, *(f"{n}{mark}5" for n in range(39))]}, planted.conditions)
    data = bq.read("expression.tsv", samples=sheet)
    assert data.condition_info["x"].iloc[0] == expected
    assert any("stays text" in note for note in data.notes) == (large == expected)
