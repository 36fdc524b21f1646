"""Plugins in combination on odd matrices, and biquarry in unusual surroundings."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

import biquarry as bq
from biquarry.plugin.registry import registry
from biquarry.report.result_page import result_page
from biquarry.testing import check_plugin
from biquarry.testing.cases import ORDINARY, cases

KNOWN = registry().classes
ON_LEVELS = [name for name, miner in KNOWN["miner"].items() if "discretizer" in miner.model_fields]
# These settings allow no mismatch, and report patterns however small or likely they are.
EXACT = {"bimax": {"low_blocks": False}} | {
    "e-ccc": {"errors": 0, "min_genes": 2, "min_steps": 2, "alpha": 1},
    "fca-compare": {"permutations": 0},
    "qubic": {"consistency": 1},
}


def assert_follows_levels(pattern, levels, data):
    """The pattern's genes share a level in each of its conditions, or mark its class by one."""
    rows = [data.genes.get_loc(gene) for gene in pattern.genes]
    columns = data.conditions.isin(pattern.conditions)
    assert rows
    assert columns.any()
    has_level = np.array([levels.mask(name)[rows] for name in levels.names])
    if "class" in pattern.notes:
        assert set(data.labels[columns]) == {pattern.notes["class"]}
        marked = has_level[levels.names.index(pattern.notes["level"])]
        marked = np.ma.masked_array(marked, np.isnan(data.values[rows]))
        contrast = marked[:, columns].mean(axis=1) - marked[:, ~columns].mean(axis=1)
        assert pattern.gene_columns["weight"] == pytest.approx(contrast.tolist())
        return
    opposite = np.array(pattern.gene_columns.get("sign", [1] * len(rows))) < 0
    has_level[:, opposite] = has_level[::-1, opposite]
    is_shared = has_level.all(axis=1).any(axis=0)[columns]
    # A course of steps also lists the condition before its first step.
    assert is_shared[int(levels.of_steps and "model" in pattern.notes) :].all()


@pytest.mark.parametrize("discretizer", KNOWN["discretizer"])
@pytest.mark.parametrize("name", ON_LEVELS)
@pytest.mark.slow
def test_every_miner_takes_every_discretizer(name, discretizer):
    miner = bq.miner(name, discretizer=discretizer, **EXACT.get(name, {}))
    for case, whole in cases():
        data = whole.take(slice(20), slice(12))
        if discretizer == "ocdd" and data.labels.nunique() == 1:
            with pytest.raises(bq.NotApplicable, match="two or more"):
                bq.mine(data, miner)
            continue
        result = bq.mine(data, miner)
        # Most of these values lie above the gap, so permuted data have as large a concept.
        is_chance = discretizer == "gap" and name in ("bimax", "fca")
        assert len(result.patterns) or case != ORDINARY or is_chance
        if len(result.patterns):
            prepared = bq.prepare_like(result, data)
            levels = miner.discretizer.discretize(prepared)
            for pattern in result.patterns:
                assert_follows_levels(pattern, levels, prepared)


@pytest.mark.parametrize(
    "miner",
    [
        bq.miner("e-ccc", opposite=True),
        bq.miner("cheng-church", extend=True, n_biclusters=5),
        bq.miner("order-preserving", ordered_genes=True),
        bq.miner("qubic", discretizer={"ranks": 3}),
        bq.miner("auto", members=[], limit=1),
    ],
    ids=lambda miner: miner.name,
)
@pytest.mark.slow
def test_other_settings_conform(miner):
    check_plugin(miner)


def test_a_report_of_any_matrix(caplog):
    for _, data in cases():
        found = bq.Result.from_patterns([bq.Pattern(data.genes[:3], data.conditions[:2])], data)
        assert "<b>1 pattern</b>" in result_page(found, data, [])
    assert not caplog.records


def test_data_miners_and_results_pass_to_a_spawned_process(planted):
    miner = bq.miner("fca", discretizer="zscore")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        result = pool.submit(bq.mine, planted, miner).result()
    assert result.patterns == bq.mine(planted, miner).patterns
    assert len(result.graphs["lattice"]) == len(result.patterns)


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "__pycache__").touch()  # a file in a folder's place stops even root
    (tmp_path / "own.py").write_text(
        "from biquarry.kit import kernel\n@kernel\ndef twice(x): return 2 * x\nprint(twice(21))"
    )
    nowhere = str(tmp_path / "__pycache__")
    homeless = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR", "LOCALAPPDATA"], nowhere)
    line = [sys.executable, tmp_path / "own.py"]
    assert subprocess.check_output(line, env=os.environ | homeless, text=True) == "42\n"
