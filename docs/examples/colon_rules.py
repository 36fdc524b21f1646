"""The colon study of Wu, Chan and Wong (2011), with and without a look at the held-out sample.

python docs/examples/colon_rules.py
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.tree import DecisionTreeClassifier

import biquarry as bq

AS_PUBLISHED = {
    "k": 7,
    "min_expected": 2,
    "threshold": 1.96,
    "binning": "equal-width",
    "rule_genes": "clusters",
}


def levels_of(result, data):
    """Samples x intervals, as 0 and 1."""
    intervals = result.tables["intervals"]
    values = bq.prepare_like(result, data).to_frame().loc[intervals["gene"]].to_numpy().T
    return (values > intervals["above"].to_numpy()) & (values <= intervals["up_to"].to_numpy())


def rules_left_one_out(result, data):
    """Genes and cuts stay as chosen on all samples. Only the rules are learnt without each."""
    fmaca = bq.miner_of(result)
    right = []
    for sample in range(len(data.conditions)):
        rest = bq.prepare_like(result, data.take(columns=np.arange(len(data.conditions)) != sample))
        relearnt = fmaca.with_rules_from(result, rest)
        right.append(
            bq.classify(relearnt, data.take(columns=[sample])).iloc[0] == data.labels.iloc[sample]
        )
    return np.mean(right)


def inside_folds(data, seeds, **params):
    """The accuracy for each seed, with all preparing and mining inside ten folds."""
    result = bq.mine(data, bq.miner("fmaca", output="clusters", **params))
    judge = bq.evaluator("prediction", folds=10)
    tables = (bq.evaluate(result, data, judge, seed=seed).tables["samples"] for seed in seeds)
    return [(table["label"] == table["predicted"]).mean() for table in tables]


def main(seeds=range(5)):
    folder = Path(os.environ["BIQUARRY_DATA"], "colon")
    data = bq.read(folder / "alon1999.tsv.gz", samples=folder / "alon1999.labels.tsv")
    result = bq.mine(data, bq.miner("fmaca", **AS_PUBLISHED), transform="none")
    tree = DecisionTreeClassifier(criterion="entropy", random_state=0)
    figures = {
        "top ten patterns that span clusters": [
            np.mean(result.patterns.scores["clusters"][:10] > 1)
        ],
        "leave-one-out, rules": [rules_left_one_out(result, data)],
        "leave-one-out, tree": [
            cross_val_score(tree, levels_of(result, data), [*data.labels], cv=LeaveOneOut()).mean()
        ],
        "inside folds, as published": inside_folds(data, seeds, **AS_PUBLISHED),
        "inside folds, defaults": inside_folds(data, seeds),
    }
    table = pd.DataFrame({name: pd.Series(found) for name, found in figures.items()})
    print(table.agg(["mean", "min", "max"]).T.round(3))
    print(*result.tables["rules"]["rule"][:3], sep="\n")
    return table.mean()


if __name__ == "__main__":
    main()
