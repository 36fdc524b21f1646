import re
from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import biquarry as bq
from helpers import dataset
from reference import range_support as naive
from speed.workloads import RANGE_WORKLOADS

FIGURE_7 = pd.DataFrame(
    [
        [2, 2.1, 4, 6.5, 8, 9, 3.2, 2],
        [2.1, 2.2, 4, 6.6, 20, 20, 3, 2],
        [8, 2.2, 9, 6.5, 8.8, 9.1, 8, 2],
        [2, 2.2, 4, 20, 8, 10, 20, 2],
        [2, 2.2, 4, 6.5, 8, 9.1, 3.2, 2],
    ],
    index=list("abcde"),
    columns=list("12345678"),
)


def mine(data, name="et-bicluster", threads=None, seed=0, **params):
    data = bq.Dataset.from_frame(data) if isinstance(data, pd.DataFrame) else data
    miner = bq.miner(name, **{"search": "exhaustive", "keep": "all"} | params)
    return bq.mine(data, miner, transform="none", threads=threads, seed=seed)


def by_genes(result):
    return {frozenset(pattern.genes): pattern for pattern in result.patterns}


def awkward(seed, n_genes=8, n_conditions=12):
    """Related genes with ties, values on the bound, zeros and missing values."""
    rng = np.random.default_rng(seed)
    shape = n_genes, n_conditions
    values = rng.choice([-1, 1], n_conditions) * rng.choice([1, 1.2, 1.5, 1.5, 1.8, 2.25], shape)
    odd = rng.random(shape) < 0.2
    values[odd] = rng.choice([0, np.nan, -1, 1, 1.4, -1.4, 7], odd.sum())
    return dataset(values).to_frame()


def test_the_papers_example_without_errors():
    found = by_genes(mine(FIGURE_7, "rap", min_support=5))
    assert Counter(map(len, found)) == {2: 10, 3: 9, 4: 3}
    for genes, support, conditions in [("ab", 19.6, "123478"), ("abc", 10.6, "248")]:
        assert found[frozenset(genes)].scores["range_support"] == pytest.approx(support)
        assert found[frozenset(genes)].conditions == list(conditions)


def test_the_papers_example_with_errors():
    found = by_genes(mine(FIGURE_7, min_support=5))
    assert Counter(map(len, found)) == {2: 10, 3: 9, 4: 5, 5: 1}
    whole = found[frozenset("abcde")]
    assert whole.scores["range_support"] == pytest.approx(33.6)
    assert whole.conditions == list("1234568")
    assert whole.errors == {("c", "1"), ("c", "3"), ("d", "4"), ("b", "5"), ("b", "6")}


@given(
    seed=st.integers(0, 10**6),
    n_conditions=st.sampled_from([1, 7, 31, 33, 64, 65]),
    alpha=st.sampled_from([0, 0.25, 0.5, 1]),
    epsilon=st.sampled_from([0, 0, 0.25, 0.34, 0.5, 0.7]),
    share=st.sampled_from([0.1, 0.3, 0.6]),
)
def test_equals_the_definition_in_any_order_on_any_threads(
    seed, n_conditions, alpha, epsilon, share
):
    frame = awkward(seed, n_conditions=n_conditions)
    params = {"alpha": alpha, "min_support": share * n_conditions, "min_genes": 1}
    params |= {"epsilon": epsilon} if epsilon else {"name": "rap"}
    expected = naive.level_wise(frame, alpha, epsilon, params["min_support"])
    result = mine(frame, threads=1, **params)
    assert len(result.patterns) == len(expected)
    for pattern in result.patterns:
        support, conditions, errors = expected[frozenset(pattern.genes)]
        assert pattern.scores["range_support"] == pytest.approx(support, rel=1e-5)
        assert (set(pattern.conditions), pattern.errors) == (conditions, errors)
    assert (
        mine(frame.sample(frac=1, random_state=0), threads=2, **params).patterns == result.patterns
    )


def test_many_small_pieces_of_work_give_the_same(monkeypatch):
    frame = awkward(3, n_genes=14, n_conditions=40)
    whole = mine(frame, min_support=12, threads=1).patterns
    for module in ("matrix", "exhaustive"):
        monkeypatch.setattr(f"biquarry_plugins.range.{module}.ENTRIES_AT_ONCE", 256)
    assert len(whole) > 200
    assert mine(frame, min_support=12, threads=2).patterns == whole


@pytest.mark.parametrize("factor", [1e-60, 1e60])
def test_any_magnitude_works(factor):
    assert by_genes(mine(FIGURE_7 * factor, "rap", min_support=5 * factor)).keys() == (
        by_genes(mine(FIGURE_7, "rap", min_support=5)).keys()
    )


@pytest.mark.parametrize("seed", range(5))
def test_maximal_and_closed(seed):
    frame = awkward(seed)
    for name in ("et-bicluster", "rap"):
        every = by_genes(mine(frame, name, min_support=2))
        outermost = {a for a in every if not any(a < b for b in every)}
        assert by_genes(mine(frame, name, min_support=2, keep="maximal")).keys() == outermost
    support = {genes: round(p.scores["range_support"], 4) for genes, p in every.items()}
    closed = {a for a in every if not any(a < b and support[a] == support[b] for b in every)}
    assert outermost < closed < every.keys()
    assert by_genes(mine(frame, "rap", min_support=2, keep="closed")).keys() == closed


@pytest.mark.parametrize("seed", range(3))
def test_top_is_the_papers_selection(seed):
    frame = awkward(seed, n_genes=12) * np.random.default_rng(seed).uniform(1, 1.1, (12, 12))
    every, chosen = mine(frame, min_support=5.5).patterns, []
    for pattern in sorted(every, key=lambda p: (-len(p.genes), naive.residue(frame, p))):
        if all(len({*pattern.genes} & {*p.genes}) <= 0.25 * len(pattern.genes) for p in chosen):
            chosen.append(pattern)
    found = mine(frame, min_support=5.5, keep="top").patterns
    assert len(found) > 1
    assert [p.genes for p in found] == [p.genes for p in chosen]
    assert found.scores["msr"] == pytest.approx([naive.residue(frame, p) for p in chosen], rel=1e-4)
    assert len(mine(frame, min_support=5.5, keep="top", limit=1).patterns) == 1


def test_max_gene_errors_drops_sets_with_a_passenger():
    frame = awkward(1)
    every = mine(frame, min_support=3).patterns

    def worst(pattern):
        return max(Counter(g for g, _ in pattern.errors).values(), default=0) / len(
            pattern.conditions
        )

    expected = [pattern for pattern in every if worst(pattern) <= 0.25]
    assert 0 < len(expected) < len(every)
    assert list(mine(frame, min_support=3, max_gene_errors=0.25).patterns) == expected


@pytest.mark.parametrize("name", ["rap", "et-bicluster"])
def test_auto_takes_the_lowest_threshold_within_the_budget(planted, name):
    result = mine(planted, name, budget=300)
    chosen = result.provenance["params"]["min_support"]
    assert result.provenance["requested"]["min_support"] == "auto"
    assert (
        len(result.patterns) <= 300 < len(mine(planted, name, min_support=chosen * 0.998).patterns)
    )
    assert mine(planted, name, min_support=chosen).patterns == result.patterns
    reordered = planted.to_frame().sample(frac=1, random_state=0)
    assert mine(reordered, name, threads=1).patterns == mine(planted, name, threads=2).patterns


def test_auto_stays_above_chance():
    results = [
        mine(dataset(np.random.default_rng(s).normal(size=(150, 30))), "rap") for s in range(20)
    ]
    empty = [result for result in results if not len(result.patterns)]
    assert len(empty) >= 18
    assert "Nothing stood out" in repr(empty[0])


def test_an_explosion_is_refused_with_a_threshold_that_fits(planted):
    with pytest.raises(bq.InputError, match="more than 500 gene sets") as refusal:
        mine(planted, min_support=1, max_patterns=500)
    fitting = float(re.search(r"min_support=(\S+) fits", str(refusal.value))[1])
    assert 250 < len(mine(planted, min_support=fitting, max_patterns=500).patterns) <= 500


@pytest.mark.parametrize("keep", ["top", "maximal", "closed", "all"])
@pytest.mark.parametrize("min_support", ["auto", 1])
@pytest.mark.parametrize("values", [[[1.0, 2.0]], [[0.0], [0.0]], [[np.nan] * 3] * 3])
def test_degenerate_data_give_nothing(values, min_support, keep):
    assert len(mine(dataset(values), "rap", keep=keep, min_support=min_support).patterns) == 0


def test_rap_is_complete():
    frame = awkward(2, n_genes=7)
    subsets = (genes for size in range(2, 8) for genes in combinations(frame.index, size))
    table = frame.to_dict()
    valid = {frozenset(s) for s in subsets if naive.describe(table, s, 0.5, 0)[0] >= 2.001}
    assert by_genes(mine(frame, "rap", min_support=2.001)).keys() == valid


@pytest.mark.parametrize(("file", "params", "count", "largest"), RANGE_WORKLOADS)
@pytest.mark.slow
def test_published_search_on_real_data(public, file, params, count, largest):
    patterns = mine(bq.read(public / file), **params).patterns
    assert (len(patterns), patterns.n_genes.max()) == (count, largest)
