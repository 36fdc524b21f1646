"""Generated data with a known answer."""

from biquarry import Source, hookimpl
from biquarry_plugins.sources.planted import Planted


@hookimpl
def biquarry_sources() -> list[type[Source]]:
    return [Planted]
