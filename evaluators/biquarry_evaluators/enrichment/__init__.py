"""Enrichment of the patterns' genes in gene sets."""

from biquarry_evaluators.enrichment.annotation import Annotation
from biquarry_evaluators.enrichment.evaluator import THRESHOLDS, Enrichment, GeneSetParams

__all__ = ["THRESHOLDS", "Annotation", "Enrichment", "GeneSetParams"]
