"""cNMF for the `command` adapter: python cnmf_miner.py INPUT OUTPUT ACTIVITY SEED

It gets the values as they were read. A program's genes are those whose score is over three
standard deviations above the program's mean, and its activity is its usage.
"""

import json
import sys
from pathlib import Path

import cnmf
import pandas as pd

N_PROGRAMS, N_RESTARTS, DENSITY = 20, 20, 0.5

if __name__ == "__main__":
    matrix, output, activity, seed = sys.argv[1:]
    values = pd.read_csv(matrix, sep="\t", converters={0: str}).set_index("gene").T
    values = values.fillna(values.mean())
    if values.max(axis=None) < 30:  # These are logs, and cNMF takes a linear scale.
        values = 2**values
    values.loc[:, values.std() > 0].to_csv("counts.txt", sep="\t")
    job = cnmf.cNMF(".", "job")
    n_genes = min(2000, values.shape[1])
    job.prepare("counts.txt", [N_PROGRAMS], N_RESTARTS, seed=int(seed), num_highvar_genes=n_genes)
    job.factorize()
    job.combine()
    job.consensus(N_PROGRAMS, density_threshold=DENSITY, show_clustering=False)
    usage, scores, _, _ = job.load_results(N_PROGRAMS, DENSITY)
    programs = [
        {
            "genes": [*map(str, own.index[own > own.mean() + 3 * own.std()].union([own.idxmax()]))],
            "samples": [*values.index[usage[name] > usage[name].mean()]],
        }
        for name, own in scores.items()
    ]
    Path(output).write_text(json.dumps({"biclusters": programs}))
    usage.set_axis(values.index).to_csv(activity, sep="\t")
