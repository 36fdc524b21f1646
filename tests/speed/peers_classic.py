"""In biclustlib's environment: python peers_classic.py METHOD JSON_PARAMS MATRIX.npy OUT.json"""

import importlib
import json
import sys
import time
from pathlib import Path
from unittest.mock import MagicMock

import numpy as np


def algorithm(module, name):
    """biclustlib would start R on import, which these methods do not need."""
    for part in (
        "",
        ".robjects",
        ".robjects.numpy2ri",
        ".rinterface",
        ".rinterface_lib.embedded",
        ".rinterface_lib",
    ):
        sys.modules["rpy2" + part] = MagicMock()
    return getattr(importlib.import_module(f"biclustlib.algorithms.{module}"), name)


method, params, matrix, output = sys.argv[1:]
miner = algorithm(*method.split(":"))(**json.loads(params))
values = np.load(matrix)
started = time.perf_counter()
found = miner.run(values).biclusters
taken = time.perf_counter() - started
blocks = [[block.rows.tolist(), block.cols.tolist()] for block in found]
Path(output).write_text(json.dumps({"seconds": taken, "blocks": blocks}))
