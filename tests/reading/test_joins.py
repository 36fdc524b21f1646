"""Sample sheets, gene tables, truth and gene sets."""

import re
from pathlib import Path

import pandas as pd
import pytest

import biquarry as bq
from biquarry.io.reading.ontology import read_obo
from helpers import result_of

SHEET = "sample,group,subject,hours\n3,b,007,0.5\nx 1,é,035,2\nextra,b,1,1\n2,é,NA,1\n"
OBO = "format-version: 1.2\nontology: go\n" + "".join(
    f"\n[Term]\nid: GO:{number}\nname: term {number}\n{more}\n"
    for number, more in enumerate(
        [
            "",
            "is_a: GO:0\nalt_id: GO:9",
            "relationship: part_of GO:1",
            "relationship: regulates GO:0",
            "is_obsolete: true\nreplaced_by: GO:2",
        ]
    )
)


@pytest.fixture(autouse=True)
def matrix(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("m.tsv", "gene\tx 1\t2\t3\np1\t1\t2\t3.5\np2\t4\t5\t6\np1\t7\t8\t9\n")


def write(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return name


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (SHEET, "utf-8"),
        (SHEET.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        ("Samples of 2020\n\n" + SHEET.replace(",", " ; ") + ";;;\n", "utf-8-sig"),
        (SHEET.replace("x 1,é", "x\u00a01,e\u0301"), "utf-8"),
        (SHEET.removeprefix("sample,"), "utf-8"),
        ("".join(",".join(line.split(",")[::-1]) + "\n" for line in SHEET.splitlines()), "utf-8"),
    ],
)
def test_a_sample_sheet_is_joined_by_id(text, encoding):
    data = bq.read("m.tsv", samples=write("s.csv", text, encoding), label="Group")
    assert data.labels.to_dict() == {"x 1": "é", "2": "é", "3": "b"}
    assert data.condition_info["subject"].fillna("").tolist() == ["035", "", "007"]
    assert data.condition_info["hours"].tolist() == [2, 1, 0.5]


def test_a_workbook_or_a_frame_is_a_sheet_too():
    frame = pd.DataFrame({"id": [3, 2], "label": [1, 0]})
    frame.to_excel("s.xlsx", index=False)
    for samples in ("s.xlsx", frame, frame.set_index("id")):
        data = bq.read("m.tsv", samples=samples)
        assert data.labels.tolist() == [None, "0", "1"]
        assert "Not in the sample table (1): 'x 1'." in data.notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sample,group\na,1\nb,2\nc,4\n", "Only 1 of the 3 samples"),
        (SHEET + "3,a,1,1\n", "rows that differ for one id: '3'"),
        (SHEET.replace("x 1", "X.1"), "'x 1', and the sample table has 'X.1'"),
        (SHEET.replace("group", "groups"), "Did you mean 'groups'"),
    ],
)
def test_a_doubtful_sheet_is_refused(text, message):
    with pytest.raises(bq.InputError, match=message):
        bq.read("m.tsv", samples=write("s.csv", text), label="group")


def test_the_key_is_the_column_of_ids_and_controls_keep_their_names():
    write("m.tsv", "gene\t1\t2\t3\ng\t0.5\t1\t2\n")
    sheet = '"","sample","label"\n"1",3,"+"\n"2",1,"-"\n"3",2,"null"\n'
    assert bq.read("m.tsv", samples=write("s.csv", sheet)).labels.tolist() == ["-", "null", "+"]
    with pytest.raises(bq.InputError, match="Call the right one"):
        bq.read("m.tsv", samples=write("s.csv", sheet.replace("sample", "array")))


def test_conditions_get_an_order():
    assert not bq.read("m.tsv").ordered
    assert bq.read("m.tsv", order_by="file").ordered
    assert bq.read(write("t.tsv", "gene\t0\t7.5\t10\ng\t1\t2\t3\n")).ordered
    data = bq.read("m.tsv", samples=write("s.csv", SHEET), order_by="hours")
    assert (list(data.conditions), data.values[0].tolist()) == (["3", "2", "x 1"], [3.5, 2, 1])
    sheet = pd.DataFrame({"hours": ["12,5", "2", "1,5"]}, ["x 1", "2", "3"])
    assert list(bq.read("m.tsv", samples=sheet, order_by="hours").conditions) == ["3", "2", "x 1"]


def test_cls_files():
    for labels in ("T N N", "0 1 1", "x y y"):
        cls = write("s.cls", f"3 2 1\n# T N\n{labels}\n")
        assert bq.read("m.tsv", samples=cls).labels.tolist() == ["T", "N", "N"]
    for labels, message in (("1 0 0", "unclear"), ("T N", "2 labels")):
        with pytest.raises(bq.InputError, match=message):
            bq.read("m.tsv", samples=write("s.cls", f"3 2 1\n# T N\n{labels}\n"))


def test_enrichment_maps_probes_and_counts_a_gene_once():
    data = bq.read("m.tsv", gene_info=write("g.tsv", "probe\tentrez\np2\t22\np1\t11\n"))
    assert data.gene_info["entrez"].tolist() == [11, 22, 11]
    result = result_of(data, [bq.Pattern(["p1", "p1#2"], ["2"])])
    for params, text in (
        ({"gene_id": "entrez"}, "a\t\t11\nb\t\t22\n"),
        ({}, "a\tnice\tp1\nb\t\tp2\n"),
    ):
        judge = bq.evaluator("enrichment", gene_sets=write("s.gmt", text), min_size=1, **params)
        best = bq.evaluate(result, data, judge).per_pattern.iloc[0]
        assert (best["genes_tested"], best["term"], best["p"]) == (1, "a", pytest.approx(0.5))
    assert best["description"] == "nice"


def test_truth():
    json = write("t.json", '{"biclusters": [{"genes": ["p2"], "samples": [3, "x 1"]}]}')
    assert list(bq.read("m.tsv", truth=json).truth) == [bq.Pattern(["p2"], ["x 1", "3"])]
    (module,) = bq.read("m.tsv", truth=write("t.gmt", "a\t\tp2\tq\nb\t\tq\n")).truth
    assert (module.genes, module.conditions) == (["p2"], [])
    with pytest.raises(bq.InputError, match=r"t\.json.*'q'"):
        bq.read("m.tsv", truth=write("t.json", '{"biclusters": [{"genes": ["q"], "samples": []}]}'))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.gmt", "a\tna\tg1\tNA\nb\tna\tg1\n"),
        ("s.gmt", '\ufeffa\t"x, y"\tg1 \tNA\t\r\n\r\nb\t\tg1\t\t\r\n'),
        ("s.txt", "a\t\tg1,1.0\tNA,0.5\nb\t\tg1,1.0\n"),
        ("s.tsv", "gene\tanything\ng1\ta\nNA\ta\ng1\tb\ng1\ta\n"),
        ("s.csv", "term,source,symbol\na,x,g1\na,x,NA\nb,y,g1\n,y,g2\n"),
        ("s.tsv", "g1\ta\nNA\ta\ng1\tb\n"),
    ],
)
def test_gene_set_files(name, text):
    assert bq.read_gene_sets(write(name, text)) == {"a": ("g1", "NA"), "b": ("g1",)}


def test_annotations_are_propagated():
    rows = [
        ("A", "", 2, "IDA", "P", "orfA|B"),
        ("B", "", 9, "IDA", "P", "orfB"),
        ("C", "", 4, "IEA", "P", "orfC"),
        ("D", "", 3, "IDA", "P", ""),
        ("E", "NOT|involved_in", 1, "IDA", "P", ""),
        ("F", "", 0, "ND", "P", ""),
        ("G", "", 0, "IDA", "F", ""),
    ]
    lines = [
        "DB\tid{0}\t{0}\t{1}\tGO:{2}\tref\t{3}\t\t{4}\t\t{5}\tgene\n".format(*row) for row in rows
    ]
    gaf, obo = write("a.gaf", "!gaf-version: 2.2\n" + "".join(lines)), write("go.obo", OBO)
    sets = {term: "".join(genes) for term, genes in bq.read_gene_sets(gaf, ontology=obo).items()}
    assert sets == {"GO:0": "ABC", "GO:1": "ABC", "GO:2": "AC", "GO:3": "D"}
    assert bq.read_gene_sets(gaf, ontology=obo, ids=["orfA", "B"])["GO:2"] == ("C", "orfA")
    assert bq.read_gene_sets(gaf, ontology=obo, aspect="F") == {"GO:0": ("G",)}
    with pytest.raises(bq.InputError, match="ontology"):
        bq.read_gene_sets(gaf)


def test_public_gene_sets(public):
    listed = re.findall(
        r"^- `(\S+)`: (\d+) sets; (\d+) genes", (public / "MANIFEST.md").read_text(), re.M
    )
    assert len(listed) >= 5
    for name, n_sets, n_genes in listed:
        sets = bq.read_gene_sets(public / name)
        assert (len(sets), len(set().union(*sets.values()))) == (int(n_sets), int(n_genes))
    for name, term in (
        ("genesets/human_protein_families", "PF13895"),
        ("genesets/yeast_go_slim", "nucleus"),
        ("timecourse/shoemaker2015_mouse_flu.go", "GO:0008376"),
    ):
        assert bq.read_gene_sets(public / f"{name}.tsv.gz")[term]
    assert len(read_obo(public / "formats/goslim_generic.obo").names) == 149


@pytest.mark.slow
def test_sets_built_from_go_equal_the_published_ones(public):
    expected = bq.read_gene_sets(public / "genesets/yeast_go_bp.gmt.gz")
    orfs = set().union(*expected.values())
    built = bq.read_gene_sets(
        public / "genesets/sgd.gaf.gz", ontology=public / "genesets/go-basic.obo.gz", ids=orfs
    )
    built = {term: found for term, genes in built.items() if (found := orfs.intersection(genes))}
    assert built == {term: set(genes) for term, genes in expected.items()}
