"""The whole matrix, in memory or on disk."""

import shutil
import tempfile
from functools import partial

import numpy as np

from biquarry import InputError, Run
from biquarry.kit import Correlator, Floats
from biquarry_plugins.correlation.tiles import Tile, each_tile

_MEMORY_SHARE = 0.5  # of what is free


def whole_matrix(correlator: Correlator, vectors: Floats, on_disk: bool | None, run: Run) -> Floats:
    """Fill the matrix tile by tile. By default it is on disk if memory is short."""
    matrix = _empty_matrix(len(vectors), on_disk)
    place = partial(_place, matrix)
    # Threads place their own tiles, and a cluster sends them back.
    for tile in each_tile(correlator, vectors, Tile._make if run.scheduler else place, run):
        if tile is not None:
            place(tile)
    return matrix


def _place(matrix: Floats, tile: Tile) -> Tile | None:
    matrix[tile.rows, tile.columns], matrix[tile.columns, tile.rows] = tile.values, tile.values.T
    return None


def _empty_matrix(size: int, on_disk: bool | None) -> Floats:
    import psutil

    n_bytes, folder = 8 * size**2, tempfile.gettempdir()
    if on_disk is None:
        on_disk = n_bytes > _MEMORY_SHARE * psutil.virtual_memory().available
    if not on_disk:
        return np.empty((size, size))
    if n_bytes > shutil.disk_usage(folder).free:
        raise InputError(
            f"A matrix of {size:,} x {size:,} takes {n_bytes / 1e9:,.0f} GB, which fit neither in "
            f"memory nor in {folder}. Ask for edges with -p top=10 or -p threshold=0.8, use "
            "--top-genes, or set TMPDIR to a larger disk."
        )
    with tempfile.TemporaryFile() as file:  # it lasts as long as it is mapped
        return np.memmap(file, float, "w+", shape=(size, size))
