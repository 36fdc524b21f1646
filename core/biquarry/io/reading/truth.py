"""Reading patterns from files: a known truth, or another program's output."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import pandas as pd
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from biquarry.io.reading.gene_sets import read_gene_sets
from biquarry.io.reading.text import open_text, reading
from biquarry.model.dataset import GeneSets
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
            Pattern([gene for gene in module.genes if gene in genes], [], notes=module.notes)
            for module in _of_sets(read_gene_sets(path, ids=genes), [])
        ]
        with reading(path):
            if not any(module.genes for module in modules):
                raise InputError(f"It has none of the data's genes, such as {examples(genes, 3)}.")
        return PatternSet.of([module for module in modules if module.genes], genes, conditions)
    with reading(path):
        return PatternSet.of(read_patterns(path), genes, conditions)


def read_patterns(path: str | PathLike[str], conditions: Iterable[str] = ()) -> list[Pattern]:
    r"""Read patterns from a file, such as another program's output.

    Parameters
    ----------
    path : str or path
        JSON of the form ``{"biclusters": [{"genes": [...], "samples": [...]}]}``, or gene sets as
        GMT or a long table.
    conditions : iterable of str, optional
        The conditions to give each gene set. Biclusters in JSON have their own.

    Returns
    -------
    list of Pattern
        The patterns in the file's order. A gene set's name is in the note `name`.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("modules.gmt").write_text("repair\t\tBRCA1\tRAD51\n")
    >>> bq.read_patterns("modules.gmt", conditions=["wt", "ko", "treated"])
    [Pattern(2 genes x 3 conditions)]
    """
    if not plain_name(Path(path)).endswith(".json"):
        return _of_sets(read_gene_sets(path), list(conditions))
    with open_text(Path(path)) as text:
        try:
            found = _Truth.model_validate_json(text.read()).biclusters
        except ValidationError as error:
            raise InputError(
                f"{error.errors()[0]['msg']}. The form is "
                '{"biclusters": [{"genes": [...], "samples": [...]}]}.'
            ) from None
    return [Pattern(bicluster.genes, bicluster.samples) for bicluster in found]


def _of_sets(sets: GeneSets, conditions: list[str]) -> list[Pattern]:
    return [Pattern(dict.fromkeys(g), conditions, notes={"name": n}) for n, g in sets.items()]
