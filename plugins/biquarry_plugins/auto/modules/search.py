"""The whole search for modules: candidates at three resolutions, their test and their stability."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from biquarry import Run
from biquarry.kit import Floats, Threshold
from biquarry_plugins.auto.modules import broad, specific
from biquarry_plugins.auto.modules.competition import compete
from biquarry_plugins.auto.modules.members import MIN_GENES, Module
from biquarry_plugins.auto.modules.profiles import PrincipalAxes, Profiles, WhitenedGenes

_SUBSAMPLES, _SUBSAMPLE_SHARE = 3, 0.8
_LEAST_REPLICATION = 0.6  # halves of pure noise agree to about 0.4


class Resolution(NamedTuple):
    """How many leading axes are whitened away, and from how many genes the search starts."""

    n_axes: int
    share_of_axes: float
    n_seeds: int

    def genes(self, axes: PrincipalAxes) -> WhitenedGenes:
        return axes.whitened(self.n_axes + int(self.share_of_axes * len(axes.variances)))


# Without the few strongest factors, pathways stand out. Without most factors, operons do.
COARSE, FINE = Resolution(3, 0, 1000), Resolution(0, 0.6, 3000)


class Scored(NamedTuple):
    module: Module
    merit: float
    stability: float
    resolution: Resolution | None
    """None for a broad program."""


class Search:
    """The candidates of one matrix."""

    def __init__(self, values: Floats, run: Run) -> None:
        self.profiles = Profiles.of(values)
        self.axes = PrincipalAxes.of(self.profiles.values)
        self.programs: dict[Module, Floats] = {}
        self.specific: dict[Resolution, list[Module]] = {}
        if len(self.axes.variances) and len(values) >= MIN_GENES:
            self.programs = broad.programs(self.profiles, self.axes, run)
            for resolution in (COARSE, FINE):
                genes = resolution.genes(self.axes)
                starts = specific.starts(genes, resolution.n_seeds, run)
                self.specific[resolution] = specific.refined(genes, starts, run)

    @property
    def candidates(self) -> list[Module]:
        return [*self.programs, *(module for part in self.specific.values() for module in part)]

    @property
    def surprises(self) -> Floats:
        """Rounded, so that starts which end in one module count once."""
        return np.array([module.surprise for module in self.candidates]).round(2)

    def modules(self, threshold: Threshold, limit: int, run: Run) -> list[Scored]:
        """Those that beat chance and their competitors, at each resolution."""

        def winners(genes: WhitenedGenes, found: Sequence[Module]) -> dict[Module, float]:
            real = [m for m in found if m.is_significant and m.surprise > threshold.score]
            return compete(genes, real, limit)

        scored = []
        if real := [m for m in self.programs if m.is_significant and m.surprise > threshold.score]:
            activities = np.array([self.programs[module] for module in real])
            agreements = broad.replication(activities, self.profiles, self.axes, run)
            stable = {m: s for m, s in zip(real, agreements, strict=True) if s > _LEAST_REPLICATION}
            chosen = winners(self.axes.whitened(0), [*stable])
            scored += [Scored(m, merit * stable[m], stable[m], None) for m, merit in chosen.items()]
        found = {r: winners(r.genes(self.axes), own) for r, own in self.specific.items()}
        if any(found.values()):
            listed = [(m, merit, r) for r, own in found.items() for m, merit in own.items()]
            repeats = [[*self._agreements(found, run)] for _ in range(_SUBSAMPLES)]
            for (module, merit, r), own in zip(listed, np.mean(repeats, axis=0), strict=True):
                scored.append(Scored(module, merit * own, own, r))
        return scored

    def _agreements(
        self, found: dict[Resolution, dict[Module, float]], run: Run
    ) -> Iterator[float]:
        """The cosine of each module's weights with those that it gets in a subsample."""
        n_samples = self.profiles.values.shape[1]
        is_drawn = run.rng.permutation(n_samples) < _SUBSAMPLE_SHARE * n_samples
        values = self.profiles.values[:, is_drawn]
        axes = PrincipalAxes.of(values - values.mean(axis=1, keepdims=True))
        for resolution, modules in found.items():
            if not len(axes.variances):
                yield from [0.0] * len(modules)
                continue
            again = specific.refined(resolution.genes(axes), [*modules], run)
            yield from map(_cosine, modules, again)


def _cosine(first: Module, second: Module) -> float:
    _, here, there = np.intersect1d(first.rows, second.rows, return_indices=True)
    lengths = np.linalg.norm(first.correlations) * np.linalg.norm(second.correlations)
    return float(abs(first.correlations[here] @ second.correlations[there]) / max(lengths, 1e-20))
