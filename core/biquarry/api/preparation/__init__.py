"""Preparing values for a miner: the one place where its needs are met or refused."""

from biquarry.api.preparation.prepare import Preparation, check_transform, fit, preparation_of

__all__ = ["Preparation", "check_transform", "fit", "preparation_of"]
