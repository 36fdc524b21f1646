"""A damaged file of any format that biquarry parses gives either data or an InputError."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import biquarry as bq
from biquarry.harness.planning.experiment import read_experiment

MATRIX = "gene\tx\ty\tz\na\t1\t0\t2\nb\t0\t4\t5\n"
OBO = "ontology: go\n\n[Term]\nid: GO:1\nname: n\nnamespace: biological_process\n"
GAF = (
    "!gaf-version: 2.2\nS\t1\ta\tinvolved_in\tGO:1\tr\tIDA\t\tP\tn\tb|c\tgene\ttaxon:1\t2\tS\t\t\n"
)


def as_matrix(path):
    bq.read(path)


def beside_matrix(option):
    return lambda path: bq.read(path.with_name("good.tsv"), **{option: path})


FILES = {
    "a.tsv": (MATRIX, as_matrix),
    "a.csv": ('title\n\n"gene";"x";"y"\n"a";1,5;2\n"b";3;NA\n', as_matrix),
    "a.gct": ("#1.3\n2\t2\t1\t1\nid\tn\tx\ty\nkind\tna\tu\tv\na\t8\t1\t0\nb\t9\t0\t4\n", as_matrix),
    "GSE1_series_matrix.txt": (
        '!Sample_geo_accession\t"x"\t"y"\n!Sample_characteristics_ch1\t"k: u"\t"k: v"\n'
        '!series_matrix_table_begin\n"ID_REF"\t"x"\t"y"\n"a"\t1\t0\n!series_matrix_table_end\n',
        as_matrix,
    ),
    "GDS1.soft": (
        "^SUBSET = 1\n!subset_description = ill\n!subset_sample_id = GSM2\n!subset_type = state\n"
        "^DATASET = 1\n!dataset_table_begin\nID_REF\tGSM1\tGSM2\n1\t1\tnull\n!dataset_table_end\n",
        as_matrix,
    ),
    "a.cdt": ("GID\tID\tNAME\tGWEIGHT\tx\ty\nEWEIGHT\t\t\t\t1\t1\nG1X\ta\tn\t1\t1\t0\n", as_matrix),
    "a.cxt": ("B\n\n2\n2\n\na\nb\nx\ny\nX.\n.X\n", as_matrix),
    "a.dat": ("2 10\n9 10\n", as_matrix),
    "s.tsv": ("sample\tlabel\nx\tu\ny\tv\nz\tv\n", beside_matrix("samples")),
    "s.cls": ("3 2 1\n# T N\n0 1 1\n", beside_matrix("samples")),
    "t.json": ('{"biclusters": [{"genes": ["a"], "samples": ["x"]}]}', beside_matrix("truth")),
    "t.gmt": ("one\td\ta\tb\ntwo\t\tb\n", bq.read_patterns),
    "long.tsv": ("gene\tterm\na\tone\nb\tone\n", bq.read_gene_sets),
    "a.gaf": (GAF, lambda path: bq.read_gene_sets(path, ontology=path.with_name("good.obo"))),
    "a.obo": (OBO, lambda path: bq.read_gene_sets(path.with_name("good.gaf"), ontology=path)),
    "e.toml": ("miners = [{name = 'rap'}]\n[[datasets]]\npath = 'good.tsv'\n", read_experiment),
}
PIECES = [
    "",
    "\t",
    "\n",
    "\r",
    '"',
    ",",
    ";",
    " ",
    "#",
    "!",
    "=",
    ":",
    "0",
    "-1",
    "1e999",
    "x",
    "é",
    "\0",
    "9" * 12,
]
edits = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 4, 400]), st.sampled_from(PIECES)),
    min_size=1,
    max_size=3,
)


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=60)
@given(changes=edits)
def test_damage_is_named_or_harmless(tmp_path, name, changes):
    for good, content in {"good.tsv": MATRIX, "good.obo": OBO, "good.gaf": GAF}.items():
        (tmp_path / good).write_text(content)
    text, read = FILES[name]
    for share, length, piece in changes:
        at = int(share * len(text))
        text = text[:at] + piece + text[at + length :]
    (tmp_path / name).write_bytes(text.encode())
    with suppress(bq.InputError):
        read(tmp_path / name)


@pytest.mark.parametrize("name", FILES)
def test_the_undamaged_file_is_read(tmp_path, name):
    files = {"good.tsv": MATRIX, "good.obo": OBO, "good.gaf": GAF, name: FILES[name][0]}
    for file, content in files.items():
        (tmp_path / file).write_text(content)
    FILES[name][1](tmp_path / name)
