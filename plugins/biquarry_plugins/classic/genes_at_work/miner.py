"""Genes@Work (Lepre, Rice, Tu and Stolovitzky 2004): genes that are narrow in some cases.

Each value of a case becomes its cumulative probability u among the gene's controls. A pattern is k
genes and j cases in which each gene has max u - min u <= delta. Of n genes and m cases, the number
of maximal patterns of that size expected by chance is

    N = C(n, k) C(m, j) a^k (1 - a)^(n - k) (1 - ((1 + 1 / j) delta)^k)^(m - j),

where a = j delta^(j - 1) - (j - 1) delta^j is the probability that one gene is so narrow. The
score `surprise` is -ln N.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from biquarry import Dataset, Findings, InputError, Needs, Run, suggestion
from biquarry.kit import (
    COMMON_SCORES,
    Bicluster,
    Context,
    EnumeratingMiner,
    Floats,
    Ints,
    Mask,
    TooManyConcepts,
    best_distinct,
    chance_ceiling,
    collect,
    unpack,
)

_SMALL_SEARCH, _NARROWED = 1000, 50  # sets of cases
_ROUNDS = 6


class GenesAtWork(EnumeratingMiner):
    """Genes whose values lie close together in some samples of one class, unlike in the others.

    Each value becomes its cumulative probability among the controls. The score `surprise` is -log
    of the number of such patterns that chance would give. keep=all is keep=maximal.
    """

    name = "genes-at-work"
    meanings = COMMON_SCORES | {
        "class": "The class in whose samples it was found.",
    }
    needs = Needs.LABELS
    paper = "Lepre, Rice, Tu and Stolovitzky 2004"
    departures = (
        "Its formula takes genes as independent, so patterns must beat permuted labels too."
    )

    case: str | None = Field(default=None, description="The class of the cases. By default, each.")
    delta: float = Field(default=0.1, gt=0, lt=1, description="The widest span of a gene's cases.")
    min_genes: int = Field(default=2, ge=1, description="The fewest genes.")
    min_cases: Annotated[int, Field(ge=2)] | Literal["auto"] = Field(
        default="auto",
        description="The fewest cases. auto: as few as keep the search small, "
        "and fewer near the best patterns.",
    )
    alpha: float = Field(default=0.01, gt=0, le=1, description="The largest p. 1 keeps all.")
    permutations: int = Field(default=19, ge=0, description="Of the labels. 0 trusts the formula.")

    def mine(self, data: Dataset, run: Run) -> Findings:
        labels = data.labels.dropna().astype(str)
        classes = sorted(labels.unique())
        if self.case is not None and self.case not in classes:
            raise InputError(f"There is no class {self.case!r}. {suggestion(self.case, classes)}")
        known, found = data.conditions.get_indexer(labels.index), []
        least = -math.log(-math.log1p(-self.alpha)) if self.alpha < 1 else -math.inf
        for name in classes if self.case is None else [self.case]:
            is_case = (labels == name).to_numpy()
            own = self._patterns(data.values, known, is_case, least, _ROUNDS, run)
            if own and self.permutations:
                thresholds = self._permutation_thresholds(data.values, known, is_case, least, run)
                own = [b for b in own if b.scores["surprise"] > thresholds[len(b.columns)]]
            found += [replace(block, notes={"class": name}) for block in own]
        patterns = collect(sorted(found, key=lambda block: -block.scores["surprise"]), data)
        if self.keep == "top":
            patterns = best_distinct(patterns, "surprise", self.limit, self.max_overlap)
        why = "No pattern of cases is beyond chance and permuted labels."
        return Findings(patterns, if_empty=why)

    def _permutation_thresholds(
        self, values: Floats, known: Ints, is_case: Mask, least: float, run: Run
    ) -> Floats:
        """For each size, a surprise that permuted labels rarely reach with about as many cases."""

        def best_by_size(permuted: Mask) -> Floats:
            best = np.zeros(is_case.sum() + 1)
            for block in self._patterns(values, known, permuted, least, 1, Run(threads=1)):
                reach = slice(int(1.15 * len(block.columns)) + 1)
                best[reach] = np.maximum(best[reach], block.scores["surprise"])
            return best

        draws = [run.rng.permutation(is_case) for _ in range(self.permutations)]
        # In a small study, a draw may be the true classes again.
        if not (draws := [draw for draw in draws if np.ptp(1 * (draw == is_case))]):
            return np.zeros(is_case.sum() + 1)
        nulls = np.sort([*run.map(best_by_size, draws, "Permuted labels")], axis=0)[-8:]
        return np.array([chance_ceiling(tail, len(draws)) for tail in nulls.T])

    def _patterns(
        self, values: Floats, known: Ints, is_case: Mask, least: float, rounds: int, run: Run
    ) -> list[Bicluster]:
        """The maximal patterns with a surprise of at least `least`, best first."""
        from biquarry_plugins.classic.genes_at_work import kernels

        cases, controls = (values[:, known[side]] for side in (is_case, ~is_case))
        # A probability of -1 is a missing value, or a gene without two different controls.
        quantiles = np.full(cases.shape, -1.0)
        seen = np.count_nonzero(~np.isnan(controls), axis=1)
        parts: tuple[np.ndarray, ...] = (
            np.nan_to_num(cases),
            ~np.isnan(cases),
            np.sort(controls),
            seen,
            quantiles,
        )
        run.each(lambda rows: kernels.fill_quantiles(*(a[rows] for a in parts)), len(values), 256)
        if self.min_cases == "auto":
            sets = self._promising_sets(quantiles, least, rounds, run)
        else:
            sets = self._sets_of_cases(quantiles, run)
        surprises = self._surprises(quantiles, sets)
        found = []
        for number in np.argsort(-surprises, kind="stable"):
            if surprises[number] < least:
                break
            rows = kernels.genes_of(quantiles, sets[number], self.delta)
            if len(rows) >= self.min_genes and kernels.is_full(
                quantiles[rows], sets[number], self.delta
            ):
                share = quantiles[rows][:, sets[number]].mean(axis=1)
                columns = {"sign": np.where(share < 0.5, -1, 1), "share": share}
                scores = {"surprise": surprises[number]}
                found.append(Bicluster(rows, known[is_case][sets[number]], scores, columns))
        return found

    def _promising_sets(self, quantiles: Floats, least: float, rounds: int, run: Run) -> Mask:
        """Search in rounds, each without the last best pattern's genes, whose variants abound."""
        from biquarry_plugins.classic.genes_at_work.kernels import genes_of

        found = []
        for _ in range(rounds):
            sets = self._sets_of_cases(quantiles, run)
            found.append(sets := np.vstack([sets, *self._narrowed(quantiles, sets)]))
            if (surprises := self._surprises(quantiles, sets)).max(initial=least) <= least:
                break
            quantiles = quantiles.copy()
            quantiles[genes_of(quantiles, sets[surprises.argmax()], self.delta)] = -1
        return np.unique(np.vstack(found), axis=0)

    def _surprises(self, quantiles: Floats, sets: Mask) -> Floats:
        from biquarry_plugins.classic.genes_at_work.kernels import count_genes

        counts = count_genes(quantiles, sets, self.delta)
        n_genes, n_cases = quantiles.shape
        seen = float(np.mean(quantiles >= 0))
        return -log_expected(n_genes, n_cases, self.delta, sets.sum(axis=1), counts, seen or 1)

    def _narrowed(self, quantiles: Floats, sets: Mask) -> Iterator[Mask]:
        """Drop one case after another from the best sets, while that raises their surprise."""
        from biquarry_plugins.classic.genes_at_work.kernels import without_worst_case

        surprises = self._surprises(quantiles, sets)
        best = np.argsort(-surprises, kind="stable")[:_NARROWED]
        sets, surprises = sets[best], surprises[best]
        while len(sets := sets[(is_large := sets.sum(axis=1) > 2)]):
            fewer = without_worst_case(quantiles, sets, self.delta)
            is_better = (after := self._surprises(quantiles, fewer)) > surprises[is_large]
            sets, first = np.unique(fewer[is_better], axis=0, return_index=True)
            surprises = after[is_better][first]
            yield sets

    def _sets_of_cases(self, quantiles: Floats, run: Run) -> Mask:
        """Every maximal pattern's cases are an intersection of its genes' windows."""
        from biquarry_plugins.classic.genes_at_work.kernels import windows

        n_cases = quantiles.shape[1]
        order, sets = np.argsort(quantiles), np.zeros((0, n_cases), bool)
        falling = np.unique(np.geomspace(2, max(n_cases, 2), 30).round().astype(int))[::-1]
        for size in falling if self.min_cases == "auto" else [self.min_cases]:
            limit = _SMALL_SEARCH if self.min_cases == "auto" else self.max_patterns
            if len(table := windows(quantiles, order, self.delta, size)):
                try:
                    sets = unpack(
                        Context(table).concepts(self.min_genes, size, limit, run).intents, n_cases
                    )
                except TooManyConcepts:
                    if self.min_cases == "auto":
                        break
                    raise InputError(
                        f"There are over {limit:,} patterns. Raise min_cases."
                    ) from None
        return sets


def log_expected(
    n_genes: int, n_cases: int, delta: float, j: Ints, k: Ints, seen: float = 1
) -> Floats:
    """The log of the paper's N: how many maximal patterns of k genes and j cases chance gives.

    `seen` is the share of the entries with a value. Fewer genes than expected are no surprise.
    """
    from scipy.special import gammaln, xlog1py

    def ways(total: int, chosen: Ints) -> Floats:
        return np.asarray(gammaln(total + 1) - gammaln(chosen + 1) - gammaln(total - chosen + 1))

    narrow = (j - 1) * math.log(delta) + np.log(j - (j - 1) * delta) + j * math.log(seen)
    k = np.maximum(k, (n_genes * np.exp(narrow)).astype(int))
    no_other_gene = xlog1py(n_genes - k, -np.exp(narrow))
    no_other_case = xlog1py(n_cases - j, -(np.minimum((1 + 1 / j) * delta, 0.999) ** k.clip(1)))
    return np.asarray(
        ways(n_genes, k) + ways(n_cases, j) + k * narrow + no_other_gene + no_other_case
    )
