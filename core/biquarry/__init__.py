"""Interchangeable pattern miners for gene-expression data, and one harness that compares them."""

import os

import lazy_loader

# Arrow's allocator would reserve 1 GB of addresses, which counts against a cluster's `ulimit -v`.
os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "128MiB")

# The public names are in __init__.pyi. Each is imported on first use, so that commands start fast.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
