"""The miner `fca-compare` (Choi et al. 2008): samples compared by their concept lattices.

The paper's distance of two lattices counts their vertices and edges:

    d = (those in just one lattice) / (those in either).

The lattices are built in sample_lattices.py, compared in distances.py and tested in permutation.py.
The patterns come from contrasts.py.
"""

from collections.abc import Iterator
from functools import partial
from typing import Literal

import pandas as pd
from pydantic import Field

from biquarry import Dataset, Discretizer, Figure, Findings, InputError, Needs, Result, Run
from biquarry.kit import Floats, Listed
from biquarry_plugins.fca import distances, figures
from biquarry_plugins.fca.attributes import WithAttributes
from biquarry_plugins.fca.contrasts import contrast_patterns
from biquarry_plugins.fca.distances import Lattice
from biquarry_plugins.fca.permutation import permutation_test
from biquarry_plugins.fca.sample_lattices import lattice_graph, sample_lattices


class FcaCompare(WithAttributes):
    """Distances between samples, by the lattices of their expression levels and gene attributes.

    It gives the table `distances` and a graph for each lattice. With labels it
    adds the table `test`, and as patterns the concepts that most set each class apart.
    """

    name = "fca-compare"
    meanings = {
        "contrast": "Summed over its genes, how much more often each has the level in the class.",
        "class": "The class whose samples it covers.",
        "level": "The level of expression that its genes have there.",
        "attributes": "The annotations that all its genes share.",
    }
    paper = "Choi et al. 2008, J Bioinform Comput Biol 6:65"
    departures = "By default all samples share their cuts. The test and the patterns are additions."
    needs = Needs.SAMPLE_INFO

    discretizer: Discretizer = Field(
        default={"name": "shared"},
        validate_default=True,
        description="What turns values into levels. The paper's is gap.",
    )
    group_by: Listed[str] = Field(
        default=[], description="Sample columns. Samples that agree in all of them are averaged."
    )
    distance: Literal["paper", "spectral", "common-sublattice"] = Field(
        default="paper",
        description="The paper's counts the vertices and edges in just one lattice.",
    )
    xi: float = Field(
        default=0.7, gt=0, le=1, description="Vertices match if they share this much of the larger."
    )
    permutations: int = Field(default=999, ge=0, description="Of the labels. 0 skips the test.")
    subject: str | None = Field(
        default=None, description="A sample column, such as the patient, to permute as a whole."
    )
    min_contrast: float = Field(
        default=0.3,
        gt=0,
        le=1,
        description="A pattern's genes have its level in this much larger a share of the class.",
    )
    limit: int = Field(default=100, ge=1, description="The most patterns.")
    max_concepts: int = Field(default=5000, ge=1, description="Refuse a larger lattice.")

    def mine(self, data: Dataset, run: Run) -> Findings:
        data = data.take(data.genes.argsort())
        subjects = _column(data, self.subject) if self.subject else data.conditions.to_series()
        attributes = self.gene_attributes(data)
        groups = self._averaged(data)
        levels = self.discretizer.discretize(groups)
        found = sample_lattices(levels, attributes, self.max_concepts, run)
        table = self._distances([lattice for lattice, _ in found], run)
        tables = {
            "distances": pd.DataFrame(table, groups.conditions, groups.conditions),
            "cuts": levels.cuts,
        }
        names = [*(f"level {name}" for name in levels.names), *attributes.columns]
        graphs = {
            g: partial(lattice_graph, *x, data.genes, names)
            for g, x in zip(groups.conditions, found, strict=True)
        }
        notes = self.attribute_notes(attributes)
        if not data.label or data.labels.nunique() < 2:
            notes.append("Without two classes of samples there are distances, but no patterns.")
            return Findings([], tables, graphs, notes=notes)
        # Averages of the same subjects are not exchangeable, so the test is on single samples.
        levels = self.discretizer.discretize(data) if self.group_by else levels
        if self.permutations:
            if self.group_by:
                singles = sample_lattices(levels, attributes, self.max_concepts, run)
                table = self._distances([lattice for lattice, _ in singles], run)
            test = permutation_test(table, data.labels, subjects, self.permutations, run)
            tables["test"] = pd.DataFrame([test])
            notes.append(f"The test of whether the classes differ gives p = {test['p']:.3g}.")
        patterns = contrast_patterns(data, levels, attributes, self.min_contrast, self.max_concepts)
        return Findings(patterns[: self.limit], tables, graphs, notes=notes)

    def figures(self, result: Result, data: Dataset) -> Iterator[Figure]:
        return figures.comparison_figures(result, self._averaged(data), self.group_by)

    def _averaged(self, data: Dataset) -> Dataset:
        if not self.group_by:
            return data
        columns = [_column(data, name).map(_as_text) for name in self.group_by]
        groups = pd.Index(["/".join(values) for values in zip(*columns, strict=True)])
        means = data.to_frame().T.groupby(groups.to_numpy(), sort=False).mean()
        info = data.condition_info.groupby(groups.to_numpy(), sort=False)
        shared = info.first().where(info.nunique() == 1)  # what a group's samples agree in
        return Dataset(
            means.to_numpy().T, data.genes, means.index, condition_info=shared, label=data.label
        )

    def _distances(self, lattices: list[Lattice], run: Run) -> Floats:
        if self.distance == "paper":
            return distances.edit(lattices, self.xi, run)
        if self.distance == "spectral":
            return distances.spectral(lattices, run)
        return distances.common_sublattice(lattices)


def _column(data: Dataset, name: str) -> pd.Series:
    if (column := data.sample_column(name)).isna().any():
        raise InputError(f"The sample {column.isna().idxmax()!r} has no value for {name!r}.")
    return column.astype(object)


def _as_text(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
