"""Jobs whose answers are known, for the tests and the benchmarks."""

GASCH = "yeast/gasch2000.tsv.gz"

# File, parameters, sets of two or more genes, and the largest. Two other programs agree on these.
RANGE_WORKLOADS = [
    (file, {"alpha": alpha, "epsilon": epsilon, "min_support": min_support}, count, largest)
    for file, alpha, epsilon, min_support, count, largest in [
        (GASCH, 0.5, 0, 92, 353_682, 9),
        (GASCH, 0.5, 0.25, 116, 263_147, 14),
        (GASCH, 0.3, 0.25, 90, 378_480, 16),
        ("yeast/compendium_joined.tsv.gz", 0.3, 0.25, 120, 7_873, 10),
        ("breast/vantveer2002_train.tsv.gz", 0.5, 0.25, 20, 707_957, 16),
    ]
]
