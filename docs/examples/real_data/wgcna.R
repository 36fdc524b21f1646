# WGCNA for the `command` adapter: Rscript wgcna.R INPUT OUTPUT ACTIVITY THREADS
# These settings recover more known modules than its usual ones. The activities are its eigengenes.
arguments <- commandArgs(trailingOnly = TRUE)
values <- t(as.matrix(read.delim(
  arguments[1],
  row.names = 1, check.names = FALSE, colClasses = c(gene = "character"), na.strings = NULL
)))
suppressMessages(library(WGCNA))
found <- blockwiseModules(
  values, power = 12, networkType = "signed", minModuleSize = 5, deepSplit = 4,
  mergeCutHeight = 0.05, maxBlockSize = ncol(values), numericLabels = TRUE,
  nThreads = as.integer(arguments[4])
)
numbers <- head(seq_len(max(found$colors)), 100) # the largest, as many as the others may give
modules <- lapply(numbers, function(number) {
  list(genes = colnames(values)[found$colors == number], samples = rownames(values))
})
jsonlite::write_json(list(biclusters = modules), arguments[2])
if (length(numbers)) {
  eigengenes <- data.frame(sample = rownames(values), found$MEs[paste0("ME", numbers)])
  write.table(eigengenes, arguments[3], sep = "\t", row.names = FALSE, qmethod = "double")
}
