"""At the defaults, depth, brightness, gaps and batches make no pattern, and hide none."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import biquarry as bq
from biquarry.model.design import is_grouping
from biquarry.plugin.registry import registry
from helpers import STRUCTURE_FREE, dataset, labelled, miner_of, module_f1, structure_free


def prepared(data, **options):
    """The values that a miner gets, and the record of how they came about."""
    result = bq.mine(data, miner_of(lambda data, run: []), **options)
    return bq.prepare_like(result, data), result.provenance["preparation"]


def with_module(seed=0):
    """Log values of 400 genes in 16 samples, of which the first 30 are a module."""
    rng = np.random.default_rng(seed)
    logs = rng.normal(7, 2, (400, 1)) + rng.normal(0, 0.3, (400, 16))
    logs[:30] += rng.normal(0, 1.5, 16)
    return logs, rng


def reads(logs, rng):
    return rng.poisson(2**logs * rng.lognormal(0, 0.5, logs.shape[1])).astype(float)


def assert_just_the_module(values):
    result = bq.mine(dataset(values))
    (pattern,) = result.patterns
    assert module_f1(pattern, 30) > 0.9
    return result


@pytest.mark.parametrize("kind", STRUCTURE_FREE)
@pytest.mark.slow
def test_an_artefact_is_no_pattern(kind):
    assert not bq.mine(structure_free(kind, 0)).patterns


@pytest.mark.parametrize("kind", STRUCTURE_FREE[:-1])
@pytest.mark.slow
def test_a_module_comes_first_beside_an_artefact(kind):
    assert module_f1(bq.mine(structure_free(kind, 1, 40)).patterns[0], 40) > 0.7


@pytest.mark.parametrize("change", ["estimated", "rounding error", "one negative"])
def test_counts_that_are_not_quite_whole_are_counts(change):
    logs, rng = with_module()
    counts = reads(logs + 3, rng) + 1
    if change == "estimated":
        counts += (rng.random(counts.shape) < 1 / 6) * rng.random(counts.shape)
    elif change == "rounding error":
        counts += rng.normal(0, 1e-11, counts.shape)
    else:
        counts[100, 3] = -1
    assert assert_just_the_module(counts).provenance["preparation"]["scale"] == "counts"


def test_a_sample_without_reads_is_left_out_by_name():
    counts = reads(*with_module())
    counts[:, 4] = 0
    result = assert_just_the_module(counts)
    assert "left out 'c4'" in result.provenance["preparation"]["summary"]
    assert result.activity["pattern_0"].isna().tolist() == [n == 4 for n in range(16)]


def test_evaluators_and_the_report_allow_for_a_sample_that_was_left_out(tmp_path):
    logs, rng = with_module()
    logs[:30, :8] += 4
    counts = reads(logs, rng)
    counts[:, 4] = 0
    data = labelled(counts, "a" * 8 + "b" * 8)
    data = replace(
        data, truth=bq.Result.from_masks([np.arange(400) < 30], [data.labels == "a"], data).patterns
    )
    result = bq.mine(data)
    assert bq.evaluate(result, data, "recovery").summary["recovery"] > 0.9
    assert bq.evaluate(result, data, bq.evaluator("prediction", folds=2)).summary["auc"] > 0.7
    assert (
        bq.evaluate(result, data, bq.evaluator("stability", repeats=1)).summary["seed_agreement"]
        > 0.9
    )
    result.save(tmp_path)
    assert "c4" in bq.write_report(tmp_path, data).read_text("utf-8")


def test_zeros_far_below_all_other_values_are_missing():
    logs, rng = with_module()
    gaps = rng.random(logs.shape) < 0.09
    values = np.where(gaps, 0, np.rint(2 ** (logs + 17)))
    found, record = prepared(dataset(values))
    assert record["scale"] == "intensities"
    assert (np.isnan(found.values) == gaps).all()
    assert_just_the_module(values)


def test_the_zeros_of_markers_are_not_missing():
    logs, rng = with_module()
    counts = reads(logs + 3, rng)
    counts[:20, :8], counts[:20, 8:] = 0, 10**5
    counts[-20:] = rng.poisson(2, (20, 16))
    assert not np.isnan(prepared(dataset(counts))[0].values).any()


@pytest.mark.parametrize("n_genes", [40, 900])
def test_a_few_abundant_genes_do_not_move_the_size_factors(n_genes):
    rng = np.random.default_rng(0)
    means = np.repeat(rng.lognormal(*((5, 1) if n_genes == 40 else (-1, 2.7)), (n_genes, 1)), 24, 1)
    means[:3, :12] = means[:, 0].sum() / 3
    data = dataset(rng.poisson(rng.gamma(20, means * rng.lognormal(0, 0.3, 24) / 20)))
    others = prepared(data)[0].to_frame().drop(["g0", "g1", "g2"], errors="ignore")
    abundant = others.loc[others.mean(axis=1).nlargest(30).index].to_numpy()
    assert abs(abundant[:, :12].mean() - abundant[:, 12:].mean()) < 0.1  # totals would give 1
    assert not bq.mine(data).patterns


@pytest.mark.parametrize("level", [0.5, 3, 20, 500])
def test_neither_the_mean_nor_the_noise_of_a_count_follows_depth(level):
    rng = np.random.default_rng(0)
    means = np.repeat([[level], [300]], 1500, axis=0) * np.repeat([0.2, 1, 5], 20)
    values = prepared(dataset(rng.poisson(rng.gamma(10, means / 10))), scale="counts")[0]
    own = values.values[values.genes.str[1:].astype(int) < 1500]
    groups = np.split(own - own.mean(axis=1, keepdims=True), 3, axis=1)
    assert np.ptp([group.mean() for group in groups]) < 0.1 * own.std()
    assert [group.std() for group in groups] == pytest.approx([groups[1].std()] * 3, rel=0.12)


@pytest.mark.parametrize(("mean", "size"), [(0.3, 1), (4, 0.1), (50, 3)])
def test_the_moments_of_log_counts_are_those_of_the_distribution(mean, size):
    from biquarry_plugins.transforms.log_counts import _Moments

    counts = np.arange(5000)
    chances, logs = (
        stats.nbinom.pmf(counts, 5, 1 / (1 + 0.2 * mean * size)),
        np.log2(4 + counts / size),
    )
    expected = chances @ logs, np.sqrt(chances @ (logs - chances @ logs) ** 2)
    found = _Moments(0.2).of_logs(np.array([mean]), np.array([size]))
    assert np.ravel(found) == pytest.approx(expected, rel=0.01)


def test_a_module_of_a_third_of_the_genes_survives_the_removal_of_levels():
    rng = np.random.default_rng(0)
    clean = rng.normal(8, 2, (900, 1)) + rng.normal(size=(900, 30)) * rng.lognormal(
        0, 0.3, (900, 1)
    )
    clean[:300, :12] += 3
    data = dataset(clean + rng.normal(0, 1, 30))
    left = (prepared(data)[0].values - clean)[0]
    assert abs(left[:12].mean() - left[12:].mean()) < 0.1  # a plain median is off by 0.6
    (pattern,) = bq.mine(data).patterns
    assert module_f1(pattern, 300) > 0.9


@pytest.mark.parametrize("artefact", ["offsets", "batch"])
@pytest.mark.slow
def test_planted_blocks_are_found_through_offsets_and_batches(artefact):
    sizes = {"n_genes": 500, "n_conditions": 60, "n_biclusters": 3, "bicluster_genes": 30}
    clean, rng = bq.source("planted", **sizes).load(bq.Run(3)), np.random.default_rng(0)
    batch = np.arange(60) % 2
    shift = (
        rng.normal(0, 0.5, 60) if artefact == "offsets" else np.outer(rng.normal(size=500), batch)
    )
    data = replace(
        clean, values=clean.values + shift, condition_info=clean.condition_info.assign(batch=batch)
    )
    result = bq.mine(data, adjust_for=["batch"] * (artefact == "batch"))
    assert bq.evaluate(result, data, "recovery").summary["ce"] > 0.97


@pytest.mark.parametrize(
    "name", [n for n, m in registry().classes["miner"].items() if m.has_defaults()]
)
@pytest.mark.slow
def test_extreme_magnitudes_give_a_result_or_a_refusal(name):
    values = np.random.default_rng(0).uniform(-1, 1, (60, 12))
    for odd in (values * 1e308, values * 1e-310, np.where(values == values.max(), 1e308, values)):
        with pytest.raises(bq.InputError, match="Rescale"):
            bq.mine(replace(labelled(odd, "ab" * 6), ordered=True), name)
    values[:5] *= 1e-310
    data = labelled(values, "ab" * 6)
    sheet = data.condition_info.assign(time=np.arange(12) // 4)
    result = bq.mine(replace(data, ordered=True, condition_info=sheet), name)
    assert np.isfinite(result.activity).all(axis=None)


def test_the_scale_can_be_given(cli):
    data = dataset(np.random.default_rng(0).uniform(5, 9, (30, 6)))
    assert prepared(data)[1]["scale"] == "log values"
    assert prepared(data, scale="intensities")[1]["steps"][0] == "log2"
    assert (prepared(data, scale="ratios")[0].values == data.values).all()
    assert "Took the values for log values" in cli("inspect expression.tsv --scale log").stdout
    assert "'ratios'" in cli("inspect expression.tsv --scale ratio", status=2).output


def test_doubtful_samples_are_named(cli):
    logs, rng = with_module()
    logs[:, 1] += rng.normal(0, 3, 400)
    counts = rng.poisson(2 ** (logs + 3) * np.where(np.arange(16) == 2, 0.05, 1)).astype(float)
    counts[:300, 3], counts[:, 9] = np.nan, counts[:, 8]
    dataset(counts).to_frame().to_csv("odd.tsv", sep="\t")
    notes = " ".join(bq.mine(bq.read("odd.tsv"), "random").provenance["notes"])
    for expected in ("others: 'c1'.", "reads: 'c2'", "missing: 'c3'.", "each other: 'c9 = c8'."):
        assert expected in notes
        assert expected in cli("inspect odd.tsv").stdout
    assert not prepared(dataset(reads(*with_module()) + 5))[1]["warnings"]


def test_adjusting_is_least_squares_on_each_genes_observed_values():
    rng = np.random.default_rng(0)
    values = np.where(rng.random((5, 30)) < 0.15, np.nan, rng.normal(size=(5, 30)))
    batch, age = rng.integers(3, size=30), rng.uniform(20, 80, 30)
    data = labelled(values, "ab" * 15, batch=batch, age=age)
    found = prepared(data, transform="none", adjust_for=["batch", "age"])[0].values
    model = np.column_stack([np.eye(3)[batch], age - age.mean()])
    for own, adjusted in zip(values, found, strict=True):
        effects = np.linalg.lstsq(model[~np.isnan(own)], own[~np.isnan(own)])[0]
        np.testing.assert_allclose(adjusted, own - model @ effects + effects[:3].mean())


def test_adjusting_matches_limma(public):
    folder = public / "limma_reference"
    data = bq.read(folder / "logcpm.tsv", samples=folder / "samples.tsv")
    expected = bq.read(folder / "batch_removed.tsv").values
    step = bq.transform("adjust", keep=["group"])
    found = prepared(data, transform=step, adjust_for=["batch", "group"])[0].values
    np.testing.assert_allclose(found, expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (list("xxxyyzzz"), "confounded"),
        (list("stuvwxyz"), "no degrees of freedom"),
        ([1, 2, 1, 2, 1, 2, 1, None], "These have none: 'c7'"),
    ],
)
def test_a_bad_design_is_named(column, message):
    data = labelled(np.random.default_rng(0).normal(size=(20, 8)), "aaabbbbb", batch=column)
    with pytest.raises(bq.InputError, match=message):
        bq.mine(
            replace(data, label=None) if "freedom" in message else data,
            "random",
            adjust_for=["batch"],
        )


@pytest.mark.parametrize(
    ("numbers", "expected"),
    [
        ([4, 6, 7] * 7, True),
        ([*range(101, 131)] * 2, True),
        ([*range(1, 20), *range(1, 20), 3], True),
        ([*range(40, 70), *range(40, 70), 55], False),
        ([31, 45, 52, 58, 60, 60], False),
        ([0.5, 1.5] * 5, False),
    ],
)
def test_numbers_name_groups_or_measure(numbers, expected):
    assert is_grouping(pd.Series(numbers)) == expected


def test_folds_and_cohorts_are_adjusted_by_the_training_samples_alone(workdir):
    rng = np.random.default_rng(0)
    values, batch = rng.normal(size=(60, 40)), np.arange(40) // 2 % 2
    values[:20] += 3 * (np.arange(40) % 2) + 30 * batch
    data = labelled(values, "ab" * 20, batch=batch)
    fitted_to = []

    def first_genes(data, run):
        fitted_to.append(data.to_frame().T.groupby(data.design["batch"], observed=True).mean())
        return [bq.Pattern(data.genes[:20], data.conditions)]

    result = bq.mine(data, miner_of(first_genes), transform="none", adjust_for=["batch"])
    assert not result.provenance["supervised"]
    assert bq.evaluate(result, data, "prediction").summary["auc"] == 1
    assert len(fitted_to) == 6  # in each, the batches' means agree exactly in the samples mined
    assert max(means.diff().abs().max(axis=None) for means in fitted_to) < 1e-9
    data.to_frame().to_csv("cohort.tsv", sep="\t")
    data.condition_info.to_csv("cohort_samples.tsv", sep="\t")
    cohort = bq.evaluator("prediction", cohort="cohort.tsv", cohort_samples="cohort_samples.tsv")
    assert bq.evaluate(result, data, cohort).summary["auc"] == 1
    with pytest.raises(bq.InputError, match="original sheet"):
        bq.evaluate(result, labelled(values, "ab" * 20, batch=batch[::-1]), "overview")


def test_no_pattern_of_colon_arrays_is_their_brightness(public):
    data = bq.read(public / "colon/alon1999.tsv.gz")
    brightness = np.log(data.to_frame().median())
    assert bq.mine(data).activity.iloc[:, :10].corrwith(brightness).abs().max() < 0.7


def test_proteomics_zeros_are_gaps(public):
    table = pd.read_csv(
        public / "formats/maxquant_proteinGroups.txt.gz", sep="\t", index_col=0, low_memory=False
    )
    data = bq.Dataset.from_frame(table.filter(regex="^LFQ.intensity.").astype(float))
    result = bq.mine(data)
    assert result.provenance["preparation"]["scale"] == "intensities"
    for pattern in result.patterns[:5]:
        assert (data.to_frame().loc[pattern.genes, pattern.conditions] == 0).mean(axis=None) < 0.5


def test_the_strain_comes_first_once_batches_are_removed(public):
    folder = public / "rnaseq/bottomly"
    data = bq.read(folder / "counts.tsv.gz", samples=folder / "samples.tsv")
    activity, sheet = bq.mine(data, adjust_for=["batch"]).activity, data.condition_info
    assert abs(activity["pattern_0"].corr(1.0 * (sheet["strain"] == "B6"))) > 0.95
    for _, batch in pd.get_dummies(sheet["batch"], dtype=float).items():
        assert activity.corrwith(batch).abs().max() < 0.5


def test_constant_genes_and_floors_do_not_follow_the_samples_levels():
    rng = np.random.default_rng(0)
    values = rng.normal(8, 1, (600, 1)) + rng.normal(0, 0.3, (600, 30)) + rng.normal(0, 0.3, 30)
    values = values.clip(6.5)
    values[:20] = 7
    after = bq.prepare(dataset(values), bq.Needs.NOTHING).values
    assert (after[:20] == 7).all()
    assert (after[values == 6.5] == 6.5).all()
    assert after[values.min(axis=1) > 7.5].mean(axis=0).std() < 0.05


@pytest.mark.parametrize(
    ("name", "numbers", "expected"),
    [
        ("x", np.repeat(np.arange(101, 113), 2)[3:], True),
        ("Patient ID", [7, 7, 19, 23, 31, 40, 52], True),
        ("age_years", np.repeat(np.arange(20, 80, 5), 2), False),
        ("stage", np.repeat(np.arange(20, 80, 5), 2), True),
    ],
)
def test_pairs_with_losses_are_groups_and_ages_are_not(name, numbers, expected):
    assert is_grouping(pd.Series(numbers, name=name)) == expected
