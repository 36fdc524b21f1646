"""The kernel of surprising_concepts.py. `rows` has each object's attributes as bits."""

from biquarry.kit import Bits, Floats, Ints, inline, kernel
from biquarry.kit.intrinsics import popcount


@inline
def _surprisal(intents: Bits, step: int, rows: Bits, row: int, levels: Bits, logs: Floats) -> float:
    total = 0.0
    for level in range(len(levels)):
        n_all = n_own = n_named = 0
        for word in range(levels.shape[1]):
            n_all += popcount(levels[level, word])
            n_own += popcount(levels[level, word] & rows[row, word])
            n_named += popcount(levels[level, word] & intents[step, word])
        total += logs[n_all] - logs[n_all - n_named] - logs[n_own] + logs[n_own - n_named]
    return total


@kernel
def narrow(
    rows: Bits,
    levels: Bits,
    log_factorials: Floats,
    seed: int,
    intents: Bits,
    supports: Ints,
    surprisals: Floats,
) -> int:
    """Narrow a seed's attributes, step by step, to what it shares with the closest other object.

    Each step is a closed intent. Its surprisal is minus the log of the chance that its objects
    would all have it if each one's attributes were shuffled within each of the `levels`, which are
    sets of attributes. Returns the number of steps.
    """
    for word in range(rows.shape[1]):
        intents[0, word] = rows[seed, word]
    for step in range(len(supports)):
        size = support = most = closest = 0
        total = 0.0
        for word in range(rows.shape[1]):
            size += popcount(intents[step, word])
        for other in range(len(rows)):
            shared = 0
            for word in range(rows.shape[1]):
                shared += popcount(intents[step, word] & rows[other, word])
            if shared == size:
                support += 1
                total += _surprisal(intents, step, rows, other, levels, log_factorials)
            elif shared > most:
                most, closest = shared, other
        supports[step], surprisals[step] = support, total
        if most < 2:
            break
        for word in range(rows.shape[1]):
            intents[step + 1, word] = intents[step, word] & rows[closest, word]
    return step + 1
