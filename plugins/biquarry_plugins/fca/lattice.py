"""One concept lattice for the whole matrix, after Choi et al. 2008.

A gene's attributes are its pairs of level and condition, and any fixed attributes. A concept is a
pair (G, A) in which G is all genes with every attribute of A, and A is all attributes that the
genes of G share. Concepts are ordered by the inclusion of their gene sets.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from pydantic import Field

from biquarry import Dataset, Discretizer, Figure, Findings, Result, Run
from biquarry_plugins.fca.attributes import WithAttributes
from biquarry_plugins.fca.concepts import ConceptMiner
from biquarry_plugins.fca.figures import MOST_NODES, draw_hasse


class Fca(WithAttributes, ConceptMiner):
    """Formal concepts: maximal sets of genes with the same levels and attributes.

    The graph `lattice` is the Hasse diagram of the patterns, built when first asked for. keep=all
    gives every concept, the top and the bottom too, unless you set the sizes.
    """

    name = "fca"
    paper = "Choi et al. 2008, J Bioinform Comput Biol 6:65"
    departures = (
        "One lattice spans all conditions, and search=grow keeps concepts that beat chance."
    )
    smallest = 0

    discretizer: Discretizer = Field(
        default={"name": "threshold", "sides": "both", "quantile": 0.95},
        validate_default=True,
        description="What turns values into levels.",
    )

    def mine(self, data: Dataset, run: Run) -> Findings:
        attributes = self.gene_attributes(data)
        findings, order = self.findings(data, attributes, run)
        return replace(findings, graphs={"lattice": order}, notes=self.attribute_notes(attributes))

    def figures(self, result: Result, data: Dataset) -> Iterator[Figure]:
        if 1 < len(result.patterns) <= MOST_NODES and result.graphs["lattice"].edges:
            draw = partial(
                draw_hasse, result.graphs["lattice"], result.patterns.n_genes.tolist(), True
            )
            caption = "A dot is a pattern, and a line leads down to one with a subset of its genes."
            yield Figure("hasse", "Hasse diagram", draw, caption, (7, 3.8))
