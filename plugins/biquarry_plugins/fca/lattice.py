"""One concept lattice for the whole matrix."""

from dataclasses import replace

from pydantic import Field

from biquarry import Dataset, Discretizer, Findings, Run
from biquarry.kit import ConceptMiner
from biquarry_plugins.fca.attributes import WithAttributes


class Fca(WithAttributes, ConceptMiner):
    """Formal concepts: maximal sets of genes with the same levels and attributes.

    The graph `lattice` is the Hasse diagram of the patterns, built when first asked for. keep=all
    gives every concept, the top and the bottom too, unless you set the sizes.
    """

    name = "fca"
    smallest = 0

    discretizer: Discretizer = Field(
        default={"name": "threshold", "sides": "both", "quantile": 0.95},
        validate_default=True,
        description="What turns values into levels.",
    )

    def mine(self, data: Dataset, run: Run) -> Findings:
        attributes = self.gene_attributes(data)
        findings, order = self.findings(data, attributes, run)
        notes = [*self.attribute_notes(attributes), *findings.notes]
        return replace(findings, graphs={"lattice": order}, notes=notes)
