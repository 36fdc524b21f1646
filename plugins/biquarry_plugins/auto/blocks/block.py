"""Tight blocks: in some conditions, each gene is an offset plus a slope times one profile.

Offsets and slopes are random effects. Where they hardly vary they cost nothing to state, so
constant, additive and multiplicative blocks are all cases of this model.
"""

import math
from dataclasses import dataclass

import numpy as np

from biquarry.kit import LOG_ROOT_TAU, Floats, Ints, highest, log_choices, worth_naming
from biquarry_plugins.auto.blocks.background import LEAST_NOISE, Entries
from biquarry_plugins.auto.blocks.fit import Fit

MIN_GENES, MIN_CONDITIONS = 5, 4
_ROUNDS, _PROBATION = 15, 4
_LOOSE_GENES = 100  # the most that a block may take before it is tight
_TIGHT = 0.6  # the most noise, against a typical gene's spread and against the members' own
_LEAST_ERRORS, _MOST_ERRORS = 0.003, 0.25
_CROWD = 0.3  # the most near misses for each member


@dataclass
class Block:
    """The model as fitted to some genes and conditions. `profile` has mean 0 and variance 1."""

    entries: Entries
    rows: Ints
    columns: Ints
    profile: Floats
    offsets: Floats
    slopes: Floats
    noise: float = 1.0
    error_share: float = 0.05

    @classmethod
    def start(cls, entries: Entries, rows: Ints, columns: Ints) -> Block:
        """From the leading singular vector, with no gene outweighing the others."""
        strip = entries.values[np.ix_(columns, rows)]
        centred = strip - strip.mean(axis=0)
        shapes = centred / np.linalg.norm(centred, axis=0).clip(1e-6)
        profile = shapes[:, np.abs(shapes.T @ shapes[:, :20]).sum(axis=0).argmax()]
        for _ in range(5):
            profile = _standard(shapes @ (profile @ shapes))
        block = cls(
            entries, rows, columns, profile, strip.mean(axis=0), profile @ centred / len(columns)
        )
        block.refit()
        return block

    def refit(self) -> None:
        """The profile, the noise and the share of entries in error, given the genes' parameters."""
        from biquarry_plugins.auto.blocks.kernels import fit_profile

        profile, residuals = fit_profile(
            self.entries, self.rows, self.columns, self.offsets, self.slopes, self.noise
        )
        self.offsets = self.offsets + self.slopes * profile.mean()
        self.slopes = self.slopes * profile.std()
        self.profile = _standard(profile)
        sizes = np.abs(residuals[self.entries.seen[np.ix_(self.columns, self.rows)] > 0])
        sizes = sizes if len(sizes) else np.ones(1)  # with no values, it is not tight
        is_error = sizes > max(5.5 * np.median(sizes), 3 * LEAST_NOISE)
        freedom = (1 - 1 / len(self.rows)) * (1 - 2 / len(self.columns))
        self.noise = max(math.sqrt(np.mean(sizes[~is_error] ** 2) / freedom), LEAST_NOISE)
        self.error_share = float(np.clip(is_error.mean(), _LEAST_ERRORS, _MOST_ERRORS))

    def choose_genes(self) -> Floats:
        """Take the genes that pay for their parameters and their name. Returns all gains."""
        from biquarry_plugins.auto.blocks.kernels import fit_genes

        offsets, slopes, gains = fit_genes(
            self.entries, self.columns, self.profile, self.noise, self.error_share
        )
        error = self.noise**2 / len(self.columns)
        for values in (offsets, slopes):
            variance = max(float(values[self.rows].var()), error)
            squares = (values - values[self.rows].mean()) ** 2 / variance
            gains -= 0.5 * math.log(variance / error) + 2.5 * np.log1p(squares / 4)
        self.rows = worth_naming(gains, len(self.rows), MIN_GENES)
        if len(self.rows) > _LOOSE_GENES and not self.is_tight:
            self.rows = highest(gains, _LOOSE_GENES)
        self.offsets, self.slopes = offsets[self.rows], slopes[self.rows]
        return gains

    def choose_conditions(self) -> None:
        """Take the conditions that the genes' parameters predict, each fitted as if left out."""
        from biquarry_plugins.auto.blocks.kernels import fit_profile

        every = np.arange(len(self.entries.values))
        profile, residuals = fit_profile(
            self.entries, self.rows, every, self.offsets, self.slopes, self.noise
        )
        leverage = ((1 + profile**2) / len(self.columns)).clip(max=4)
        inflation = 1 + leverage
        inflation[self.columns] = 1 / (1 - leverage[self.columns].clip(max=0.8))
        residuals[self.columns] *= inflation[self.columns, None]
        variances = self.noise**2 * inflation[:, None]
        fits = self.entries.rarity[:, self.rows] - LOG_ROOT_TAU - np.log(variances) / 2
        fits += math.log1p(-self.error_share) - residuals**2 / (2 * variances)
        gains = (self.entries.seen[:, self.rows] * fits.clip(math.log(self.error_share))).sum(
            axis=1
        )
        self.columns = worth_naming(gains - self._level_cost, len(self.columns), MIN_CONDITIONS)
        self.profile = profile[self.columns]

    @property
    def is_tight(self) -> bool:
        return self.noise <= _TIGHT * min(float(np.median(self.entries.spreads[self.rows])), 1)

    @property
    def _level_cost(self) -> float:
        """Of stating the profile in one condition."""
        return 0.5 * math.log1p(float(self.slopes @ self.slopes) / self.noise**2)

    def as_fit(self, gains: Floats) -> Fit:
        n_conditions, n_genes = self.entries.values.shape
        cost = log_choices(n_genes, len(self.rows)) + log_choices(n_conditions, len(self.columns))
        cost += len(self.columns) * self._level_cost
        model = self._model()
        signs = np.where((self.offsets if model == "level" else self.slopes) < 0, -1, 1)
        signs *= 1 if model == "level" or signs.sum() >= 0 else -1
        evidence = self._evidence()
        evidence += (gains[self.rows] - evidence.sum(axis=1))[:, None] / len(self.columns)
        return Fit(model, self.rows, self.columns, signs, evidence, cost)

    def _evidence(self) -> Floats:
        """Genes x conditions: log likelihood ratios, before the cost of the genes' parameters."""
        values, seen, rarity = (
            part[np.ix_(self.columns, self.rows)].T for part in self.entries[:3]
        )
        residuals = values - self.offsets[:, None] - np.outer(self.slopes, self.profile)
        fits = rarity - LOG_ROOT_TAU - math.log(self.noise) - (residuals / self.noise) ** 2 / 2
        return np.asarray(seen * fits.clip(math.log(self.error_share)), float)

    def _model(self) -> str:
        """The simplest case whose parameters vary by little more than their error."""
        slack = 4 * self.noise**2 / len(self.columns)
        if np.mean(self.slopes**2) < slack:
            return "level"
        if np.abs(self.slopes).var() < slack:
            return "additive"
        along = self.slopes * (self.slopes @ self.offsets) / (self.slopes @ self.slopes)
        return "multiplicative" if np.mean((self.offsets - along) ** 2) < slack else "shift-scale"


def settled(entries: Entries, rows: Ints, columns: Ints) -> tuple[Block, Fit | None] | None:
    """Choose genes and conditions in turns until neither changes. None if no tight block is there.

    The fit is None if the block's genes shade into the others, so that it has no edge.
    """
    if len(rows) < 3 or len(columns) < 3:
        return None
    block = Block.start(entries, rows, columns)
    for step in range(_ROUNDS):
        before = block.rows, block.columns
        block.choose_conditions()
        block.refit()
        gains = block.choose_genes()
        block.refit()
        after = block.rows, block.columns
        is_settled = step > 1 and all(map(np.array_equal, before, after, strict=True))
        if not block.is_tight and (is_settled or step >= _PROBATION):
            return None
        if is_settled:
            break
    return block, block.as_fit(gains) if stands_apart(gains, block.rows) else None


def stands_apart(gains: Floats, rows: Ints) -> bool:
    """Whether few other genes come near to being members."""
    least, typical = float(gains[rows].min()), float(np.median(gains[rows]))
    near = np.count_nonzero(gains > min(least, typical / 2) - max(typical / 4, 3)) - len(rows)
    return bool(typical > 0 and near <= _CROWD * len(rows))


def _standard(profile: Floats) -> Floats:
    centred = profile - profile.mean()
    return np.asarray(centred / (centred.std() if centred.std() > 1e-6 else np.inf), np.float32)
