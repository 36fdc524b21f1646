"""Plugins in combination on odd matrices, and biquarry in unusual surroundings."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress

import pytest

import biquarry as bq
from biquarry.plugin.registry import registry
from biquarry.report.result_page import result_page
from biquarry.testing import check_plugin
from biquarry.testing.cases import cases

KNOWN = registry().classes
ON_LEVELS = [name for name, miner in KNOWN["miner"].items() if "discretizer" in miner.model_fields]
QUICK = {"fca-compare": {"permutations": 0}, "e-ccc": {"min_genes": 10, "errors": 0}}


@pytest.mark.parametrize("discretizer", KNOWN["discretizer"])
@pytest.mark.parametrize("name", ON_LEVELS)
def test_every_miner_takes_every_discretizer(name, discretizer):
    miner = bq.miner(name, discretizer=discretizer, **QUICK.get(name, {}))
    for _, data in cases():
        with suppress(bq.InputError):
            assert bq.mine(data.take(slice(20), slice(12)), miner).patterns.n_genes.all()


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
