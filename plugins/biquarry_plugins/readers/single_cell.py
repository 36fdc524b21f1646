"""AnnData files and Cell Ranger folders."""

import warnings
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pandas as pd

from biquarry import InputError, Matrix, Reader, ReadOptions, matrix_of_anndata, open_text


class H5ad(Reader):
    """An AnnData file (.h5ad): `X`, or a layer. Needs the extra `anndata`."""

    name = "h5ad"
    suffixes = (".h5ad",)

    def read(self, path: Path, options: ReadOptions) -> Matrix:
        try:
            import anndata
        except ImportError:
            raise InputError("Reading it needs another package: pip install anndata") from None
        import h5py

        # The warnings concern parts that are not read here.
        with warnings.catch_warnings(action="ignore"), h5py.File(path) as file:
            is_recent = "encoding-type" in file.attrs  # written by anndata 0.8 or later
            adata = _unloaded(file) if is_recent else anndata.read_h5ad(path)
            return matrix_of_anndata(adata, options)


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

    def recognises(self, path: Path) -> bool:
        return path.is_dir() or super().recognises(path)

    def read(self, path: Path, options: ReadOptions) -> Matrix:
        from scipy import io, sparse

        matrix = _only(path, "", "*matrix.mtx*") if path.is_dir() else path
        prefix = matrix.name.partition("matrix.mtx")[0] if "matrix.mtx" in matrix.name else ""
        try:
            options.check_entries(io.mminfo(matrix)[2])
            counts: Any = io.mmread(matrix)
        except InputError:
            raise
        except ValueError as error:
            raise InputError(f"It is no Matrix Market file: {error}") from None
        genes = _table(_only(matrix.parent, prefix, "features.tsv*", "genes.tsv*"))
        cells = _table(_only(matrix.parent, prefix, "barcodes.tsv*"))
        if counts.shape != (len(genes), len(cells)):
            raise InputError(
                f"The matrix is {counts.shape[0]:,} x {counts.shape[1]:,}, and there are "
                f"{len(genes):,} features and {len(cells):,} barcodes."
            )
        genes = genes.rename(columns={1: "symbol", 2: "feature_type"}).rename(columns=str)
        return _gene_expression(sparse.csc_array(counts), genes, cells[[]])


class TenXHdf5(Reader):
    """Cell Ranger's HDF5 file (.h5), from its version 3 on. Needs the extra `anndata`."""

    name = "10x-h5"
    suffixes = (".h5",)

    def read(self, path: Path, options: ReadOptions) -> Matrix:
        from scipy.sparse import csc_array

        try:
            import h5py
        except ImportError:
            raise InputError("Reading it needs another package: pip install h5py") from None
        try:
            with h5py.File(path) as file:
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
        return _gene_expression(counts, genes, cells)


def _gene_expression(counts: Any, genes: pd.DataFrame, cells: pd.DataFrame) -> Matrix:
    kinds = genes.get("feature_type", pd.Series("", genes.index))
    other = (kinds != "Gene Expression").to_numpy() & (kinds == "Gene Expression").any()
    notes = []
    if other.any():
        notes.append(f"Left out {other.sum():,} features that are not gene expression.")
    return Matrix(counts[~other], genes[~other], cells, notes=notes)


def _only(folder: Path, prefix: str, *patterns: str) -> Path:
    found = [
        f
        for f in folder.iterdir()
        if f.name.startswith(prefix)
        and any(Path(f.name.removeprefix(prefix)).match(p) for p in patterns)
    ]
    if len(found) != 1:
        raise InputError(
            f"A folder is read as 10x output, which needs one file like {patterns[0]}. "
            f"This has {len(found)}."
        )
    return found[0]


def _table(path: Path) -> pd.DataFrame:
    with open_text(path) as text:
        rows = [[field.strip() for field in line.split("\t")] for line in text if line.strip()]
    return pd.DataFrame(rows).set_index(0) if rows else pd.DataFrame()
