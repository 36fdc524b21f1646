"""The built-in plugins that the core names, because they run unless the user chooses others."""

MINER = "auto"
GENE_SET_EVALUATOR = "enrichment"

# The steps of preparation. docs/preparation.md says when each one runs.
STEPS_FOR_COUNTS = ["drop-unread", "library-size", "log2p4"]
LOG, SMOOTH_LOG = "log2", "asinh"
DROP_CONSTANT, CENTER, SCALE, IMPUTE = "drop-constant", "center", "scale", "impute"
ADJUST, TOP_GENES = "adjust", "top-genes"
SHORTHANDS = {"centre": [CENTER], "zscore": [CENTER, SCALE], "none": []}
