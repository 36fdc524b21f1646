"""Broad programs: the leading principal axes, rotated so that each has few large weights.

The rotation is symmetric FastICA (Hyvarinen 1999), with a soft threshold as its nonlinearity. A
gene's weight is tested by a moderated t, with the other factors as covariates.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from biquarry import Run
from biquarry.kit import Floats, Mask
from biquarry_plugins.auto.modules.members import Module, best_mean, members
from biquarry_plugins.auto.modules.profiles import PRIOR_DEGREES, PrincipalAxes, Profiles

_MOST_FACTORS = 24  # the search for specific modules finds the finer ones
_LARGE_WEIGHT = 2  # standard deviations
_MOST_ROUNDS, _SETTLED = 60, 1e-4
_FDR = 0.025  # for each side, so 5% in all, as limma has it
_SHARE = 0.5  # of the best genes' explained variance, that a member needs
_SPLITS = 2


def programs(profiles: Profiles, axes: PrincipalAxes, run: Run) -> dict[Module, Floats]:
    """Each program with its activity along the axes, at all, half and a quarter of the factors."""
    found = run.map(lambda rank: [*_programs(profiles, axes, rank)], _ranks(profiles, axes))
    return {module: activity for part in found for module, activity in part}


def replication(activities: Floats, profiles: Profiles, axes: PrincipalAxes, run: Run) -> Floats:
    """How well two halves of the genes agree on each activity, as an absolute correlation.

    Noise has no preferred rotation, so its halves disagree even where its axes are significant.
    """
    n_genes, ranks = len(axes.scores), _ranks(profiles, axes)

    def agreement(is_first: Mask) -> Floats:
        nearest = []
        for half in (axes.scores[is_first], axes.scores[~is_first]):
            own = PrincipalAxes.of(half, keep_vectors=True)
            found = np.vstack([_rotated(own, rank) @ own.vectors[:, :rank].T for rank in ranks])
            nearest.append(found[np.abs(activities @ found.T).argmax(axis=1)])
        return np.asarray(np.abs(np.einsum("ka,ka->k", *nearest)))

    halves = [run.rng.permutation(n_genes) < n_genes // 2 for _ in range(_SPLITS)]
    return np.asarray(np.mean([*run.map(agreement, halves, "Replicating programs")], axis=0))


def _ranks(profiles: Profiles, axes: PrincipalAxes) -> list[int]:
    count = int(np.clip(profiles.n_factors(axes.variances), 1, _MOST_FACTORS))
    return sorted({max(round(count / part), 1) for part in (1, 2, 4)})


def _rotated(axes: PrincipalAxes, rank: int) -> Floats:
    """Factors x axes: the activities of the rotated factors, each of length 1."""
    deviations = np.sqrt(axes.variances[:rank])
    white, rotation = axes.scores[:, :rank] / deviations, np.eye(len(deviations), dtype=np.float32)
    for _ in range(_MOST_ROUNDS):
        weights = white @ rotation
        large = weights - weights.clip(-_LARGE_WEIGHT, _LARGE_WEIGHT)
        step = white.T @ large - rotation * np.count_nonzero(large, axis=0).astype(np.float32)
        lengths = np.linalg.norm(step, axis=0)
        left, _, right = np.linalg.svd(np.where(lengths > 0, step / lengths.clip(1e-20), rotation))
        before, rotation = rotation, left @ right
        if np.abs(np.sum(before * rotation, axis=0)).min() > 1 - _SETTLED:
            break
    activities = rotation.T * deviations
    return np.asarray(activities / np.linalg.norm(activities, axis=1, keepdims=True))


def _programs(
    profiles: Profiles, axes: PrincipalAxes, rank: int
) -> Iterator[tuple[Module, Floats]]:
    activities, scores = _rotated(axes, rank).astype(float), axes.scores[:, :rank]
    inverse, products = np.linalg.inv(activities @ activities.T), scores @ activities.T
    weights = products @ inverse
    left = (profiles.squares - np.einsum("ga,ga->g", scores, scores)).clip(0)
    degrees = max(min(axes.n_dimensions, profiles.degrees) - rank, 1)
    # The prior is a typical gene's noise in the data's own units, as in limma (Smyth 2004).
    typical = np.median(left * profiles.scales**2) / degrees
    prior = PRIOR_DEGREES * typical / profiles.scales**2 + 1e-4 * profiles.squares + 1e-30
    ratios = weights**2 / inverse.diagonal() / (left + prior)[:, None]
    z = np.sqrt((degrees + PRIOR_DEGREES - 0.5) * np.log1p(ratios))
    # The factors' shares of a gene's variance add up to all that they explain (Pratt 1987).
    shares = (weights * products / (profiles.squares + prior)[:, None]).clip(1e-12, 1)
    correlations = (np.sign(weights) * np.sqrt(shares)).astype(np.float32)
    rows, padding = np.arange(len(scores)), (0, len(axes.variances) - rank)
    for k, activity in enumerate(activities):
        least = np.full(len(rows), _SHARE * best_mean(shares[:, k]))
        module = members(rows, correlations[:, k], z[:, k], len(rows), _FDR, least)
        # The activity was fitted to these very genes, so stating it has a cost (Rissanen 1978).
        cost = degrees / 2 * np.log1p(np.sum(module.z**2) / degrees)
        yield replace(module, surprise=module.surprise - cost), np.pad(activity, padding)
