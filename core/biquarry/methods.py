"""The work behind the convenience methods of the lower layers. See `biquarry.model.upward`."""

from biquarry.api.external import result_of
from biquarry.io.anndata import annotate
from biquarry.io.reading.annotated import from_anndata
from biquarry.io.reading.frames import from_frame
from biquarry.io.store import save
from biquarry.plugin.registry import registry
from biquarry.report.analysis_folder import save_analysis

__all__ = [
    "annotate",
    "from_anndata",
    "from_frame",
    "registry",
    "result_of",
    "save",
    "save_analysis",
]
