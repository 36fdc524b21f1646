"""What the examples in docstrings may take for granted."""

import os

import numpy as np
import pandas as pd
import pytest

import biquarry as bq

os.environ["MPLBACKEND"] = "agg"
# The workers of pytest-xdist fill the cores, and idle BLAS threads would spin on them.
os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


@pytest.fixture(autouse=True)
def surroundings_of_doctests(request, doctest_namespace):
    if isinstance(request.node, pytest.DoctestItem):
        from matplotlib import pyplot

        doctest_namespace.update(bq=bq, np=np, pd=pd)
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
        pyplot.close("all")
