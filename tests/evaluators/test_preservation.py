from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import biquarry as bq
from helpers import dataset

SIGNS = np.tile([1, -1], 10)


def cohort(seed, signs):
    """Modules of 20 genes with these signs, among 600 genes."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(600, 50))
    for number, own in enumerate(signs):
        values[20 * number : 20 * number + 20] += np.outer(own, rng.normal(size=50))
    return dataset(values)


@pytest.fixture
def first():
    data = cohort(0, [SIGNS] * 3)
    columns = {"sign": SIGNS, "weight": np.linspace(2, 1, 20)}
    patterns = [
        bq.Pattern(data.genes[at : at + 20], data.conditions, gene_columns=columns)
        for at in (0, 20, 40)
    ]
    return bq.Result.from_patterns(patterns, data), data


def preservation(first, frame, folder, **params):
    frame.to_csv(folder / "cohort.tsv", sep="\t")
    return bq.evaluate(*first, bq.evaluator("preservation", cohort=folder / "cohort.tsv", **params))


def test_only_a_module_with_the_same_signs_is_preserved(first, tmp_path):
    second = cohort(1, [SIGNS, np.ones(20)]).to_frame()
    table = preservation(first, second, tmp_path).per_pattern
    assert table["preserved"].tolist() == [True, False, False]
    assert table["same_sign"][0] == 1
    r, weights = np.corrcoef(second[:20]), SIGNS * np.linspace(2, 1, 20)
    pairs = [(weights[a] * weights[b], r[a, b]) for a, b in combinations(range(20), 2)]
    naive = sum(weight * own for weight, own in pairs) / sum(abs(weight) for weight, _ in pairs)
    assert table["density"][0] == pytest.approx(naive, abs=1e-5)


def test_another_platform_is_matched_through_its_gene_table(first, tmp_path):
    second = 2 ** (8 + cohort(1, [SIGNS]).to_frame().drop([f"g{n}" for n in range(42, 300)]))
    probes = [f"{n}_at" for n in range(len(second))]
    pd.DataFrame({"symbol": second.index.str.upper()}, probes).to_csv(tmp_path / "probes.csv")
    with pytest.raises(bq.InputError, match="cohort_gene_info"):
        preservation(first, second.set_axis(probes), tmp_path)
    table = tmp_path / "probes.csv"
    found = preservation(first, second.set_axis(probes), tmp_path, cohort_gene_info=table)
    assert found.per_pattern["preserved"].tolist() == [True, False, False]
    assert found.per_pattern["genes_tested"].tolist() == [20, 20, 2]
    assert found.summary["fraction_preserved"] == 0.5
    assert "'symbol' and in any case" in found.notes[0]


def test_female_liver_modules_hold_in_males_and_random_genes_do_not(public):
    data = bq.read(public / "mouse_liver/female.tsv.gz")
    judge = bq.evaluator("preservation", cohort=public / "mouse_liver/male.tsv.gz")
    assert bq.evaluate(bq.mine(data), data, judge).per_pattern["preserved"][:20].mean() >= 0.8
    assert bq.evaluate(bq.mine(data, "random"), data, judge).summary["fraction_preserved"] <= 0.05


def test_a_cohort_is_not_silently_left_unadjusted(tmp_path):
    sheet = pd.DataFrame({"batch": ["a", "b"] * 25}, [f"c{n}" for n in range(50)])
    data = dataset(cohort(0, []).values, condition_info=sheet)
    first = bq.mine(data, "random", adjust_for=["batch"]), data
    assert "cohort_samples" in preservation(first, data.to_frame(), tmp_path).notes[0]
    sheet.rename(columns=str.title).to_csv(tmp_path / "sheet.csv")
    with pytest.raises(bq.InputError, match="'Batch'"):
        preservation(first, data.to_frame(), tmp_path, cohort_samples=tmp_path / "sheet.csv")
