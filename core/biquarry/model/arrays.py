"""Array types, and two compact ways to store many sets: concatenated lists, and bit sets."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
"""An array of floating-point numbers."""
Ints = NDArray[np.signedinteger[Any]]
"""An array of signed integers, such as positions."""
Mask = NDArray[np.bool_]
"""An array of True and False."""
Bits = NDArray[np.uint64]
"""Sets as rows of 64-bit words, as `pack` gives them."""


def offsets_of(lengths: ArrayLike) -> Ints:
    """Find where each of several lists starts once they are concatenated.

    Parameters
    ----------
    lengths : array_like of int
        The length of each list.

    Returns
    -------
    ndarray of int
        One more offset than there are lists. List i is ``flat[offsets[i]:offsets[i + 1]]``.

    Examples
    --------
    >>> bq.kit.offsets_of([2, 0, 3]).tolist()
    [0, 2, 2, 5]
    """
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def gather(offsets: Ints, chosen: Ints) -> Ints:
    """Find the positions of some lists' items in the concatenation of all lists.

    Parameters
    ----------
    offsets : ndarray of int
        Where each list starts, as from `offsets_of`.
    chosen : ndarray of int
        The numbers of the lists to take.

    Returns
    -------
    ndarray of int
        The positions, list after list in the order of `chosen`.

    Examples
    --------
    >>> bq.kit.gather(np.array([0, 2, 2, 5]), np.array([2, 0])).tolist()
    [2, 3, 4, 0, 1]
    """
    lengths = offsets[chosen + 1] - offsets[chosen]
    starts = offsets_of(lengths)
    positions: Ints = np.repeat(offsets[chosen] - starts[:-1], lengths) + np.arange(starts[-1])
    return positions


def n_words(n_bits: int) -> int:
    """Count the 64-bit words that a bit set needs.

    Parameters
    ----------
    n_bits : int
        The number of bits.

    Returns
    -------
    int
        `n_bits` divided by 64, rounded up.

    Examples
    --------
    >>> bq.kit.n_words(64), bq.kit.n_words(65)
    (1, 2)
    """
    return -(-n_bits // 64)


def pack(flags: ArrayLike) -> Bits:
    """Pack boolean rows into bit sets.

    Parameters
    ----------
    flags : array_like of bool, of shape (..., n_columns)
        The rows to pack.

    Returns
    -------
    ndarray of uint64, of shape (..., n_words(n_columns))
        Column c is bit ``c % 64`` of word ``c // 64``. The unused bits are zero.

    Examples
    --------
    >>> bq.kit.pack([[True, False, True]]).tolist()
    [[5]]
    """
    mask = np.asarray(flags)
    n_columns = mask.shape[-1]
    padded = np.zeros((*mask.shape[:-1], 8 * n_words(n_columns)), np.uint8)
    padded[..., : -(-n_columns // 8)] = np.packbits(mask, axis=-1, bitorder="little")
    return padded.view(np.uint64)


def unpack(bits: Bits, n_columns: int) -> Mask:
    """Unpack bit sets into boolean rows. This is the inverse of `pack`.

    Parameters
    ----------
    bits : ndarray of uint64, of shape (..., n_words)
        The bit sets.
    n_columns : int
        The length of a row before it was packed.

    Returns
    -------
    ndarray of bool, of shape (..., n_columns)
        The rows.

    Examples
    --------
    >>> bq.kit.unpack(np.array([[5]], np.uint64), 3).tolist()
    [[True, False, True]]
    """
    as_bytes = np.ascontiguousarray(bits).view(np.uint8)
    return np.unpackbits(as_bytes, axis=-1, count=n_columns, bitorder="little").view(np.bool_)


def count_bits(bits: Bits) -> Ints:
    """Count the members of each bit set.

    Parameters
    ----------
    bits : ndarray of uint64, of shape (..., n_words)
        The bit sets, as from `pack`.

    Returns
    -------
    ndarray of int
        The number of set bits in each row.

    Examples
    --------
    >>> bq.kit.count_bits(bq.kit.pack([[True, False, True], [False, False, True]])).tolist()
    [2, 1]
    """
    counts: Ints = np.bitwise_count(bits).sum(axis=-1, dtype=np.int64)
    return counts
