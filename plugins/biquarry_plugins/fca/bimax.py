"""Bimax (Prelic et al. 2006): the maximal submatrices of ones in a binarised matrix.

A pattern is genes G and conditions C with x[g, c] = 1 for every g in G and c in C, to which no gene
or condition can be added. These are the formal concepts of the binary matrix.
"""

from biquarry_plugins.fca.concepts import ConceptMiner


class Bimax(ConceptMiner):
    """Maximal blocks of genes that are all high in a set of conditions.

    Listing all of them takes at least 2 genes and 2 conditions, unless you say otherwise.
    """

    name = "bimax"
    paper = "Prelic et al. 2006, Bioinformatics 22:1122"
    departures = "The paper lists all blocks; search=grow keeps large ones that beat chance."
    smallest = 2
