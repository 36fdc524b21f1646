"""An expression matrix with what is known about its genes and conditions."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from biquarry.model.arrays import Floats, Ints, Mask
from biquarry.model.errors import InputError, NotApplicable, examples, suggestion
from biquarry.model.pattern_set import PatternSet
from biquarry.model.text import as_html, data_facts

GeneSets = Mapping[str, Sequence[str]]
ID_IN_FILE = "id_in_file"  # the column that holds ids without the #2 of a repeat


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A read-only genes x conditions matrix, with NaN for missing values."""

    values: Floats
    genes: pd.Index
    conditions: pd.Index
    gene_info: pd.DataFrame = field(default_factory=pd.DataFrame)
    condition_info: pd.DataFrame = field(default_factory=pd.DataFrame)
    label: str | None = None
    """The column of `condition_info` that holds each sample's class."""
    categories: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The categorical rows, by id. Their values are positions in these lists."""
    ordered: bool = False
    """Whether the order of the conditions means something, as in a time series."""
    truth: PatternSet | None = None
    gene_sets: GeneSets | None = None
    """Gene sets that come with the data, for evaluators that are given none."""
    origin: Mapping[str, Any] = field(default_factory=dict)
    """How to get this data again: a path and reading options, or a source and a seed."""
    notes: Sequence[str] = ()
    """What reading found worth telling."""
    raw: "Dataset | None" = None
    """For prepared data, what it was prepared from."""

    def __post_init__(self) -> None:
        genes, conditions = _ids(self.genes, "gene"), _ids(self.conditions, "condition")
        values = np.asarray(self.values, np.float64, order="C")
        if values.shape != (len(genes), len(conditions)):
            raise InputError(
                f"The values have the shape {values.shape}, but there are {len(genes)} gene ids "
                f"and {len(conditions)} condition ids. Genes go in rows."
            )
        if values.flags.writeable and np.may_share_memory(values, self.values):
            values = values.copy()
        values.flags.writeable = False
        if np.isinf(values).any():
            row, column = np.argwhere(np.isinf(values))[0]
            raise InputError(
                f"Gene {genes[row]!r} is infinite in {conditions[column]!r}, as the log of zero "
                "would be. Make the cell a number or missing."
            )
        if self.label is not None:
            self.sample_column(self.label)
        vars(self).update(
            values=values,
            genes=genes,
            conditions=conditions,
            gene_info=self.gene_info.reindex(genes),
            condition_info=self.condition_info.reindex(conditions),
        )

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, **options: Any) -> "Dataset":
        """Data from a DataFrame with genes in rows. It takes the options of `biquarry.read`."""
        from biquarry.io.reading.frames import from_frame

        return from_frame(frame, options)

    @classmethod
    def from_anndata(cls, adata: Any, **options: Any) -> "Dataset":
        """Data from an AnnData, whose `var` and `obs` become `gene_info` and `condition_info`."""
        from biquarry.io.reading.frames import from_anndata

        return from_anndata(adata, options)

    @property
    def labels(self) -> pd.Series:
        """Each sample's class, missing where unknown. Raises NotApplicable if there are none."""
        if self.label is None:
            raise NotApplicable("The data have no labels: give --samples SHEET --label COLUMN.")
        return self.condition_info[self.label]

    def sample_column(self, name: str) -> pd.Series:
        """A column of `condition_info` that the user has named."""
        if name not in self.condition_info:
            known = suggestion(name, self.condition_info.columns)
            raise InputError(f"The samples have no column {name!r}; is --samples given? {known}")
        return self.condition_info[name]

    def gene_ids(self, column: str | None = None) -> pd.Index:
        """Each row's id as in the file, where it may repeat, or as in a column of `gene_info`."""
        if column is None and ID_IN_FILE not in self.gene_info:
            return self.genes
        if (column := column or ID_IN_FILE) not in self.gene_info:
            known = self.gene_info.columns
            raise InputError(f"The genes have no column {column!r}. {suggestion(column, known)}")
        return pd.Index(self.gene_info[column].convert_dtypes().astype("string")).astype(object)

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the ids and values, whatever form they were read from."""
        categories = {gene: list(names) for gene, names in self.categories.items()}
        ids = json.dumps([self.genes.tolist(), self.conditions.tolist(), categories])
        digest = hashlib.sha256(ids.encode())
        digest.update(self.values.data)
        return digest.hexdigest()

    def to_frame(self) -> pd.DataFrame:
        """A copy of the values, with genes in rows."""
        return pd.DataFrame(self.values, self.genes, self.conditions, copy=True)

    def with_values(self, values: Floats) -> Self:
        """The same genes and conditions with new values, which it takes over without a copy."""
        values.flags.writeable = False
        return replace(self, values=values, origin={})

    def take(
        self, rows: Ints | Mask | slice = slice(None), columns: Ints | Mask | slice = slice(None)
    ) -> Self:
        """Some of the genes and conditions, by position or mask."""
        values, genes = self.values[rows][:, columns], self.genes[rows]
        values.flags.writeable = False
        return replace(
            self,
            values=values,
            genes=genes,
            conditions=self.conditions[columns],
            categories={gene: names for gene, names in self.categories.items() if gene in genes},
            origin={},
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.values.flags.writeable = False  # unpickling would allow writes

    def __repr__(self) -> str:
        (_, matrix), *others = data_facts(self)
        return "\n".join([f"Dataset({matrix})", *(f"{topic}: {fact}" for topic, fact in others)])

    def _repr_html_(self) -> str:
        return as_html(repr(self).split("\n"), self.take(slice(5), slice(8)).to_frame())


def _ids(ids: Any, what: str) -> pd.Index:
    index: pd.Index = pd.Index(ids)
    if index.inferred_type != "string":
        index = pd.Index([str(name) for name in index], dtype=str)
    if not index.is_unique:
        raise InputError(f"These {what} ids are repeated: {examples(index[index.duplicated()])}.")
    return index if index.name == what else index.rename(what)
