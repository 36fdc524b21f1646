"""Large average submatrices, with many searches at once."""

from functools import partial
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from biquarry import Dataset, Findings, Miner, Needs, Run
from biquarry.kit import (
    Bicluster,
    Floats,
    Ints,
    Mask,
    collect,
    log_choices,
    single_threaded,
    standardised,
)

_ROUNDS = 50
_SEARCHES_AT_ONCE = 50


class Las(Miner):
    """Blocks whose average is too high or too low for Gaussian noise, each taken off in turn.

    The score is -log of a Bonferroni bound on the chance of so large a block with such a mean.
    """

    name = "las"
    needs = Needs.CENTRED | Needs.COMPLETE
    paper = "Shabalin, Weigman, Perou and Nobel 2009"
    departures = (
        "Columns are centred on medians, and high and low blocks compete in one list. "
        "A block that is two others is split."
    )

    n_biclusters: int = Field(default=30, ge=1, description="The most biclusters.")
    searches: Annotated[int, Field(ge=1)] | Literal["auto"] = Field(
        default="auto", description="Starts for each. auto: from 500 down to 100, by the size."
    )
    min_score: float = Field(default=5.0, description="Stop below this score.")
    sides: Literal["high", "low", "both"] = Field(default="both", description="The blocks to seek.")

    def mine(self, data: Dataset, run: Run) -> Findings:
        values = standardised(data.values.T).T
        # Around the means, high blocks would leave all other genes as one low block.
        medians = np.median(values, axis=0)
        medians[np.mean(values == medians, axis=0) > 0.1] = 0  # that of a 0/1 column is no centre
        values = np.ascontiguousarray(values - medians, np.float32)
        count = self.searches
        count = int(np.clip(5e7 // values.size, 100, 500)) if count == "auto" else count
        signs = np.resize({"high": [1], "low": [-1], "both": [1, -1]}[self.sides], count)
        costs = [np.array([log_choices(n, k + 1) for k in range(n)]) for n in values.shape]
        found, quiet = [], Run(threads=run.threads)
        with single_threaded(), run.progress("Biclusters", self.n_biclusters) as advance:
            for _ in range(self.n_biclusters):
                parts = np.array_split(signs, -(-count // _SEARCHES_AT_ONCE))
                starts = [_starts(values.shape, part, run.rng) for part in parts]
                searched = quiet.map(partial(_search, values, costs), starts)
                best = _best(values, *map(np.concatenate, zip(*searched, strict=True)))
                if best.scores["score"] < self.min_score:
                    break
                found.append(best)
                values[np.ix_(best.rows, best.columns)] -= best.scores["mean"]
                advance()
        notes = [f"No block has a score of {self.min_score:g}."] * (not found)
        return Findings(collect(found, data), resolved={"searches": count}, notes=notes)


def _starts(shape: tuple[int, ...], signs: Ints, rng: np.random.Generator) -> tuple[Floats, Ints]:
    """For each search: random columns, which carry its sign, and a number of rows."""
    n_rows, n_columns = (
        np.ceil((n / 2) ** rng.uniform(0.3, 1, len(signs))).astype(int) for n in shape
    )
    columns = rng.permuted(np.arange(shape[1]) < n_columns[:, None], axis=1)
    return (columns * signs[:, None]).astype(np.float32), n_rows


def _search(
    values: Floats, costs: list[Floats], start: tuple[Floats, Ints]
) -> tuple[Floats, Mask, Mask]:
    """Take the best rows and the best columns in turns: at fixed sizes, then at the best."""
    from biquarry_plugins.classic.las_kernels import take_best

    columns, n_rows = start
    signs, n_columns = np.sign(columns.sum(axis=1)), np.count_nonzero(columns, axis=1)
    scores, rows = np.zeros(len(signs)), np.zeros((len(signs), len(values)), np.float32)
    for may_resize in (False, True):
        active = np.arange(len(signs))
        for _ in range(_ROUNDS):
            before = columns[active]
            sums = before @ values.T
            take_best(
                sums,
                np.sort(sums),
                active,
                may_resize,
                costs[0],
                n_rows,
                costs[1],
                n_columns,
                scores,
            )
            rows[active] = sums = sums * signs[active, None]
            sums = sums @ values
            take_best(
                sums,
                np.sort(sums),
                active,
                may_resize,
                costs[1],
                n_columns,
                costs[0],
                n_rows,
                scores,
            )
            columns[active] = sums * signs[active, None]
            if not len(active := active[(columns[active] != before).any(axis=1)]):
                break
    return scores, rows != 0, columns != 0


def _best(values: Floats, scores: Floats, rows: Mask, columns: Mask) -> Bicluster:
    """The block of the best score, unless it is two found blocks that score more when apart."""
    best = scores.argmax()
    parts = np.flatnonzero(rows[:, rows[best]].sum(axis=1) >= 0.9 * rows.sum(axis=1))
    members = rows[parts][:, rows[best]].astype(np.float32)
    together = np.add.outer(scores[parts], scores[parts]) * (members @ members.T == 0)
    if together.max() > max(scores[best], 0):
        best = max(parts[[*np.unravel_index(together.argmax(), together.shape)]], key=scores.take)
    down, across = np.flatnonzero(rows[best]), np.flatnonzero(columns[best])
    mean = values[np.ix_(down, across)].mean()
    return Bicluster(down, across, {"score": scores[best], "mean": mean})
