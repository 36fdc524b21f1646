"""The kernel of surprising_concepts.py. `rows` has each object's attributes as bits."""

from biquarry.kit import Bits, Floats, Ints, kernel
from biquarry.kit.intrinsics import popcount


@kernel
def narrow(
    rows: Bits,
    row_sizes: Ints,
    log_factorials: Floats,
    seed: int,
    intents: Bits,
    supports: Ints,
    surprisals: Floats,
) -> int:
    """Narrow a seed's attributes, step by step, to what it shares with the closest other object.

    Each step is a closed intent. Its surprisal is minus the log of the chance that its objects
    would all have it if each one's attributes were shuffled. Returns the number of steps.
    """
    for word in range(rows.shape[1]):
        intents[0, word] = rows[seed, word]
    for step in range(len(supports)):
        size = support = most = closest = 0
        total = 0.0
        for word in range(rows.shape[1]):
            size += popcount(intents[step, word])
        all_ways = log_factorials[-1] - log_factorials[-1 - size]
        for other in range(len(rows)):
            shared = 0
            for word in range(rows.shape[1]):
                shared += popcount(intents[step, word] & rows[other, word])
            if shared == size:
                ways = log_factorials[row_sizes[other]] - log_factorials[row_sizes[other] - size]
                support, total = support + 1, total + all_ways - ways
            elif shared > most:
                most, closest = shared, other
        supports[step], surprisals[step] = support, total
        if most < 2:
            break
        for word in range(rows.shape[1]):
            intents[step + 1, word] = intents[step, word] & rows[closest, word]
    return step + 1
