# A miner of R's biclust or isa2 packages, for the `command` adapter.
# Rscript miner.R METHOD INPUT OUTPUT SEED
arguments <- commandArgs(trailingOnly = TRUE)
values <- as.matrix(read.delim(
  arguments[2],
  row.names = 1, check.names = FALSE, colClasses = c(gene = "character")
))
set.seed(as.integer(arguments[4]))

if (arguments[1] == "isa") {
  found <- isa2::isa(values, thr.row = 2, thr.col = 2)
  genes <- found$rows != 0
  samples <- found$columns != 0
} else {
  found <- biclust::biclust(values, method = biclust::BCPlaid(), verbose = FALSE)
  genes <- found@RowxNumber[, seq_len(found@Number), drop = FALSE]
  samples <- t(found@NumberxCol[seq_len(found@Number), , drop = FALSE])
}

biclusters <- lapply(seq_len(ncol(genes)), function(number) {
  list(genes = rownames(values)[genes[, number]], samples = colnames(values)[samples[, number]])
})
jsonlite::write_json(list(biclusters = biclusters), arguments[3])
