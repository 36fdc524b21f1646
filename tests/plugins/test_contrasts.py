import numpy as np
import pytest
from scipy import stats

import biquarry as bq
from biquarry_plugins.differential.contrasts.words import critical_value, letters_of
from helpers import labelled

TIMES = np.repeat([0, 15, 30, 60, 120], 3)
DESIGN = np.column_stack([np.ones(15), TIMES[:, None] == [15, 30, 60, 120]])
COURSES = {
    "+000": [0, 1, 1, 1, 1],
    "0-00": [0, 0, -1, -1, -1],
    "+-00": [0, 1, 0, 0, 0],
    "00+-": [0, 0, 0, 1, 0],
}


def planted(seed=0, time=TIMES):
    """The first 400 genes take steps of eight standard deviations."""
    values = np.random.default_rng(seed).normal(8, 0.25, (4000, 15))
    values[:400] += 2 * np.repeat([*COURSES.values()], 100, axis=0).repeat(3, axis=1)
    return labelled(values, "ab" * 7 + "a", time=time, subject=[*"xyz"] * 5)


def test_the_worked_example():
    values = np.repeat([5, 5.2, 7, 7.1, 6], 3) + [-0.2, 0, 0.2] * 5
    fit = bq.kit.fit_linear(values[None], DESIGN, n_tested=4)
    letters, t = letters_of(fit, np.full((1, 5), 3.0), 0.01)
    assert fit.f_test()[0] == pytest.approx(71.85)
    assert t[0] == pytest.approx([1.22, 13.44, 0.61, -7.42], abs=0.005)
    assert [critical_value(m, 10, 0.01) for m in (4, 3)] == pytest.approx([3.968, 3.801], abs=1e-3)
    assert letters.tolist() == [[0, 1, 0, -1]]


@pytest.mark.parametrize("degrees", [1, 4, 50, np.inf])
@pytest.mark.parametrize("level", [0.05, 1e-6])
def test_one_test_has_the_critical_value_of_t(degrees, level):
    expected = stats.t.isf(level / 2, min(degrees, 1e9))
    assert critical_value(1, degrees, level) == pytest.approx(expected, rel=1e-4)


def test_flat_genes_get_a_letter_at_the_stated_level():
    fit = bq.kit.fit_linear(np.random.default_rng(0).normal(size=(50_000, 15)), DESIGN, n_tested=4)
    letters, _ = letters_of(fit, np.full((50_000, 5), 3.0), 0.01)
    assert letters.any(axis=1).mean() == pytest.approx(0.01, abs=0.0015)


@pytest.mark.parametrize("moderate", [False, True])
def test_planted_genes_get_their_words(moderate):
    result = bq.mine(planted(), bq.miner("contrasts", moderate=moderate))
    words = result.tables["genes"]["word"].reindex([f"g{n}" for n in range(4000)])
    assert np.mean(words[:400] == np.repeat([*COURSES], 100)) >= 0.9
    assert words[400:].count() <= 0.08 * words.count()
    assert {pattern.notes["word"] for pattern in result.patterns[:4]} == {*COURSES}
    assert "up at 15, down at 30" in [pattern.notes["course"] for pattern in result.patterns]


def test_depth_groups_by_the_first_letters_over_the_first_times():
    first = bq.mine(planted(), bq.miner("contrasts", depth=1)).patterns[0]
    assert (first.notes["word"], len(first.conditions)) == ("+", 6)
    assert 190 <= len(first.genes) <= 210


def test_subjects_are_covariates_and_gaps_are_not_imputed():
    data, rng = planted(), np.random.default_rng(1)
    values = data.values + np.tile(rng.normal(0, 1.5, (4000, 3)), 5)
    values[0, 3:6] = values[1, 4] = np.nan
    genes = bq.mine(data.with_values(values), "contrasts", adjust_for=["subject"]).tables["genes"]
    assert "g0" not in genes.index
    assert np.mean(genes["word"][[f"g{n}" for n in range(1, 100)]] == "+000") >= 0.85


def test_times_may_carry_one_unit_and_come_in_any_order():
    plain = bq.mine(planted(), "contrasts")
    named = planted(time=[f"{time} min" for time in TIMES]).take(columns=slice(None, None, -1))
    assert [{*p.genes} for p in bq.mine(named, "contrasts").patterns[:4]] == [
        {*p.genes} for p in plain.patterns[:4]
    ]
    with pytest.raises(bq.NotApplicable, match="in one unit"):
        bq.mine(planted(time=["30 min"] * 6 + ["2 h"] * 9), "contrasts")


def test_it_finds_the_early_stress_response_of_fission_yeast(public):
    files = (
        public / f"rnaseq/fission/{name}"
        for name in ("counts.tsv.gz", "samples.tsv", "genes.tsv.gz")
    )
    data = bq.read(next(files), samples=next(files), gene_info=next(files))
    early = bq.mine(data, bq.miner("contrasts", depth=1), adjust_for=["strain"]).patterns
    (induced,) = (pattern for pattern in early if pattern.notes["word"] == "+")
    assert {"ctt1", "gpd1", "hsp9", "gpx1", "tps1", "pyp2", "srk1"} <= {
        *data.symbols[induced.genes]
    }


def test_the_courses_are_drawn_when_the_column_of_times_was_found_by_its_name():
    data = planted()
    assert list(bq.plot.figures(bq.mine(data, "contrasts"), data)) == ["courses"]


def test_a_hyphen_before_a_time_is_no_minus():
    plain = planted()
    hyphened = planted(time=[f"day-{time}" for time in plain.condition_info["time"]])
    words = [
        [p.notes["word"] for p in bq.mine(data, "contrasts").patterns] for data in (plain, hyphened)
    ]
    assert words[0] == words[1] != []
