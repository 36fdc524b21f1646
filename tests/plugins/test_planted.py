from itertools import pairwise

import numpy as np
import pytest

import biquarry as bq
from helpers import judged

PERFECT = {
    "constant": {"variance": 0},
    "shift": {"msr": 0},
    "scale": {"scaling_residue": 0},
    "shift-scale": {"virtual_error": 0},
    "order": {"spearman": 1},
}


def planted(seed=0, **params):
    return bq.source("planted", **params).load(bq.Run(seed))


def blocks(data):
    return [
        data.to_frame().loc[pattern.genes, pattern.conditions].to_numpy() for pattern in data.truth
    ]


@pytest.mark.parametrize("overlap", [0, 0.3])
@pytest.mark.parametrize("pattern", PERFECT)
def test_without_noise_each_block_is_perfect(pattern, overlap):
    data = planted(pattern=pattern, noise=0, overlap=overlap)
    found = judged(data, data.truth, "coherence").per_pattern
    for measure, perfect in PERFECT[pattern].items():
        assert found[measure].tolist() == pytest.approx([perfect] * 5, abs=1e-6)
    for a, b in pairwise(data.truth):
        assert len({*a.genes} & {*b.genes}) == 50 * overlap
        assert not overlap or len({*a.conditions} & {*b.conditions}) == round(15 * overlap)


@pytest.mark.parametrize(
    ("pattern", "mean"),
    [("shift", 0), ("scale", 0), ("shift-scale", 0), ("order", 0), ("plaid", 3)],
)
def test_blocks_keep_the_backgrounds_mean_and_spread(pattern, mean):
    cells = np.concatenate(
        [b.ravel() for seed in range(20) for b in blocks(planted(seed, pattern=pattern))]
    )
    assert cells.mean() == pytest.approx(mean, abs=0.08)
    assert mean or cells.std() == pytest.approx(1, abs=0.05)


def test_plaid_layers_add_up():
    data = planted(pattern="plaid", overlap=0.4, noise=0)
    a, b = data.truth[:2]
    shared = data.to_frame().loc[
        list({*a.genes} & {*b.genes}), list({*a.conditions} & {*b.conditions})
    ]
    assert shared.to_numpy().mean() == pytest.approx(6, abs=1)


def test_range_blocks():
    for cells in blocks(planted(pattern="range", noise=0)):
        sizes = np.abs(cells)
        assert 1.5 <= sizes.min() <= sizes.max() <= 3
        assert (np.sign(cells) == np.sign(cells[0])).all()
        assert (sizes.max(axis=0) <= 1.4 * sizes.min(axis=0)).all()


def test_counts_are_raised_fourfold():
    data = planted(pattern="counts")
    prepared = bq.prepare_like(bq.mine(data, "random", transform="library-size"), data)
    ratios = prepared.with_values(
        prepared.values / np.median(prepared.values + 1e-9, axis=1)[:, None]
    )
    assert np.median(np.concatenate([b.ravel() for b in blocks(ratios)])) == pytest.approx(
        4, rel=0.15
    )
    assert data.values.sum(axis=0).max() > 7 * data.values.sum(axis=0).min()


def test_the_default_exam():
    data = planted(errors=0.1, missing=0.05)
    assert data.values.shape == (1000, 100)
    assert np.isnan(data.values).mean() == pytest.approx(0.05, abs=0.005)
    assert all(40 <= len(p.genes) <= 60 and 12 <= len(p.conditions) <= 18 for p in data.truth)
    assert np.ptp(data.truth.rows(0)) > 500
    frame, errors = data.to_frame(), [cell for pattern in data.truth for cell in pattern.errors]
    assert len(errors) / sum(b.size for b in blocks(data)) == pytest.approx(0.1, abs=0.02)
    assert np.nanmean([frame.loc[cell] for cell in errors]) == pytest.approx(0, abs=0.2)
    assert np.std(np.concatenate([b.ravel() for b in blocks(planted())])) == pytest.approx(
        0.1, abs=0.01
    )
    assert planted(1).digest == planted(1).digest != planted(2).digest


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"n_biclusters": 30}, "may need 1800 genes"),
        ({"bicluster_conditions": 101, "size_spread": 0}, "101 conditions"),
        ({"n_biclusters": 10, "overlap": 0.1}, "Raise n_conditions"),
        ({"n_genes": 10**8}, "max_cells"),
        ({"pattern": "plad"}, "'plaid'"),
    ],
)
def test_patterns_that_cannot_fit_are_refused(params, message):
    with pytest.raises(bq.InputError, match=message):
        planted(**params)


def test_the_random_miner_is_the_floor():
    data = planted()
    result = bq.mine(data, bq.miner("random", n_patterns=5, n_conditions=500), seed=0)
    sizes = result.patterns.to_frame(genes=False)
    assert sizes.drop_duplicates().to_numpy().tolist() == [[50, 100]]
    assert bq.evaluate(result, data, "recovery").summary["ce"] < 0.05
    assert (
        bq.mine(data.take(slice(None, None, -1)), bq.miner_of(result)).patterns == result.patterns
    )
