"""In a DataFrame, the index and the types say which columns are samples."""

import io

import numpy as np
import pandas as pd
import pytest

import biquarry as bq

from_frame = bq.Dataset.from_frame
RNG = np.random.default_rng(0)
GENES = [f"g{i}" for i in range(400)]
SAMPLES = ["s1", "s2", "s3", "s4", "s5"]
LOGS = pd.DataFrame(RNG.normal(size=(400, 5)), GENES, SAMPLES)
COUNTS = pd.DataFrame(RNG.poisson(50, (400, 5)), GENES, SAMPLES)
LARGE = 1000 + 7 * np.arange(400)


def assert_matrix(data, expected):
    assert list(data.genes) == [str(gene) for gene in expected.index]
    assert list(data.conditions) == list(expected.columns)
    np.testing.assert_array_equal(data.values, expected)


@pytest.mark.parametrize("name", ["size", "Length", "logFC", "call", "index", "ko id", "mean"])
@pytest.mark.parametrize("frame", [LOGS, COUNTS.astype(float)], ids=["logs", "counts"])
def test_a_float_column_is_a_sample_whatever_its_name(frame, name):
    for renamed in (frame.rename(columns={"s1": name}), frame.rename(columns={"s5": name})):
        for indexed in (renamed, renamed.reset_index(drop=True)):
            assert_matrix(from_frame(indexed), indexed)


def test_a_sample_named_like_an_annotation_is_noted_and_can_be_set_aside():
    frame = LOGS.assign(size=LOGS["s1"] + 1)
    assert "because they are numeric: 'size'" in from_frame(frame).notes[0]
    assert not from_frame(frame, measurements=["size"]).notes
    assert_matrix(from_frame(frame, annotations=["size"]), LOGS)


def test_a_row_of_categories_does_not_make_the_samples_text():
    frame = LOGS.rename(columns={"s1": "size"}).T.assign(sex=list("mfmfm")).T
    data = from_frame(frame)
    assert (list(data.conditions), data.categories) == (list(frame), {"sex": ["f", "m"]})


UNCLEAR = {
    "lengths beside counts": (COUNTS, "Length", LARGE),
    "ids beside logs": (LOGS, "entrez", LARGE),
    "ids with a gap": (LOGS, "entrez", [np.nan, *LARGE[1:]]),
    "nullable ids": (LOGS, "entrez", pd.array([None, *LARGE[1:]], "Int64")),
    "large integers beside logs": (LOGS, "unheard of", LARGE),
    "a statistic beside counts": (COUNTS, "padj", RNG.random(400)),
    "numbers as text": (LOGS, "cluster", ["1", "2"] * 200),
}


@pytest.mark.parametrize("case", UNCLEAR)
def test_an_unclear_column_needs_an_option(case):
    matrix, name, column = UNCLEAR[case]
    frame = matrix.assign(**{name: column})
    with pytest.raises(bq.InputError, match=rf"annotations=\['{name}'\].*measurements="):
        from_frame(frame)
    assert_matrix(data := from_frame(frame, annotations=[name]), matrix)
    assert list(data.gene_info) == [name]
    assert_matrix(from_frame(frame, measurements=[name]), frame.astype(float))
    sheet = pd.DataFrame({"sample": frame.columns})
    assert_matrix(from_frame(frame, samples=sheet), frame.astype(float))


@pytest.mark.parametrize("name", ["gene", None])
def test_read_csv_without_an_index_column(name):
    frame = pd.read_csv(io.StringIO(COUNTS.assign(note="x").rename_axis(name).to_csv()))
    assert_matrix(from_frame(frame), COUNTS)
    assert_matrix(from_frame(frame.iloc[[7, 2]]), COUNTS.iloc[[7, 2]])


@pytest.mark.parametrize(("name", "n_genes"), [("GeneID", 3), ("Unnamed: 0", 3), ("other", 400)])
def test_integer_ids_need_to_be_the_index_or_to_be_named(name, n_genes):
    indexed = COUNTS.set_axis(LARGE).rename_axis(name)[:n_genes]
    assert_matrix(from_frame(indexed), indexed)
    with pytest.raises(bq.InputError, match=f"id_column='{name}'"):
        from_frame(indexed.reset_index())
    assert_matrix(from_frame(indexed.reset_index(), id_column=name), indexed)


def test_samples_in_rows():
    genes = LOGS.rename({"g0": "AGE"})
    frame = genes.T.assign(group=[1, 1, 2, 2, 2], site="x")
    with pytest.raises(bq.InputError, match="'group'"):
        from_frame(frame, samples_in_rows=True)
    assert_matrix(data := from_frame(frame, samples_in_rows=True, label="group"), genes)
    assert data.labels.tolist() == ["1", "1", "2", "2", "2"]


def test_one_word_in_a_sample_does_not_make_it_an_annotation():
    with pytest.raises(bq.InputError, match="Row 'g0', column 's5' has the text 'ND'"):
        from_frame(LOGS.assign(s5=["ND", *LOGS["s5"].astype(str)[1:]]))


def test_parquet_is_read_as_text_is(tmp_path):
    frame = COUNTS.assign(Length=LARGE, size=RNG.random(400))
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_csv(tmp_path / "a.csv")
    for name in ("a.parquet", "a.csv"):
        assert_matrix(bq.read(tmp_path / name), COUNTS)
