"""AnnData files and Cell Ranger folders."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from os.path import commonprefix
from pathlib import Path
from tempfile import NamedTemporaryFile
from types import SimpleNamespace
from typing import Any

import pandas as pd
import pyarrow as pa

from biquarry import InputError, Matrix, Reader, ReadOptions, matrix_of_anndata, open_text

_MATRIX = r"\.mtx(\.\w+)?$"
_ENTRY_BYTES = 12  # a value and its place


class H5ad(Reader):
    """An AnnData file (.h5ad): `X`, or a layer. Needs the extra `anndata`."""

    name = "h5ad"
    suffixes = (".h5ad",)
    takes = ("layer",)

    def read(self, path: Path, options: ReadOptions) -> Matrix:
        try:
            import anndata
        except ImportError:
            raise InputError("Reading it needs another package: pip install anndata") from None

        # The warnings concern parts that are not read here.
        with warnings.catch_warnings(action="ignore"), _opened(path, options) as (file, name):
            is_recent = "encoding-type" in file.attrs  # written by anndata 0.8 or later
            adata = _unloaded(file) if is_recent else anndata.read_h5ad(name)
            return matrix_of_anndata(adata, options)


@contextmanager
def _opened(path: Path, options: ReadOptions) -> Iterator[tuple[Any, Path]]:
    """An HDF5 file and its path. A compressed one is unpacked to a temporary file first."""
    try:
        import h5py
    except ImportError:
        raise InputError("Reading it needs another package: pip install h5py") from None
    if path.suffix not in (".gz", ".bz2", ".zst"):
        with h5py.File(path) as file:
            yield file, path
        return
    with pa.input_stream(path) as packed, NamedTemporaryFile() as copy:
        while block := packed.read(2**22):
            options.check_entries(copy.tell() // _ENTRY_BYTES - 2**20)
            copy.write(block)
        copy.flush()
        with h5py.File(copy) as file:
            yield file, Path(copy.name)


def _unloaded(group: Any) -> SimpleNamespace:
    """An AnnData's parts, with the matrices left in the file. Its backed mode loads the layers."""
    from anndata.io import read_elem, sparse_dataset

    def matrix(stored: Any) -> Any:
        return sparse_dataset(stored) if hasattr(stored, "keys") else stored

    return SimpleNamespace(
        X=matrix(group.get("X")),
        layers={name: matrix(layer) for name, layer in group.get("layers", {}).items()},
        raw=_unloaded(group["raw"]) if hasattr(group.get("raw"), "keys") else None,
        **{name: read_elem(group[name]) for name in ("obs", "var") if name in group},
    )


class TenX(Reader):
    """A Cell Ranger folder, or its matrix.mtx, with the features and barcodes beside it."""

    name = "10x"
    suffixes = (".mtx",)
    takes = ()

    def recognises(self, path: Path) -> bool:
        files = path.iterdir() if path.is_dir() else [path]
        return any(Reader.recognises(self, file) for file in files)

    def read(self, path: Path, options: ReadOptions) -> Matrix:
        from scipy import io, sparse

        matrix = _only(path, _MATRIX) if path.is_dir() else path
        try:
            options.check_entries(io.mminfo(matrix)[2])
            counts: Any = io.mmread(matrix, spmatrix=False)
        except InputError:
            raise
        except ValueError as error:
            raise InputError(f"It is no Matrix Market file: {error}") from None
        genes = _table(_only(matrix.parent, r"(features|genes)\.(tsv|txt)", matrix.name))
        cells = _table(_only(matrix.parent, r"barcodes\.(tsv|txt)", matrix.name))
        if counts.shape != (len(genes), len(cells)):
            raise InputError(
                f"The matrix is {counts.shape[0]:,} x {counts.shape[1]:,}, and there are "
                f"{len(genes):,} features and {len(cells):,} barcodes."
            )
        genes = genes.rename(columns={1: "symbol", 2: "feature_type"}).rename(columns=str)
        return Matrix(sparse.csc_array(counts), genes, cells[[]])


class TenXHdf5(Reader):
    """Cell Ranger's HDF5 file (.h5), from its version 3 on. Needs the extra `anndata`."""

    name = "10x-h5"
    suffixes = (".h5",)
    takes = ()

    def read(self, path: Path, options: ReadOptions) -> Matrix:
        from scipy.sparse import csc_array

        try:
            with _opened(path, options) as (file, _):
                matrix, features = file["matrix"], file["matrix/features"]
                options.check_entries(matrix["data"].size)
                arrays = matrix["data"][:], matrix["indices"][:], matrix["indptr"][:]
                counts = csc_array(arrays, tuple(matrix["shape"]))
                counts.check_format()
                ids, symbols, kinds = (
                    features[k].asstr()[:] for k in ("id", "name", "feature_type")
                )
                cells = pd.DataFrame(index=matrix["barcodes"].asstr()[:])
        except InputError:
            raise
        except (KeyError, OSError, ValueError) as error:
            raise InputError(f"It is no matrix of Cell Ranger 3 or later: {error}") from None
        genes = pd.DataFrame({"symbol": symbols, "feature_type": kinds}, ids)
        return Matrix(counts, genes, cells)


def _only(folder: Path, pattern: str, like: str = "") -> Path:
    """The one file of such a name. Of several, it is the one whose name starts most like `like`."""
    found = [file for file in folder.iterdir() if re.search(pattern, file.name, re.IGNORECASE)]
    shared = [len(commonprefix([file.name, like])) for file in found]
    best = [file for file, length in zip(found, shared, strict=True) if length == max(shared)]
    if len(best) != 1:
        raise InputError(
            f"10x output needs one file whose name matches {pattern}, and this has {len(best)}."
            + " Name the .mtx file to read." * (len(best) > 1 and not like)
        )
    return best[0]


def _table(path: Path) -> pd.DataFrame:
    with open_text(path) as text:
        rows = [[field.strip() for field in line.split("\t")] for line in text if line.strip()]
    return pd.DataFrame(rows).set_index(0) if rows else pd.DataFrame()
