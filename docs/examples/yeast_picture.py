"""The README's picture: python yeast_picture.py gasch2000.tsv.gz module.png"""

import sys

from matplotlib.figure import Figure

import biquarry as bq

data = bq.read(sys.argv[1])
result = bq.mine(data, "et-bicluster")
figure = Figure((8, 4.2), layout="constrained")
above, below = figure.subplots(2, height_ratios=(2.4, 1))
bq.plot.heatmap(result, data, 0, ax=above).set_xlabel("")
bq.plot.profile(result, data, 0, ax=below)
figure.savefig(sys.argv[2], dpi=110)
