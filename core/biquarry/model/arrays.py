"""The two layouts of many sets in flat arrays: ragged lists, and rows of bits."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]
Bits = NDArray[np.uint64]


def offsets_of(lengths: ArrayLike) -> Ints:
    """Where each list starts in a flat array, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def gather(offsets: Ints, chosen: Ints) -> Ints:
    """The flat positions of the entries of the `chosen` lists, list after list."""
    lengths = offsets[chosen + 1] - offsets[chosen]
    starts = offsets_of(lengths)
    positions: Ints = np.repeat(offsets[chosen] - starts[:-1], lengths) + np.arange(starts[-1])
    return positions


def n_words(n_bits: int) -> int:
    """The 64-bit words that hold `n_bits`."""
    return -(-n_bits // 64)


def pack(flags: ArrayLike) -> Bits:
    """Boolean rows as 64-bit words: column c is bit c % 64 of word c // 64."""
    mask = np.asarray(flags)
    n_columns = mask.shape[-1]
    padded = np.zeros((*mask.shape[:-1], 8 * n_words(n_columns)), np.uint8)
    padded[..., : -(-n_columns // 8)] = np.packbits(mask, axis=-1, bitorder="little")
    return padded.view(np.uint64)


def unpack(bits: Bits, n_columns: int) -> Mask:
    """The inverse of `pack`."""
    as_bytes = np.ascontiguousarray(bits).view(np.uint8)
    return np.unpackbits(as_bytes, axis=-1, count=n_columns, bitorder="little").view(np.bool_)


def count_bits(bits: Bits) -> Ints:
    """The number of set bits in each row."""
    counts: Ints = np.bitwise_count(bits).sum(axis=-1, dtype=np.int64)
    return counts
