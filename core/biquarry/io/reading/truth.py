"""Known biclusters or gene modules."""

from pathlib import Path

import pandas as pd
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from biquarry.io.reading.gene_sets import read_gene_sets
from biquarry.io.reading.text import open_text, reading
from biquarry.model.errors import InputError, examples
from biquarry.model.pattern import Pattern
from biquarry.model.pattern_set import PatternSet
from biquarry.plugin.interfaces import plain_name


class _Bicluster(BaseModel):
    model_config = ConfigDict(
        coerce_numbers_to_str=True, str_strip_whitespace=True, defer_build=True
    )
    genes: list[str]
    samples: list[str] = Field(validation_alias=AliasChoices("samples", "conditions"))


class _Truth(BaseModel):
    model_config = ConfigDict(defer_build=True)
    biclusters: list[_Bicluster]


def read_truth(path: Path, genes: pd.Index, conditions: pd.Index) -> PatternSet:
    """Biclusters from JSON. Gene sets give modules with no conditions, cut to the data's genes."""
    if not plain_name(path).endswith(".json"):
        modules = [
            Pattern(
                [gene for gene in dict.fromkeys(members) if gene in genes], [], notes={"name": name}
            )
            for name, members in read_gene_sets(path).items()
        ]
        with reading(path):
            if not any(module.genes for module in modules):
                raise InputError(f"It has none of the data's genes, such as {examples(genes, 3)}.")
        return PatternSet.of([module for module in modules if module.genes], genes, conditions)
    with open_text(path) as text:
        try:
            found = _Truth.model_validate_json(text.read()).biclusters
        except ValidationError as error:
            raise InputError(
                f"{error.errors()[0]['msg']}. The form is "
                '{"biclusters": [{"genes": [...], "samples": [...]}]}.'
            ) from None
        return PatternSet.of([Pattern(b.genes, b.samples) for b in found], genes, conditions)
