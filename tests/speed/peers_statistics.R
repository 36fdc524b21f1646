# Rscript peers_statistics.R JOB FOLDER: prints the seconds of the job alone, and saves its answer.
job <- commandArgs(TRUE)[1]
setwd(commandArgs(TRUE)[2])
shape <- scan("shape.txt", quiet = TRUE)
x <- matrix(readBin("values.bin", "double", prod(shape)), shape[1], byrow = TRUE)
method <- sub(".* ", "", job)
run <- switch(sub(" .*", "", job),
  limma = {
    suppressMessages(library(edgeR))
    group <- factor(readLines("labels.txt"))
    function() {
      y <- DGEList(x)
      y <- calcNormFactors(y[filterByExpr(y, group = group), , keep.lib.sizes = FALSE])
      eBayes(lmFit(voom(y, model.matrix(~group))))$p.value[, 2]
    }
  },
  R = function() stats::cor(x, use = "pairwise.complete.obs", method = method),
  WGCNA = {
    suppressMessages(library(WGCNA))
    function() WGCNA::cor(x, use = "pairwise.complete.obs", method = method, nThreads = 2)
  },
  pcaPP = function() pcaPP::cor.fk(x)
)
cat(system.time(answer <- run())[["elapsed"]], "\n")
writeBin(as.vector(answer), "answer.bin")
