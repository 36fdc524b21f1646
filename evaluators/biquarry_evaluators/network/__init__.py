"""The patterns' genes in an interaction network."""

from biquarry_evaluators.network.evaluator import Network

__all__ = ["Network"]
