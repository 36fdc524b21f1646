"""What several plugins share. Importing the kit does not import numba; using a kernel does."""

from biquarry.kit.biclusters import (
    COMMON_SCORES,
    Bicluster,
    best_distinct,
    cluster_patterns,
    collect,
)
from biquarry.kit.chance import (
    MANY_GENES,
    TYPICAL_COUNT,
    Threshold,
    chance_threshold,
    null_values,
    typical_counts,
)
from biquarry.kit.closed_sets import Concepts, Context, TooManyConcepts, covering_pairs
from biquarry.kit.correlation import CorrelationMethod, Correlator
from biquarry.kit.cutoffs import highest, otsu_split, worth_naming
from biquarry.kit.false_discoveries import adjusted_p, adjusted_ranked_p
from biquarry.kit.jit import aligned_zeros, inline, kernel, single_threaded
from biquarry.kit.linear_model import LinearFit, fit_linear
from biquarry.kit.neighbours import nearest_neighbours, unit_profiles
from biquarry.kit.null import LOG_ROOT_TAU, chance_ceiling, log_choices, shuffled
from biquarry.kit.parameters import BoundOrAuto, CountOrAuto, Listed, MaxOverlap
from biquarry.kit.profiles import (
    filled,
    row_quantiles,
    sample_noises,
    standardised,
    typical_spread,
    unit_scaled,
    varies,
)
from biquarry.kit.residue import squared_residues
from biquarry.kit.scales import LARGEST_LOG, MANY_CELLS, may_be_cells
from biquarry.kit.scheduler import connected
from biquarry.kit.seeds import grow_uncovered, seeded_threshold
from biquarry.kit.selection import EnumeratingMiner, maximal, top, top_uncovered
from biquarry.kit.validation import auc, stratified_folds
from biquarry.model.arrays import (
    Bits,
    Floats,
    Ints,
    Mask,
    count_bits,
    gather,
    n_words,
    offsets_of,
    pack,
    unpack,
)
from biquarry.model.design import as_numbers, design_columns, design_in_words, is_measurement

__all__ = [
    "COMMON_SCORES",
    "LARGEST_LOG",
    "LOG_ROOT_TAU",
    "MANY_CELLS",
    "MANY_GENES",
    "TYPICAL_COUNT",
    "Bicluster",
    "Bits",
    "BoundOrAuto",
    "Concepts",
    "Context",
    "CorrelationMethod",
    "Correlator",
    "CountOrAuto",
    "EnumeratingMiner",
    "Floats",
    "Ints",
    "LinearFit",
    "Listed",
    "Mask",
    "MaxOverlap",
    "Threshold",
    "TooManyConcepts",
    "adjusted_p",
    "adjusted_ranked_p",
    "aligned_zeros",
    "as_numbers",
    "auc",
    "best_distinct",
    "chance_ceiling",
    "chance_threshold",
    "cluster_patterns",
    "collect",
    "connected",
    "count_bits",
    "covering_pairs",
    "design_columns",
    "design_in_words",
    "filled",
    "fit_linear",
    "gather",
    "grow_uncovered",
    "highest",
    "inline",
    "is_measurement",
    "kernel",
    "log_choices",
    "maximal",
    "may_be_cells",
    "n_words",
    "nearest_neighbours",
    "null_values",
    "offsets_of",
    "otsu_split",
    "pack",
    "row_quantiles",
    "sample_noises",
    "seeded_threshold",
    "shuffled",
    "single_threaded",
    "squared_residues",
    "standardised",
    "stratified_folds",
    "top",
    "top_uncovered",
    "typical_counts",
    "typical_spread",
    "unit_profiles",
    "unit_scaled",
    "unpack",
    "varies",
    "worth_naming",
]
