"""A file for each sample, as the quantification programs write them."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import biquarry as bq

IDS = [f"ENST{n:011}.1" for n in range(60)]
COUNTS = pd.DataFrame(np.random.default_rng(0).poisson(200, (60, 3)), IDS, ["s1", "s2", "s10"])
STAR_TALLIES = "".join(
    f"N_{n}\t9999\t9999\t9999\n" for n in ("unmapped", "multimapping", "noFeature", "ambiguous")
)
# Each program's path, first lines, row and last lines. A bar stands for a tab.
PROGRAMS = {
    "salmon": (
        "{}/quant.sf",
        "Name|Length|EffectiveLength|TPM|NumReads\n",
        "{id}|9|8.5|1.5|{n}.000",
        "",
    ),
    "kallisto": (
        "{}/out/abundance.tsv",
        "target_id|length|eff_length|est_counts|tpm\n",
        "{id}|9|8|{n}|1.5",
        "",
    ),
    "RSEM": (
        "{}.genes.results",
        "gene_id|transcript_id(s)|length|expected_count|TPM\n",
        "{id}|a,b|9|{n}.00|1",
        "",
    ),
    "STAR": ("{}_ReadsPerGene.out.tab", STAR_TALLIES, "{id}|{more}|3|{n}", ""),
    "HTSeq": ("{}.htseq.txt.gz", "", "{id}|{n}", "__no_feature|9999\n"),
    "old HTSeq": ("{}_counts.txt", "", "{id}|{n}", "no_feature|9999\n"),
    "two columns": ("{}.csv", '"gene","count"\r\n', '"{id}",{n}\r', ""),
    "featureCounts": (
        "{}.txt",
        "# Program:featureCounts\nGeneid|Chr|Start|End|Strand|Length|x.bam\n",
        "{id}|1;1|2;3|4;5|+;+|9|{n}",
        "",
    ),
    "miRNA": ("{}.mirnas.txt", "miRNA_ID|read_count|per_million|cross\n", "{id}|{n}|1.5|N", ""),
    "StringTie": (
        "{}/gene_abund.tab",
        "Gene ID|Gene Name|Reference|Coverage|FPKM|TPM\n",
        "{id}|A|1|2|3|{n}",
        "",
    ),
    "GDC": (
        "{0}/f{0}.star_gene_counts.tsv",
        "# gene-model: v36\n"
        "gene_id|gene_name|unstranded|stranded_first|stranded_second|tpm_unstranded\n"
        "N_unmapped||9|9|9|\n",
        "{id}|A|{n}|90|110|1.5",
        "",
    ),
}


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(program, counts=COUNTS, name=None, row=None):
    form, start, usual, end = PROGRAMS[program]
    paths = [Path("out", (name or form).format(sample)) for sample in counts]
    for path, (_, column) in zip(paths, counts.items(), strict=True):
        rows = ((row or usual).format(id=i, n=n, more=n + 3) + "\n" for i, n in column.items())
        text = (start + "".join(rows) + end).replace("|", "\t").encode()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(text) if path.suffix == ".gz" else text)
    return paths


def assert_counts(data, counts=COUNTS):
    assert (list(data.genes), list(data.conditions)) == (list(counts.index), list(counts.columns))
    np.testing.assert_array_equal(data.values, counts)


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_folder_or_its_files_are_joined(program):
    paths = write(program)
    (paths[0].parent / "run.log").write_text("reads\t10\nmapped\t9\n")
    Path("out/samples.csv").write_text("sample,label\ns1,a\ns2,a\ns10,b\n")
    assert_counts(data := bq.read("out", samples="out/samples.csv"))
    assert data.labels.tolist() == ["a", "a", "b"]
    assert_counts(bq.read(paths))
    with pytest.raises(bq.InputError, match="one sample"):
        bq.mine(bq.read(paths[0]))


def test_the_command_line_takes_files_and_finds_them_again(cli):
    paths = " ".join(map(str, write("salmon")[:2]))
    cli(f"mine {paths} -m random -o result")
    cli("evaluate result -e overview")
    assert list(bq.load("result").activity.index) == ["s1", "s2"]


@pytest.mark.parametrize(
    ("row", "taken"),
    [
        ("{id}\t{more}\t{n}\t3", "stranded_first"),
        ("{id}\t{more}\t3\t{n}", "stranded_second"),
        ("{id}\t{n}\t99\t101", "unstranded"),
    ],
)
def test_the_strand_is_chosen_from_the_reads(row, taken):
    write("STAR", row=row)
    assert_counts(data := bq.read("out"))
    assert f"taking {taken}," in data.notes[0]


def test_libraries_of_two_kinds_are_taken_unstranded():
    write("STAR")
    write("STAR", COUNTS[["s2"]], row="{id}\t{more}\t{n}\t3")
    assert_counts(data := bq.read("out"), COUNTS + 3)
    assert "'s2'" in data.notes[0]
    assert bq.read("out", quantity="stranded_first").values[0].tolist() == [
        3,
        COUNTS["s2"].iloc[0],
        3,
    ]


@pytest.mark.parametrize("header", ["", "TXNAME,GENEID\n"])
def test_transcripts_are_summed_by_gene(header):
    write("salmon")
    genes = pd.Series([f"G{n // 3}" for n in range(59)], IDS[:59])
    write("salmon", COUNTS[:5], name="{}/quant.genes.sf")
    Path("map.csv").write_text(header + "".join(f"{t[:-2]},{g}\n" for t, g in genes.items()))
    assert_counts(
        data := bq.read("out", tx2gene="map.csv"), COUNTS.groupby(genes, sort=False).sum()
    )
    assert IDS[-1] in data.notes[-1]
    assert_counts(bq.read("out"), COUNTS[:5])


def test_rows_are_joined_by_id_and_not_by_place():
    write("StringTie")
    write("StringTie", pd.concat([COUNTS[["s2"]][:0:-1], COUNTS[["s2"]][5:6]]))
    expected = COUNTS.astype(float)
    expected.iloc[0, 1], expected.iloc[5, 1] = np.nan, 2 * COUNTS.iloc[5, 1]
    assert_counts(data := bq.read("out"), expected)
    assert data.symbols.iloc[0] == "A"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda: write("salmon", COUNTS[["s2"]][:50]), "'s2' lacks 10 of the 60 ids"),
        (lambda: Path("out/s2/quant.sf").write_text(""), "s2/quant.sf is empty"),
        (lambda: write("salmon", COUNTS[["s2"]], row="{id}\t9"), "s2/quant.sf cannot be read"),
        (lambda: write("STAR"), "--file.*salmon.*STAR"),
    ],
)
def test_a_doubtful_folder_is_refused(damage, message):
    write("salmon")
    damage()
    with pytest.raises(bq.InputError, match=message):
        bq.read("out")


def test_files_are_chosen_and_a_failed_sample_is_named():
    write("salmon")
    Path("out/s3").mkdir()
    assert "'s3'" in bq.read("out").notes[1]
    write("STAR", COUNTS + 1)
    assert_counts(bq.read("out", files=["*.sf"]))


def test_assembled_ids_and_two_quantities_are_not_joined():
    write("StringTie", COUNTS.set_axis([f"STRG.{n}" for n in range(60)]))
    with pytest.raises(bq.InputError, match="numbered anew"):
        bq.read("out")
    paths = write("HTSeq", name="{}.counts.txt") + write("HTSeq", COUNTS / 7, name="{}.fpkm.txt")
    with pytest.raises(bq.InputError, match=r"--file '\*\.counts\.txt'"):
        bq.read(paths)
    assert_counts(bq.read("out", files=["*.counts.txt"]))


@pytest.mark.parametrize(
    "change",
    [
        lambda text: ("100 GFF lines processed.\n\n" + text).encode(),
        lambda text: text.replace("\n", "\t\n").encode(),
        lambda text: text.replace("\t", ";").replace("\n", "\n  \n", 3).encode(),
        lambda text: text.encode("utf-16"),
    ],
)
def test_one_file_that_was_saved_again(change):
    path = write("old HTSeq")[1]
    path.write_bytes(change(path.read_text()))
    Path("out/groups.txt").write_text("s1\t1\ns2\t2\n")
    assert_counts(bq.read("out"))


@pytest.mark.parametrize(("kept", "message"), [(0.7, "cut short"), (0, "empty or damaged")])
def test_a_damaged_file_of_counts_is_refused(kept, message):
    lines = (path := write("old HTSeq")[1]).read_text().splitlines(True)
    path.write_text("".join(lines[: int(kept * len(lines))]) or "Killed")
    with pytest.raises(bq.InputError, match=message):
        bq.read("out")


def test_names_keep_their_decimals():
    counts = COUNTS.set_axis(["0.5h", "1.5h", "2.5h"], axis=1)
    write("old HTSeq", counts, name="{}.txt")
    assert_counts(bq.read("out"), counts)


def test_a_table_of_transcripts_has_other_columns_too():
    write("salmon")
    rows = "".join(f"{n},{name},protein_coding,G{n // 30}\n" for n, name in enumerate(IDS))
    Path("map.csv").write_text(",tx,gene_biotype,ens_gene\n" + rows)
    assert list(bq.read("out", tx2gene="map.csv").genes) == ["G0", "G1"]
