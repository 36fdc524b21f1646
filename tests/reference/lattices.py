"""Concept lattices with Python's sets."""

import numpy as np


def concepts(table):
    """Each extent with its intent, as the intersections of columns."""
    columns = [frozenset(np.flatnonzero(column).tolist()) for column in table.T]
    extents = {frozenset(range(len(table)))}
    for column in columns:
        extents |= {extent & column for extent in extents}
    return {e: frozenset(i for i, column in enumerate(columns) if e <= column) for e in extents}


def covers(sets):
    """Pairs of a set and a largest proper subset."""
    below = {a: [b for b in sets if b < a] for a in sets}
    return {(a, b) for a in sets for b in below[a] if not any(b < c for c in below[a])}


def distance(first, second, xi, name):
    """`name` gives the keys that break ties."""

    def overlap(a, b):
        return len(a & b) / max(len(a), len(b)) if a or b else 1

    pairs = [(a, b) for a in first for b in second if overlap(a, b) >= xi - 1e-9]
    partner = {}
    for a, b in sorted(pairs, key=lambda pair: (-overlap(*pair), sorted(map(name, pair)))):
        if a not in partner and b not in partner.values():
            partner[a] = b
    edges, other_edges = covers(first), {frozenset(edge) for edge in covers(second)}
    common = len(partner) + sum(frozenset(map(partner.get, edge)) in other_edges for edge in edges)
    return 1 - common / (len(first) + len(second) + len(edges) + len(other_edges) - common)
