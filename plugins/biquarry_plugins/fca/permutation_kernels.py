"""The sums of the permutation test."""

from biquarry.kit import Floats, Ints, kernel


@kernel
def add_within(distances: Floats, labellings: Ints, sums: Floats) -> None:
    """For each row of classes, add the distances of all pairs of samples in one class."""
    for a in range(len(distances)):
        line = distances[a]  # stays in the cache for all the labellings
        for number in range(len(labellings)):
            classes = labellings[number]
            total = 0.0
            for b in range(a):
                total += line[b] * (classes[b] == classes[a])
            sums[number] += total
