"""One matrix, saved in the ways that people and spreadsheets save it."""

import datetime
import gzip
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import biquarry as bq

CLEAN = "gene\theat 1\theat 2\tcold\ng1\t1.5\t-0.06\t1204.5\nÜnï\t-0.01\tNA\t2\ng3\t0.15\t0.7\t-3\n"
EXPECTED = pd.DataFrame(
    [[1.5, -0.06, 1204.5], [-0.01, np.nan, 2], [0.15, 0.7, -3]],
    ["g1", "Ünï", "g3"],
    ["heat 1", "heat 2", "cold"],
)
ROWS = [line.split("\t") for line in CLEAN.splitlines()]
GERMAN = CLEAN.replace("\t", ";").replace(".", ",")


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(content, name="matrix.txt", **options):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return bq.read(name, **options)


def joined(rows, separator="\t"):
    return "".join(separator.join(row) + "\n" for row in rows)


def with_column(name, cells, at=1):
    return joined(
        [*row[:at], cell, *row[at:]] for row, cell in zip(ROWS, [name, *cells], strict=True)
    )


def assert_clean(data, expected=EXPECTED):
    assert (list(data.genes), list(data.conditions)) == (
        list(expected.index),
        list(expected.columns),
    )
    np.testing.assert_array_equal(data.values, expected)


SAME = {
    "clean": CLEAN,
    "commas": joined(ROWS, ","),
    "semicolons": joined(ROWS, ";"),
    "decimal commas": GERMAN,
    "decimal commas with tabs": CLEAN.replace(".", ","),
    "decimal commas in quotes": joined(
        ([f'"{c}"'.replace(".", ",") for c in r] for r in ROWS), ","
    ),
    "thousands": CLEAN.replace("1204.5", "1,204.5"),
    "thousands points": GERMAN.replace("1204,5", "1.204,5"),
    "thousands spaces": GERMAN.replace("1204,5", "1\u00a0204,5"),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big end": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "quotes": joined(([f'"{cell}"' for cell in row] for row in ROWS), ","),
    "quotes after padding": CLEAN.replace("heat 2", '"heat 2"').replace("\t", ", "),
    "padding": joined([f" {cell}  " for cell in row] for row in ROWS),
    "empty rows": CLEAN.replace("\ng3", "\n\n\t\t\t\n  \ng3") + "\t\t\t\n\n",
    "empty column": with_column("spacer", ["", "", ""], at=2),
    "separator after each row": CLEAN.replace("\n", "\t\n"),
    "separator after the values only": CLEAN.replace("\n", "\t\n").replace("\t\n", "\n", 1),
    "title": "Table S1: log ratios, 2 days\n\n" + CLEAN,
    "padded title": "Table S1\t\t\t\nExported\t2020-01-01\t\t\n" + CLEAN,
    "group names": "\theat\t\t\n" + CLEAN,
    "comments": "# made by a, b, c, d\n#more\n" + joined(ROWS, ",") + "# the end\n",
    "commented header": "#" + CLEAN,
    "starts at B2": "\t\t\t\t\n" + joined(["", *row] for row in ROWS),
    "separator line": "sep=;\n" + GERMAN,
    "write.table": CLEAN.removeprefix("gene\t"),
    "write.table with spaces": '"heat 1" "heat 2" "cold"\n' + joined(ROWS[1:], " "),
    "write.csv with row numbers": with_column("", "123", at=0),
    "blank corner": CLEAN.removeprefix("gene"),
    "totals": CLEAN + "Total\t1.64\t0.64\t1203.5\n",
    "tallies": CLEAN + "__no_feature\t1\t2\t3\n",
    "PCL": with_column("GWEIGHT", "111").replace("\ng1", "\nEWEIGHT\t\t1\t1\t1\ng1"),
}


@pytest.mark.parametrize("form", SAME)
def test_forms_give_the_clean_matrix(form):
    assert_clean(read(SAME[form]))
    assert bq.read("matrix.txt").digest == read(CLEAN).digest


def test_gzip():
    assert_clean(read(gzip.compress(SAME["UTF-16"]), "matrix.csv.gz"))


@pytest.mark.parametrize(
    "encoding",
    ["UTF8", "utf-8-sig", "cp1252", "windows-1252", "latin-1", "macintosh", "utf-16", "utf-16-le"],
)
def test_a_named_encoding(encoding):
    assert_clean(read(CLEAN.encode(encoding), encoding=encoding))


@pytest.mark.parametrize("named", ["utf-8", "cp1252"])
@pytest.mark.parametrize("actual", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_decides_the_encoding_and_is_no_part_of_a_name(actual, named):
    assert_clean(read(("\ufeff" + CLEAN).encode(actual), encoding=named, id_column="gene"))


@pytest.mark.parametrize("encoding", ["ansi-ish", "zip", ""])
def test_an_unknown_encoding_is_refused(encoding):
    with pytest.raises(bq.InputError, match=f"The encoding '{encoding}' is unknown"):
        read(CLEAN, encoding=encoding)


@pytest.mark.parametrize("word", ["", "NA", "NaN", "null", "#N/A", "#DIV/0!", "n/a", " NA "])
def test_missing_is_missing(word):
    assert_clean(read(CLEAN.replace("NA", word)))
    assert_clean(read(GERMAN.replace("NA", word)))


LONG = "gene\ta\tb\n" + "".join(f"g{i}\t{i}.5\t-1\n" for i in range(500))
REFUSED = {
    r"Row 'g3', column 'heat 2' has the text 'high'": CLEAN.replace("0.7", "high"),
    r"Row 'last', column 'b' has the text '<0.1'": LONG + "last\t1\t<0.1\n",
    r"'g3' is infinite in 'cold'": CLEAN.replace("-3", "-Inf"),
    r"'1,046', which could be 1046 or 1.046": "gene\ta\tb\ng1\t1,046\t3\ng2\t7\t12\n",
    r"'1.046', which could be": "gene;a;b\ng1;1.046;3\ng2;7;12\n",
    r"Row 'last'.*'2,500', which could be": LONG + "last\t1\t2,500\n",
    r"'0,7', but the decimal mark elsewhere": CLEAN.replace("0.7", "0,7"),
    r"has the text 'mg'": CLEAN.replace("\ng1", "\n\tmg\tmg\tmg\ng1"),
    r"'g3.*has 2 fields.*cut short": CLEAN[: CLEAN.index("\t0.7")],
    r"quote before 'x.*left open": with_column("note", ['"x', "y", 'z"']).replace("\t", ","),
    r"looks like values": joined(ROWS[1:]),
    r"no column holds ids": joined(row[1:] for row in ROWS),
    r"Column 3 has values, but no name": CLEAN.replace("heat 2", ""),
    r"No column holds numbers": "gene\tsymbol\ng1\tabc\n",
    r"could name the ids or the first sample": "A\tB\tC\ng1\t1.5\t2.5\t\ng2\t3.5\t4.5\t\n",
    r"'1.174', which could be": "gene\ta\tb\ng1\t950\t1.174\ng2\t12\t27.363\n",
    r"column 'b' has the text 'ND'": LONG.replace("5\t-1\n", "5\tND\n", 400),
    r"second header": ",ctl,ctl,trt\n,1,2,1\ngene,,,\ng1,.5,.1,-.2\n",
    r"one sample": "Name\tLength\tTPM\tNumReads\nt1\t900\t1.5\t20\n",
    r"no rows": joined(ROWS[:1]),
    r"is empty": "",
    r"not UTF-8.*--encoding": CLEAN.encode("cp1252"),
    r"not UTF-8 text": (LONG * 40 + "Ü\t1\t2\n").encode("cp1252"),
}


@pytest.mark.parametrize("message", REFUSED)
def test_doubt_gets_a_message_that_names_the_cause(message):
    with pytest.raises(bq.InputError, match=f"matrix.txt.*{message}"):
        read(REFUSED[message])


def test_a_cut_archive_is_refused():
    with pytest.raises(bq.InputError, match="cannot be read"):
        read(gzip.compress(LONG.encode())[:-200], "matrix.tsv.gz")


def test_the_decimal_mark_can_be_named():
    text = "gene\ta\tb\ng1\t1,046\t3\n"
    assert [read(text, decimal=mark).values[0, 0] for mark in ".,"] == [1046, 1.046]


@pytest.mark.parametrize(
    "ids", [["007", "NA", "1-A", "gene 1", "1e5", "=A1", "Ünï"], ["007", "7", "1e5"]]
)
def test_ids_survive_to_the_letter(cli, ids):
    rows = [[name, *(f"{2 + i / 100 + j}" for j in range(len(ids)))] for i, name in enumerate(ids)]
    data = read(joined([["gene", *ids], *rows]))
    assert list(data.genes) == list(data.conditions) == ids
    cli("mine matrix.txt -m rap -p min_support=1 -p keep=maximal --transform none -o out")
    (pattern,) = bq.load("out").patterns
    assert (pattern.genes, pattern.conditions) == (ids, ids)
    assert Path("out/patterns.gmt").read_text("utf-8").rstrip("\n").split("\t")[2:] == ids


def test_ids_turned_into_dates_are_kept_and_reported():
    data = read(CLEAN.replace("g1", "2-Sep"))
    assert data.genes[0] == "2-Sep"
    assert "dates: '2-Sep'" in data.notes[0]


@pytest.mark.parametrize("at", [1, 4])
@pytest.mark.parametrize(
    ("name", "cells", "value"),
    [
        ("Symbol", ["TP53", "", "7SK"], "TP53"),
        ("anything", ["'de novo' synthesis, 5' end", "x; y", "z"], "'de novo' synthesis, 5' end"),
        ("ENTREZ_GENE_ID", ["7157", "1", "NA"], 7157),
        ("probe id", ["007", "1", "2"], "007"),
        ("Length", ["1074", "12", "3"], 1074),
        ("effective_length", ["1074.5", "12", "3"], 1074.5),
        ("Chr", ["1", "2", "X"], "1"),
        ("Start", ["5", "12", "3"], 5),
        ("unheard of", ["100507", "51234", "79000"], 100507),
    ],
)
def test_annotation_columns_are_no_samples(name, cells, value, at):
    data = read(with_column(name, cells, at))
    assert_clean(data)
    assert data.gene_info.loc["g1", name] == value
    assert name in data.notes[0]


def test_the_split_is_shown_and_can_be_overridden(cli):
    assert len(read(with_column("start", ["0.5", "1", "2"])).conditions) == 4
    assert_clean(read(with_column("score", "123"), annotations=["score"]))
    assert "Length" in read(with_column("Length", "123"), measurements=["Length"]).conditions
    assert "Gene columns:   'Length'" in cli("inspect matrix.txt").stdout
    assert (
        "'cold', 'Length'"
        not in cli("inspect matrix.txt --annotation cold").stdout.split("Gene c")[0]
    )
    assert list(read(with_column("symbol", "abc"), id_column="symbol").genes) == ["a", "b", "c"]


def test_statistics_beside_counts_are_no_samples_and_odd_sample_names_are():
    rng = np.random.default_rng(0)
    samples = ["SD", "GC", "Total", "full_length_1", "Locus1_KO", "end", "x"]
    frame = pd.DataFrame(rng.poisson(50, (400, 7)), [f"g{i}" for i in range(400)], samples)
    frame[["logFC", "t", "B", "unheard of"]] = rng.normal(size=(400, 4))
    sheet = pd.DataFrame({"sample": samples})
    assert list(read(frame.to_csv(), samples=sheet).conditions) == samples


@pytest.mark.parametrize("ids", [["a", "b", "c"], [7157, 12, 99]])
def test_row_numbers_are_no_ids_even_after_filtering(ids):
    frame = EXPECTED.reset_index(drop=True)
    frame.insert(0, "gene", ids)
    for part in (frame, frame.iloc[[2, 0]]):
        for data in (read(part.to_csv()), bq.Dataset.from_frame(part, id_column="gene")):
            assert list(data.genes) == [str(name) for name in part["gene"]]
            assert len(data.conditions) == 3


REPEATS = "gene\ta\tb\ta\ng\t1\t2\t3\nh\t0\t0\t0\ng\t5\tNA\t-5\ng#2\t7\t7\t7\n"


def test_repeats_are_kept_or_merged():
    data = read(REPEATS)
    assert (list(data.genes), list(data.conditions)) == (
        ["g", "h", "g#3", "g#2"],
        ["a", "b", "a#2"],
    )
    assert list(data.gene_map().ids) == ["g", "h", "g", "g#2"]
    merged = pd.DataFrame([[1, 2], [0, 0], [7, 7]], ["g", "h", "g#2"], ["a", "b"])
    assert_clean(read(REPEATS, duplicates="mean"), merged)
    assert read(REPEATS.replace("b\ta", "b\tc"), duplicates="max-variance").values[0, 2] == -5


def test_samples_in_rows():
    frame = EXPECTED.T.rename(columns={"g1": "GC"}).assign(group=[1, 1, 2])
    data = read(frame.to_csv(), samples_in_rows=True, label="group")
    assert_clean(data, EXPECTED.rename({"g1": "GC"}))
    assert data.labels.tolist() == ["1", "1", "2"]
    Path("sheet.csv").write_text("sample,label\ncold,c\nheat 2,h\nheat 1,h\n")
    for text in (EXPECTED.T.to_csv(), CLEAN):
        assert_clean(data := read(text, samples="sheet.csv"))
        assert data.labels.tolist() == ["h", "h", "c"]


@pytest.mark.parametrize(
    ("rows", "samples"),
    [("0,101,1.5\n,,\n1,102,2.5", ["101", "102"]), ("0,7,1.5\n1,7,2.5", ["0", "1"])],
)
def test_a_column_of_sample_numbers_is_no_gene(rows, samples):
    data = read(f",sample,g1\n{rows}\n", samples_in_rows=True)
    assert (list(data.genes), list(data.conditions)) == (["g1"], samples)


def test_a_row_is_categorical_only_when_named():
    text = CLEAN + "sex\tm\t\tf\n"
    with pytest.raises(bq.InputError, match="--categorical"):
        read(text)
    across = pd.read_csv("matrix.txt", sep="\t", index_col=0).T.to_csv()
    for data in (
        read(text, categorical=["sex"]),
        read(across, categorical=["sex"], samples_in_rows=True),
    ):
        assert data.categories == {"sex": ["f", "m"]}
        np.testing.assert_equal(data.values[-1], [1, np.nan, 0])
    with pytest.raises(bq.NotApplicable, match="categorical"):
        bq.mine(data, "rap")
    assert_clean(data := read(text, label="sex"))
    assert data.labels.tolist() == ["m", None, "f"]


@pytest.mark.parametrize("name", ["rap", "et-bicluster"])
def test_empty_and_constant_genes_form_no_pattern(planted, name):
    frame = planted.to_frame()
    frame.iloc[:6], frame.iloc[6:9] = 2.0, np.nan
    data = read(frame.to_csv())
    found = bq.mine(data, name).patterns
    assert len(data.genes) == len(frame)
    assert len(found) > 0
    assert found.gene_rows.min() >= 9


def test_workbooks():
    book = openpyxl.Workbook()
    book.create_sheet("empty")
    for row in [[], [None, "A title"], [None, *ROWS[0]]]:
        book.active.append(row)
    for gene, values in zip(
        [datetime.date(2020, 9, 2), 7157, "007"], EXPECTED.to_numpy(), strict=True
    ):
        book.active.append([None, gene, *("#DIV/0!" if np.isnan(v) else v for v in values)])
    book.save("book.xlsx")
    expected = EXPECTED.set_axis(["2020-09-02", "7157", "007"])
    assert_clean(data := bq.read("book.xlsx"), expected)
    assert "dates" in data.notes[0]
    book.create_sheet("notes").append(["text"])
    book.save("book.xlsx")
    with pytest.raises(bq.InputError, match="--sheet: 'Sheet', 'notes'"):
        bq.read("book.xlsx")
    assert_clean(bq.read("book.xlsx", sheet="Sheet"), expected)


@given(
    st.lists(
        st.sampled_from([*'\t\t,;\n\n"#! .-e', "1", "2.5", "g", "NA", "gene", "EWEIGHT"]),
        max_size=40,
    )
)
def test_any_text_gives_a_matrix_or_a_message(parts):
    try:
        assert read("".join(parts)).values.size > 0
    except bq.InputError as error:
        message = str(error)
    else:
        return
    assert "matrix.txt" in message
