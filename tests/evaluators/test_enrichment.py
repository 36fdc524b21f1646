import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import biquarry as bq
from helpers import block, dataset, result_of
from reference import enrichment as naive


def annotated(rng, n_genes=300, n_sets=60, largest=120):
    """Data with sets that name genes twice, name unknown genes, and leave some genes out."""
    sets = {
        f"s{i}": [f"g{g}" for g in rng.integers(20, n_genes + 20, rng.integers(2, largest))]
        for i in range(n_sets)
    }
    return dataset(np.zeros((n_genes, 1)), gene_sets=sets)


def enrich(data, patterns, **params):
    return bq.evaluate(result_of(data, patterns), data, bq.evaluator("enrichment", **params))


@given(st.integers(0, 999))
def test_equals_scipy(seed):
    rng = np.random.default_rng(seed)
    data = annotated(rng)
    lists = [rng.choice(data.genes, size, replace=False) for size in (1, 5, 40, 280, 300)]
    lists += [data.genes.intersection(data.gene_sets[f"s{i}"][:30]) for i in range(3)]
    found = enrich(data, [bq.Pattern(genes, ["c0"]) for genes in lists], max_size=80, top_terms=99)
    expected = [
        naive.against_all(genes, data.genes, data.gene_sets, max_size=80) for genes in lists
    ]
    for column in ("p", "p_adjusted"):
        best = [table[column].min() for table in expected]
        assert found.per_pattern[column].tolist() == pytest.approx(best, rel=1e-8, abs=0)
    pairs = pd.concat(dict(enumerate(expected)), names=["pattern", "term"])
    significant = pairs[pairs["p_adjusted"] < 0.05].sort_index()
    listed = found.tables["terms"].set_index(["pattern", "term"]).sort_index()[list(significant)]
    assert listed.index.tolist() == significant.index.tolist()
    np.testing.assert_allclose(listed, significant, rtol=1e-8)
    strong = pairs[(pairs["p"] < 0.05 / len(expected[0])) & (pairs["hits"] >= 2)]
    assert found.summary["terms_enriched"] == strong.reset_index()["term"].nunique()
    assert found.summary["fraction_enriched"] == significant.reset_index()["pattern"].nunique() / 8
    for threshold, shares in found.tables["curves"].iterrows():
        passing = pairs["p"] < threshold
        assert shares["patterns"] == passing.groupby("pattern").any().mean()
        assert shares["sets"] == passing.groupby("term").any().mean()


@pytest.mark.parametrize("size", [5, 20, 100])
def test_random_lists_are_rarely_enriched(size):
    rng = np.random.default_rng(size)
    data = annotated(rng, n_genes=3000, n_sets=800)
    lists = [block(rng.choice(3000, size, replace=False), [0]) for _ in range(1000)]
    found = enrich(data, lists)
    assert 0 < found.summary["fraction_enriched"] <= 0.06
    assert 0 < found.summary["fraction_enriched_random"] <= 0.06
    raw = found.tables["curves"].loc[1e-2]
    assert raw["patterns_random"] == pytest.approx(raw["patterns"], abs=0.07)


def test_an_empty_result_scores_worst():
    found = enrich(annotated(np.random.default_rng(0)), [])
    assert (found.summary["fraction_enriched"], found.summary["terms_enriched"]) == (0, 0)
    assert found.better["terms_enriched"] == "higher"


def test_sets_that_cannot_be_tested_are_an_error():
    data = annotated(np.random.default_rng(0))
    with pytest.raises(bq.InputError, match="min_size"):
        enrich(data, [], min_size=400)
    with pytest.raises(bq.InputError, match=r"like 'g0'.*like 'TP53'"):
        enrich(dataset(data.values, gene_sets={"human": ["TP53"]}), [])
