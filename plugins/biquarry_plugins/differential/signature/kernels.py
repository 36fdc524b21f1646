"""The loops of k-means and neural gas. Points and centres are rows of float32."""

import numpy as np

from biquarry.kit import Floats, Ints, inline, kernel

_MOST_ROUNDS = 10  # as in R's kmeans
_RATES, _RANGES = (0.5, 0.005), (10, 0.01)  # from the first step to the last (Martinetz 1993)


@inline
def _squared_distance(point: Floats, centre: Floats) -> np.float32:
    total = np.float32(0)
    for axis in range(len(point)):
        total += (point[axis] - centre[axis]) ** 2
    return total


@kernel
def assign(points: Floats, weights: Floats, centres: Floats, labels: Ints) -> float:
    """Label each point with its nearest centre, and return the weighted sum of squares."""
    total = 0.0
    for row in range(len(points)):
        least, nearest = _squared_distance(points[row], centres[0]), 0
        for cluster in range(1, len(centres)):
            distance = _squared_distance(points[row], centres[cluster])
            least, nearest = min(least, distance), cluster if distance < least else nearest
        labels[row] = nearest
        total += weights[row] * least
    return total


@kernel
def k_means(points: Floats, weights: Floats, centres: Floats, labels: Ints) -> float:
    """Move the centres by Lloyd's algorithm, and return the weighted sum of squares."""
    total = assign(points, weights, centres, labels)
    for _ in range(_MOST_ROUNDS):
        sums, sizes = np.zeros(centres.shape, np.float32), np.zeros(len(centres), np.float32)
        for row in range(len(points)):
            own, weight = sums[labels[row]], weights[row]
            sizes[labels[row]] += weight
            for axis in range(len(own)):
                own[axis] += weight * points[row, axis]
        for cluster in range(len(centres)):
            for axis in range(points.shape[1] if sizes[cluster] else 0):
                centres[cluster, axis] = sums[cluster, axis] / sizes[cluster]
        before, total = total, assign(points, weights, centres, labels)
        if total >= before:
            break
    return total


@kernel
def neural_gas(points: Floats, visits: Ints, centres: Floats) -> None:
    """Each visit to x moves the centre c of distance rank i by rate exp(-i / range) (x - c)."""
    distances, pulls = np.empty(len(centres), np.float32), np.empty(len(centres), np.float32)
    rate, reach = _RATES[0], float(_RANGES[0])
    rate_fall = (_RATES[1] / _RATES[0]) ** (1 / len(visits))
    reach_fall = (_RANGES[1] / reach) ** (1 / len(visits))
    for row in visits:
        pull, fall = rate, np.exp(-1 / reach)
        for cluster in range(len(centres)):
            distances[cluster] = _squared_distance(points[row], centres[cluster])
            pulls[cluster], pull = pull if pull > 1e-9 else 0, pull * fall
        for cluster in range(len(centres)):
            rank = 0
            for other in range(len(centres)):
                # Early steps can make centres equal, and only unequal ranks part them again.
                is_tied = distances[other] == distances[cluster]
                rank += (distances[other] < distances[cluster]) | (is_tied & (other < cluster))
            centre, point, share = centres[cluster], points[row], pulls[rank]
            for axis in range(len(centre)):
                centre[axis] += share * (point[axis] - centre[axis])
        rate, reach = rate * rate_fall, reach * reach_fall
