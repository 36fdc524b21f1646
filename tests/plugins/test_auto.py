from itertools import combinations, permutations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import biquarry as bq
from biquarry_plugins.auto.blocks.background import entries_of
from biquarry_plugins.auto.blocks.orders import _STRICTNESS, _log_totals
from helpers import block, cells, dataset, matched_rand_index, miner_of, subtypes, unibic

SMALL = {"n_genes": 400, "n_conditions": 60, "n_biclusters": 3, "bicluster_genes": 30}
rngs = st.integers(0, 10**6).map(np.random.default_rng)


@pytest.mark.parametrize(
    ("planted", "model"),
    [
        ({"pattern": "constant"}, "level"),
        ({"pattern": "shift", "missing": 0.05}, "additive"),
        ({"pattern": "scale"}, "multiplicative"),
        ({"pattern": "shift-scale"}, "shift-scale"),
        ({"pattern": "order", "noise": 0}, "order"),
        ({"pattern": "range", "errors": 0.1}, "multiplicative"),
        ({"pattern": "counts"}, "level"),
        ({"pattern": "shift", "overlap": 0.3}, "additive"),
    ],
    ids=str,
)
def test_the_default_finds_each_kind_and_names_it(planted, model):
    data = bq.source("planted", **SMALL, **planted).load(bq.Run(30))
    result = bq.mine(data)
    assert result.provenance["miner"] == "auto"
    assert bq.evaluate(result, data, "recovery").summary["ce"] > 0.9
    assert result.patterns.to_frame()["model"].mode().tolist() == [model]


def test_genes_that_run_opposite_get_their_sign():
    rng = np.random.default_rng(0)
    values, signs = rng.normal(size=(300, 50)), np.repeat([1, -1], [20, 10])
    values[:30, :15] = np.outer(signs, rng.normal(0, 2, 15)) + 0.1 * values[:30, :15]
    (pattern,) = bq.mine(dataset(values)).patterns
    found = dict(zip(pattern.genes, pattern.gene_columns["sign"], strict=True))
    signs *= found["g0"]
    assert found == {f"g{number}": sign for number, sign in enumerate(signs)}
    assert pattern.gene_columns["strength"] == sorted(
        pattern.gene_columns["strength"], reverse=True
    )


@pytest.mark.parametrize("counts", [False, True])
@pytest.mark.slow
def test_overlapping_subtypes_beside_other_modules(counts):
    data, groups = subtypes(1, 800, overlap=True, modules=2, counts=counts)
    patterns = bq.mine(data).patterns
    assert matched_rand_index(groups, patterns) >= 0.95
    assert len(patterns) <= 4 + 2 + 1


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.normal(size=(400, 40)),
        lambda rng: rng.standard_t(2, (400, 40)),
        lambda rng: rng.normal(size=(1000, 7)),
        lambda rng: rng.poisson(rng.lognormal(0, 1.2, (400, 1)), (400, 60)),
        lambda rng: np.where(
            np.outer(np.arange(300) < 150, np.arange(20) < 10), np.nan, rng.normal(size=(300, 20))
        ),
    ],
    ids=["normal", "heavy tails", "few conditions", "sparse counts", "joined studies"],
)
def test_noise_gives_nothing(draw):
    result = bq.mine(dataset(draw(np.random.default_rng(5))))
    assert not result.patterns
    assert "Nothing stood out" in result.provenance["notes"][-1]


def found_block(values, rows, columns):
    """The cell Jaccard index of the first pattern with a block, and the number of patterns."""
    patterns, true = bq.mine(dataset(values + 8)).patterns, cells(block(rows, columns))
    return len(cells(patterns[0]) & true) / len(cells(patterns[0]) | true), len(patterns)


def test_replicates_are_no_fresh_evidence():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 20))
    values[:40, :7] += 3
    twice = np.hstack([values, values]) + rng.normal(0, 0.3, (300, 40))
    assert found_block(twice, range(40), [*range(7), *range(20, 27)]) == (
        pytest.approx(1, abs=0.1),
        1,
    )


@pytest.mark.parametrize("n_genes", [100, 130])
def test_a_module_may_hold_almost_half_of_the_genes(n_genes):
    values = np.random.default_rng(0).normal(size=(300, 30))
    values[:n_genes, :10] += 3
    assert found_block(values, range(n_genes), range(10))[0] > 0.9


@pytest.mark.parametrize("n_each", [4, 20])
def test_a_groups_up_and_down_markers_are_one_pattern(n_each):
    values = np.random.default_rng(0).normal(size=(300, 40))
    values[: 2 * n_each, :12] += np.repeat([4, -4], n_each)[:, None]
    assert found_block(values, range(2 * n_each), range(12)) == (pytest.approx(1, abs=0.15), 1)


def test_three_samples_against_three_are_one_pattern():
    values = np.random.default_rng(0).normal(size=(1000, 6))
    values[:120, 3:] += np.repeat([12, -12], 60)[:, None]
    (pattern,) = bq.mine(dataset(values + 8)).patterns
    assert pattern.conditions in (["c0", "c1", "c2"], ["c3", "c4", "c5"])
    inside = np.isin(np.arange(6), [int(name[1:]) for name in pattern.conditions])
    own = values[[int(gene[1:]) for gene in pattern.genes]]
    shifts = own[:, inside].mean(axis=1) - own[:, ~inside].mean(axis=1)
    assert np.sum(np.abs(shifts) > 8) > 80
    assert np.sign(shifts).tolist() == pattern.gene_columns["sign"]


def test_blocks_on_opposite_halves_stay_apart():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(500, 20))
    values[:40, :10], values[40:80, 10:] = rng.normal(3, 0.05, (2, 40, 10))
    found = {frozenset(cells(pattern)) for pattern in bq.mine(dataset(values)).patterns}
    true = block(range(40), range(10)), block(range(40, 80), range(10, 20))
    assert found == {frozenset(cells(pattern)) for pattern in true}


def test_a_third_partys_miner_can_join_and_is_refined(planted):
    true = planted.truth[0]
    hint = miner_of(
        lambda data, run: [bq.Pattern(true.genes[:5], true.conditions[:6])], name="hint"
    )
    result = bq.mine(planted, bq.miner("auto", members=[hint, "genes-at-work"]))
    (found,) = (pattern for pattern in result.patterns if "hint" in pattern.notes["found_by"])
    assert cells(found) == cells(true)
    assert any("genes-at-work gave no candidates" in note for note in result.provenance["notes"])


def test_members_on_the_command_line(cli):
    cli("mine expression.tsv -p members=las,qubic -o out")
    members = bq.load("out").provenance["params"]["members"]
    assert [member["name"] for member in members] == ["las", "qubic"]
    assert "found_by" in Path("out/patterns.tsv").read_text()


@pytest.mark.slow
def test_unibic(public):
    sets = [unibic(path) for path in sorted(public.glob("synthetic/unibic/*15_15*data2.tsv.gz"))]
    assert np.mean([bq.evaluate(bq.mine(d), d, "recovery").summary["ce"] for d in sets]) >= 0.9


def test_real_modules_are_enriched_and_differ(public):
    data = bq.read(public / "yeast/jaskowiak/02_cdc_15.tsv.gz")
    result = bq.mine(data)
    judge = bq.evaluator("enrichment", gene_sets=public / "genesets/yeast_go_bp.gmt.gz")
    assert bq.evaluate(result, data, judge).summary["fraction_enriched"] > 0.3
    for first, second in combinations(map(cells, result.patterns), 2):
        assert len(first & second) <= max(len(first), len(second)) / 2


@given(rngs)
def test_the_block_kernels_are_least_squares_where_there_are_no_errors(rng):
    from biquarry_plugins.auto.blocks.kernels import fit_genes, fit_profile

    background = entries_of(np.where(rng.random((9, 12)) < 0.1, np.nan, rng.normal(size=(9, 12))))
    columns, profile = np.arange(10), rng.normal(size=10).astype(np.float32)
    offsets, slopes, gains = fit_genes(background, columns, profile, 0.7, 0.005)
    for gene in range(9):
        seen = np.flatnonzero(background.seen[columns, gene])
        line = background.values[seen, gene]
        assert (slopes[gene], offsets[gene]) == pytest.approx(
            np.polyfit(profile[seen], line, 1), abs=1e-3
        )
        fits = stats.norm.logpdf(line, offsets[gene] + slopes[gene] * profile[seen], 0.7)
        ratios = np.maximum(fits + background.rarity[seen, gene] + np.log(0.995), np.log(0.005))
        assert gains[gene] == pytest.approx(ratios.sum(), abs=1e-2)
    background.values[:10] = offsets + np.outer(profile, slopes)
    found, _ = fit_profile(background, np.arange(9), columns, offsets, slopes, 0.01)
    assert found == pytest.approx(profile, abs=0.01)


@given(rngs)
def test_inversions_are_counted(rng):
    from biquarry_plugins.auto.blocks.kernels import inversions

    values = np.where(rng.random((6, 8)) < 0.1, np.nan, rng.integers(0, 5, (6, 8)))
    background, order = entries_of(values), rng.permutation(8)[:6]
    pairs = [
        [0.5 + 0.5 * (a > b) - 0.5 * (a < b) for a, b in combinations(row, 2)]
        for row in values[:, order]
    ]
    assert (
        inversions(background.values, background.seen, order)[0].tolist()
        == np.sum(pairs, 1).tolist()
    )


def test_the_order_models_chances_add_up():
    faults = [sum(a > b for a, b in combinations(order, 2)) for order in permutations(range(5))]
    assert np.exp(_log_totals(5)) == pytest.approx(
        np.exp(-np.outer(_STRICTNESS, faults)).sum(axis=1)
    )


def test_the_background_is_a_density():
    values = np.linspace(-1, 1, 2001)[None] ** 5 * 300
    background = entries_of(values)
    density = np.exp(-background.rarity[:, 0])
    assert np.trapezoid(density, background.values[:, 0]) == pytest.approx(1, abs=0.02)
