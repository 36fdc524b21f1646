"""FMACA (Wu, Chan and Wong 2011): fuzzy clusters of genes, their associations, and rules.

Genes are clustered by their interdependence R(A, B) = I(A; B) / H(A, B), the mutual information
over the joint entropy. The best genes of each cluster are cut into intervals. A combination of
intervals is a pattern if its count among the samples has a large adjusted residual,

    (observed - expected) / sqrt(variance), for independent genes.
"""

import logging
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry import (
    Dataset,
    Figure,
    Findings,
    InputError,
    Miner,
    Needs,
    Pattern,
    Result,
    Run,
    examples,
)
from biquarry.kit import (
    COMMON_SCORES,
    CountOrAuto,
    Floats,
    Ints,
    chance_threshold,
    single_threaded,
    typical_counts,
    varies,
)
from biquarry_plugins.fmaca import rules
from biquarry_plugins.fmaca.clusters import best_clustering, chosen_k, greedy_modes, memberships
from biquarry_plugins.fmaca.events import (
    Events,
    Item,
    holds_in,
    interval_table,
    items_in,
    significant_events,
)
from biquarry_plugins.fmaca.figures import figures_of
from biquarry_plugins.fmaca.fuzzy import FuzzyClusters
from biquarry_plugins.fmaca.interdependence import Interdependence, n_bins
from biquarry_plugins.fmaca.modules import modules_of
from biquarry_plugins.fmaca.patterns import as_patterns
from biquarry_plugins.fmaca.report_tables import tables_of

_MOST_GENES = 6000
_TABLE_WORK = 200 * _MOST_GENES**2  # genes x genes x samples
_NULL_WORK = 3e9  # the same, over all searches of permuted data
_FEWEST_SEARCHES, _MOST_SEARCHES = 2, 19
_TAIL = 25
_log = logging.getLogger("biquarry")


class Fmaca(Miner):
    """Fuzzy clusters of interdependent genes, associations among their best genes, and rules.

    Genes may be continuous or categorical. The clusters and the patterns never use the labels; the
    rules do.
    """

    name = "fmaca"
    meanings = COMMON_SCORES | {
        "residual": "By how many standard deviations it is more common than for independent genes.",
        "clusters": "The number of clusters that its genes come from.",
        "confidence_*": "The share of its samples that are of this class.",
        "event": "The intervals that its genes lie in, in the file's units.",
        "mode": "The gene at the centre of its cluster.",
    }
    paper = "Wu, Chan and Wong 2011"
    departures = (
        "By default the bins hold equal counts, and patterns must beat permuted data. The signed "
        "modules and the greedy start are not in the paper."
    )
    needs = Needs.MIXED | Needs.SAMPLE_INFO | Needs.RAW

    output: Literal["auto", "modules", "patterns", "clusters"] = Field(
        default="auto",
        description="Signed modules, the association patterns, or all clusters as gene sets. "
        "auto: patterns if there are labels or categorical genes, and else modules.",
    )
    k: CountOrAuto = Field(
        default="auto", description="The number of clusters. auto: from the curve of SR."
    )
    max_k: int = Field(default=20, ge=2, description="The largest k that auto tries.")
    starts: CountOrAuto = Field(
        default="auto",
        description="Starts of k-modes: a greedy one, and then random ones. auto: 1.",
    )
    binning: Literal["equal-frequency", "equal-width"] = Field(
        default="equal-frequency", description="The bins for interdependence. The paper's: width."
    )
    alpha: float = Field(default=3, gt=0, description="Samples for each cell of a pair's bins.")
    fuzziness: float = Field(default=1.5, gt=1, description="Higher makes memberships more even.")
    min_membership: float = Field(
        default=0.1, gt=0, le=1, description="From here a gene also counts in another cluster."
    )
    genes_per_cluster: int = Field(default=5, ge=1, description="Genes for patterns and rules.")
    min_share: float = Field(
        default=0.1, ge=0, le=0.5, description="The smallest share of the samples in an interval."
    )
    max_order: int = Field(default=3, ge=2, le=6, description="The most genes, or genes and class.")
    min_expected: float = Field(default=5, gt=0, description="The least expected count to test.")
    threshold: Annotated[float, Field(gt=0)] | Literal["auto"] = Field(
        default="auto",
        description="A pattern's least adjusted residual. auto: above permuted data. "
        "The paper's: 1.96.",
    )
    rule_threshold: float = Field(
        default=1.96, gt=0, description="A rule's least absolute residual."
    )
    rule_genes: Literal["labels", "clusters"] = Field(
        default="labels",
        description="Choose the rules' genes and cuts by the labels or, as published, without.",
    )
    limit: int = Field(default=500, ge=1, description="The most patterns.")
    max_genes: Annotated[int, Field(ge=2)] | Literal["auto"] = Field(
        default="auto",
        description="Cluster only so many genes, the most variable; the others then join their "
        "closest mode. auto: 6,000, or fewer with over 200 samples.",
    )

    def is_supervised(self) -> bool:
        return False

    def mine(self, data: Dataset, run: Run) -> Findings:
        by_id = data.genes.argsort()
        clusters = self._clusters(data.take(by_id[varies(data.values)[by_id]]), self.k, run)
        items = clusters.items(self.genes_per_cluster, self.min_share)
        has_classes = data.label is not None and data.labels.nunique() > 1
        own = []
        if has_classes and self.rule_genes == "labels":
            own = clusters.items_by_labels(self.genes_per_cluster, self.min_share)
        intervals = interval_table([*items, *own], data.raw or data)
        intervals["by_labels"] = intervals.index >= len(items)
        tables = clusters.tables(data.genes) | {"intervals": intervals}
        resolved: dict[str, object] = {"k": len(clusters.crisp.modes)}
        notes = []
        if has_classes:
            tables |= self._rule_tables(intervals, data, run)
            notes.append(rules.summary(tables["rules"]))
        output = self.output
        if output == "auto":
            output = "patterns" if has_classes or data.categories else "modules"
        resolved["output"] = output
        if output == "clusters":
            return Findings(clusters.gene_sets(), tables, resolved=resolved, notes=notes)
        if output == "modules":
            why = "Nothing stood out: no cluster is tighter than those of permuted data."
            modules = self._modules(clusters, run)
            return Findings(modules, tables, resolved=resolved, notes=notes, if_empty=why)
        threshold = (
            self._chance_residual(clusters, run) if self.threshold == "auto" else self.threshold
        )
        events = self._events(items, threshold, 4 * self.limit, run)
        patterns = as_patterns(events, items, intervals, clusters, has_classes)[: self.limit]
        why = (
            f"Nothing stood out: no association has an adjusted residual of {threshold:.3g}. "
            "With few samples, lower min_expected. The clusters are in the tables."
        )
        resolved["threshold"] = threshold
        return Findings(patterns, tables, resolved=resolved, notes=notes, if_empty=why)

    def figures(self, result: Result, data: Dataset) -> Iterator[Figure]:
        return figures_of(result)

    def report_tables(self, result: Result) -> dict[str, pd.DataFrame]:
        return tables_of(result)

    def score_classes(self, result: Result, data: Dataset) -> pd.DataFrame | None:
        if "rules" not in result.tables:
            return None
        table, intervals, sizes = (
            result.tables[name] for name in ("rules", "intervals", "classes")
        )
        used = intervals["gene"][table["intervals"].explode().astype(int)].unique()
        if len(absent := pd.Index(used).difference(data.genes)) > len(used) / 2:
            raise InputError(f"The samples lack most of the rules' genes: {examples(absent)}.")
        if len(absent):
            _log.warning(f"The samples lack {examples(absent)}, so rules on those do not count.")
        holds = holds_in(intervals, data)
        genes = intervals["gene"].tolist()
        totals = {
            # Too small to outweigh any rule, the size only decides where none matches.
            name: rules.evidence(table[table["class"] == name], genes, holds) + 1e-9 * size
            for name, size in sizes["samples"].items()
        }
        return pd.DataFrame(totals, data.conditions)

    def with_rules_from(self, result: Result, data: Dataset) -> Result:
        """The result with its genes and cuts, and with rules learnt from other prepared samples."""
        intervals = result.tables["intervals"]
        return replace(
            result, tables={**result.tables, **self._rule_tables(intervals, data, Run())}
        )

    def score_samples(self, result: Result, data: Dataset) -> pd.DataFrame:
        """For an association pattern, the share of its intervals that a sample is in."""
        if not all("interval" in pattern.gene_columns for pattern in result.patterns):
            return super().score_samples(result, data)
        holds = holds_in(result.tables["intervals"], data)
        shares = [
            holds[pattern.gene_columns["interval"]].mean(axis=0) for pattern in result.patterns
        ]
        return pd.DataFrame(shares, columns=data.conditions).T.rename_axis(columns="pattern")

    def _clusters(self, data: Dataset, k: int | Literal["auto"], run: Run) -> FuzzyClusters:
        n_genes = len(data.genes)
        if n_genes < (1 if k == "auto" else k):
            raise InputError(f"k={k} needs more genes that vary than these {n_genes}.")
        bins = n_bins(len(data.conditions), self.alpha)
        measure = Interdependence(data, self.binning, bins, self.min_share)
        rows = self._rows_to_cluster(data, 1 if k == "auto" else k)
        table = Interdependence(data.take(rows), self.binning, bins, self.min_share).table(run)
        largest = min(self.max_k, max(len(rows) // 2, 1))
        ks = range(min(2, largest), largest + 1) if k == "auto" else [k]
        modes, tried = greedy_modes(table, max(ks)), {}
        starts = 1 if self.starts == "auto" else self.starts
        with run.progress("Clustering genes", len(ks)) as advance:
            for count in ks:
                tried[count] = best_clustering(table, modes[:count], starts, run)
                advance()
        sr = pd.Series({count: found.sr for count, found in tried.items()}, name="sr")
        crisp = tried[chosen_k(sr)]
        to_modes = measure.of(rows[crisp.modes]).T
        crisp = crisp.extended(rows, to_modes)
        to_modes[crisp.modes, np.arange(len(crisp.modes))] = 1
        return FuzzyClusters(
            data, crisp, memberships(to_modes, self.fuzziness), sr, self.min_membership
        )

    def _events(self, items: list[Item], threshold: float, most: int, run: Run) -> Events:
        bounds = self.max_order, self.min_expected, threshold
        return significant_events(items, range(len(items)), *bounds, run, most)

    def _modules(self, clusters: FuzzyClusters, run: Run) -> list[Pattern]:
        def surprises(null: FuzzyClusters, _: Run) -> Floats:
            return np.array([m.surprise for m in modules_of(null.data.values, null.crisp)])

        with single_threaded():
            least = max(self._by_chance(surprises, clusters, run), 0)
            found = modules_of(clusters.data.values, clusters.crisp)[: self.limit]
        return [m.as_pattern(clusters.data, clusters.crisp) for m in found if m.surprise > least]

    def _chance_residual(self, clusters: FuzzyClusters, run: Run) -> float:
        def residuals(null: FuzzyClusters, quiet: Run) -> Floats:
            items = null.items(self.genes_per_cluster, self.min_share)
            return np.append(self._events(items, 1.96, _TAIL, quiet).residuals, 1.96)

        return round(self._by_chance(residuals, clusters, run) + 0.001, 3)

    def _by_chance(
        self, scores_of: Callable[[FuzzyClusters, Run], Floats], clusters: FuzzyClusters, run: Run
    ) -> float:
        """All steps run again on permuted data, since choosing genes makes them look related."""
        data, k = clusters.data, len(clusters.crisp.modes)
        quiet = Run(int(run.rng.integers(2**31)), run.threads)
        work = len(self._rows_to_cluster(data, k)) ** 2 * len(data.conditions)
        fitting = _NULL_WORK // (work * (1 + len(data.categories)))
        return chance_threshold(
            lambda permuted: scores_of(self._clusters(data.with_values(permuted), k, quiet), quiet),
            data.values,
            run,
            strata=data.strata,
            counts=typical_counts(data),
            n_searches=int(np.clip(fitting, _FEWEST_SEARCHES, _MOST_SEARCHES)),
        ).score

    def _rows_to_cluster(self, data: Dataset, k: int) -> Ints:
        """The categorical genes, and then the most variable."""
        fitting = min(math.isqrt(_TABLE_WORK // len(data.conditions)), _MOST_GENES)
        most = fitting if self.max_genes == "auto" else self.max_genes
        spreads = np.where(data.genes.isin([*data.categories]), np.inf, np.nanstd(data.values, 1))
        return np.sort(np.argsort(-spreads, kind="stable")[: max(most, k)])

    def _rule_tables(
        self, intervals: pd.DataFrame, data: Dataset, run: Run
    ) -> dict[str, pd.DataFrame]:
        used = intervals[intervals["by_labels"] == (self.rule_genes == "labels")]
        classes = rules.class_items(data.labels)
        items = [*classes, *items_in(used, data)]
        # In a small study, even a rule that picks out just one class is expected only a few times.
        perfect = data.labels.value_counts().min() ** 2 / data.labels.count()
        least = min(self.min_expected, 0.75 * perfect) if perfect >= 1.5 else self.min_expected
        bounds = self.max_order, least, self.rule_threshold
        events = significant_events(items, range(len(classes)), *bounds, run)
        sizes = data.labels.value_counts().sort_index().rename_axis("class").to_frame("samples")
        return {"rules": rules.rule_table(events, items, used), "classes": sizes}
