"""The built-in evaluators. They use only the core's public names."""

from biquarry import Evaluator, hookimpl
from biquarry_evaluators.biomarker import Biomarker
from biquarry_evaluators.coherence import Coherence
from biquarry_evaluators.enrichment import Enrichment
from biquarry_evaluators.network import Network
from biquarry_evaluators.overview import Overview
from biquarry_evaluators.prediction import Prediction
from biquarry_evaluators.preservation import Preservation
from biquarry_evaluators.recovery import Recovery
from biquarry_evaluators.significance import Significance
from biquarry_evaluators.stability import Stability
from biquarry_evaluators.traits import Traits


@hookimpl
def biquarry_evaluators() -> list[type[Evaluator]]:
    return [
        Overview,
        Enrichment,
        Recovery,
        Coherence,
        Significance,
        Traits,
        Biomarker,
        Preservation,
        Prediction,
        Stability,
        Network,
    ]
