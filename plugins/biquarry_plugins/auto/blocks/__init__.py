"""Tight blocks: the sparser case, in which the activity is confined to some conditions."""
