"""Settings that libraries read once, when they are first imported."""

import os

# Arrow's allocator would reserve 1 GB of addresses, which counts against a cluster's `ulimit -v`.
os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "128MiB")
