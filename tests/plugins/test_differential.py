from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import biquarry as bq
from biquarry_plugins.differential import tmm, voom
from biquarry_plugins.differential.design import Design
from helpers import labelled
from reference import linear as naive


def analysed(data, adjust_for=None, transform="auto", **params):
    analysis = bq.analysis("differential", **params)
    return bq.analyse(data, analysis, adjust_for=adjust_for, transform=transform)


def counts(n_samples=12, seed=0):
    """The first 50 genes are four times as high in the second half of the samples."""
    rng = np.random.default_rng(seed)
    means = rng.lognormal(5, 1.5, (1500, 1)) * rng.lognormal(0, 0.4, n_samples)
    means[:50, n_samples // 2 :] *= 4
    return rng.negative_binomial(20, 20 / (20 + means)).astype(float)


HALVES = "a" * 6 + "b" * 6


@pytest.fixture
def limma(public):
    return lambda name: pd.read_csv(public / f"limma_reference/{name}.tsv", sep="\t", index_col=0)


@pytest.fixture
def reference_data(public):
    sheet = public / "limma_reference/samples.tsv"
    return lambda name: bq.read(public / f"limma_reference/{name}.tsv", samples=sheet)


@pytest.mark.parametrize(
    ("file", "values", "options"),
    [
        ("voom_group", "counts", {"label": "group"}),
        ("voom_group_batch", "counts", {"label": "group", "adjust_for": ["batch"]}),
        (
            "voom_group_batch",
            "counts",
            {"label": "group", "adjust_for": ["batch"], "transform": "none"},
        ),
        (
            "trend_group_batch",
            "logcpm",
            {"label": "group", "adjust_for": ["batch"], "transform": "none"},
        ),
        ("plain_stage", "logcpm", {"label": "stage", "trend": False, "transform": "none"}),
    ],
)
def test_it_gives_the_tables_of_limma(limma, reference_data, file, values, options):
    genes = analysed(reference_data(values), **options).tables["genes"].sort_index()
    expected = limma(file).drop(columns=["s2", "s2_prior"], errors="ignore")
    pd.testing.assert_frame_equal(genes[expected.columns], expected, rtol=1e-5, atol=0)


def test_its_steps_are_those_of_edger_and_voom(limma, reference_data):
    data, sheet = reference_data("counts"), limma("samples")
    samples = analysed(data, label="group").tables["samples"]
    np.testing.assert_allclose(samples, limma("tmm").iloc[:, :2], 1e-9)
    kept = data.values[limma("filter")["kept"] == 1]
    design = Design.of(sheet["stage"], data.design)
    logs, weights = voom.voom(kept, samples.prod(axis=1).to_numpy(), design.matrix)
    np.testing.assert_allclose(logs, limma("logcpm"), 1e-9)
    np.testing.assert_allclose(weights, limma("weights_stage"), 1e-5)
    fit = bq.kit.fit_linear(logs, design.matrix, weights, 2).moderated()
    expected = limma("voom_stage")[["logFC_y", "logFC_z", "F_exact", "p_exact"]]
    np.testing.assert_allclose(np.column_stack([fit.effects, *fit.f_test()]), expected, 1e-5)


@pytest.mark.parametrize(
    ("name", "label", "covariate"),
    [
        ("airway", "dex", "cell"),
        ("airway_first_six", "dex", "cell"),
        ("pasilla", "condition", "type"),
        ("bottomly", "strain", "batch"),
    ],
)
def test_its_first_genes_are_those_of_limma(public, name, label, covariate):
    """These lists were made with the filter by design, and the reference tables by class."""
    folder = f"rnaseq/{name.split('_')[0]}"
    data = bq.read(public / f"{folder}/counts.tsv.gz", samples=public / f"{folder}/samples.tsv")
    data = data.take(columns=slice(6 if "six" in name else None))
    first = analysed(data, [covariate], label=label, filter="design").tables["genes"].index[:100]
    assert first.isin(bq.read_gene_sets(public / "rnaseq/limma_first_100.gmt")[name]).sum() >= 97


@given(st.integers(0, 10**6), st.booleans(), st.booleans())
def test_the_fit_is_that_of_each_gene_alone(seed, has_gaps, has_weights):
    rng = np.random.default_rng(seed)
    values, design = rng.normal(size=(6, 12)), rng.normal(size=(12, 3))
    values[::2, : 3 * has_gaps] = np.nan
    weights = rng.uniform(0.2, 5, values.shape) if has_weights else np.ones(values.shape)
    fit = bq.kit.fit_linear(values, design, weights if has_weights else None, 2)
    for gene in range(6):
        coefficients, variance, inverse = naive.weighted_fit(values[gene], design, weights[gene])
        np.testing.assert_allclose(fit.coefficients[gene], coefficients, atol=1e-9)
        np.testing.assert_allclose(fit.covariances[gene], inverse[1:, 1:], atol=1e-9)
        assert fit.variances[gene] == pytest.approx(variance)


@given(st.integers(0, 10**6))
def test_trimming_follows_average_ranks_with_ties(seed):
    library, reference = np.random.default_rng(seed).poisson(2, (2, 60)).astype(float)
    assert tmm._log_factor(library, reference) == pytest.approx(
        naive.tmm_log_factor(library, reference)
    )


def test_lowess_follows_a_line_past_outliers():
    rng = np.random.default_rng(0)
    y = 2 * (x := rng.random(500)) + rng.normal(0, 0.01, 500)
    y[::25] += 5
    anchors, fitted = voom.lowess(x, y)
    np.testing.assert_allclose(fitted, 2 * anchors, atol=0.01)


FORMS = {
    "counts": lambda reads: reads,
    "per million": lambda reads: reads / reads.sum(axis=0) * 1e6,
    "logs": lambda reads: np.log2(reads + 1),
    "intensities": lambda reads: reads**1.01 + 0.5,
    "gaps": lambda reads: np.where(np.arange(reads.size).reshape(-1, 12) % 17, reads, np.nan),
}


@pytest.mark.parametrize("form", FORMS)
def test_it_finds_planted_genes_and_nothing_under_shuffled_labels(form):
    values = FORMS[form](counts())
    genes = analysed(labelled(values, HALVES)).tables["genes"]
    found = genes.index[genes["p_adjusted"] < 0.05].str[1:].astype(int)
    assert (found < 50).sum() >= 45
    assert (found >= 50).sum() <= 10
    assert 1.4 < genes["logFC"].head(40).median() < 2.3
    shuffled = analysed(labelled(values, "ab" * 6)).tables["genes"]
    assert (
        stats.kstest(shuffled["p"][shuffled.index.str[1:].astype(int) >= 50], "uniform")[1] > 0.01
    )


def test_the_later_class_is_compared_with_the_earlier_unless_told():
    def change(labels, **params):
        data = labelled(counts(), HALVES, dose=labels)
        return analysed(data, label="dose", **params).tables["genes"].loc["g0", "logFC"]

    assert change([2] * 6 + [10] * 6) > 1
    assert change([2.0] * 6 + [10.0] * 6, reference=10) < -1
    assert change([*"aaabbbcccccc"], case="c", reference="b") > 1
    assert change([*"aaaaaabbbccc"], case="a") < -1
    assert abs(change([*"aaabbbcccccc"], case="b")) < 1


def test_a_measurement_gets_a_slope():
    rng, ages = np.random.default_rng(0), np.arange(30, 66, 3)
    values = rng.normal(8, 0.1, (200, 12))
    values[0] += 0.05 * ages
    found = analysed(labelled(values, HALVES, age=ages), label="age")
    assert found.tables["genes"]["logFC"].iloc[0] == pytest.approx(0.05, abs=0.005)


def test_samples_without_a_class_take_no_part():
    data = labelled(counts(), [None, *HALVES[1:]])
    whole, known = (analysed(d) for d in (data, data.take(columns=slice(1, None))))
    pd.testing.assert_frame_equal(whole.tables["genes"], known.tables["genes"])
    assert "Samples without 'label' were left out: 'c0'." in whole.notes


def test_a_gene_that_a_class_lacks_is_not_tested():
    values = np.random.default_rng(0).normal(8, 1, (100, 12))
    values[0, :6] = values[1, 1:11] = np.nan
    genes = analysed(labelled(values, HALVES)).tables["genes"].index
    assert "g0" not in genes
    assert "g1" in genes  # one value in each class is tested by the prior variance


@pytest.mark.parametrize("name", ["differential", "signature", "contrasts"])
@pytest.mark.parametrize(
    ("labels", "adjust_for", "message"),
    [
        ([0] * 4, None, "only the class '0'|two or more classes"),
        ([0, 1, 2, 3], None, "no replicates"),
        ([0, 0, 1, 1], ["batch"], "confounded with 'batch'|'batch' and the label"),
    ],
)
def test_a_bad_design_is_named(name, labels, adjust_for, message):
    data = labelled(counts(4), [*map(str, labels)], time=labels, batch=[*"xxyy"])
    with pytest.raises(bq.InputError, match=message):
        (bq.analyse if name == "differential" else bq.mine)(data, name, adjust_for=adjust_for)


def test_covariates_may_repeat_each_other_but_not_use_up_the_samples():
    data = labelled(
        counts(), HALVES, donor=[*"uvwxyz"] * 2, sex=[*"fffmmm"] * 2, day=[*"abcdefghijja"]
    )
    one, both = (analysed(data, names).tables["genes"] for names in (["donor"], ["donor", "sex"]))
    pd.testing.assert_frame_equal(one, both)
    with pytest.raises(bq.InputError, match="leave it out of --adjust-for"):
        analysed(data, ["label"])
    with pytest.raises(bq.InputError, match="no replicates left"):
        analysed(labelled(counts(3), "aab", batch=[*"xyy"]), ["batch"])


def test_single_cells_and_a_scheduler_are_refused():
    cells = np.random.default_rng(0).poisson(0.3, (100, 300)) * 3
    with pytest.raises(bq.NotApplicable, match="--pseudobulk"):
        analysed(labelled(cells, "ab" * 150))
    with pytest.raises(bq.InputError, match="takes no scheduler"):
        bq.analyse(labelled(counts(), HALVES), "differential", scheduler="tcp://127.0.0.1:1")


def test_the_command_writes_the_table_and_both_plots(cli):
    cli("analyse differential expression.tsv --samples samples.tsv -o out")
    assert [*pd.read_csv("out/genes.tsv", sep="\t")] == [
        "gene",
        "logFC",
        "mean",
        "t",
        "p",
        "p_adjusted",
    ]
    assert all("fold change" in Path(f"out/{n}.svg").read_text("utf-8") for n in ("volcano", "ma"))


@pytest.mark.parametrize(
    "classes", [("Treated", "control"), ("trt", "untrt"), ("B", "a"), ("KO", "WT")]
)
def test_the_reference_is_the_control_or_the_first_whatever_its_case(classes):
    values = np.random.default_rng(0).normal(8, 0.2, (200, 8))
    values[0, :4] += 3
    data = labelled(values, np.repeat(classes, 4))
    assert bq.analyse(data, "differential").tables["genes"]["logFC"]["g0"] > 2
