"""Converting AnnData objects, whose values may be in memory, in a file or on a Dask cluster."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from biquarry.io.reading.assemble import assemble
from biquarry.model.arrays import Ints
from biquarry.model.dataset import Dataset
from biquarry.model.dense import frozen, storage_of
from biquarry.model.errors import InputError, examples, suggestion
from biquarry.model.sparse import Sparse, canonical
from biquarry.model.storage import Storage
from biquarry.model.table import Matrix
from biquarry.plugin.options import FORMAT_OPTIONS, TABLE_OPTIONS, ReadOptions

MOST_LOADED = 150_000_000  # stored values, about 1.2 GB; more are left where they are


def from_anndata(adata: Any, options: Mapping[str, Any]) -> Dataset:
    """The Dataset in an AnnData, with `var` and `obs` as its gene and sample tables."""

    def read(parsed: ReadOptions) -> Matrix:
        parsed.refuse({*FORMAT_OPTIONS, *TABLE_OPTIONS} - {"layer"})
        return matrix_of_anndata(adata, parsed)

    return assemble(read, options)


def matrix_of_anndata(adata: Any, options: ReadOptions) -> Matrix:
    """Convert an AnnData to a Matrix, for a reader plugin to return.

    Parameters
    ----------
    adata : AnnData
        Cells or samples in rows, and genes in columns.
    options : ReadOptions
        Its `layer` names a layer, or `raw`, to take instead of `X`.

    Returns
    -------
    Matrix
        The values with genes in rows, and copies of `var` and `obs`.

    Examples
    --------
    >>> from anndata import AnnData
    >>> bq.matrix_of_anndata(AnnData(np.ones((2, 3))), bq.ReadOptions()).values.shape
    (3, 2)
    """
    layers = [name for name in adata.layers if name is not None]  # anndata lists X as None
    if adata.raw is not None:
        layers.append(".raw" if "raw" in layers else "raw")
    if options.layer is not None and options.layer not in layers:
        raise InputError(
            f"There is no layer {options.layer!r}. {suggestion(options.layer, layers)}"
        )
    is_layer = options.layer is not None and options.layer in adata.layers
    holder = adata if is_layer or options.layer is None else adata.raw
    stored = adata.layers[options.layer] if is_layer else holder.X
    if stored is None:
        raise InputError(f"It has no X. Name a layer with --layer: {examples(layers)}.")
    values, notes = _storage(stored, options), list[str]()
    if options.layer == "raw" and ".raw" in layers:
        notes.append("Took the layer 'raw'. For the AnnData's own .raw, give --layer .raw.")
    if options.layer is None and layers and values.extent[0] < 0:
        notes.append(
            "X has negative values. If they are scaled counts of single cells, name the counts "
            f"with --layer (the option layer): {examples(layers)}."
        )
    return Matrix(values, holder.var.copy(), adata.obs.copy(), notes=notes)


def _storage(stored: Any, options: ReadOptions) -> Storage:
    """Genes x samples, from samples x genes in any of the forms that an AnnData holds."""
    n_samples, n_genes = stored.shape
    if hasattr(stored, "compute"):
        if n_samples * n_genes > MOST_LOADED:
            source = partial(_computed, stored.copy())  # which copies only the graph of tasks
            return Sparse(source, (n_genes, n_samples), stored.chunksize[0])
        stored = stored.compute()
    if getattr(stored, "format", None) not in ("csr", "csc"):
        options.check_size(n_genes, n_samples)
        return storage_of(frozen(np.array(stored[:].T, float, order="C")))
    if not hasattr(stored, "group"):
        options.check_entries(stored.nnz)
        return storage_of(stored.T)
    group, n_stored = stored.group, max(stored.group["data"].size, *stored.shape)
    if "max_cells" in options.model_fields_set:
        options.check_entries(n_stored)
    is_on_disk = hasattr(group, "file") and group.file.driver != "fileobj"
    if n_stored > MOST_LOADED and stored.format == "csr" and is_on_disk:
        path = Path(group.file.filename).absolute()
        return Sparse(_InFile(path, group.name, _version(path)), (n_genes, n_samples))
    options.check_entries(n_stored)
    return storage_of(frozen(canonical(stored.to_memory()).T))


def _computed(array: Any, samples: Ints | slice) -> Any:
    chunk = array[samples].compute()
    return canonical(chunk.astype(np.promote_types(chunk.dtype, np.float32), copy=False))


@dataclass(frozen=True)
class _InFile:
    """Reads samples from an HDF5 file, which is not kept open."""

    path: Path
    group: str
    version: tuple[int, int] | None

    def __call__(self, samples: Ints | slice) -> Any:
        import h5py
        from anndata.io import sparse_dataset

        if _version(self.path) != self.version:
            raise InputError(f"{self.path} has changed or moved since it was read. Read it again.")
        with h5py.File(self.path) as file:
            return canonical(sparse_dataset(file[self.group])[samples])


def _version(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else None
