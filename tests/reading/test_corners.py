"""What the formats allow, and files in the wild have: gene sets, sheets, h5ad, 10x and exports."""

import gzip
import os
import subprocess
import sys
from pathlib import Path

import anndata
import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.styles import Font
from scipy import io, sparse

import biquarry as bq
from helpers import result_of

GENES = ["TP53", "MYC", "EGFR", "KRAS", "PTEN", "ARG5,6"]
SETS = {"GO:0001": ("TP53", "MYC", "EGFR"), "GO:0002": ("EGFR", "KRAS", "PTEN")}
PAIRS = [(term, gene) for term, genes in SETS.items() for gene in genes]
MATRIX = [["gene", "a", "b", "c", "d"], *([g, 1.5 + n, 2, 3, 4] for n, g in enumerate(GENES))]


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("m.tsv", MATRIX)


def write(name, rows):
    Path(name).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), newline="")
    return name


def terms_of(gene):
    return [term for term, own in PAIRS if own == gene] or ["-"]


SET_FILES = {
    **{
        f"terms with {mark!r}.tsv": [["gene", "GO"], *([g, mark.join(terms_of(g))] for g in GENES)]
        for mark in (",", "; ", "|", " ")
    },
    "genes in one entry.tsv": [["term", "genes"], *([t, ", ".join(g)] for t, g in SETS.items())],
    "term first.tsv": PAIRS,
    "gene first.tsv": [pair[::-1] for pair in PAIRS],
    "network.tsv": [("source", "target"), *PAIRS],
    "no descriptions.gmt": [[term, *genes] for term, genes in SETS.items()],
    "equal.gmt.txt": [[term, "na", *genes] for term, genes in SETS.items()],
    "equal.tsv": [[term, "", *genes] for term, genes in SETS.items()],
    "columns.gmx": [[*SETS], ["na", "na"], *zip(*SETS.values(), strict=True)],
    "columns.txt": [
        [*SETS, "one", "two"],
        *([*row, *row] for row in zip(*SETS.values(), strict=True)),
    ],
}


@pytest.mark.parametrize("name", SET_FILES)
def test_forms_of_gene_sets(name):
    sets = bq.read_gene_sets(write(name.replace("|", "bar"), SET_FILES[name]), ids=GENES)
    assert {term: {*sets[term]} for term in sets if ":" in term} == {
        t: {*g} for t, g in SETS.items()
    }


def test_commas_within_names_and_a_regulator_as_description_are_kept():
    rows = [[gene, "transcription, DNA-templated"] for gene in [*GENES, *map(str, range(30))]]
    sets = bq.read_gene_sets(write("a.tsv", [["gene", "term"], *rows]))
    assert "ARG5,6" in sets["transcription, DNA-templated"]
    regulons = write("a.gmt", [["MYC_targets", "MYC", "TP53"], ["TP53_targets", "TP53", "EGFR"]])
    assert [*bq.read_gene_sets(regulons, ids=GENES).values()] == [("TP53",), ("EGFR",)]


def test_gene_sets_are_refused_by_their_unpacked_size():
    Path("a.gmt.gz").write_bytes(gzip.compress(b"a\tb\tc\n" * 10**6))
    with pytest.raises(bq.InputError, match=r"over 1 MB.*max_megabytes"):
        bq.read_gene_sets("a.gmt.gz", max_megabytes=1)


def go(*more):
    terms = ["id: GO:1\nname: a\nnamespace: biological_process", *more]
    Path("go.obo").write_text("ontology: go\n" + "".join(f"\n[Term]\n{t}\n" for t in terms))


def annotated(rows, ids=()):
    lines = [["DB", s.lower(), s, "", t, "r", "IDA", "", "P", "", n, "gene"] for s, t, n in rows]
    return bq.read_gene_sets(write("a.gaf", lines), ontology="go.obo", ids=ids)


def test_a_gene_has_the_synonyms_of_all_its_rows_and_counts_once():
    go()
    rows = [("A", "GO:1", "orf1|OLD"), ("A", "GO:1", "PTN1")]
    assert annotated(rows, ["orf1"]) == {"GO:1": ("orf1",)}
    assert annotated(rows, ["OLD", "A"]) == {"GO:1": ("A",)}


def test_a_slim_is_refused_and_a_replacement_keeps_its_aspect():
    go(
        "id: GO:2\nname: b\nnamespace: molecular_function",
        "id: GO:3\nname: c\nnamespace: biological_process\nis_obsolete: true\nreplaced_by: GO:2",
    )
    assert annotated([("A", "GO:1", ""), ("B", "GO:3", "")]) == {"GO:1": ("A",)}
    with pytest.raises(bq.InputError, match="full ontology"):
        annotated([("A", "GO:1", ""), ("B", "GO:9", "")])


def test_the_entries_of_a_geo_series_stay_with_their_samples():
    rows = [
        ("geo_accession", "a", "b"),
        ("source_name_ch1", "liver\r", "liver\r\n"),
        ("characteristics_ch1", "state: ill\r", "state:well"),
        ("characteristics_ch1", "height: 5'4\"", 'height: "tall" man'),
    ]
    lines = [[f"!Sample_{key}", *(f'"{entry}"' for entry in own)] for key, *own in rows]
    table = [["!series_matrix_table_begin"], ["ID_REF", "a", "b"], ["g", 1.5, 2]]
    assert bq.read(write("series_matrix.txt", lines + table)).condition_info.to_dict("list") == {
        "source_name_ch1": ["liver", "liver"],
        "state": ["ill", "well"],
        "height": ["5'4\"", '"tall" man'],
    }


def test_a_geo_platform_is_a_gene_table():
    table = [["ID", "Gene Symbol"], *([gene, gene.lower()] for gene in GENES)]
    rows = [["^PLATFORM = GPL1"], ["!platform_table_begin"], *table, ["!platform_table_end"]]
    assert bq.read("m.tsv", gene_info=write("GPL1.soft", rows)).symbols["MYC"] == "myc"


def test_a_gct_keeps_padded_ids_of_samples_and_skips_row_numbers():
    rows = [
        ["id", "Name", "a", "b"],
        ["patient", "na", "007", "07"],
        [0, "x", 1, 2],
        [1, "y", 3, 4],
    ]
    data = bq.read(write("a.gct", [["#1.3"], [2, 2, 1, 1], *rows]))
    assert (list(data.genes), data.condition_info["patient"].tolist()) == (
        ["x", "y"],
        ["007", "07"],
    )


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def test_merged_labels_on_a_second_sheet():
    book = workbook(m=MATRIX, s=[[], [None, "id", "label"], *([None, s, s] for s in "abcd")])
    book["s"].merge_cells("C3:C4")
    book["s"].merge_cells("C5:C6")
    book.save("a.xlsx")
    with pytest.raises(bq.InputError, match="--samples-sheet: 'm', 's'"):
        bq.read("a.xlsx", sheet="m", samples="a.xlsx")
    data = bq.read("a.xlsx", sheet="m", samples="a.xlsx", samples_sheet="s")
    assert data.labels.tolist() == list("aacc")


def test_a_workbook_with_a_bare_formula_a_date_and_far_formatting():
    book = workbook(m=MATRIX)
    book["m"]["C3"], book["m"]["A2"] = "=B3+1", 44621
    book["m"]["XFD100000"].font = Font(bold=True)
    book.save("a.xlsx")
    data = bq.read("a.xlsx")
    assert data.values.shape == (6, 4)
    assert "'C3'" in data.notes[0]
    assert "'44621'" in data.notes[1]


def test_sheets_with_decimal_commas_no_header_or_numbered_classes():
    Path("s.csv").write_text("sample;dose\na;10\nb;0,5\nc;2,5\nd;0,5\n")
    assert list(bq.read("m.tsv", samples="s.csv", order_by="dose").conditions) == list("bdca")
    with pytest.raises(bq.InputError, match="no header"):
        bq.read("m.tsv", samples=write("s.tsv", zip("abcd", "xxyy", strict=True)))
    cls = write("s.cls", [["4 2 1"], ["# 1 0"], ["0 0 1 1"]])
    assert bq.read("m.tsv", samples=cls).labels.tolist() == list("1100")


@pytest.fixture
def adata():
    counts = np.arange(12, dtype="f4").reshape(4, 3)
    kinds = ["Gene Expression", "Gene Expression", "Antibody Capture"]
    var = pd.DataFrame({"symbol": list("ABC"), "feature_types": kinds}, list("xyz"))
    obs = pd.DataFrame({"day": pd.Categorical([10, 2, 0, 2])}, list("abcd"))
    adata = anndata.AnnData(np.log1p(counts), obs, var, layers={"raw": counts})
    adata.raw = adata
    adata.write_h5ad("a.h5ad")
    return adata


def test_the_options_of_h5ad_work_or_are_refused(adata):
    Path("a.h5ad.gz").write_bytes(gzip.compress(Path("a.h5ad").read_bytes()))
    data = bq.read("a.h5ad.gz", layer="raw", id_column="symbol", order_by="day")
    assert data.to_frame().T.to_dict("list") == {"A": [6, 3, 9, 0], "B": [7, 4, 10, 1]}
    assert bq.read("a.h5ad", layer=".raw").values.max() == pytest.approx(np.log(11))
    for option in ({"samples_in_rows": True}, {"sheet": "x"}, {"missing": ["0"]}):
        with pytest.raises(bq.InputError, match="does not apply"):
            bq.read("a.h5ad", **option)
        with pytest.raises(bq.InputError, match="does not apply"):
            bq.Dataset.from_anndata(adata, **option)
    with pytest.raises(bq.InputError, match="layer does not apply"):
        bq.read("m.tsv", layer="raw")


def test_no_matrix_of_an_h5ad_file_is_loaded_but_the_one_asked_for(adata, monkeypatch):
    import h5py

    loaded, load = [], h5py.Dataset.__getitem__
    monkeypatch.setattr(
        h5py.Dataset, "__getitem__", lambda s, *a, **k: loaded.append(s.name) or load(s, *a, **k)
    )
    bq.read("a.h5ad")
    assert [name for name in loaded if "X" in name or "layers" in name] == ["/X"]


def test_10x_files_as_geo_names_them():
    Path("geo").mkdir()
    for number in (1, 2):
        io.mmwrite(f"geo/GSM{number}_counts.mtx", sparse.coo_array([[number, 0]]))
        write(f"geo/GSM{number}_genes.tsv", [[f"g{number}", "A"]])
        write(f"geo/GSM{number}_barcodes.tsv", ["x", "y"])
        if number == 1:
            assert list(bq.read("geo").genes) == ["g1"]
    with pytest.raises(bq.InputError, match=r"Name the \.mtx"):
        bq.read("geo")
    assert bq.read("geo/GSM2_counts.mtx").to_frame().to_dict() == {"x": {"g2": 2}, "y": {"g2": 0}}


def test_exports_have_plain_ids_and_fit_a_spreadsheet():
    ids = ["TP53", "TP53#2", *(f"ENSG{n:011}" for n in range(2500))]
    data = bq.Dataset(np.ones((len(ids), 2)), ids, ["a", "b"])
    from biquarry.io.export import result_exports

    for name, writer in result_exports(result_of(data, [bq.Pattern(ids, ["a"])])).items():
        writer(Path(name))
    assert Path("patterns.gmt").read_text().split()[3:] == ["TP53", *ids[2:]]
    *shown, rest = pd.read_csv("patterns.tsv", sep="\t")["genes"][0].split(", ")
    assert (shown, rest) == (ids[: len(shown)], f"(and {len(ids) - len(shown)} more)")
    assert 32_000 < len(", ".join([*shown, rest])) < 32_767


def test_a_terminal_without_unicode():
    Path("s.csv").write_text("sample,label\na,témoin\nb,x\nc,x\nd,x\n", "utf-8")
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    line = [sys.executable, "-m", "biquarry", "inspect", "m.tsv", "--samples", "s.csv"]
    assert rb"t\xe9moin" in subprocess.check_output(line, env=os.environ | plain)


def test_sets_named_after_genes_are_not_columns_and_a_wide_table_is_no_gmt():
    rows = [["AHR", "na", "X1", "X2"], *([gene, "na", *GENES[:2]] for gene in GENES[2:])]
    for name in ("a.gmt", "a.txt"):
        assert len(bq.read_gene_sets(write(name, rows), ids=GENES)) == 5
    rows = [["Probe", "colour", "kME", "p"], *([gene, "blue", 0.9, 0.01] for gene in GENES)]
    with pytest.raises(bq.InputError, match="term_column"):
        bq.read_gene_sets(write("b.txt", rows), ids=GENES)
