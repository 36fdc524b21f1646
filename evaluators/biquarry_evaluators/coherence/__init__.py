"""How alike a pattern's genes behave."""

from biquarry_evaluators.coherence.evaluator import Coherence

__all__ = ["Coherence"]
