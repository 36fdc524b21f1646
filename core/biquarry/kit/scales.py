"""The numbers by which the preparation and the miners tell kinds of data apart."""

LARGEST_LOG = 30
"""A larger value is not a log, since 2 to this power is beyond any count or intensity."""
MANY_CELLS = 200
"""From so many samples on, shallow counts that are mostly zero are taken for single cells."""
