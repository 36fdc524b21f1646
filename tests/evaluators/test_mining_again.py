"""`significance` and `stability`."""

import numpy as np
import pytest

import biquarry as bq
from biquarry_evaluators.significance import strengths
from helpers import dataset, judged, miner_of, random_blocks, result_of
from reference import enrichment as naive


def noise(seed, shape=(60, 20)):
    return dataset(np.random.default_rng(seed).normal(size=shape))


def most_alike(data, run):
    """A miner that always finds something: the genes closest to each of the first three."""
    return [
        bq.Pattern(data.genes[np.argsort(row)[-6:]], data.conditions)
        for row in np.corrcoef(data.values)[:3]
    ]


def test_strength_is_the_standardised_chi_square():
    data = noise(0)
    standard = data.to_frame().apply(lambda row: (row - row.mean()) / row.std(ddof=0), axis=1)
    patterns = random_blocks(np.random.default_rng(0), (60, 20), 5)
    blocks = [standard.loc[pattern.genes, pattern.conditions] for pattern in patterns]
    expected = [
        ((b.sum() ** 2 / len(b)).sum() - b.shape[1]) / (2 * b.shape[1]) ** 0.5 for b in blocks
    ]
    assert strengths(result_of(data, patterns).patterns, data) == pytest.approx(expected)


def test_p_values_are_uniform_on_noise_even_for_a_greedy_miner():
    judge = bq.evaluator("significance", shuffles=9)
    found = [
        bq.evaluate(bq.mine(noise(s), miner_of(most_alike)), noise(s), judge, seed=s).summary
        for s in range(100, 140)
    ]
    assert np.mean([summary["p_value"] for summary in found]) == pytest.approx(0.55, abs=0.12)
    assert {(summary["fdr"], summary["patterns_in_shuffled"]) for summary in found} == {(1, 3)}
    assert sum(summary["fraction_significant"] > 0 for summary in found) <= 4


def test_planted_patterns_pass_both_tests_from_a_stored_result(planted, tmp_path):
    miner = bq.miner("et-bicluster", search="exhaustive", min_support=20)
    bq.mine(planted, miner).save(tmp_path)
    found = bq.evaluate(bq.load(tmp_path), planted, "significance")
    assert found.summary["p_value"] == pytest.approx(1 / 21)
    assert found.per_pattern["fdr"][:2].max() < 0.05
    assert found.per_pattern["p_enrichment"][:2].tolist() == [1 / 1001] * 2
    curve = found.tables["curves"].loc[1e-3]
    assert curve["patterns"] >= curve["random_max"] > curve["random_mean"]


def test_the_enrichment_p_value_is_that_of_drawing_lists(planted):
    genes = [*planted.truth[0].genes[:2], *planted.genes[:6]]
    found = judged(
        planted, [bq.Pattern(dict.fromkeys(genes), planted.conditions)], "significance", shuffles=1
    )
    rng, best = (
        np.random.default_rng(0),
        naive.against_all(genes, planted.genes, planted.gene_sets)["p"].min(),
    )
    drawn = [
        naive.against_all(
            rng.choice(planted.genes, len(set(genes)), replace=False),
            planted.genes,
            planted.gene_sets,
        )["p"].min()
        for _ in range(300)
    ]
    assert found.per_pattern["p_enrichment"][0] == pytest.approx(
        np.mean(np.array(drawn) <= best * (1 + 1e-9)), abs=0.08
    )


def test_stability_tells_real_patterns_from_chance(planted):
    def stability(miner):
        return bq.evaluate(bq.mine(planted, miner), planted, "stability").summary

    real, chance = (
        stability(miner_of(lambda *_: [bq.Pattern(p.genes, []) for p in planted.truth])),
        stability(bq.miner("random", n_genes=10)),
    )
    assert real == {"seed_agreement": 1, "resample_agreement": 1}
    assert max(chance.values()) < 0.25
    greedy = stability(miner_of(most_alike))
    assert greedy["seed_agreement"] == 1 > greedy["resample_agreement"] > 0.25


def test_stability_is_the_harmonic_mean_of_recovery_and_relevance():
    a, b, c = (bq.Pattern(genes, []) for genes in (["g0", "g1"], ["g0", "g1", "g2", "g3"], ["g9"]))
    answers = iter([[a], [b, c], [a]])
    result = bq.mine(noise(0), miner_of(lambda *_: next(answers)))
    found = bq.evaluate(result, noise(0), bq.evaluator("stability", repeats=1))
    assert found.summary == pytest.approx({"seed_agreement": 1 / 3, "resample_agreement": 1})
