"""Third parties' transforms and analyses."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import biquarry as bq
from biquarry.testing import check_plugin
from helpers import block, labelled, miner_of


class Clip(bq.Transform):
    """Clips each gene at two of its quantiles."""

    name = "clip"
    share: float = 0.1

    def fit(self, data):
        return data.to_frame().quantile([self.share, 1 - self.share], axis=1).T

    def apply(self, data, learnt):
        low, high = learnt.to_numpy().T[:, :, None]
        return data.with_values(data.values.clip(low, high))


def test_a_transform_in_no_registry_is_replayed_with_its_parameters():
    data = labelled([[0, 1, 2, 3, 40]], "aabbb")
    miner = miner_of(lambda data, run: [block([0], [4])])
    result = bq.mine(data, miner, transform=[Clip(share=0.25), "center"])
    assert [*result.fitted] == ["clip:0.25", "clip:0.75", "center"]
    assert bq.prepare_like(result, data).values.tolist() == [[-1, -1, 0, 1, 1]]
    assert bq.mine_again(result, data, bq.Run()).activity.equals(result.activity)


def test_a_transform_sees_the_design_and_nothing_else_of_the_sheet():
    seen = []

    class Spy(bq.Transform):
        name = "spy"

        def apply(self, data, learnt):
            seen.append((data.label, [*data.condition_info], data.design.to_dict("list")))
            return data

    data = labelled(np.eye(6), "aaabbb", batch=[1, 2] * 3, age=[3.5, 1, 2, 9, 4, 4])
    bq.mine(data, "random", transform=Spy(), adjust_for=["batch", "age"])
    assert seen == [(None, [], {"batch": ["1", "2"] * 3, "age": [3.5, 1, 2, 9, 4, 4]})]


def test_a_transform_in_which_samples_affect_each_other_fails_the_checks():
    class Leaky(bq.Transform):
        """Centres by the mean of whatever samples it is given."""

        name = "leaky"

        def apply(self, data, learnt):
            return data.with_values(data.values - data.matrix.means("gene")[:, None])

    with pytest.raises(AssertionError, match="differently alone"):
        check_plugin(Leaky())


@pytest.mark.parametrize(
    ("fit", "apply", "fault"),
    [
        (lambda data: np.zeros(2), lambda data: data, "fit must return"),
        (lambda data: None, lambda data: data.values, "must return a Dataset"),
        (lambda data: None, lambda data: bq.Dataset([[1]], ["new"], ["c0"]), "add none"),
    ],
)
def test_a_faulty_transform_is_named(fit, apply, fault):
    methods = {"fit": lambda _, data: fit(data), "apply": lambda _, data, learnt: apply(data)}
    step = type("Faulty", (bq.Transform,), {"__module__": __name__, "name": "faulty", **methods})
    with pytest.raises(bq.PluginError, match=f"transform 'faulty'.*{fault}"):
        bq.mine(labelled(np.eye(2), "ab"), "random", transform=step())


ANALYSIS = '''
import biquarry as bq

class Means(bq.Analysis):
    """Each class's mean."""

    name = "means"
    needs = bq.Needs.LABELS

    def analyse(self, data, run):
        assert data.truth is None
        means = data.to_frame().T.groupby(data.labels).mean().T
        figure = bq.Figure("spread", "Spread", lambda ax: ax.plot(means.to_numpy()))
        return bq.AnalysisResult({"genes": means}, [figure], ["Two classes."])

@bq.hookimpl
def biquarry_analyses():
    return [Means]
'''


def test_an_analysis_on_the_command_line(cli, planted):
    Path("means.py").write_text(ANALYSIS)
    line = "analyse means expression.tsv --plugin means.py --transform none -o out"
    assert "--label" in cli(line, status=2).output
    assert "Two classes." in cli(f"{line} --samples samples.tsv").output
    written = pd.read_csv("out/genes.tsv", sep="\t", index_col=0)
    cases = planted.to_frame().loc[:, planted.labels == "case"].mean(axis=1)
    np.testing.assert_allclose(written["case"], cases, atol=1e-3)
    assert json.loads(Path("out/analysis.json").read_text())["analysis"] == "means"
    assert "<svg" in Path("out/spread.svg").read_text()
    assert "--overwrite" in cli(f"{line} --samples samples.tsv --top-genes 5", status=2).output
    assert "Analyses" in cli("list --plugin means.py").output
    assert "means (analysis)" in cli("describe means --plugin means.py").output
    assert "ok      ordinary data" in cli("check means --plugin means.py").output
