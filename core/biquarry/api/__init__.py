"""The steps of the main job: read, prepare, mine and evaluate."""

import logging

DEFAULT_MINER = "auto"
log = logging.getLogger("biquarry")
