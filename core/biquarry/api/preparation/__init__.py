"""Preparing values for a plugin: the one place where its needs are met or refused."""

from biquarry.api.preparation.fitted import Preparation, preparation_of
from biquarry.api.preparation.options import AS_THEY_ARE, PreparationOptions
from biquarry.api.preparation.prepare import fit

__all__ = ["AS_THEY_ARE", "Preparation", "PreparationOptions", "fit", "preparation_of"]
