"""Whether patterns hold in another cohort (Langfelder et al. 2011)."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry import (
    Dataset,
    Evaluation,
    Evaluator,
    GeneIdColumn,
    GeneMap,
    InputError,
    Measure,
    Needs,
    NotApplicable,
    Result,
    Run,
    examples,
    prepare,
    read,
)
from biquarry.kit import Floats, Ints, adjusted_p, standardised, varies
from biquarry_evaluators.cell_samples import spread
from biquarry_evaluators.statistics import ALPHA, pattern_table, share

_MOST_PATTERNS = 1000
_FEWEST_GENES, _FEWEST_SAMPLES = 3, 4
_GENES_IN_BIN, _MOST_BANDS = 100, 6
_MOST_CELLS = 2000  # of a cohort of single cells


class Preservation(Evaluator):
    """Whether a pattern's genes still move together in another cohort, with the same signs.

    The density is the mean correlation of its genes there, signed and weighted by their weights
    here, so that hubs count most. It is set against random genes of like mean and variance, with
    Benjamini-Hochberg over the patterns.
    """

    name = "preservation"
    meanings = {
        "preservation_z": "How far its genes agree in the other cohort, in standard deviations.",
        "preserved": "Whether that is significant at an adjusted p under 0.05.",
    }
    as_mined = True
    paper = "Langfelder, Luo, Oldham and Horvath 2011"
    measures = {
        "fraction_preserved": Measure("higher", "Tested patterns at adjusted p < 0.05."),
        "median_z": Measure("neither", "The median z of the densities. It rises with size."),
        "genes_matched": Measure("neither", "The share of the data's genes that the cohort has."),
    }

    cohort: Path | None = Field(default=None, description="A second matrix, on any scale.")
    cohort_samples: Path | None = Field(
        default=None, description="Its sample sheet, to adjust it for the same columns."
    )
    cohort_gene_info: Path | None = Field(
        default=None, description="Its gene table, if it is from another platform."
    )
    gene_id: GeneIdColumn = None
    permutations: int = Field(default=200, ge=20, description="Random sets for each pattern.")

    def check(self, data: Dataset) -> None:
        _cohort_rows(data, self._cohort([]), self.gene_id)

    def evaluate(self, result: Result, data: Dataset, run: Run) -> Evaluation:
        cohort = self._cohort([*data.design.columns])
        rows, notes = _cohort_rows(data, cohort, self.gene_id)
        if len(lacking := data.design.columns.difference(cohort.design.columns)):
            notes.append(
                f"The result was adjusted for {examples(lacking)}, and the cohort was not. If it "
                "has such groups too, give cohort_samples."
            )
        common, places = np.unique(rows, return_inverse=True)
        values, places = cohort.values[common[common >= 0]], places - (common[0] < 0)
        genes = result.first(_MOST_PATTERNS).gene_table()
        genes["row"] = places[data.genes.get_indexer(pd.Index(genes["gene"]))]
        # Several probes of one gene would correlate perfectly, so only the strongest is used.
        genes = genes[genes["row"] >= 0].drop_duplicates(["pattern", "row"])
        sizes = np.bincount(genes["pattern"], minlength=len(result.patterns))
        genes = genes[sizes[genes["pattern"]] >= _FEWEST_GENES]
        table = pattern_table({"genes_tested": sizes}).join(self._tested(genes, values, run))
        table["preserved"] = table["p_adjusted"] < ALPHA
        summary = {
            "fraction_preserved": share(table["preserved"][table["z"].notna()]),
            "median_z": table["z"].dropna().median(),
            "genes_matched": np.mean(rows >= 0),
        }
        if len(result.patterns) > _MOST_PATTERNS:
            notes.append(f"The first {_MOST_PATTERNS:,} patterns were tested for preservation.")
        return Evaluation(summary, table, notes=notes)

    def _tested(self, genes: pd.DataFrame, values: Floats, run: Run) -> pd.DataFrame:
        from scipy.sparse import csr_array

        numbers, owners = np.unique(genes["pattern"], return_inverse=True)
        unit = (standardised(values) / values.shape[1] ** 0.5).astype(np.float32)
        unit /= np.linalg.norm(unit, axis=1, keepdims=True)
        sizes = np.bincount(owners, genes["weight"].abs()).clip(1e-300)
        weights, rows = (
            (genes["weight"] / sizes[owners]).to_numpy(np.float32),
            genes["row"].to_numpy(),
        )
        squares, shape = np.bincount(owners, weights**2), (len(numbers), len(unit))
        matrix: Any = csr_array((weights, (owners, rows)), shape)

        def densities(order: Ints) -> Floats:
            sums = csr_array((matrix.data, order[matrix.indices], matrix.indptr), shape) @ unit
            return np.asarray((np.sum(sums**2, axis=1) - squares) / (1 - squares).clip(1e-9))

        bins = _bins(values)
        orders = [_permuted(bins, run.rng) for _ in range(self.permutations)]
        by_chance = np.array([*run.map(densities, orders, "Drawing random genes")])
        observed = densities(np.arange(len(unit)))
        z, p = _upper_tail(observed, by_chance)
        # Each gene's correlation with the activity of the others, turned by its sign.
        others = (matrix @ unit)[owners] - weights[:, None] * unit[rows]
        follows = np.sum(others * unit[rows], axis=1) / np.linalg.norm(others, axis=1).clip(1e-20)
        both = pd.DataFrame({"here": genes["correlation"], "there": follows}).mul(
            genes["sign"], axis=0
        )
        both -= both.groupby(owners).transform("mean")
        products = (both**2).assign(both=both["here"] * both["there"]).groupby(owners).sum()
        columns = {
            "density": observed,
            "same_sign": np.bincount(owners, follows * weights > 0) / np.bincount(owners),
            "hub_r": (products["both"] / (products["here"] * products["there"]) ** 0.5).to_numpy(),
            "z": z,
            "p": p,
            "p_adjusted": adjusted_p(p),
        }
        return pd.DataFrame(columns, numbers, dtype=float)

    def pattern_columns(self, evaluation: Evaluation) -> pd.DataFrame:
        return evaluation.per_pattern[["z", "preserved"]].rename(columns={"z": "preservation_z"})

    def _cohort(self, adjust_for: list[str]) -> Dataset:
        """Prepared by itself, since it may be on another scale."""
        if self.cohort is None:
            raise NotApplicable("There is no second cohort: give the parameter cohort.")
        raw = read(self.cohort, samples=self.cohort_samples, gene_info=self.cohort_gene_info)
        if len(raw.conditions) < _FEWEST_SAMPLES:
            raise InputError(f"The cohort needs {_FEWEST_SAMPLES} samples to show correlations.")
        shared = [name for name in adjust_for if name in raw.condition_info]
        if self.cohort_samples and shared != adjust_for:
            raise InputError(
                f"The result was adjusted for {examples(adjust_for)}, and the cohort's sheet has "
                f"{examples(raw.condition_info.columns, 10)}. Name its columns alike."
            )
        cohort = prepare(raw, Needs.SPARSE, adjust_for=shared)
        if cohort.is_sparse:
            cohort = cohort.take(columns=spread(len(cohort.conditions), _MOST_CELLS))
        return cohort.take(varies(cohort.values))


def _cohort_rows(data: Dataset, cohort: Dataset, gene_id: str | None) -> tuple[Ints, list[str]]:
    """The cohort's row for each of the data's, or -1. Of several, it is the most variable."""
    ours = [data.gene_map(gene_id)]
    if gene_id is None and data.symbols is not None:
        ours.append(GeneMap.of_lists(data.symbols))
    spreads = np.nanstd(cohort.values, axis=1)
    best, notes = cohort.genes.get_indexer(data.genes), list[str]()
    for own in ours if (best < 0).any() else ():
        theirs = cohort.gene_map(None, own.ids)
        known = pd.Series(theirs.rows, theirs.ids).iloc[
            np.argsort(-spreads[theirs.rows], stable=True)
        ]
        rows = np.full(len(data.genes), -1)
        np.maximum.at(
            rows, own.rows, known[~known.index.duplicated()].reindex(own.ids, fill_value=-1)
        )
        if np.sum(rows >= 0) > 1.1 * np.sum(best >= 0):
            best, notes = rows, theirs.notes("cohort")
    if np.sum(best >= 0) <= GeneMap.LEAST_SHARED * min(len(data.genes), len(cohort.genes)):
        raise InputError(
            f"The cohort has genes like {examples(cohort.genes, 3)}, and the data have "
            f"{examples(data.genes, 3)}. Give both a table of symbols, with cohort_gene_info and "
            "--gene-info."
        )
    return best, notes


def _bins(values: Floats) -> Ints:
    """Bands of the genes' means, each cut into as many bands of their variances."""
    count = int(np.clip((len(values) / _GENES_IN_BIN) ** 0.5, 1, _MOST_BANDS))
    means, spreads = pd.Series(np.nanmean(values, axis=1)), pd.Series(np.nanstd(values, axis=1))
    bands = np.ceil(means.rank(method="first", pct=True) * count)
    within = np.ceil(spreads.groupby(bands).rank(method="first", pct=True) * count)
    return np.asarray(bands * count + within, np.int64)


def _permuted(bins: Ints, rng: np.random.Generator) -> Ints:
    """For each gene, another of its bin, with none taken twice."""
    order = np.empty(len(bins), np.int32)
    order[np.argsort(bins, kind="stable")] = np.argsort(bins + rng.random(len(bins)))
    return order


def _upper_tail(observed: Floats, by_chance: Floats) -> tuple[Floats, Floats]:
    """z, and p from a gamma distribution with the mean, spread and skew of the random sets."""
    from scipy.special import gammaincc

    mean, spread = by_chance.mean(axis=0), by_chance.std(axis=0).clip(1e-6)
    z, skew = (observed - mean) / spread, np.mean(((by_chance - mean) / spread) ** 3, axis=0)
    shape = 4 / skew.clip(0.1) ** 2
    return z, gammaincc(shape, (shape + z * shape**0.5).clip(0))
