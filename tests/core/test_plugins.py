import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import biquarry as bq
from biquarry.plugin.registry import Registry
from helpers import EXAMPLES, block, dataset, miner_of, result_of

TOP_VARIANCE = EXAMPLES / "top_variance" / "top_variance.py"
LEVELS_PLUGIN = """
import numpy as np
from biquarry import *

class Above(Discretizer):
    name = "above"
    cut: float = 0.0

    def discretize(self, data):
        return Levels(["high"], np.where(data.values > self.cut, 0, -1))

class High(Miner):
    name = "above"
    discretizer: Discretizer = Above()

    def mine(self, data, run):
        high = self.discretizer.discretize(data).mask("high")
        return [Pattern(data.genes[high[:, 0]], data.conditions[:1])]

biquarry_miners = hookimpl(lambda: [High])
biquarry_discretizers = hookimpl(lambda: [Above])
"""


def install(folder, name, code):
    """A package as pip leaves it."""
    (folder / f"{name}.py").write_text(code)
    (info := folder / f"{name}-1.0.dist-info").mkdir()
    (info / "METADATA").write_text(f"Name: {name}\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[biquarry]\n{name} = {name}\n")


@pytest.mark.parametrize("installed", [False, True])
def test_a_third_party_miner_works_everywhere(cli, workdir, monkeypatch, installed):
    option, plugins = f"--plugin {TOP_VARIANCE}", f"plugins = ['{TOP_VARIANCE}']"
    if installed:
        install(workdir, "packaged", TOP_VARIANCE.read_text())
        monkeypatch.syspath_prepend(workdir)
        monkeypatch.setattr("biquarry.plugin.registry._installed", Registry)
        option = plugins = ""
    assert "top-variance" in cli(f"list {option}").stdout
    assert "Genes to keep" in cli(f"describe top-variance {option}").stdout
    cli(f"mine expression.tsv -m top-variance -p n_genes=7 {option} -o out")
    assert bq.load("out").patterns.n_genes.tolist() == [7]
    (workdir / "e.toml").write_text(
        f"{plugins}\ndatasets = [{{path = 'expression.tsv'}}]\nminers = [{{name = 'top-variance'}}]"
    )
    assert "1 ok" in cli("run e.toml -o runs").stdout


def test_broken_packages_break_nothing_else(tmp_path, monkeypatch):
    install(tmp_path, "crashing", "raise SystemExit('no')")
    install(tmp_path, "a_squatter", TOP_VARIANCE.read_text().replace("top-variance", "rap"))
    install(tmp_path, "misspelt", TOP_VARIANCE.read_text().replace("y_miners", "y_miner"))
    monkeypatch.syspath_prepend(tmp_path)
    found = Registry()
    assert found.find(bq.Miner, "rap").__module__.startswith("biquarry_plugins")
    assert [problem.split()[2] for problem in found.problems] == [
        "a_squatter",
        "crashing",
        "misspelt",
    ]


@pytest.mark.parametrize("returned", ["None", "High"])
def test_a_hook_must_return_a_list(tmp_path, returned):
    text = LEVELS_PLUGIN.replace("[High]", returned).encode()
    with pytest.raises(bq.InputError, match="biquarry_miners must return a list"):
        Registry({tmp_path / "levels.py": text})


def test_a_plugin_file_with_a_kernel_can_be_imported_too(tmp_path):
    (path := tmp_path / "summing.py").write_text(
        f"{LEVELS_PLUGIN}\nfrom biquarry.kit import kernel\nkernel(lambda n: np.zeros(n).sum())(3)"
    )
    Registry({path: path.read_bytes()})
    subprocess.run([sys.executable, "-c", "import summing"], cwd=tmp_path, check=True)


def test_a_plugin_as_a_parameter_keeps_its_own(cli, workdir):
    (workdir / "levels.py").write_text(LEVELS_PLUGIN)
    with bq.plugin_files("levels.py"):
        miner = bq.miner("above", discretizer={"name": "above", "cut": 2})
        assert miner.params() == {"discretizer": {"name": "above", "cut": 2.0}}
        assert (
            bq.miner("above", **miner.params()) == miner != bq.miner("above", discretizer="above")
        )
        with pytest.raises(bq.InputError, match="Did you mean 'cut'"):
            bq.miner("above", discretizer={"name": "above", "cutt": 2})
    with pytest.raises(bq.InputError, match="no miner 'above'"):
        bq.miner("above")
    for named in ("-p discretizer=above", ""):
        cli(f"mine expression.tsv --plugin levels.py -m above -p discretizer.cut=2 {named} -o out")
        assert bq.load("out").provenance["params"] == miner.params()
    assert "discretizer/above" in cli("describe above --plugin levels.py", 2).stderr
    assert "discretizer" in cli("describe miner/above --plugin levels.py").stdout


def test_listing_loads_no_heavy_library():
    code = (
        "import sys; from biquarry.cli.listing import list_plugins; list_plugins();"
        "sys.exit(', '.join({'numba', 'matplotlib', 'scipy', 'networkx'} & {*sys.modules}) or 0)"
    )
    outcome = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (outcome.returncode, outcome.stderr) == (0, "")


def test_a_miner_sees_no_answer(planted):
    seen = []
    for needs in (bq.Needs.NOTHING, bq.Needs.LABELS):
        bq.mine(planted, miner_of(lambda data, run: seen.append(data) or [], needs=needs))
    for data in seen:
        assert (data.truth, data.gene_sets, data.origin, data.raw) == (None, None, {}, None)
    assert (seen[0].label, seen[0].condition_info.shape[1]) == (None, 0)
    assert seen[1].labels.equals(planted.labels)


DATA = dataset(np.eye(3))
SOUND = bq.PatternSet.of([block([0], [0])], DATA.genes, DATA.conditions)


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        (None, "Return a list"),
        (block([0], [0]), "Return a list"),
        ([bq.Pattern([0, 1], ["c0"])], "never positions"),
        ([block([0], [9])], "'c9'"),
        ([block([0, 0], [0])], "twice"),
        ([block([0], [0], errors=[("g1", "c0")])], "outside"),
        (bq.Findings([], tables={"t": [1]}), "DataFrames"),
        (replace(SOUND, gene_rows=np.array([3])), "do not fit"),
        (replace(SOUND, condition_bits=np.array([[8]], np.uint64)), "do not fit"),
    ],
)
def test_a_faulty_miner_is_blamed_by_name(returned, message):
    with pytest.raises(bq.PluginError, match=f"miner 'custom'.*{message}"):
        result_of(DATA, returned)


def test_sample_scores_default_to_the_signed_mean():
    data = dataset([[1, 2, np.nan], [3, np.nan, np.nan]])
    found = [block([0, 1], [0]), block([0, 1], [0], gene_columns={"sign": [1, -1]})]
    scores = miner_of(None).score_samples(result_of(data, found), data)
    np.testing.assert_equal(scores.to_numpy(), [[2, -1], [2.75, -0.25], [np.nan, np.nan]])
