"""The built-in plugins that the core names, because they run unless the user chooses others."""

MINER = "auto"
GENE_SET_EVALUATOR, TRAIT_EVALUATOR = "enrichment", "traits"

# The steps of preparation. docs/preparation.md says when each one runs.
DROP_EMPTY_SAMPLES, ZEROS_MISSING = "drop-empty-samples", "zeros-missing"
DROP_UNREAD, LOG_COUNTS, LOG_UMI = "drop-unread", "log-counts", "log-umi"
LOG, SMOOTH_LOG, CENTER_SAMPLES = "log2", "asinh", "center-samples"
DROP_CONSTANT, CENTER, SCALE, IMPUTE = "drop-constant", "center", "scale", "impute"
ADJUST, TOP_GENES = "adjust", "top-genes"
SHORTHANDS = {"centre": [CENTER], "zscore": [CENTER, SCALE], "none": []}
