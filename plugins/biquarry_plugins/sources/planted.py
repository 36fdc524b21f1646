"""Biclusters planted in noise."""

from typing import Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from biquarry import Dataset, GeneSets, Pattern, PatternSet, Run, Source
from biquarry.kit import Floats, Ints, Mask
from biquarry_plugins.sources.models import MODELS, reads
from biquarry_plugins.sources.single_cells import N_DONORS, program_cells, umi_counts


class Block(NamedTuple):
    """A bicluster's place in the matrix, and in the one model from which all are cut."""

    rows: Ints
    columns: Ints
    model_rows: Ints
    model_columns: Ints


class Planted(Source):
    """Biclusters of a chosen kind in standard normal noise, with truth, labels and gene sets.

    Rows and columns come in random order. The samples of the first bicluster are labelled `case`.
    The gene sets are the biclusters' genes, and random sets that cover all genes. A time-course
    lies in adjacent columns, which are left in order. With case-only, half of the samples are
    cases, and all biclusters lie among those.
    """

    name = "planted"
    pure = True

    pattern: Literal[
        "constant",
        "shift",
        "scale",
        "shift-scale",
        "order",
        "plaid",
        "range",
        "counts",
        "time-course",
        "case-only",
        "single-cell",
    ] = Field(default="constant", description="The kind of bicluster.")
    n_genes: int = Field(default=1000, ge=1, description="Rows of the matrix.")
    n_conditions: int = Field(default=100, ge=1, description="Columns of the matrix.")
    n_biclusters: int = Field(default=5, ge=0, description="Biclusters; 0 gives pure noise.")
    bicluster_genes: int = Field(default=50, ge=2, description="A bicluster's mean genes.")
    bicluster_conditions: int = Field(default=15, ge=2, description="Its mean conditions.")
    size_spread: float = Field(
        default=0.2, ge=0, le=0.5, description="Sizes vary by up to this share of their mean."
    )
    noise: float = Field(
        default=0.1,
        ge=0,
        description="The noise on planted entries, in standard deviations of the background.",
    )
    overlap: float = Field(
        default=0.0,
        ge=0,
        le=0.75,
        description="The share of genes, and of conditions, that each has in common with the next.",
    )
    errors: float = Field(
        default=0.0, ge=0, le=1, description="The share of planted entries left as background."
    )
    missing: float = Field(default=0.0, ge=0, lt=1, description="The share of entries left empty.")
    max_cells: int = Field(default=10**9, ge=1, description="Refuse a larger matrix.")

    @model_validator(mode="after")
    def _fits(self) -> Self:
        """Judged by the largest sizes that can be drawn, so that every seed works or none."""
        if self.n_genes * self.n_conditions > self.max_cells:
            raise ValueError(f"the matrix has over {self.max_cells:,} entries; raise max_cells")
        linked = self.n_biclusters if self.overlap else min(self.n_biclusters, 1)
        for axis, mean, count, room in (
            ("genes", self.bicluster_genes, self.n_biclusters, self.n_genes),
            ("conditions", self.bicluster_conditions, linked, self._room),
        ):
            largest = self._size_range(mean)[1]
            needed = count * largest - max(count - 1, 0) * self._shared(mean)
            if needed > room:
                raise ValueError(
                    f"the biclusters, of up to {largest} {axis} each, may need {needed} {axis}, "
                    f"and there is room for {room}. Raise n_{axis}, or lower bicluster_{axis}, "
                    "n_biclusters or size_spread"
                )
        return self

    def load(self, run: Run) -> Dataset:
        # It has its own random stream, so that a miner with the same seed draws other rows.
        rng = run.rng.spawn(1)[0]
        if self.pattern == "single-cell":
            return self._single_cells(rng)
        rows, columns = rng.permutation(self.n_genes), rng.permutation(self.n_conditions)
        columns = np.sort(columns) if self.pattern == "time-course" else columns[: self._room]
        blocks = self._place(rows, columns, rng)
        signal, planted = self._signal(blocks, rng)
        planted[planted] = rng.random(np.count_nonzero(planted)) >= self.errors
        values: Floats = rng.standard_normal(signal.shape)
        values[planted] = signal[planted] + self.noise * values[planted]
        if self.pattern == "counts":
            values = reads(rng, np.where(planted, values, 0))
        if self.missing:
            values[rng.random(values.shape) < self.missing] = np.nan
        genes, conditions = _ids("g", self.n_genes), _ids("c", self.n_conditions)
        truth = [_pattern(block, planted, genes, conditions) for block in blocks]
        cases = truth[0].conditions if truth else rng.permutation(conditions)[::2]
        cases = conditions[columns].tolist() if self.pattern == "case-only" else cases
        labels = np.where(conditions.isin(cases), "case", "control")
        values.flags.writeable = False
        return Dataset(
            values,
            genes,
            conditions,
            condition_info=pd.DataFrame({"label": labels}, conditions),
            label="label",
            ordered=self.pattern == "time-course",
            truth=PatternSet.of(truth, genes, conditions),
            gene_sets=self._gene_sets(truth, genes, rng),
        )

    def _single_cells(self, rng: np.random.Generator) -> Dataset:
        genes, cells = _ids("g", self.n_genes), _ids("c", self.n_conditions)
        order = rng.permutation(self.n_genes)
        programs = [np.sort(order[rows]) for rows in self._windows(self.bicluster_genes, rng)]
        is_on = program_cells(rng, len(programs), len(cells))
        donors = rng.integers(N_DONORS, size=len(cells))
        truth = [Pattern(genes[rows], cells[on]) for rows, on in zip(programs, is_on, strict=True)]
        sheet = {
            "label": np.where(is_on[:1].any(axis=0), "case", "control"),
            "donor": _ids("d", N_DONORS)[donors],
        }
        return Dataset(
            umi_counts(rng, len(genes), programs, is_on, donors),
            genes,
            cells,
            condition_info=pd.DataFrame(sheet, cells),
            label="label",
            truth=PatternSet.of(truth, genes, cells),
            gene_sets=self._gene_sets(truth, genes, rng),
        )

    @property
    def _room(self) -> int:
        """The conditions in which biclusters may lie."""
        return self.n_conditions // 2 if self.pattern == "case-only" else self.n_conditions

    def _size_range(self, mean: int) -> tuple[int, int]:
        return mean - int(mean * self.size_spread), mean + int(mean * self.size_spread)

    def _shared(self, mean: int) -> int:
        return min(round(self.overlap * mean), self._size_range(mean)[0] - 1)

    def _windows(self, mean: int, rng: np.random.Generator) -> list[Ints]:
        """Runs of positions, one for each bicluster, each sharing its end with the next."""
        sizes = rng.integers(*self._size_range(mean), self.n_biclusters, endpoint=True)
        steps = sizes - self._shared(mean)
        return [at + np.arange(n) for at, n in zip(np.cumsum(steps) - steps, sizes, strict=True)]

    def _place(self, rows: Ints, columns: Ints, rng: np.random.Generator) -> list[Block]:
        down = self._windows(self.bicluster_genes, rng)
        across = self._windows(self.bicluster_conditions, rng)
        blocks = []
        for model_rows, model_columns in zip(down, across, strict=True):
            # Biclusters with their own genes may meet in any condition.
            own = rng.choice(np.sort(columns), len(model_columns), replace=False)
            if self.pattern == "time-course":
                own = rng.integers(len(columns) - len(own) + 1) + np.arange(len(own))
            placed = columns[model_columns] if self.overlap else own
            blocks.append(Block(rows[model_rows], placed, model_rows, model_columns))
        return blocks

    def _signal(self, blocks: list[Block], rng: np.random.Generator) -> tuple[Floats, Mask]:
        """The noise-free values of the planted entries, and which those are."""
        signal = np.zeros((self.n_genes, self.n_conditions))
        planted = np.zeros(signal.shape, bool)
        if blocks:
            last = blocks[-1]
            model = MODELS[self.pattern](rng, last.model_rows[-1] + 1, last.model_columns[-1] + 1)
        for block in blocks:
            entries = np.ix_(block.rows, block.columns)
            below = signal[entries] if self.pattern == "plaid" else 0  # only layers add up
            signal[entries] = below + model[np.ix_(block.model_rows, block.model_columns)]
            planted[entries] = True
        return signal, planted

    def _gene_sets(
        self, truth: list[Pattern], genes: pd.Index, rng: np.random.Generator
    ) -> GeneSets:
        decoys = np.array_split(rng.permutation(genes), max(1, len(genes) // self.bicluster_genes))
        return {f"planted_{number}": pattern.genes for number, pattern in enumerate(truth)} | {
            f"random_{number}": members.tolist() for number, members in enumerate(decoys)
        }


def _ids(prefix: str, count: int) -> pd.Index:
    return pd.Index([f"{prefix}{number:0{len(str(count))}}" for number in range(1, count + 1)])


def _pattern(block: Block, planted: Mask, genes: pd.Index, conditions: pd.Index) -> Pattern:
    rows, columns = np.sort(block.rows), np.sort(block.columns)
    down, across = np.nonzero(~planted[np.ix_(rows, columns)])
    errors = zip(genes[rows[down]], conditions[columns[across]], strict=True)
    return Pattern(genes[rows], conditions[columns], errors=errors)
