# Rscript peers_modules.R MATRIX.tsv OUT.json
# WGCNA with the settings that recover the most known modules, which beat its usual ones.
arguments <- commandArgs(trailingOnly = TRUE)
values <- t(as.matrix(read.delim(arguments[1], row.names = 1)))
suppressMessages(library(WGCNA))
started <- proc.time()[["elapsed"]]
found <- blockwiseModules(
  values, power = 12, networkType = "signed", minModuleSize = 5, deepSplit = 4,
  mergeCutHeight = 0.05, maxBlockSize = ncol(values), numericLabels = TRUE, nThreads = 2
)
taken <- proc.time()[["elapsed"]] - started
modules <- lapply(seq_len(max(found$colors)), function(n) unname(which(found$colors == n)) - 1)
jsonlite::write_json(list(seconds = jsonlite::unbox(taken), modules = modules), arguments[2])
