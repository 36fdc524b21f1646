"""`auto` beside ICA, NMF, WGCNA and UnPaSt on real data: known modules, traits and time.

BIQUARRY_RSCRIPT names an Rscript that has WGCNA and jsonlite, and BIQUARRY_UNPAST a Python that
has unpast. The peers get the values as biquarry prepares them, and their times are for the search
alone. BIQUARRY_SETS may list the data sets to run.
"""

import json
import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import biquarry as bq
from biquarry.kit import Bicluster, collect, standardised
from speed.timing import median_seconds, public

KNOWN = {
    "precise": ("ecoli/precise/expr.tsv.gz", "ecoli/precise/regulons.gmt"),
    "dream5": ("ecoli/dream5_subset/expr.tsv.gz", "ecoli/dream5_subset/regulons.gmt"),
    "covert2004": ("ecoli/covert2004_gds680.tsv.gz", "ecoli/regulondb61_regulons.gmt"),
    "gasch2000": ("yeast/gasch2000.tsv.gz", "genesets/yeastract_regulons.gmt"),
}
TRAITS = {
    "tcga_crc": (
        "rnaseq/tcga_crc/counts.tsv.gz",
        "rnaseq/tcga_crc/samples.tsv",
        "CMS.Syn MSI gender",
    ),
    "liver": (
        "mouse_liver/female.tsv.gz",
        "mouse_liver/female.traits.tsv",
        "weight_g total_fat Trigly Total_Chol Glucose Insulin_ug_l Leptin_pg_ml",
    ),
}
PEERS = {"WGCNA": ("BIQUARRY_RSCRIPT", ".R"), "UnPaSt": ("BIQUARRY_UNPAST", ".py")}


def outside(name, data):
    """A peer's seconds, its modules, and their eigengenes."""
    prepared = bq.prepare(data, bq.Needs.CENTRED | bq.Needs.COMPLETE)
    variable, suffix = PEERS[name]
    script = Path(__file__).with_name("peers_modules").with_suffix(suffix)
    with TemporaryDirectory() as folder:
        prepared.to_frame().to_csv(Path(folder, "m.tsv"), sep="\t", float_format="%.5g")
        line = [os.environ[variable], script, "m.tsv", "out.json"]
        subprocess.run(line, check=True, capture_output=True, cwd=folder)
        said = json.loads(Path(folder, "out.json").read_text())
    modules, every = [*map(np.array, said["modules"])], np.arange(len(prepared.conditions))
    patterns = collect((Bicluster(rows, every) for rows in modules), prepared)
    z = standardised(prepared.values)
    eigengenes = [np.linalg.svd(z[rows], full_matrices=False)[2][0] for rows in modules]
    activity = pd.DataFrame(np.transpose(eigengenes), prepared.conditions)
    return said["seconds"], bq.Result.from_patterns(patterns, data), activity


def contestants(data):
    for name in ("auto", "ica", "nmf", "kmeans"):
        result = bq.mine(data, name)
        (taken,) = median_seconds(lambda name=name: bq.mine(data, name), rounds=3)
        yield name, taken, result, result.activity
    for name, (variable, _) in PEERS.items():
        if variable in os.environ:
            yield name, *outside(name, data)


def trait_match(activity, sheet):
    """The mean over classes and numeric traits of the largest |r| with one of 100 activities."""
    targets = []
    for _, column in sheet.items():
        if pd.api.types.is_numeric_dtype(column):
            targets.append(column)
            continue
        sizes = column.value_counts()
        classes = sizes.index[:1] if len(sizes) == 2 else sizes.index[sizes >= 5]
        targets += [(column == name).astype(float).where(column.notna()) for name in classes]
    return np.mean([activity.iloc[:, :100].corrwith(target).abs().max() for target in targets])


def rows():
    for name in os.environ.get("BIQUARRY_SETS", "").split() or [*KNOWN, *TRAITS]:
        matrix, beside, *traits = (KNOWN | TRAITS)[name]
        data = bq.read(public(matrix), **{"samples" if traits else "truth": public(beside)})
        for method, taken, result, activity in contestants(data):
            if traits:
                score = trait_match(activity, data.condition_info[traits[0].split()])
            else:
                score = int(bq.evaluate(result, data, "recovery").summary["modules_recovered"])
            yield {
                "data": name,
                "method": method,
                "trait match" if traits else "modules_recovered": score,
                "patterns": len(result.patterns),
                "median genes": int(np.median(result.patterns.n_genes)),
                "seconds": taken,
            }
