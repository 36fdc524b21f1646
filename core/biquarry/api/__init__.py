"""The steps of the main job: read, prepare, mine or analyse, and evaluate."""

import logging

log = logging.getLogger("biquarry")
