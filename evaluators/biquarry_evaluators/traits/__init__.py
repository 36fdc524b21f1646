"""The patterns' activities against the sample sheet."""

from biquarry_evaluators.traits.evaluator import Traits

__all__ = ["Traits"]
