"""The whole search for modules: candidates at three resolutions, their test and their stability."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from biquarry import Run
from biquarry.kit import Floats, Threshold
from biquarry_plugins.auto.modules import broad, specific
from biquarry_plugins.auto.modules.competition import compete
from biquarry_plugins.auto.modules.members import MIN_GENES, Module, log_gains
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
_RESOLUTIONS = Resolution(3, 0, 1000), Resolution(0, 0.6, 3000)


class Scored(NamedTuple):
    module: Module
    merit: float
    stability: float
    found_by: str


class Search:
    """The candidates of one matrix."""

    def __init__(self, values: Floats, run: Run, n_adjusted: int = 0) -> None:
        self.profiles = Profiles.of(values, n_adjusted)
        self.axes = PrincipalAxes.of(self.profiles.values)
        self.programs: dict[Module, Floats] = {}
        self.specific: dict[Resolution, list[Module]] = {}
        if len(self.axes.variances) and len(values) >= MIN_GENES:
            programs = broad.programs(self.profiles, self.axes, run)
            self.programs = {self._discounted(m): own for m, own in programs.items()}
            for resolution in _RESOLUTIONS:
                genes = resolution.genes(self.axes)
                starts = specific.starts(genes, resolution.n_seeds, run)
                found = specific.refined(genes, starts, run)
                self.specific[resolution] = [*map(self._discounted, found)]

    def _discounted(self, module: Module) -> Module:
        """With the share of its evidence that is left without its most extreme sample.

        So the genes that happen to be wild in one poor sample make no module.
        """
        own = self.profiles.values[module.rows] * module.correlations[:, None]
        others = own.sum(axis=0) - own
        extreme = np.abs(own.sum(axis=0)).argmax()
        whole = _total_gain(own, others)
        own[:, extreme] = others[:, extreme] = 0
        lost = 1 - min(_total_gain(own, others) / max(whole, 1e-20), 1)
        return replace(module, surprise=module.surprise - lost * float(np.sum(module.z**2)) / 2)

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
            scored += [
                Scored(m, merit * stable[m], stable[m], "rotation") for m, merit in chosen.items()
            ]
        found = {r: winners(r.genes(self.axes), own) for r, own in self.specific.items()}
        if any(found.values()):
            listed = [pair for own in found.values() for pair in own.items()]
            repeats = [[*self._agreements(found, run)] for _ in range(_SUBSAMPLES)]
            for (module, merit), own in zip(listed, np.mean(repeats, axis=0), strict=True):
                scored.append(Scored(module, merit * own, own, "neighbours"))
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
            yield from map(_cosine, modules, again, strict=True)


def _total_gain(genes: Floats, activities: Floats) -> float:
    """The gain of regressing each row of one array on the same row of the other."""
    product, first, second = (
        np.einsum("gs,gs->g", a, b)
        for a, b in ((genes, activities), (genes, genes), (activities, activities))
    )
    return float(log_gains(product.clip(0) ** 2 / (first * second).clip(1e-30)).sum())


def _cosine(first: Module, second: Module) -> float:
    _, here, there = np.intersect1d(first.rows, second.rows, return_indices=True)
    lengths = np.linalg.norm(first.correlations) * np.linalg.norm(second.correlations)
    return float(
        abs(first.correlations[here] @ second.correlations[there]) / max(float(lengths), 1e-20)
    )
