"""UnPaSt for the `command` adapter: python unpast_miner.py INPUT OUTPUT ACTIVITY SEED

It runs at its defaults. A bicluster's activity is the first principal component of its genes.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from unpast.run_unpast import unpast

if __name__ == "__main__":
    matrix, output, activity, seed = sys.argv[1:]
    values = pd.read_csv(matrix, sep="\t", converters={0: str}).set_index("gene")
    found = unpast(matrix, "unpast", no_binary_save=True, seed=int(seed))[:100]
    standard = values.sub(values.mean(axis=1), axis=0).div(values.std(axis=1), axis=0)
    biclusters, components = [], {}
    for number, (_, bicluster) in enumerate(found.iterrows()):
        rows, columns = sorted(bicluster["gene_indexes"]), sorted(bicluster["sample_indexes"])
        biclusters.append({"genes": [*values.index[rows]], "samples": [*values.columns[columns]]})
        components[number] = np.linalg.svd(standard.iloc[rows], full_matrices=False)[2][0]
    Path(output).write_text(json.dumps({"biclusters": biclusters}))
    pd.DataFrame(components, values.columns).to_csv(activity, sep="\t")
