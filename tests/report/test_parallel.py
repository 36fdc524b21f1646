import numpy as np
import pytest
from matplotlib.figure import Figure

import biquarry as bq
from biquarry.report.parallel import line_counts
from helpers import block, dataset, result_of


def test_the_worked_example():
    lines = np.array([[0.5, 2.5, 2.5], [0.5, 2.5, 0.5], [2.5, 0.5, 0.5], [0.5, 0.5, 0.5]])
    expected = [[3, 0, 1], [1, 3, 0], [2, 0, 2], [2, 1, 1], [3, 0, 1]]
    assert line_counts(lines, (0, 3), 2, 3, 0).T.tolist() == expected


def test_a_gap_removes_its_two_segments_and_smoothing_loses_no_line():
    counts = line_counts(np.array([[-9, np.nan, 9], [0, 0, 0]]), (0, 3), 2, 8, 1)
    assert counts.sum(axis=0) == pytest.approx([2, 1, 1, 1, 2])


@pytest.fixture
def module():
    values = np.random.default_rng(0).normal(size=(200, 60))
    values[:50, :10] += 4 * np.repeat([1, -1], 25)[:, None]
    signs = {"sign": np.repeat([1, -1], 25)}
    data = dataset(values)
    return result_of(
        data, [block(range(50), range(10), gene_columns=signs), block(range(5), range(5))]
    ), data


@pytest.mark.parametrize("lines", ["genes", "samples"])
@pytest.mark.parametrize("pattern", [0, None])
def test_the_surface_takes_the_place_of_flat_axes(module, lines, pattern):
    _, right = (figure := Figure()).subplots(1, 2)
    ax = bq.plot.parallel(*module, pattern, right, lines=lines, height="log")
    assert (ax.name, figure.axes[1], ax.get_subplotspec().colspan.start) == ("3d", ax, 1)
    assert len(ax.get_xticks()) == 40


def test_the_patterns_conditions_come_first_and_few_lines_are_drawn_as_they_are(module):
    ax = bq.plot.parallel(*module, 0, Figure().subplots(), view="flat")
    assert {label.get_text() for label in ax.get_xticklabels()[:10]} == {f"c{n}" for n in range(10)}
    assert ax.get_ylim()[1] > 2.5 > -ax.get_ylim()[0]  # the genes that are down are turned over
    assert len(bq.plot.parallel(*module, 1, Figure().subplots()).lines) == 6
