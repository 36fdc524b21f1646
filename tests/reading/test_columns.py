"""Which columns and rows of a pipeline's table are the samples and the genes."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import biquarry as bq

RNG = np.random.default_rng(0)
GENES = pd.Index([f"g{n}" for n in range(400)], name="gene")
NAMES = ["liver", "lung", "heart", "brain", "skin", "gut"]
LOGS = pd.DataFrame(RNG.normal(7, 2, (400, 1)) + RNG.normal(0, 0.4, (400, 6)), GENES, NAMES).round(
    3
)
COUNTS = pd.DataFrame(RNG.poisson(2**LOGS), GENES, NAMES)
TPM = (COUNTS / RNG.uniform(1, 9, (400, 1)) / RNG.uniform(1, 2, 6)).round(3)
P = pd.DataFrame(RNG.random((400, 6)), GENES, NAMES).round(4)
SHEET = pd.DataFrame({"sample": NAMES, "label": list("aaabbb")})


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(*frames, **options):
    pd.concat(frames, axis=1).to_csv("table.tsv", sep="\t")
    return bq.read("table.tsv", **options)


def named(frame, form):
    return frame.rename(columns=form.format)


def assert_is(data, frame):
    assert (list(data.genes), list(data.conditions)) == (list(frame.index), list(frame.columns))
    np.testing.assert_allclose(data.values, frame.astype(float))


@pytest.mark.parametrize(
    "odd",
    [COUNTS["lung"] + 0.25, COUNTS["lung"] // 200, COUNTS["lung"] * 30, 0 * COUNTS["lung"]],
    ids=["decimals", "shallow", "deep", "failed"],
)
def test_an_odd_sample_is_a_sample(odd):
    assert_is(read(frame := COUNTS.assign(lung=odd)), frame)


@pytest.mark.parametrize(
    "form",
    [
        "wt_{}|ko_{}",
        "{}_tumour|{}_norm",
        "SD {}|YPD {}",
        "{}_L001|{}_L002",
        "wt_{}_counts|ko_{}_counts",
    ],
)
def test_the_groups_of_an_experiment_are_no_families(form):
    again = pd.DataFrame(RNG.poisson(3 * 2**LOGS), GENES, NAMES)
    parts = [named(part, own) for part, own in zip((COUNTS, again), form.split("|"), strict=True)]
    assert_is(read(*parts), pd.concat(parts, axis=1))


@pytest.mark.parametrize(
    "form",
    [
        "{}_conf_lo",
        "{}.Detection Pval",
        "{}.Avg_NBEADS",
        "BEAD_STDERR-{}",
        "padj_{}_vs_wt",
        "{} p-value",
    ],
)
def test_bounds_and_statistics_are_no_samples(form):
    assert_is(read(TPM, named(0.9 * TPM if "_conf" in form else P, form)), TPM)


def test_fold_changes_are_the_matrix_only_if_there_is_no_other():
    changes = named(P - 0.5, "{}_log2FoldChange")
    assert_is(read(changes, named(P, "{}_padj")), changes)
    assert_is(read(COUNTS, changes), COUNTS)


FAMILIES = {
    "by name": (named(COUNTS, "{}_count"), named(TPM, "{}_TPM")),
    "by prefix": (named(COUNTS, "raw.{}"), named(TPM, "norm.{}")),
    "one without a name": (COUNTS, named(TPM, "{} FPKM")),
    "one within the other": (named(COUNTS, "{}_count"), named(TPM, "{}_norm_count")),
    "in one word": (named(COUNTS, "{}Count"), named(TPM, "{}FPKM")),
    "scaled copies": (named(COUNTS, "a {}"), named(TPM, "b {}")),
    "logged copies": (COUNTS, named(np.log2(COUNTS + 1).round(3), "{}.1")),
    "unrelated": (named(LOGS, "{}:x"), named(P, "{}:y")),
}


@pytest.mark.parametrize("case", FAMILIES)
def test_the_advice_on_families_leads_to_each_of_them(case):
    parts = FAMILIES[case]
    with pytest.raises(bq.InputError, match="2 columns for each of 6 samples") as refusal:
        read(*parts)
    patterns = [shlex.split(p)[0] for p in re.findall("--columns (.+?) for", str(refusal.value))]
    every = shlex.split(str(refusal.value).rpartition("--columns")[2][:-1])[0]
    assert len(read(*parts, columns=every).conditions) == 12
    for pattern, part in zip(patterns, parts, strict=True):
        assert_is(read(*parts, columns=pattern), part)
    assert_is(read(*parts, samples=pd.DataFrame({"sample": parts[1].columns})), parts[1])


@pytest.mark.parametrize("frame", [COUNTS, LOGS, TPM], ids=["counts", "logs", "TPM"])
@pytest.mark.parametrize("values", [RNG.permutation(400) * 97 + 3000, P["gut"], P["gut"] - 3])
def test_a_column_on_another_scale_is_no_sample(frame, values):
    assert_is(data := read(frame.assign(HGNC=values)), frame)
    assert list(data.gene_info) == ["HGNC"]


def test_with_a_sheet_an_unlisted_statistic_goes_and_an_unlisted_sample_stays():
    frame = LOGS.assign(kidney=LOGS["gut"] + 0.1)
    assert_is(read(frame.assign(mean_a=LOGS.mean(axis=1)), samples=SHEET), frame)


def test_a_sheet_may_lack_the_text_around_every_name():
    data = read(named(COUNTS, "bam/{}.sorted.bam"), samples=SHEET[::-1])
    assert data.labels.tolist() == list("aaabbb")


@pytest.mark.parametrize("space", [" ", "."])
def test_maxquant(space):
    lfq = named(COUNTS * 1000, "LFQ intensity {}").mask(P.to_numpy() < 0.1, 0)
    flags = {"Reverse": ["+", *[""] * 399], "Potential contaminant": ["", "+", *[""] * 398]}
    others = [named(COUNTS // 50, "Peptides {}"), named(COUNTS * 900, "Intensity {}")]
    table = pd.concat([*others, lfq], axis=1).assign(**flags).rename_axis("Protein IDs")
    expected = lfq[2:].replace(0, np.nan).rename(columns=lambda name: name.replace(" ", space))
    assert_is(read(table.rename(columns=lambda name: name.replace(" ", space))), expected)


def test_the_public_maxquant_file(public):
    data = bq.read(public / "formats/maxquant_proteinGroups.txt.gz")
    assert data.values.shape == (122, 36)
    assert data.conditions.str.startswith("LFQ").all()
    assert np.nanmin(data.values) > 0


def test_words_and_numbers_for_missing_values():
    written = TPM.astype(object).mask(P < 0.1, "Filtered").mask(P > 0.9, -1)
    with pytest.raises(bq.InputError, match="--missing"):
        read(written)
    assert_is(read(written, missing=["Filtered", -1]), TPM.mask((P < 0.1) | (P > 0.9)))


@pytest.mark.parametrize(("pattern", "message"), [("(", "no regular"), ("^z", "matches no")])
def test_a_bad_pattern_of_columns(pattern, message):
    with pytest.raises(bq.InputError, match=message):
        read(COUNTS, columns=pattern)


@pytest.mark.parametrize(
    "header",
    [
        "gene_id,unstranded,stranded_first,stranded_second,tpm_unstranded",
        "tracking_id,FPKM,FPKM_conf_lo,FPKM_conf_hi",
        "gene_id,length,effective_length,expected_count,TPM,FPKM",
        "target_id,length,eff_length,est_counts,tpm",
        "Gene ID,Start,End,Coverage,FPKM,TPM",
        "miRNA_ID,read_count,reads_per_million_miRNA_mapped",
        "gene_id,raw_count,scaled_estimate",
        "feature,count",
        "N_unmapped,10,10,10",
        "g,17",
    ],
)
def test_one_samples_file_is_refused(header):
    names = header.split(",")
    with pytest.raises(bq.InputError, match=r"quantifies one sample.*folder"):
        read(COUNTS.iloc[:, : len(names) - 1].set_axis(names[1:], axis=1).rename_axis(names[0]))


def test_one_named_sample_is_read_but_not_mined():
    with pytest.raises(bq.InputError, match="one sample, 'gut'"):
        bq.mine(read(COUNTS["gut"]))


@pytest.mark.parametrize(
    "across",
    [
        LOGS.T.rename_axis("sample_id"),
        LOGS.T.rename_axis("Patient"),
        LOGS.T.set_axis([f"GSM10{n}00" for n in range(6)]),
        LOGS.set_axis([f"ENSG{n:011}" for n in range(400)]).T,
    ],
)
def test_samples_in_rows_are_asked_about(across):
    with pytest.raises(bq.InputError, match="--samples-in-rows"):
        read(across)
    assert_is(read(across, samples_in_rows=True), across.T)
    assert_is(read(across, id_column=across.index.name or ""), across)


def test_a_tall_table_may_be_headed_sample():
    assert_is(read(LOGS.rename_axis("sample")), LOGS)


@pytest.mark.parametrize(
    "first",
    [
        pd.Index([f"chr{n // 40}" for n in range(400)], name="#chr"),
        pd.Index(np.arange(400) // 40, name="Chromosome"),
        pd.Index(["coding", "other"] * 200, name="class"),
        pd.Index(np.arange(400.0)),
        pd.Index(np.arange(1, 401), name="id"),
        pd.Index(np.arange(1, 401), name="No."),
    ],
    ids=lambda first: str(first.name),
)
def test_places_and_row_numbers_are_no_ids(first):
    assert_is(read(LOGS.reset_index().set_axis(first)), LOGS)


@pytest.mark.parametrize(
    "tally", ["no_feature", "X__ambiguous", "_empty", "N_noFeature", "Unassigned_NoFeatures", "*"]
)
def test_summary_rows_are_no_genes(tally):
    table = pd.concat([COUNTS, 1000 * COUNTS[:1].set_axis([tally])])
    assert_is(read(table), COUNTS)
    assert_is(read(table.T, samples_in_rows=True), COUNTS)


@pytest.mark.parametrize("separator", ["\t", " ", ","])
@pytest.mark.parametrize("row", [0, 399])
@pytest.mark.parametrize("text", ['5"-nucleotidase', 'the "hot" one, 2"'])
def test_the_escaped_quotes_of_r(separator, row, text):
    notes = [text if number == row else "a\\b" for number in range(400)]
    lines = [[f'"{name}"' for name in ["note", *NAMES]]] + [
        [f'"{gene}"', '"' + note.replace('"', '\\"') + '"', *map(str, values)]
        for note, (gene, *values) in zip(notes, LOGS.itertuples(), strict=True)
    ]
    Path("r.txt").write_text("".join(separator.join(line) + "\n" for line in lines))
    assert_is(data := bq.read("r.txt"), LOGS)
    assert data.gene_info["note"].tolist() == notes


@pytest.mark.parametrize("row", [0, 399])
def test_a_lone_quote_between_tabs_is_text(row):
    lines = LOGS.assign(note="x")[["note", *NAMES]].to_csv(sep="\t").splitlines()
    lines[row + 1] = lines[row + 1].replace("x", '"open')
    Path("a.tsv").write_text("\n".join(lines))
    assert_is(data := bq.read("a.tsv"), LOGS)
    assert data.gene_info["note"].iloc[row] == '"open'


def test_columns_aligned_with_spaces():
    for text in (LOGS.rename_axis(None).to_string(), LOGS.reset_index().to_string(index=False)):
        Path("a.txt").write_text(text)
        assert_is(bq.read("a.txt"), LOGS)


def test_a_folder_of_parquet_parts():
    Path("parts").mkdir()
    Path("parts/_SUCCESS").touch()
    for number in range(20):
        LOGS[20 * number :][:20].to_parquet(f"parts/part.{number}.parquet")
    assert_is(bq.read("parts"), LOGS)


@pytest.mark.parametrize(
    "names",
    [
        "a_1 a_2 a_3 FDR_1 FDR_2 FDR_3",
        "lo_1 lo_2 lo_3 hi_1 hi_2 hi_3",
        "a b c a_total b_total c_total",
    ],
)
def test_groups_may_be_named_like_statistics(names):
    assert_is(read(frame := COUNTS.set_axis(names.split(), axis=1)), frame)


@pytest.mark.parametrize("name", ["SD", "SARS-CoV-2", "P"])
def test_a_sample_with_decimals_may_have_a_short_name(name):
    assert_is(read(frame := COUNTS.assign(**{name: RNG.poisson(2 ** LOGS["gut"]) + 0.5})), frame)


def test_sums_means_and_row_numbers_are_no_samples():
    assert_is(read(LOGS.assign(mean_a=LOGS.iloc[:, :3].mean(axis=1), Rank=range(1, 401))), LOGS)
    assert_is(read(COUNTS.assign(total_counts=COUNTS.sum(axis=1))), COUNTS)
