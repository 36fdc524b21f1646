"""QUBIC's loops. A gene is a row of bits, with one for each level and condition."""

import numpy as np

from biquarry.kit import Bits, Ints, kernel
from biquarry.kit.intrinsics import popcount


@kernel
def best_partners(by_word: Bits, first: int, partners: Ints, weights: Ints) -> None:
    """For the genes from `first` on, the other gene with the most equal symbols, and how many."""
    counts = np.empty(by_word.shape[1], np.int32)
    for place in range(len(partners)):
        counts[:] = 0
        for words in by_word:
            own = words[first + place]
            for other in range(len(words)):
                counts[other] += popcount(own & words[other])
        counts[first + place] = 0
        partners[place] = counts.argmax()
        weights[place] = counts[partners[place]]


@kernel
def core_of(bits: Bits, gene: int, partner: int, least: int) -> Ints:
    """Keep adding the gene that keeps most columns, up to the best min(genes, columns)."""
    agreed, members = bits[gene] & bits[partner], [gene, partner]
    candidates = np.array([g for g in range(len(bits)) if g != gene and g != partner], np.int64)
    # The number of columns never rises, so the best stage is the last with as many as genes.
    while True:
        needed, n_left, most, best = max(least, len(members)), 0, 0, -1
        for candidate in candidates:
            count = 0
            for word in range(len(agreed)):
                count += popcount(agreed[word] & bits[candidate, word])
            if count >= needed and candidate != members[-1]:
                candidates[n_left] = candidate
                n_left += 1
                if count > most:
                    most, best = count, candidate
        if best < 0:
            return np.array(members)
        candidates = candidates[:n_left]
        members.append(best)
        agreed &= bits[best]
