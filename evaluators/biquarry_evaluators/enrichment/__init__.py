"""Enrichment of the patterns' genes in gene sets."""

from biquarry_evaluators.enrichment.evaluator import Enrichment, GeneSetParams

__all__ = ["Enrichment", "GeneSetParams"]
