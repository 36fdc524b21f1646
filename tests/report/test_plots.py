from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import biquarry as bq
from biquarry import plot
from helpers import block, dataset, miner_of, result_of, runs_of

ODD = ["<script>", "a$b$", r"$\bad{$", "_hidden"]


def axes():
    return Figure(layout="constrained").subplots()


def texts(ax, path):
    """What a saved SVG shows. Matplotlib notes each text in a comment beside its outlines."""
    ax.figure.savefig(path)
    return path.read_text("utf-8")


@pytest.mark.parametrize("suffix", ["svg", "pdf", "png"])
def test_a_plot_makes_its_own_axes_and_saves(planted, tmp_path, suffix):
    ax = plot.heatmap(bq.Result.from_patterns(planted.truth, planted), planted)
    ax.figure.savefig(tmp_path / f"figure.{suffix}")
    pyplot.close(ax.figure)
    assert (tmp_path / f"figure.{suffix}").stat().st_size > 1000


def test_the_heatmap_is_centred_and_puts_the_pattern_first():
    data = dataset([[-1, 5, np.nan, 4], [0, 0, 0, 0], [1, 3, -2, 2]])
    result = result_of(data, [block([0, 2], [1, 3], errors=[("g2", "c3")])])
    ax = plot.heatmap(result, data, ax=axes())
    image = ax.images[0]
    np.testing.assert_equal(image.get_array().filled(np.nan), [[5, 4, -1, np.nan], [3, 2, 1, -2]])
    assert image.norm(0) == 0.5
    assert ax.collections[0].get_offsets().tolist() == [[1, 1]]
    assert [line.get_ydata()[0] for line in plot.profile(result, data, ax=axes()).lines[:2]] == [
        5,
        3,
    ]
    with pytest.raises(bq.InputError, match="no pattern 1"):
        plot.heatmap(result, data, 1)


def test_overlap_has_genes_below_and_cells_above():
    data = dataset(np.eye(4))
    result = result_of(data, [block([0, 1], [0, 1]), block([1, 2, 3], [1, 2])])
    shares = plot.overlap(result, ax=axes()).images[0].get_array()
    assert (shares[1, 0], shares[0, 1]) == (0.5, 0.25)


def test_odd_names_are_drawn_as_typed(tmp_path):
    ids = pd.Index(ODD)
    data = bq.Dataset(np.eye(4), ids, ids, condition_info=pd.DataFrame({"y": ODD}, ids), label="y")
    result = result_of(data, [bq.Pattern(ODD, ODD)])
    scores = {name: [0.1 * n, 0.5, n] for n, name in enumerate(ODD)}
    comparison = bq.compare(runs_of(scores))
    grid = bq.compare(runs_of({(name, k): [0.1, 0.2] for name in ODD for k in ODD}))
    drawn = [plot.heatmap(result, data, ax=axes()), plot.curve(grid, "k", ax=axes())]
    for draw in (plot.ranking, plot.critical_difference, plot.scores, plot.cost):
        drawn.append(draw(comparison, ax=axes()))
    for ax in drawn:
        svg = texts(ax, tmp_path / "figure.svg")
        assert all(name in svg for name in ODD[1:])
        assert "DejaVuSans-Oblique" not in svg  # the font of mathematics


@pytest.mark.parametrize(
    ("miner", "names"),
    [
        (bq.miner("fca", min_genes=5, keep="all"), {"hasse"}),
        (bq.miner("fca-compare", permutations=0), {"distances", "course", "hasse c01"}),
        (bq.miner("fmaca"), {"sr", "memberships", "rules"}),
    ],
)
def test_the_built_ins_add_their_figures(planted, tmp_path, miner, names):
    data = replace(planted, ordered=True)
    bq.mine(data, miner).save(tmp_path)
    result = bq.load(tmp_path)
    enrichment = bq.evaluate(result, data, "enrichment")
    found = plot.figures(result, data, enrichment)
    assert names <= found.keys()
    assert ("enriched-sets" in found) == bool(result.patterns)
    for name in found:
        assert plot.figure(name, result, data, enrichment, ax=axes()).has_data()


def test_summaries_for_a_terminal_and_a_notebook():
    data = bq.Dataset(np.eye(2), ["<b>", "g"], ["x", "y"])
    for thing in (data, result_of(data, [bq.Pattern(["<b>"], ["x"])])):
        assert "'<b>'" in repr(thing)
        assert "&lt;b&gt;" in thing._repr_html_()


def test_the_heatmap_names_its_genes_and_says_what_it_leaves_out():
    data = dataset(np.random.default_rng(0).normal(size=(100, 70)))
    data = replace(data, gene_info=pd.DataFrame({"symbol": data.genes.str.upper()}, data.genes))
    weights = {"weight": np.arange(100.0, 0, -1)}
    result = bq.mine(
        data, miner_of(lambda *_: [bq.Pattern(data.genes, ["c0"], gene_columns=weights)])
    )
    ax = plot.heatmap(result, data, ax=axes())
    assert [label.get_text() for label in ax.get_yticklabels()] == [f"G{n}" for n in range(40)]
    assert ax.get_xticklabels()[0].get_text() == "c0"
    assert ax.get_ylabel() == "the 40 strongest of 100 genes"
    assert ax.figure.axes[-1].get_ylabel() == "log ratio"
    dots = plot.gene(result, data, "G7", ax=axes()).collections[-1].get_offsets()
    np.testing.assert_allclose(dots[:, 1], data.values[7])


def test_the_activities_stand_above_the_sheet(planted):
    result = bq.Result.from_patterns(planted.truth, planted)
    ax = plot.activities(result, planted, ax=axes())
    names = [label.get_text() for label in ax.get_xticklabels()]
    activity = result.activity.loc[names]
    np.testing.assert_allclose(
        ax.images[0].get_array().T, (activity - activity.mean()) / activity.std(ddof=0)
    )
    assert ax.get_yticklabels()[-1].get_text() == "label"
    assert planted.labels[names].is_monotonic_increasing


def test_a_class_has_one_colour_in_fmacas_rules_and_in_the_heatmap(planted):
    result = bq.mine(planted, "fmaca")
    keys = [
        {
            text.get_text(): patch.get_facecolor()
            for text, patch in zip(key.get_texts(), key.get_patches(), strict=True)
        }
        for key in (
            plot.figure("rules", result, planted, ax=axes()).get_legend(),
            plot.heatmap(result, planted, ax=axes()).get_legend(),
        )
    ]
    assert keys[0] == keys[1]
