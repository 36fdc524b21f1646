"""The built-in evaluators. They use only the core's public names."""

from biquarry import Evaluator, hookimpl
from biquarry_evaluators.enrichment import Enrichment
from biquarry_evaluators.overview import Overview


@hookimpl
def biquarry_evaluators() -> list[type[Evaluator]]:
    return [Enrichment, Overview]
