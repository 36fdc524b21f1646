"""The manual's pictures of public data: python pictures.py DATA_FOLDER OUTPUT_FOLDER"""

import sys
from pathlib import Path

from matplotlib.figure import Figure

import biquarry as bq

public, output = map(Path, sys.argv[1:])


def save(name, draw, size=(6.5, 4)):
    figure = Figure(size, layout="constrained")
    draw(figure.subplots())
    figure.savefig(output / f"{name}.png", dpi=90)


def save_mined(name, data, miner, size=(6.5, 4), **preparation):
    result = bq.mine(data, miner, **preparation)
    save(name, lambda ax: bq.plot.figure(name, result, data, ax=ax), size)


def read(matrix, samples, **options):
    return bq.read(public / matrix, samples=public / samples, **options)


pasilla = read("rnaseq/pasilla/counts.tsv.gz", "rnaseq/pasilla/samples.tsv", label="condition")
test = bq.analysis("differential", reference="untreated")
save("volcano", bq.analyse(pasilla, test, adjust_for=["type"]).figures[0].draw)

symbols = public / "rnaseq/fission/genes.tsv.gz"
fission = read("rnaseq/fission/counts.tsv.gz", "rnaseq/fission/samples.tsv", gene_info=symbols)
save_mined("courses", fission, "contrasts", adjust_for=["strain"])

leukemia = read("formats/Leukemia_hgu95av2.gct", "formats/Leukemia.cls")
save_mined("centroids", leukemia, "signature", (6.5, 5))
save_mined("axes", leukemia, "svm-axes")
matrix = bq.analyse(leukemia, bq.analysis("correlation", method="spearman"))
save("samples", matrix.figures[0].draw, (6.5, 5.5))

yeast = bq.read(public / "yeast/gasch2000.tsv.gz")
modules = bq.mine(yeast)
save("parallel", lambda ax: bq.plot.parallel(modules, yeast, 0, ax), (8, 5))
