"""A damaged file is either refused with an InputError, or read as what it now says.

Each format has a check that compares the outcome with a naive parse of the damaged text.
"""

import csv
import io
import json
import math
import random
import re
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pytest

import biquarry as bq
from biquarry.harness.planning.experiment import read_experiment

MATRIX = "gene\tx\ty\tz\na\t1\t0\t2\nb\t0\t4\t5\n"
OBO = "ontology: go\n\n[Term]\nid: GO:1\nname: n\nnamespace: biological_process\n"
GAF = (
    "!gaf-version: 2.2\nS\t1\ta\tinvolved_in\tGO:1\tr\tIDA\t\tP\tn\tb|c\tgene\ttaxon:1\t2\tS\t\t\n"
)
INSERTIONS = [*'\t\n\r",; #!=:0xé\0', "", "-1", "1e999", "9" * 12]
N_DAMAGED = 80


@pytest.fixture(autouse=True)
def good_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"good.tsv": MATRIX, "good.obo": OBO, "good.gaf": GAF}.items():
        Path(name).write_text(text)


def matrix(path):
    rows = bq.read(path).to_frame().to_dict("index")
    return {g: {c: v for c, v in row.items() if not math.isnan(v)} for g, row in rows.items()}


def sample_columns(path):
    info = bq.read("good.tsv", samples=path).condition_info
    return {name: column.dropna().to_dict() for name, column in info.items()}


def truth(path):
    return [(set(p.genes), set(p.conditions)) for p in bq.read("good.tsv", truth=path).truth]


def modules(path):
    return {pattern.notes["name"]: pattern.genes for pattern in bq.read_patterns(path)}


def experiment(path):
    found = read_experiment(path)
    return [m.name for m in found.miners], [d.path.name for d in found.datasets]


def lines_of(text):
    return re.split(r"\r\n|\r|\n", text)


def tables_of(text):
    """The text's rows and fields under each separator, since damage can change which one it is."""
    for separator in "\t;, ":
        parse = partial(csv.reader, delimiter=separator)
        line_by_line = [next(parse([line])) for line in lines_of(text)]  # Quotes end with the line.
        literal = [line.split(separator) for line in lines_of(text)]  # A lone quote is text.
        for rows in (parse(io.StringIO(text, None)), line_by_line, literal):
            yield [[field.strip() for field in row] for row in rows]


def aligned(header, row):
    """R writes no name above the ids, so its header is one field short."""
    return ["", *header] if len(row) == len(header) + 1 and row[-1] else header


def entries_of(rows):
    """Each (row name, column name, field), with any earlier row as the header."""
    return {
        (name or "unnamed", column, field)
        for number, row in enumerate(rows)
        for header in rows[:number]
        for column, field in zip(aligned(header, row), row, strict=False)
        for name in row
    }


def as_number(field):
    try:
        return float(field.replace(",", "."))
    except ValueError:
        return field


def as_in_file(name):
    """An id without the #2 that marks a repeat."""
    return re.sub(r"(?<=.)#[2-9]$", "", name)


def check_table(found, text):
    """Each value stands in its gene's row and its sample's column, and no gene's row is lost."""
    if text.startswith(MATRIX.splitlines(keepends=True)[0]):
        assert set(re.findall(r"(?m)^([ab])\t\d", text)) <= found.keys()
    read = {(as_in_file(g), as_in_file(c), v) for g, row in found.items() for c, v in row.items()}
    assert any(
        read <= {(g, c, as_number(field)) for g, c, field in entries_of(rows)}
        for rows in tables_of(text)
    )


def check_sheet(found, text):
    read = {(s, as_in_file(c), as_number(str(v))) for c in found for s, v in found[c].items()}
    assert any(
        read <= {(s, c, as_number(field)) for s, c, field in entries_of(rows)}
        for rows in tables_of(text)
    )


def check_cxt(found, text):
    lines = [line.strip() for line in lines_of(text) if line.strip()]
    assert [[*row.values()] for row in found.values()] == [
        [mark != "." for mark in line] for line in lines[-len(found) :]
    ]
    names = [as_in_file(name) for name in (*found, *next(iter(found.values())))]
    assert names == lines[-len(found) - len(names) : -len(found)]


def check_fimi(found, text):
    items = [{item for item, value in row.items() if value} for row in found.values()]
    assert items == [set(line.split()) for line in lines_of(text.rstrip())]


def check_cls(found, text):
    _, names, *rest = (line.replace("#", " ").split() for line in lines_of(text) if line.strip())
    labels = [label for line in rest for label in line]
    meaning = dict(zip(dict.fromkeys(labels), names, strict=False))
    expected = labels if set(labels) <= set(names) else [meaning[label] for label in labels]
    assert found == {"class": dict(zip("xyz", expected, strict=True))}


def check_truth(found, text):
    assert found == [
        ({g.strip() for g in b["genes"]}, {s.strip() for s in b["samples"]})
        for b in json.loads(text)["biclusters"]
    ]


def check_gmt(found, text):
    lines = [line.split("\t") for line in lines_of(text) if "\t" in line.strip()]
    rows = [[field.strip().strip('"') for field in line] for line in lines]
    assert [(as_in_file(name), set(genes)) for name, genes in found.items()] == [
        (row[0], {re.sub(r",\d+$", "", gene) for gene in row[2:]} - {""}) for row in rows
    ]


def check_long_table(found, text):
    pairs = [{gene, term} for term, genes in found.items() for gene in genes]
    tables = (  # An entry may be a list.
        [{*row, *(p.strip() for f in row for p in re.split("[,;|]", f))} for row in rows]
        for rows in tables_of(text)
    )
    assert any(all(any(p <= row for row in rows) for p in pairs) for rows in tables)


def check_gaf(found, text):
    rows = [line.split("\t") for line in lines_of(text) if line.strip() and line[0] != "!"]
    assert found == {"GO:1": tuple(row[2] for row in rows if (row[4], row[8]) == ("GO:1", "P"))}


def check_obo(found, text):
    assert found == {"GO:1": ("a",)}
    assert re.search(r"id:\s*GO:1\b", text)


def check_experiment(found, text):
    parsed = tomllib.loads("\n".join(lines_of(text)))
    assert found == ([m["name"] for m in parsed["miners"]], [d["path"] for d in parsed["datasets"]])


class Format(NamedTuple):
    text: str
    meaning: object
    read: Callable = matrix
    check: Callable = check_table


FORMATS = {
    "a.tsv": Format(MATRIX, {"a": {"x": 1, "y": 0, "z": 2}, "b": {"x": 0, "y": 4, "z": 5}}),
    "a.csv": Format(
        'title\n\n"gene";"x";"y"\n"a";1,5;2\n"b";3;NA\n', {"a": {"x": 1.5, "y": 2}, "b": {"x": 3}}
    ),
    "a.gct": Format(
        "#1.3\n2\t2\t1\t1\nid\tn\tx\ty\nkind\tna\tu\tv\na\t8\t1\t0\nb\t9\t0\t4\n",
        {"a": {"x": 1, "y": 0}, "b": {"x": 0, "y": 4}},
    ),
    "GSE1_series_matrix.txt": Format(
        '!Sample_geo_accession\t"x"\t"y"\n!Sample_characteristics_ch1\t"k: u"\t"k: v"\n'
        '!series_matrix_table_begin\n"ID_REF"\t"x"\t"y"\n"a"\t1\t0\n!series_matrix_table_end\n',
        {"a": {"x": 1, "y": 0}},
    ),
    "GDS1.soft": Format(
        "^SUBSET = 1\n!subset_description = ill\n!subset_sample_id = GSM2\n!subset_type = state\n"
        "^DATASET = 1\n!dataset_table_begin\nID_REF\tGSM1\tGSM2\n1\t3\tnull\n!dataset_table_end\n",
        {"1": {"GSM1": 3}},
    ),
    "a.cdt": Format(
        "GID\tID\tNAME\tGWEIGHT\tx\ty\nEWEIGHT\t\t\t\t1\t1\nG1X\ta\tn\t1\t2\t0\n",
        {"a": {"x": 2, "y": 0}},
    ),
    "a.cxt": Format(
        "B\n\n2\n2\n\na\nb\nx\ny\nXX\n.X\n",
        {"a": {"x": 1, "y": 1}, "b": {"x": 0, "y": 1}},
        check=check_cxt,
    ),
    "a.dat": Format(
        "2 10\n9 10\n",
        {"1": {"2": 1, "9": 0, "10": 1}, "2": {"2": 0, "9": 1, "10": 1}},
        check=check_fimi,
    ),
    "s.tsv": Format(
        "sample\tlabel\nz\tv\nx\tu\ny\tv\n",
        {"label": {"x": "u", "y": "v", "z": "v"}},
        sample_columns,
        check_sheet,
    ),
    "s.cls": Format(
        "3 2 1\n# T N\n0 1 1\n",
        {"class": {"x": "T", "y": "N", "z": "N"}},
        sample_columns,
        check_cls,
    ),
    "t.json": Format(
        '{"biclusters": [{"genes": ["a"], "samples": ["x"]}]}', [({"a"}, {"x"})], truth, check_truth
    ),
    "t.gmt": Format(
        "one\td\ta\tb\ntwo\t\tb\n", {"one": ["a", "b"], "two": ["b"]}, modules, check_gmt
    ),
    "long.tsv": Format(
        "gene\tterm\na\tone\nb\tone\n", {"one": ("a", "b")}, bq.read_gene_sets, check_long_table
    ),
    "a.gaf": Format(
        GAF, {"GO:1": ("a",)}, lambda path: bq.read_gene_sets(path, ontology="good.obo"), check_gaf
    ),
    "a.obo": Format(
        OBO, {"GO:1": ("a",)}, lambda path: bq.read_gene_sets("good.gaf", ontology=path), check_obo
    ),
    "e.toml": Format(
        "miners = [{name = 'rap'}]\n[[datasets]]\npath = 'good.tsv'\n",
        (["rap"], ["good.tsv"]),
        experiment,
        check_experiment,
    ),
}


def damaged(text, rng):
    """The text with one to three stretches replaced. The longest cuts off the rest of the file."""
    for _ in range(rng.choice([1, 1, 2, 3])):
        at = rng.randint(0, len(text))
        text = text[:at] + rng.choice(INSERTIONS) + text[at + rng.choice([0, 0, 1, 4, 400]) :]
    return text


@pytest.mark.parametrize("name", FORMATS)
def test_the_undamaged_file_is_read(name):
    text, meaning, read, check = FORMATS[name]
    Path(name).write_bytes(text.encode())
    assert read(Path(name)) == meaning
    check(meaning, text)


@pytest.mark.parametrize("name", FORMATS)
def test_a_damaged_file_is_refused_or_read_as_it_stands(name):
    original, _, read, check = FORMATS[name]
    rng, n_read = random.Random(name), 0
    for number in range(N_DAMAGED):
        text = damaged(original, rng)
        path = Path(f"{number}_{name}")  # Some readers cache a file by its name, size and time.
        path.write_bytes(text.encode())
        try:
            found = read(path)
        except bq.InputError:
            continue
        print(f"{text!r} was read as {found}")  # pytest shows this if the check fails.
        check(found, text)
        n_read += 1
    assert 0 < n_read < N_DAMAGED
