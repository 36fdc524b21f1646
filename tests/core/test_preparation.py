import logging

import numpy as np
import pytest

import biquarry as bq
from biquarry.api import preparation as preparing
from biquarry.api.preparation import PreparationOptions, preparation_of
from helpers import dataset, miner_of

CENTRED, NOTHING = bq.Needs.CENTRED, bq.Needs.NOTHING


def fit(data, needs, transform="auto", **options):
    return preparing.fit(data, needs, PreparationOptions(transform=transform, **options))


def counts(seed, level=4.0, spread=1.5, dispersion=0.1):
    """Five modules of 50 x 15 raised fourfold, in libraries that differ tenfold."""
    rng = np.random.default_rng(seed)
    depth = 10 ** rng.uniform(-0.5, 0.5, 100)
    means = np.outer(rng.lognormal(level, spread, 2000), depth)
    for module in range(5):
        means[50 * module : 50 * module + 50, rng.choice(100, 15, replace=False)] *= 4
    return rng.poisson(rng.gamma(1 / dispersion, means * dispersion)), depth


def depth_in_first_component(values, depth):
    first = np.linalg.svd(values - values.mean(axis=1, keepdims=True), full_matrices=False)[2][0]
    return abs(np.corrcoef(first, np.log(depth))[0, 1])


@pytest.mark.parametrize("kind", [(4, 1.5, 0.1), (2, 2, 0.2), (5, 0, 0.05), (1, 1.5, 0.1)])
@pytest.mark.parametrize("seed", range(3))
def test_prepared_counts_do_not_follow_depth(seed, kind):
    reads, depth = counts(seed, *kind)
    prepared, preparation = fit(dataset(reads), NOTHING)
    assert preparation.record["scale"] == "counts"
    assert depth_in_first_component(np.log2(reads + 1), depth) > 0.9
    assert depth_in_first_component(prepared.values, depth) < 0.3


def scales():
    rng = np.random.default_rng(0)
    ratios, reads = rng.normal(size=(300, 20)), counts(0)[0]
    logs = rng.normal(8, 2, (300, 1)) + ratios / 2
    counted = ["log-counts"]
    levelled = ["center-samples"]
    yield ratios, "log ratios", []
    yield np.rint(100 * ratios), "log ratios", []
    yield ratios > 0, "discrete values", []
    yield logs, "log values", levelled
    yield logs - 7, "log values", levelled
    yield np.rint(25 * logs), "log values", levelled
    yield np.log1p(rng.poisson(0.2, (300, 20))), "log values", []
    yield np.log2(reads + 1), "log values", levelled
    yield 2**logs, "intensities", ["log2", *levelled]
    yield 2**ratios, "intensities", ["log2", *levelled]
    yield 2 ** (ratios / 3), "intensities", ["log2", *levelled]
    yield reads / reads.sum(axis=0), "intensities", ["asinh", *levelled]
    yield 2**logs + 200 * ratios, "intensities", ["asinh", *levelled]
    yield reads * rng.uniform(0.9, 1.1, reads.shape), "counts", counted
    yield rng.poisson(rng.gamma(0.3, 3, (300, 1)), (300, 50)), "counts", ["drop-unread", *counted]


@pytest.mark.parametrize(("values", "scale", "steps"), list(scales()))
def test_each_scale_gets_its_steps(values, scale, steps):
    prepared, preparation = fit(dataset(values), NOTHING)
    assert (preparation.record["scale"], preparation.record["steps"]) == (scale, steps)
    assert steps or (prepared.values == values).all()
    centred = fit(dataset(values), CENTRED)[0].values
    is_centred = np.allclose(centred.mean(axis=1), 0)
    assert is_centred == (scale not in ("log ratios", "discrete values"))
    assert (fit(dataset(values), CENTRED, "none")[0].values == values).all()


def test_public_data(public):
    def prepared(name):
        data = bq.read(public / name)
        return data.values, fit(data, NOTHING)[0].values

    for name in (
        "yeast/gasch2000.tsv.gz",
        "yeast/spellman1998.tsv.gz",
        "fca/chess.dat.gz",
    ):
        np.testing.assert_array_equal(*prepared(name))
    raw, logged = prepared("formats/Leukemia_hgu95av2.gct")
    assert np.abs(logged).max() < 20
    assert (np.argsort(raw, 0, kind="stable") == np.argsort(logged, 0, kind="stable")).all()


def test_named_steps_and_top_genes():
    data = dataset([[1, 2, 4], [8, 8, np.nan], [1, 16, 256]])
    np.testing.assert_equal(fit(data, NOTHING, "log2,center")[0].values[0], [-1, 0, 1])
    prepared = fit(data, NOTHING, "log2,zscore", top_genes=1)[0]
    assert (list(prepared.genes), prepared.values.std()) == (["g2"], pytest.approx(1))
    with pytest.raises(bq.InputError, match="Did you mean 'log2'"):
        fit(data, NOTHING, "log")
    with pytest.raises(bq.InputError, match="asinh"):
        fit(data, NOTHING, "center,log2")


def test_needs_are_supplied_or_refused():
    data = dataset([[1, 3, np.nan]])
    assert fit(data, bq.Needs.COMPLETE, "none")[0].values.tolist() == [[1, 3, 2]]
    for needs, remedy in ((bq.Needs.LABELS, "--label"), (bq.Needs.ORDERED, "--order-by")):
        with pytest.raises(bq.NotApplicable, match=remedy):
            fit(data, needs)


def test_categorical_genes_pass_through():
    data = dataset([[1, 2, 4], [0, 1, 0]], categories={"g1": ["a", "b"]})
    prepared, preparation = fit(data, bq.Needs.MIXED, "log2")
    assert (
        prepared.values.tolist()
        == preparation.apply(data).values.tolist()
        == [[0, 1, 2], [0, 1, 0]]
    )


def test_the_preparation_is_told_stored_and_applied_again(tmp_path, caplog):
    data, seen = dataset(counts(0, 2, 2)[0]), []

    def spy(prepared, run):
        seen.append(prepared)
        return [bq.Pattern(prepared.genes[-2:], ["c0"])]

    with caplog.at_level(logging.WARNING):
        bq.mine(data, miner_of(spy, needs=CENTRED), top_genes=500).save(tmp_path)
    result = bq.load(tmp_path)
    assert caplog.messages == result.provenance["notes"]
    assert "corrected for library size" in caplog.text
    assert result.patterns.to_masks()[0].shape == (1, 2000)
    again = preparation_of(result).apply(data)
    assert (again.digest, len(again.genes)) == (seen[0].digest, 500)
    alone = preparation_of(result).apply(data.take(columns=[7]))
    np.testing.assert_allclose(alone.values[:, 0], again.values[:, 7])
    assert bq.evaluate(result, data, "overview").summary["genes_covered"] == 2


@pytest.mark.parametrize("kind", ["counts", "intensities"])
def test_new_samples_on_another_scale_are_refused(kind):
    rng = np.random.default_rng(0)
    levels = rng.lognormal(5, 1.5, (200, 1)) * rng.lognormal(0, 0.3, (200, 6))
    linear = dataset(levels.round() if kind == "counts" else levels)
    logs = dataset(np.log2(1 + linear.values))
    ratios = dataset(logs.values - logs.values.mean(axis=1, keepdims=True))
    for first, other, transform in [
        (linear, logs, "auto"),
        (linear, logs, "log2p1"),
        (logs, linear, "auto"),
        (logs, ratios, "auto"),
    ]:
        result = bq.mine(first, "random", transform=transform)
        assert bq.prepare_like(result, first.take(columns=slice(1))).values.shape[1] == 1
        with pytest.raises(bq.InputError, match="one scale"):
            bq.prepare_like(result, other)


def test_what_reading_noted_is_told_once(caplog):
    data = dataset(np.eye(3), notes=["Look at this."])
    results = [bq.mine(data, "random") for _ in range(2)]
    assert caplog.messages.count("Look at this.") == 1
    assert all("Look at this." in result.provenance["notes"] for result in results)
