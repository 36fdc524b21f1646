import itertools
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

import biquarry as bq
from biquarry.plugin.registry import registry
from biquarry.testing import check_plugin, verdicts
from helpers import miner_of

PARAMS = {
    "sklearn": {"estimator": "sklearn.cluster.AgglomerativeClustering"},
    "significance": {"shuffles": 2},
    "stability": {"repeats": 2},
    "external": {"path": "found.gmt"},
    "network": {"edges": "edges.tsv"},
}
BUILT_IN = [
    plugin
    for classes in registry().classes.values()
    for plugin in classes.values()
    if plugin.name != "command"  # with the adapters, as it needs a script
]


@pytest.mark.parametrize("plugin", BUILT_IN, ids=lambda plugin: f"{plugin.kind}/{plugin.name}")
@pytest.mark.slow
def test_every_built_in_conforms(plugin, workdir):
    Path("found.gmt").write_text("first\t\tgène 0\n", "utf-8")
    Path("edges.tsv").write_text("".join(f"gène {-n}\tgène {-n - 1}\n" for n in range(70)), "utf-8")
    check_plugin(
        plugin(**PARAMS.get(plugin.name, {})),
        ["expression.tsv"] * getattr(plugin, "is_fallback", 0),
    )


def overwrite(data, run):
    data.values.flags.writeable = True
    data.values[0] = 7
    return []


COUNTER = itertools.count()


@pytest.mark.parametrize(
    ("mine", "failure"),
    [
        (
            lambda data, run: [bq.Pattern(data.genes, [], {"n": next(COUNTER)})],
            "ordinary data: Two",
        ),
        (lambda data, run: [bq.Pattern(data.genes, [], {"n": run.threads})], "Two tries"),
        (lambda data, run: [bq.Pattern(["0"], ["0"])], "never positions"),
        (lambda data, run: [bq.Pattern([], [])], "no genes"),
        (lambda data, run: [bq.Pattern([data.genes[5]], [])], "one gene: .*IndexError"),
        (lambda data, run: np.linalg.svd(data.values) and [], "missing values: .*LinAlgError"),
        (overwrite, "changed its input"),
    ],
)
def test_a_faulty_miner_is_caught(mine, failure):
    with pytest.raises(AssertionError, match=failure):
        check_plugin(miner_of(mine, __doc__="Faulty."))


def test_other_kinds_are_caught_too():
    class Blind(bq.Discretizer):
        name = "blind"

        def discretize(self, data):
            return bq.Levels(["all"], np.zeros(data.values.shape, int))

    class Drifting(bq.Source):
        name = "drifting"

        def load(self, run):
            return bq.Dataset([[next(COUNTER)]], ["g"], ["c"])

    class Secretive(bq.Evaluator):
        name = "secretive"

        def evaluate(self, result, data, run):
            return bq.Evaluation({"x": 1})

    class Trusting(bq.Reader):
        name = "trusting"

        def read(self, path, options):
            return path.read_bytes()[10**6]

    for plugin, reason in [
        (Blind, "A missing value has a level"),
        (Drifting, "Two draws differ"),
        (Secretive, "not declared"),
        (Trusting, "IndexError"),
    ]:
        assert any(v.status == "FAILED" and reason in v.reason for v in verdicts(plugin()))


def test_a_new_plugin_passes_its_own_tests(cli, monkeypatch):
    cli("new-plugin my-miner")
    monkeypatch.syspath_prepend("my-miner")
    tests = runpy.run_path("my-miner/test_biquarry_my_miner.py")
    del sys.modules["biquarry_my_miner"]
    tests["test_it_conforms"]()
    tests["test_it_finds_planted_blocks"]()
    assert "FAILED" not in cli("check my-miner --plugin my-miner/biquarry_my_miner.py").stdout
    assert "exists already" in cli("new-plugin my-miner", 2).stderr
    assert "in use" in cli("new-plugin rap", 2).stderr
    assert "lower-case" in cli("new-plugin ../up", 2).stderr
