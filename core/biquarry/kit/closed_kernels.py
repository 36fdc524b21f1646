"""The kernels of closed_sets.py. `rows` has each object's attributes, and `columns` the reverse."""

import numpy as np

from biquarry.kit.intrinsics import lowest_bit, popcount
from biquarry.kit.jit import inline, kernel
from biquarry.model.arrays import Bits, Ints

ONE = np.uint64(1)


@inline
def _has(bits: Bits, position: int) -> bool:
    return bool(bits[position >> 6] >> np.uint64(position & 63) & ONE)


@inline
def _set(bits: Bits, position: int) -> None:
    bits[position >> 6] |= ONE << np.uint64(position & 63)


@inline
def _copy(bits: Bits, into: Bits) -> None:
    for word in range(len(bits)):
        into[word] = bits[word]


@inline
def _positions(bits: Bits, into: Ints) -> int:
    """List the set bits, and return their number."""
    count = 0
    for index, word in enumerate(bits):
        while word:
            into[count] = 64 * index + lowest_bit(word)
            word, count = word & (word - ONE), count + 1
    return count


@inline
def _intersect(lines: Bits, chosen: Bits, common: Bits, start: int) -> None:
    """Keep in `common`, from a word on, what all the chosen lines have."""
    rest = common[start:]
    for index, word in enumerate(chosen):
        while word:
            line = lines[64 * index + lowest_bit(word), start:]
            for at in range(len(rest)):
                rest[at] &= line[at]
            word &= word - ONE


@kernel
def _project(rows: Bits, columns: Bits, everyone: Bits, intent: Bits) -> tuple[Bits, Ints]:
    """The columns cut down to an intent's objects, so that the words are full, and their counts."""
    extent, objects = everyone.copy(), np.empty(len(rows), np.int32)
    _intersect(columns, intent, extent, 0)
    n_objects = _positions(extent, objects)
    local = np.zeros((len(columns), (n_objects + 63) // 64), np.uint64)
    counts = np.zeros(len(columns), np.int64)
    for place in range(n_objects):
        for index in range(len(intent)):
            word = rows[objects[place], index] & ~intent[index]
            while word:
                attribute = 64 * index + lowest_bit(word)
                local[attribute, place >> 6] |= ONE << np.uint64(place & 63)
                counts[attribute] += 1
                word &= word - ONE
    return local, counts


@inline
def _is_covered(extents: Bits, depth: int, local: Bits, banned: Ints, n_banned: int) -> bool:
    """Whether all of an extent has a banned attribute, so that another branch finds it."""
    first, n_words = 0, extents.shape[1]
    while not extents[depth, first]:
        first += 1
    for place in range(n_banned):
        word, attribute = first, banned[place]
        while word < n_words and not extents[depth, word] & ~local[attribute, word]:
            word += 1
        if word == n_words:
            return True
    return False


@kernel
def explore(
    rows: Bits,
    columns: Bits,
    everyone: Bits,
    task: Bits,
    min_objects: int,
    min_attributes: int,
    found: Bits,
    supports: Ints,
    deferred: Bits,
) -> tuple[int, int, int]:
    """List, depth first, the closed intents above `task[0]` that avoid the attributes of `task[1]`.

    This is Close-by-One with the rarest attributes first. What does not fit into `found`, and any
    branch with far fewer objects, becomes a task in `deferred`, which needs a row for each level
    and half as many to spare. Returns the intents found, the tasks deferred and the intents seen.
    """
    local, counts = _project(rows, columns, everyone, task[0])
    n_attributes, n_words = local.shape
    levels = len(deferred) // 2
    tails, banned = np.empty((levels, n_attributes), np.int32), np.empty(n_attributes, np.int32)
    extents = np.empty((levels, n_words), np.uint64)
    intents = np.empty((levels, task.shape[1]), np.uint64)
    # For each level: its tail's length, the next place in it, the bans above it, its intent's size.
    frames = np.zeros((levels, 4), np.int64)
    for attribute in range(n_attributes):
        if counts[attribute] >= min_objects and _has(task[1], attribute):
            banned[frames[0, 2]] = attribute
            frames[0, 2] += 1
        elif counts[attribute] >= min_objects:
            place = frames[0, 0]
            while place and counts[tails[0, place - 1]] > counts[attribute]:
                tails[0, place], place = tails[0, place - 1], place - 1
            tails[0, place] = attribute
            frames[0, 0] += 1
    extents[0] = ~np.uint64(0)
    _copy(task[0], intents[0])
    for word in task[0]:
        frames[0, 3] += popcount(word)
    depth = n_found = n_deferred = n_seen = 0
    should_project = False
    while depth >= 0:
        length, at = frames[depth, 0], frames[depth, 1]
        n_banned, size = frames[depth, 2], frames[depth, 3]
        if at == length or size + length - at < min_attributes:
            depth -= 1
            continue
        n_banned += at  # each attribute that is done is banned for those after it
        if at:
            banned[n_banned - 1] = tails[depth, at - 1]
        if should_project or n_seen == len(found) or n_deferred >= levels:
            _copy(intents[depth], deferred[n_deferred, 0])
            _copy(task[1], deferred[n_deferred, 1])
            for place in range(n_banned):
                _set(deferred[n_deferred, 1], banned[place])
            depth, n_deferred, should_project = depth - 1, n_deferred + 1, False
            continue
        frames[depth, 1] += 1
        attribute, child, support = tails[depth, at], depth + 1, 0
        for word in range(n_words):
            extents[child, word] = extents[depth, word] & local[attribute, word]
            support += popcount(extents[child, word])
        if _is_covered(extents, child, local, banned, n_banned):
            continue
        _copy(intents[depth], intents[child])
        _set(intents[child], attribute)
        size, n_tail = size + 1, 0
        for place in range(at + 1, length):
            other, count = tails[depth, place], 0
            for word in range(n_words):
                count += popcount(extents[child, word] & local[other, word])
            if count == support:
                _set(intents[child], other)
                size += 1
            tails[child, n_tail] = other
            n_tail += min_objects <= count < support
        if size >= min_attributes:
            _copy(intents[child], found[n_found])
            supports[n_found] = support
            n_found += 1
        n_seen, depth = n_seen + 1, child
        frames[child, 0], frames[child, 1] = n_tail, 0
        frames[child, 2], frames[child, 3] = n_banned, size
        # With few objects in many words, the branch is faster as a task with its own projection.
        should_project = n_words >= 8 and support < 24 * n_words and n_tail >= 24
        should_project &= size + n_tail >= min_attributes
    return n_found, n_deferred, n_seen


@kernel
def fill_extents(
    columns: Bits, everyone: Bits, intents: Bits, offsets: Ints, objects: Ints
) -> None:
    """List the objects of each intent."""
    extent = everyone.copy()
    for number in range(len(intents)):
        _copy(everyone, extent)
        _intersect(columns, intents[number], extent, 0)
        _positions(extent, objects[offsets[number] :])


@kernel
def find_covers(sets: Bits, holders: Bits, first: int, last: int, pairs: Ints) -> int:
    """Each of some sets, which are in order of size, with each smallest proper superset of it.

    `holders` has for each element the sets that hold it. Returns how many pairs there are, which
    may be more than `pairs` took.
    """
    n_words, count = holders.shape[1], 0
    above = np.empty(n_words, np.uint64)
    beyond = np.empty(n_words, np.uint64)
    extra = sets[0].copy()
    for number in range(first, last):
        start = number >> 6
        above[start:] = ~np.uint64(0)
        above[start] = ~np.uint64(1) << np.uint64(number & 63)
        _intersect(holders, sets[number], above, start)
        for word in range(start, n_words):
            while above[word] and 64 * word + lowest_bit(above[word]) < len(sets):
                cover = 64 * word + lowest_bit(above[word])
                if count < len(pairs):
                    pairs[count, 0], pairs[count, 1] = number, cover
                count += 1
                for index in range(len(extra)):
                    extra[index] = sets[cover, index] & ~sets[number, index]
                rest, removed = above[word:], beyond[word:]
                _copy(rest, removed)
                _intersect(holders, extra, beyond, word)
                for index in range(len(rest)):
                    rest[index] &= ~removed[index]
    return count
