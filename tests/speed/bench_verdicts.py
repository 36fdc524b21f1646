"""Whether the suites tell a miner from a copy that is worse by about 0.1 in ce, or from its twin.

This file is also the experiments' plugin file.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import biquarry as bq
from biquarry.harness import SUITES


class ForgetfulLas(bq.Miner):
    """The patterns of LAS at another seed, each without a share of its genes."""

    name = "forgetful-las"
    lost: float = 0

    def mine(self, data, run):
        for pattern in bq.mine(data, "las", seed=int(run.rng.integers(2**31))).patterns:
            n_kept = max(run.rng.binomial(len(pattern.genes), 1 - self.lost), 1)
            yield bq.Pattern(run.rng.permutation(pattern.genes)[:n_kept], pattern.conditions)


biquarry_miners = bq.hookimpl(lambda: [ForgetfulLas])


def rows():
    copies = {"twin": 0, "worse": 0.25}
    miners = [
        {"name": "forgetful-las", "alias": alias, "params": {"lost": lost}}
        for alias, lost in copies.items()
    ]
    for name in SUITES:
        experiment = bq.suite(name, ["las", *miners])
        experiment = experiment.model_copy(update={"plugins": [Path(__file__)]})
        with TemporaryDirectory() as folder:
            runs = bq.run_experiment(experiment, folder, jobs=bq.Run().threads)
        ranking = bq.compare(runs).rankings["untuned"]
        row = {"suite": name, "cases": len(ranking.scores)}
        for alias in copies:
            row[f"{alias}, behind by"] = np.mean(ranking.scores["las"] - ranking.scores[alias])
            row[f"{alias}, adjusted p"] = ranking.pairs["las"][alias]
        yield row
