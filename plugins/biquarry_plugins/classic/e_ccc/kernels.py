"""The depth-first search for e-CCC models. `symbols` is steps x genes, with -1 for none."""

import math
from typing import NamedTuple

import numpy as np

from biquarry.kit import Floats, Ints, inline, kernel


class Bounds(NamedTuple):
    errors: int
    gap: int
    """The errors that a missing symbol costs."""
    min_genes: int
    min_steps: int
    n_genes: int
    """Columns of `symbols` from here on are mirror images."""
    max_patterns: int


@kernel
def models_from(
    symbols: Ints, chain: Floats, start: int, bounds: Bounds, least_surprise: float
) -> tuple[list[Ints], list[Ints], list[float], int]:
    """The members, symbols and surprise of the models that neither end can extend without loss.

    Also the number of all models with enough genes.
    """
    n_symbols, n_rows = chain.shape[1] - 1, symbols.shape[1]
    model, chances = np.zeros(len(symbols), np.int64), np.zeros((bounds.errors + 1, n_symbols + 1))
    chances[0] = chain[start].sum(axis=1)
    stack = [(0, 0, np.arange(n_rows).astype(np.int32), np.zeros(n_rows, np.int8), chances)]
    members, models, scores, count = [stack[0][2]], [model], [0.0], 0
    while stack and len(scores) <= bounds.max_patterns + 1:
        length, last, rows, errors, chances = stack.pop()
        step, is_closed = start + length, length >= bounds.min_steps
        model[length - 1] = last
        for symbol in range(n_symbols if step < len(symbols) else 0):
            kept, spent = _matching(symbols[step], symbol, rows, errors, bounds)
            is_closed &= len(kept) < len(rows)
            if len(kept) >= bounds.min_genes:
                after = _advanced(chances, chain[step], symbol, bounds.gap)
                stack.append((length + 1, symbol, kept, spent, after))
        count += length >= bounds.min_steps
        if not is_closed:
            continue
        surprise = _binomial_surprise(len(rows) - 1, n_rows - 1, chances.sum())
        # This many models are tested at least, so most of the insignificant ones can go at once.
        if max(surprise - math.log(count), 0) < least_surprise:
            continue
        for symbol in range(n_symbols if start else 0):
            kept, _ = _matching(symbols[start - 1], symbol, rows, errors, bounds)
            is_closed &= len(kept) < len(rows)
        rows = rows if n_rows == bounds.n_genes else _without_doubles(rows, bounds.n_genes)
        if is_closed and len(rows) >= bounds.min_genes:
            members.append(rows)
            models.append(model[:length].copy())
            scores.append(surprise)
    return members[1:], models[1:], scores[1:], count


@inline
def _matching(
    line: Ints, symbol: int, rows: Ints, errors: Ints, bounds: Bounds
) -> tuple[Ints, Ints]:
    kept = np.empty_like(rows)
    spent = np.empty_like(errors)
    n_kept = 0
    for place in range(len(rows)):
        own = line[rows[place]]
        kept[n_kept] = rows[place]
        spent[n_kept] = errors[place] + (bounds.gap if own < 0 else own != symbol)
        n_kept += spent[n_kept] <= bounds.errors
    return kept[:n_kept], spent[:n_kept]


@inline
def _advanced(chances: Floats, pairs: Floats, symbol: int, gap: int) -> Floats:
    """Advance by one step the probabilities of a random gene's errors x last symbol."""
    after, size = np.zeros_like(chances), len(pairs)
    for last in range(size):
        total = max(pairs[last].sum(), 1e-300)
        for own in range(size):
            cost = gap if own == size - 1 else int(own != symbol)
            for spent in range(len(chances) - cost):
                after[spent + cost, own] += chances[spent, last] * pairs[last, own] / total
    return after


@inline
def _binomial_surprise(least: int, trials: int, chance: float) -> float:
    """-log of the chance of `least` successes or more. It is 0 up to the expected number."""
    if least <= trials * chance:
        return 0.0
    chance = max(chance, 1e-300)
    ways = math.lgamma(trials + 1) - math.lgamma(least + 1) - math.lgamma(trials - least + 1)
    term = total = 1.0
    for successes in range(least, trials):
        term *= (trials - successes) / (successes + 1) * chance / (1 - chance)
        total += term
        if term < 1e-12:
            break
    first = ways + least * math.log(chance) + (trials - least) * math.log1p(-chance)
    return -first - math.log(total)


@inline
def _without_doubles(rows: Ints, n_genes: int) -> Ints:
    """A gene may match both plainly and mirrored. Then it counts as plain."""
    places = np.minimum(np.searchsorted(rows, rows - n_genes), len(rows) - 1)
    return rows[np.flatnonzero(rows[places] != rows - n_genes)]
