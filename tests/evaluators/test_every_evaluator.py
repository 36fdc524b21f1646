from dataclasses import replace

import numpy as np
import pytest

import biquarry as bq
from biquarry.plugin.registry import registry
from biquarry.report.blocks import Blocks
from biquarry.report.pattern_table import pattern_columns
from helpers import block, dataset, judged

NAMES = list(registry().classes["evaluator"])
MINERS = [name for name, miner in registry().classes["miner"].items() if miner.has_defaults()]


def over_time(data):
    sheet = data.condition_info.assign(time=np.arange(len(data.conditions)) // 10)
    return replace(data, ordered=True, condition_info=sheet)


@pytest.fixture
def judge(tmp_path, planted):
    def make(name):
        edges = zip(planted.genes, planted.genes[1:], strict=False)
        (tmp_path / "edges.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in edges))
        planted.to_frame().to_csv(tmp_path / "cohort.tsv", sep="\t")
        quick = {
            "preservation": {"cohort": tmp_path / "cohort.tsv", "permutations": 20},
            "network": {"edges": tmp_path / "edges.tsv"},
            "significance": {"shuffles": 2},
            "stability": {"repeats": 1},
            "prediction": {"folds": 2},
        }
        return bq.evaluator(name, **quick.get(name, {}))

    return make


@pytest.fixture(scope="module", params=MINERS)
def result(request, planted):
    """Slow miners get settings that make mining again quick."""
    quick = {
        "auto": {"members": ["kmeans"]},
        "genes-at-work": {"permutations": 0},
        "las": {"searches": 20},
    }
    miner = bq.miner(request.param, **quick.get(request.param, {}))
    return bq.mine(over_time(planted), miner)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.slow
def test_works_on_any_miner(planted, judge, name, result):
    data = over_time(planted)
    one = bq.evaluate(result, data, judge(name))
    expected = judge(name).measures.keys() - {"modules_recovered"}  # this truth has conditions
    if result.provenance["supervised"] and name in ("biomarker", "recovery", "traits"):
        assert one.skipped or one.summary.keys() == expected - {"label_ari"}
    elif len(result.patterns):
        assert one.summary.keys() == expected
    assert len(one.per_pattern) in (0, len(result.patterns))
    if len(result.patterns) and not one.skipped:
        columns = pattern_columns(Blocks(result.first(3), data), [one])
        assert [column.name for column in columns if not column.meaning] == []


@pytest.mark.parametrize("name", NAMES)
def test_an_empty_result_never_scores_best(planted, judge, name):
    found = judged(planted, [], name, **judge(name).params())
    assert found.summary
    for measure, value in found.summary.items():
        assert (
            np.isnan(value)
            or found.better[measure] == "neither"
            or (found.better[measure], value) == ("higher", 0)
        )


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("recovery", "--truth"),
        ("biomarker", "--label"),
        ("prediction", "--label"),
        ("enrichment", "gene_sets"),
        ("network", "edges"),
    ],
)
def test_one_that_does_not_apply_says_why(name, reason):
    found = judged(dataset(np.eye(3)), [block([0], [0])], name)
    assert (found.summary, reason in found.skipped) == ({}, True)
