"""An expression matrix with what is known about its genes and conditions."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from biquarry.model import upward
from biquarry.model.arrays import Floats, Ints
from biquarry.model.dense import frozen, storage_of
from biquarry.model.design import strata_of
from biquarry.model.errors import InputError, NotApplicable, examples, suggestion
from biquarry.model.gene_map import GeneMap, best_map, symbols_of
from biquarry.model.pattern_set import PatternSet
from biquarry.model.sparse import Sparse
from biquarry.model.storage import MAX_DENSE_ENTRIES, Selection, Storage
from biquarry.model.text import as_html

GeneSets = Mapping[str, Sequence[str]]
ID_IN_FILE = "id_in_file"  # the column that holds ids without the #2 of a repeat
_ENTRIES_AT_ONCE = 2**22


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Dataset:
    """A read-only genes x conditions matrix, dense or sparse, with NaN for missing values.

    Parameters
    ----------
    values : array_like or SciPy sparse matrix
        Genes in rows. They are kept in `matrix`, a `Storage`.
    genes, conditions : sequence of str
        Distinct ids.
    gene_info, condition_info : DataFrame, optional
        The gene table and the sample sheet, indexed by id.
    label : str, optional
        The column of `condition_info` that holds each sample's class.
    categories : mapping, optional
        The categorical rows, by id. Their values are positions in these lists.
    ordered : bool
        Whether the order of the conditions means something, as in a time series.
    truth : PatternSet, optional
        The known patterns.
    gene_sets : mapping, optional
        Gene sets that come with the data, for evaluators that are given none.
    origin : mapping, optional
        How to get these data again: a path and reading options, or a source and a seed.
    notes : sequence of str
        What reading found worth telling.
    raw : Dataset, optional
        For prepared data, what they were prepared from.
    design : DataFrame, optional
        The columns that `adjust_for` named, as categories or doubles. Every plugin sees these,
        even one that may not see the labels.
    scale : str, optional
        For `raw`, what its values were taken for: "counts", "intensities", "log values",
        "log ratios" or "discrete values".

    Examples
    --------
    >>> data = bq.Dataset([[1, 2], [3, np.nan]], ["TP53", "MYC"], ["before", "after"])
    >>> data.take(columns=[0]).to_frame()["before"].to_dict()
    {'TP53': 1.0, 'MYC': 3.0}
    """

    matrix: Storage
    genes: pd.Index
    conditions: pd.Index
    gene_info: pd.DataFrame
    condition_info: pd.DataFrame
    label: str | None
    categories: Mapping[str, Sequence[str]]
    ordered: bool
    truth: PatternSet | None
    gene_sets: GeneSets | None
    origin: Mapping[str, Any]
    notes: Sequence[str]
    raw: Dataset | None
    design: pd.DataFrame
    scale: str | None

    def __init__(
        self,
        values: Any = None,
        genes: Any = (),
        conditions: Any = (),
        gene_info: pd.DataFrame | None = None,
        condition_info: pd.DataFrame | None = None,
        label: str | None = None,
        categories: Mapping[str, Sequence[str]] | None = None,
        ordered: bool = False,
        truth: PatternSet | None = None,
        gene_sets: GeneSets | None = None,
        origin: Mapping[str, Any] | None = None,
        notes: Sequence[str] = (),
        raw: Dataset | None = None,
        design: pd.DataFrame | None = None,
        scale: str | None = None,
        matrix: Storage | None = None,  # how dataclasses.replace passes unchanged values
    ) -> None:
        genes, conditions = _ids(genes, "gene"), _ids(conditions, "condition")
        vars(self).update(
            matrix=storage_of(matrix if values is None else values),
            genes=genes,
            conditions=conditions,
            gene_info=_aligned(gene_info, genes),
            condition_info=_aligned(condition_info, conditions),
            label=label,
            categories=categories or {},
            ordered=ordered,
            truth=truth,
            gene_sets=gene_sets,
            origin=origin or {},
            notes=notes,
            raw=raw,
            design=_aligned(design, conditions),
            scale=scale,
        )
        if self.matrix.shape != (len(genes), len(conditions)):
            raise InputError(
                f"The values have the shape {self.matrix.shape}, but there are {len(genes)} gene "
                f"ids and {len(conditions)} condition ids. Genes go in rows."
            )
        if values is not None and np.isinf(self.matrix.extent).any():
            with np.errstate(all="ignore"):
                row = int(np.argmin(np.isfinite(self.matrix.sums("gene"))))
            column = int(np.argmax(np.isinf(self.matrix.rows(slice(row, row + 1)))))
            raise InputError(
                f"Gene {genes[row]!r} is infinite in {conditions[column]!r}, as the log of zero "
                "would be. Make the value a number or missing."
            )
        if label is not None:
            self.sample_column(label)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, **options: Any) -> Dataset:
        """Data from a DataFrame with genes in rows.

        Parameters
        ----------
        frame : DataFrame
            Its index holds the gene ids.
        **options
            Those of `biquarry.read`.

        Returns
        -------
        Dataset

        Examples
        --------
        >>> bq.Dataset.from_frame(pd.DataFrame({"x": [1.5], "y": [2.5]}, ["TP53"])).values
        array([[1.5, 2.5]])
        """
        data: Dataset = upward.methods().from_frame(frame, options)
        return data

    @classmethod
    def from_anndata(cls, adata: Any, **options: Any) -> Dataset:
        """Data from an AnnData, whose `var` and `obs` become `gene_info` and `condition_info`.

        Parameters
        ----------
        adata : AnnData
            Cells or samples in rows.
        **options
            Those of `biquarry.read`, such as `layer`.

        Returns
        -------
        Dataset
        """
        data: Dataset = upward.methods().from_anndata(adata, options)
        return data

    @property
    def values(self) -> Floats:
        """The values as a read-only dense array. Sparse ones are refused if they are too many."""
        return self.matrix.dense

    @property
    def is_sparse(self) -> bool:
        """Whether only the nonzero values are stored."""
        return isinstance(self.matrix, Sparse)

    @property
    def labels(self) -> pd.Series:
        """Each sample's class, missing where unknown. Raises NotApplicable if there are none."""
        if self.label is None:
            raise NotApplicable("The data have no labels: give --samples SHEET --label COLUMN.")
        return self.condition_info[self.label]

    @property
    def strata(self) -> Ints:
        """Each sample's combination of the design's groups. A permutation stays within these."""
        return strata_of(self.design)

    @property
    def symbols(self) -> pd.Series | None:
        """Each gene's name for people, if the gene table has a column of symbols or names."""
        return symbols_of(self.gene_info)

    def sample_column(self, name: str) -> pd.Series:
        """One column of the sample sheet.

        Parameters
        ----------
        name : str
            A column of `condition_info`.

        Returns
        -------
        Series
            Indexed by condition.

        Raises
        ------
        InputError
            If there is no such column. The message suggests others.
        """
        if name not in self.condition_info:
            known = suggestion(name, self.condition_info.columns)
            raise InputError(f"The samples have no column {name!r}; is --samples given? {known}")
        return self.condition_info[name]

    def gene_map(self, column: str | None = None, known: Iterable[str] = ()) -> GeneMap:
        """The rows' ids, for matching them with gene sets or a network.

        Parameters
        ----------
        column : str, optional
            A column of `gene_info`. By default, the ids as in the file, where they may repeat.
        known : iterable of str, optional
            A resource's ids. The rows' ids are then spelt like these, as by `GeneMap.matched`.
            Without `column`, a column of ids is used if it matches clearly more rows.

        Returns
        -------
        GeneMap
        """
        wanted = pd.Index(list(known), dtype=object).unique()
        if column is None:
            ids = pd.Index(self.gene_info.get(ID_IN_FILE, self.genes), dtype=object)
            own = GeneMap(np.arange(len(ids)), ids, len(ids))
            return best_map(own, self.gene_info, wanted) if len(wanted) else own
        if column not in self.gene_info:
            others = self.gene_info.columns
            raise InputError(f"The genes have no column {column!r}. {suggestion(column, others)}")
        return GeneMap.of_lists(self.gene_info[column]).matched(wanted)

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the ids and values, whatever form they were read from."""
        categories = {gene: list(names) for gene, names in self.categories.items()}
        ids = json.dumps([self.genes.tolist(), self.conditions.tolist(), categories])
        digest = hashlib.sha256(ids.encode())
        if isinstance(self.matrix, Sparse) and np.prod(self.matrix.shape) > MAX_DENSE_ENTRIES:
            digest.update(self.matrix.digest)  # it has no dense form that it must agree with
            return digest.hexdigest()
        values = self.matrix.sparse if self.is_sparse else self.values
        step = _ENTRIES_AT_ONCE // max(len(self.conditions), 1) + 1
        for first in range(0, len(self.genes), step):
            rows: Any = values[first : first + step]
            digest.update((rows.astype(float).toarray() if self.is_sparse else rows).data)
        return digest.hexdigest()

    def to_frame(self) -> pd.DataFrame:
        """A dense copy of the values, with genes in rows."""
        return pd.DataFrame(self.values, self.genes, self.conditions, copy=True)

    def values_of(self, genes: pd.Index, owner: str) -> Floats:
        """The values of the genes on which a model was fitted, with NaN for those that are absent.

        Parameters
        ----------
        genes : Index
            Their ids.
        owner : str
            The model, as the message names it if most of them are absent.

        Returns
        -------
        array of float
            `genes` x conditions.
        """
        rows = self.genes.get_indexer(genes)
        if len(absent := genes[rows < 0]) > len(genes) / 2:
            raise InputError(f"The samples lack most genes of {owner}: {examples(absent)}.")
        values = np.full((len(genes), len(self.conditions)), np.nan)
        values[rows >= 0] = self.matrix.rows(rows[rows >= 0])
        return values

    def with_values(self, values: Any) -> Self:
        """The same genes and conditions with new values.

        Parameters
        ----------
        values : array_like or SciPy sparse matrix
            Genes x conditions. An array is made read-only, so that it need not be copied.

        Returns
        -------
        Dataset
            It keeps the annotations, but has no `origin`.
        """
        return self._changed(values=frozen(values))

    def take(self, rows: Selection = slice(None), columns: Selection = slice(None)) -> Self:
        """Some of the genes and conditions.

        Parameters
        ----------
        rows, columns : array_like or slice
            Positions, or a Boolean mask. By default, all.

        Returns
        -------
        Dataset
        """
        genes = self.genes[rows]
        return self._changed(
            matrix=self.matrix.take(rows, columns),
            genes=genes,
            conditions=self.conditions[columns],
            categories={gene: names for gene, names in self.categories.items() if gene in genes},
        )

    def facts(self) -> Iterator[tuple[str, str]]:
        """What the data hold, as pairs of a topic and a line of text."""
        yield "Matrix", self._matrix_facts()
        yield "Genes", examples(self.genes)
        yield "Conditions", examples(self.conditions, 8) + " (in order)" * self.ordered
        for topic, names in (
            ("Gene columns", self.gene_info.columns),
            ("Sample columns", self.condition_info.columns),
            ("Categorical", list(self.categories)),
        ):
            if len(names):
                yield topic, examples(names, 20)
        if self.label:
            counts = self.labels.fillna("unlabelled").value_counts().items()
            yield "Labels", f"{self.label}: {examples((f'{n} x {c}' for c, n in counts), 10)}"
        if self.truth is not None:
            yield "Truth", f"{len(self.truth):,} patterns"
        yield from (("Note", note) for note in self.notes)

    def _matrix_facts(self) -> str:
        shape = f"{len(self.genes):,} genes x {len(self.conditions):,} conditions"
        (lowest, highest), size = self.matrix.extent, len(self.genes) * len(self.conditions)
        if np.isnan(lowest):
            return f"{shape}, with no values"
        extent = f"{shape}, from {lowest:.6g} to {highest:.6g}"
        if self.is_sparse:
            return (
                f"{extent}, sparse with {self.matrix.n_positive('gene').sum() / size:.2%} above 0"
            )
        return f"{extent}, {1 - self.matrix.n_observed('gene').sum() / size:.2%} missing"

    def _changed(self, **changes: Any) -> Self:
        """A copy whose values no longer are those that its origin gives."""
        return replace(self, origin={}, **changes)

    def __repr__(self) -> str:
        (_, matrix), *others = self.facts()
        return "\n".join([f"Dataset({matrix})", *(f"{topic}: {fact}" for topic, fact in others)])

    def _repr_html_(self) -> str:
        return as_html(repr(self).split("\n"), self.take(slice(5), slice(8)).to_frame())


def _aligned(table: pd.DataFrame | None, ids: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(index=ids) if table is None else table.reindex(ids)


def _ids(ids: Any, what: str) -> pd.Index:
    index: pd.Index = pd.Index(ids)
    if index.inferred_type != "string":
        index = pd.Index([str(name) for name in index], dtype=str)
    if not index.is_unique:
        raise InputError(f"These {what} ids are repeated: {examples(index[index.duplicated()])}.")
    return index if index.name == what else index.rename(what)
