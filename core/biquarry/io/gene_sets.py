"""Named sets of genes."""

from pathlib import Path

from biquarry.io.text import open_text
from biquarry.model.dataset import GeneSets


def read_gene_sets(path: Path) -> GeneSets:
    """A GMT file: on each line a name, a description and the genes."""
    with open_text(path) as text:
        lines = [line.rstrip("\n").split("\t") for line in text]
    return {fields[0]: fields[2:] for fields in lines if len(fields) > 2}
