"""e-CCC-biclusters (Madeira and Oliveira 2009): genes that share a course in adjacent steps.

Each step of a gene's time series becomes a symbol. A model is a string of symbols for adjacent
steps, and its genes are those that differ from it in at most e places. With k of the n genes,

    surprise = -ln P(Binomial(n - 1, p) >= k - 1) - ln(number of models tested),

where p is the probability that a first-order Markov chain comes within e errors of the model.
"""

import math
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from biquarry import Dataset, Discretizer, Findings, InputError, Levels, Needs, PatternSet, Run
from biquarry.kit import (
    COMMON_SCORES,
    Bicluster,
    CountOrAuto,
    EnumeratingMiner,
    Floats,
    Ints,
    best_distinct,
    chance_threshold,
    collect,
    maximal,
    typical_counts,
)


class ECcc(EnumeratingMiner):
    """Genes that follow one course over adjacent time points, each with a few mismatches.

    The score `surprise` is -log of the Bonferroni-adjusted binomial tail, for the chance that a
    first-order Markov chain comes within the errors of the model. keep=all is keep=maximal.
    """

    name = "e-ccc"
    meanings = COMMON_SCORES | {
        "model": "The course that its genes follow, step by step.",
    }
    needs = Needs.ORDERED
    paper = "Madeira and Oliveira 2009"
    departures = (
        "A step is judged against the gene's spread, not against the value before it. Steps in "
        "noise are no first-order chain, so patterns must beat permuted data too."
    )

    discretizer: Discretizer = Field(
        default={"name": "trend"},
        validate_default=True,
        description="What turns values into symbols. The first level is opposite to the last.",
    )
    errors: int = Field(default=1, ge=0, le=3, description="Mismatches allowed to each gene.")
    opposite: bool = Field(default=False, description="Take in genes with the opposite course.")
    missing: Literal["error", "exclude"] = Field(
        default="error", description="An entry without a symbol is a mismatch, or bars its gene."
    )
    min_genes: CountOrAuto = Field(
        default="auto", description="The fewest genes. auto: one in 500, and at least 5."
    )
    min_steps: int = Field(default=3, ge=1, description="The fewest symbols in a model.")
    alpha: float = Field(
        default=0.01, gt=0, le=1, description="The largest adjusted p. 1 keeps all."
    )
    shuffle: bool = Field(default=True, description="With alpha below 1, also beat permuted data.")

    def mine(self, data: Dataset, run: Run) -> Findings:
        least = max(5, len(data.genes) // 500) if self.min_genes == "auto" else self.min_genes
        patterns = self._significant(data, least, run)
        if patterns and self.shuffle and self.alpha < 1:

            def surprises(permuted: Floats) -> Floats:
                null = self._significant(data.with_values(permuted), least, run)
                found = np.asarray(null.scores["surprise"] if null else [])
                most.append(float(found.max(initial=0)))
                return np.append(found, -math.log(self.alpha))

            most: list[float] = []
            threshold = chance_threshold(
                surprises, data.values, run, strata=data.strata, counts=typical_counts(data)
            )
            # A tail fitted to few scores can be far too long, so the threshold is capped.
            patterns = patterns[patterns.scores["surprise"] > min(threshold.score, 2 * max(most))]
        why = f"No course of {least} genes is significant."
        return Findings(self._kept(patterns, run), resolved={"min_genes": least}, if_empty=why)

    def _significant(self, data: Dataset, least: int, run: Run) -> PatternSet:
        """The models of at least so many genes that pass the paper's test, best first."""
        levels = self.discretizer.discretize(data)
        symbols = levels.first.T[int(levels.of_steps) :].astype(np.int8)
        if self.opposite:  # each gene gets a mirror image, after all the genes
            mirrored = np.where(symbols < 0, -1, len(levels.names) - 1 - symbols)
            symbols = np.hstack([symbols, mirrored])
        symbols = np.ascontiguousarray(symbols, np.int8)
        chain = _chain(symbols, levels)
        from_start = partial(self._from_start, data, levels, symbols, chain, least)
        found, n_models = list[Bicluster](), 0
        for models, count in run.map(from_start, range(len(symbols)), "Time points"):
            found += models
            n_models += count
            if len(found) > self.max_patterns:
                raise self._refusal()
        patterns = collect(found, data)
        if not found:
            return patterns
        surprise = patterns.scores["surprise"]
        surprise[:] = np.maximum(surprise - math.log(n_models), 0)
        patterns = patterns[np.argsort(-surprise, kind="stable")]
        return patterns[patterns.scores["surprise"] >= -math.log(self.alpha)]

    def _kept(self, patterns: PatternSet, run: Run) -> PatternSet:
        patterns = patterns[maximal(patterns, "cells", run)]
        if self.keep != "top":
            return patterns
        return best_distinct(patterns, "surprise", self.limit, self.max_overlap)

    def _from_start(
        self, data: Dataset, levels: Levels, symbols: Ints, chain: Floats, least: int, start: int
    ) -> tuple[list[Bicluster], int]:
        """The models that begin at one step and may be significant, and how many were tested."""
        from biquarry_plugins.classic.e_ccc.kernels import Bounds, models_from

        gap = 1 if self.missing == "error" else self.errors + 1
        bounds = Bounds(self.errors, gap, least, self.min_steps, len(data.genes), self.max_patterns)
        members, models, scores, count = models_from(
            symbols, chain, start, bounds, -math.log(self.alpha)
        )
        if len(scores) > self.max_patterns:
            raise self._refusal()
        spans = [np.arange(start, start + len(model) + levels.of_steps) for model in models]
        # Of the models with the same genes, the likeliest is the one that they follow.
        falling = np.argsort(scores, kind="stable")[::-1]
        numbers = np.sort([*{(members[n].tobytes(), len(models[n])): n for n in falling}.values()])
        if self.keep == "top" and len(scores):  # so that a long series takes little memory
            own = ((members[n], spans[n], n) for n in numbers)
            first = collect(
                (Bicluster(m % len(data.genes), s, {"number": float(n)}) for m, s, n in own), data
            )
            first = best_distinct(
                first, np.array(scores)[numbers], self.limit, max(self.max_overlap, 0.75)
            )
            numbers = first.scores["number"].astype(int)
        return [
            Bicluster(
                members[n] % len(data.genes),
                spans[n],
                {"surprise": scores[n]},
                {"sign": np.where(members[n] < len(data.genes), 1, -1)},
                notes={"model": " ".join(levels.names[symbol] for symbol in models[n])},
            )
            for n in numbers
        ], count

    def _refusal(self) -> InputError:
        return InputError(f"There are over {self.max_patterns:,} patterns. Raise min_genes.")


def _chain(symbols: Ints, levels: Levels) -> Floats:
    """Steps x symbols x symbols: the share of genes with each pair of the last and this symbol.

    The last place on both axes is for no symbol.
    """
    size = len(levels.names) + 1
    codes = symbols.astype(int) % size
    pairs = np.roll(codes, 1, axis=0) * size + codes
    counts = np.array([np.bincount(step, minlength=size**2) for step in pairs], float)
    return np.asarray(counts.reshape(-1, size, size) / max(symbols.shape[1], 1))
