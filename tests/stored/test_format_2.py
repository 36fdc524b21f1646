"""Folders of format 2. They must open, whole, in every later version: never edit them."""

from pathlib import Path

import numpy as np
import pytest

import biquarry as bq

STORED = Path(__file__).with_name("format_2")


@pytest.fixture(scope="module")
def data():
    return bq.read(STORED / "matrix.tsv", samples=STORED / "samples.tsv")


def test_a_result_opens_with_its_activity_weights_symbols_and_design(data):
    result, samples = bq.load(STORED / "result"), data.to_frame().T
    adjusted = samples - samples.groupby(data.condition_info["batch"]).transform("mean")
    expected = adjusted[["g0", "g1", "g5"]] @ [1, 2, -0.5] / 3.5
    np.testing.assert_allclose(result.activity["pattern_0"], expected)
    np.testing.assert_allclose(bq.project(result, data)["pattern_0"], expected)
    table = result.gene_table()
    assert table[["symbol", "weight"]].to_numpy().tolist() == [["G1", 2], ["G0", 1], ["G5", -0.5]]
    assert table["correlation"][0] == pytest.approx(adjusted["g1"].corr(expected))
    assert bq.evaluate(result, data, "overview").summary["genes_covered"] == 3


def test_an_enumeration_opens_with_the_values_that_give_its_activity(data):
    result = bq.load(STORED / "enumeration")
    assert result.activity.shape == (8, 1001)
    expected = data.to_frame().loc[result.patterns[1000].genes].mean()
    np.testing.assert_allclose(result.activity["pattern_1000"].abs(), expected)
