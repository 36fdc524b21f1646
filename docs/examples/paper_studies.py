"""Run the two studies, and print the figures that the paper reports and runs.tsv lacks.

python docs/examples/paper_studies.py FOLDER
"""

import sys
import tomllib
from os.path import expandvars
from pathlib import Path

import biquarry as bq


def evaluations(study, folder):
    """Each miner's name, with the whole evaluation by each of the study's evaluators."""
    path = Path(__file__).with_name(f"{study}.toml")
    runs = bq.run_experiment(path, folder / study)
    evaluators = tomllib.loads(expandvars(path.read_text()))["evaluators"]
    for run in runs.itertuples():
        result = bq.load(folder / study / run.result)
        origin = result.provenance["input"]
        data = bq.read(origin["path"], **origin["options"])
        judges = (bq.evaluator(entry["name"], **entry.get("params", {})) for entry in evaluators)
        yield run.miner, {judge.name: bq.evaluate(result, data, judge) for judge in judges}


def main(folder):
    for miner, found in evaluations("yeast_stress", folder):
        print(f"\n{miner}: the share of patterns enriched at a raw p-value")
        print(found["significance"].tables["curves"].loc[[1e-3, 1e-5]].round(3))
    for miner, found in evaluations("breast_biomarkers", folder):
        markers = found["biomarker"].per_pattern.join(found["prediction"].per_pattern)
        print(f"\n{miner}: the patterns that pass the paper's rule")
        print(markers[markers["paper_rule"]].drop(columns=["class", "paper_rule"]).round(3))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
