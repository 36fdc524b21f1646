# Rscript peers_classic.R METHOD JSON_PARAMS MATRIX.tsv OUT.json
arguments <- commandArgs(trailingOnly = TRUE)
params <- jsonlite::fromJSON(arguments[2])
values <- as.matrix(read.delim(arguments[3], header = FALSE))
suppressMessages({ library(isa2); library(biclust) })
set.seed(1)
started <- proc.time()[["elapsed"]]
if (arguments[1] == "isa") {
  found <- do.call(isa, c(list(values), params))
  rows <- found$rows != 0
  columns <- found$columns != 0
} else {
  found <- do.call(biclust, c(list(values, method = BCPlaid(), verbose = FALSE), params))
  rows <- found@RowxNumber[, seq_len(found@Number), drop = FALSE]
  columns <- t(found@NumberxCol[seq_len(found@Number), , drop = FALSE])
}
taken <- proc.time()[["elapsed"]] - started
blocks <- lapply(seq_len(ncol(rows)), function(n) list(which(rows[, n]) - 1, which(columns[, n]) - 1))
jsonlite::write_json(list(seconds = jsonlite::unbox(taken), blocks = blocks), arguments[4])
