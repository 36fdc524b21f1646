"""The results of comparing an experiment's miners."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

LEVEL = 0.05


@dataclass(frozen=True, eq=False)
class Ranking:
    """Miners ordered by their mean rank over independent cases, such as datasets.

    `compare` makes these, and puts them in `Comparison.rankings`.

    Attributes
    ----------
    table : pandas.DataFrame
        A row for each miner, best first: its mean `rank`, its `mean` score with the 95% interval
        from `low` to `high`, and the share of its runs that `failed` to give a score.
    scores : pandas.DataFrame
        The scores, cases x miners. A failure has the worst score.
    friedman_p : float
        The p-value of Friedman's test that all miners are equally good. It is NaN with fewer than
        two cases or two miners.
    critical_difference : float
        Nemenyi's, between mean ranks at the 5% level, for papers that quote it.
    pairs : pandas.DataFrame
        The adjusted p-values of `differences`, miners x miners.
    differences : pandas.DataFrame
        A row for each two miners: by what mean `difference` the `better` leads the `worse`, with
        its 95% interval, its `wins`, `ties` and `losses`, Wilcoxon's `p` and Holm's `p_adjusted`.
    verdict : str
        Who wins, by how much, and whether there are enough cases to tell.

    Examples
    --------
    >>> miners = [{"name": "random", "params": {"n_patterns": n}} for n in (1, 5)]
    >>> runs = bq.run_experiment(bq.suite("overlap", miners, seeds=[0]), "compared")
    >>> ranking = bq.compare(runs).rankings["untuned"]
    >>> ranking.table.columns.tolist()
    ['rank', 'mean', 'low', 'high', 'failed']
    >>> ranking.scores.shape
    (6, 2)
    """

    table: pd.DataFrame
    scores: pd.DataFrame
    friedman_p: float
    critical_difference: float
    pairs: pd.DataFrame
    differences: pd.DataFrame
    verdict: str


@dataclass(frozen=True, eq=False)
class Comparison:
    """An experiment's miners compared by one measure, as `compare` returns them.

    Attributes
    ----------
    runs : pandas.DataFrame
        The runs, with two more columns. `configuration` is the miner's name with the parameters
        that set it apart. `score` is the measure, with the worst score in place of a failure. It
        is NaN for a run that is not ranked, and `case` is then missing too.
    measure : str or None
        The measure. If no run has a value for it, it is None, and there is no score or ranking.
    better : str
        Whether "higher" or "lower" scores are better.
    rankings : mapping of str to Ranking
        "untuned" has the miners without a grid. "tuned" adds the others, tuned on other cases.
    chosen : pandas.DataFrame
        The grid point that each tuned miner got in each case, and on which cases it was chosen.
    notes : sequence of str
        Remarks on what was left out, or on how far the tests can be trusted.
    measures : sequence of str
        The columns of `runs` that make up the measure.

    Examples
    --------
    >>> miners = [{"name": "random", "params": {"n_patterns": n}} for n in (1, 5)]
    >>> runs = bq.run_experiment(bq.suite("overlap", miners, seeds=[0]), "compared")
    >>> comparison = bq.compare(runs)
    >>> comparison.runs["configuration"].unique().tolist()
    ['random(n_patterns=1)', 'random(n_patterns=5)']
    >>> list(comparison.rankings)
    ['untuned']
    """

    runs: pd.DataFrame
    measure: str | None
    better: str
    rankings: Mapping[str, Ranking]
    chosen: pd.DataFrame
    notes: Sequence[str]
    measures: Sequence[str] = ()

    def to_frame(self) -> pd.DataFrame:
        """Put all rankings in one table, as in `ranking.tsv`.

        Returns
        -------
        pandas.DataFrame
            The rows of each `Ranking.table`, with the columns `miner`, `ranking`, `measure`,
            `cases`, `friedman_p` and `p_against_best` added.

        Examples
        --------
        >>> runs = bq.run_experiment(bq.suite("overlap", ["random"], seeds=[0]), "overlap")
        >>> bq.compare(runs).to_frame()[["miner", "ranking", "cases"]]
            miner  ranking  cases
        0  random  untuned      6
        """
        parts = [
            ranking.table.reset_index().assign(
                ranking=name,
                measure=self.measure,
                cases=len(ranking.scores),
                friedman_p=ranking.friedman_p,
                p_against_best=ranking.pairs.iloc[0].to_numpy(),
            )
            for name, ranking in self.rankings.items()
        ]
        return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=["miner"])
