# An lrdbench `command` for the Hurst estimators of R packages, each with its defaults.
#   Rscript r_packages.R SERIES.csv ESTIMATES.csv call=fracdiff.fracdiff
calls <- list(
  fracdiff.fracdiff = function(x) fracdiff::fracdiff(x)$d + 0.5,
  fracdiff.fdGPH = function(x) fracdiff::fdGPH(x)$d + 0.5,
  fracdiff.fdSperio = function(x) fracdiff::fdSperio(x)$d + 0.5,
  # Of its five estimates, the simple R/S and the one that is corrected for small samples.
  pracma.hurstexp_Hs = function(x) pracma::hurstexp(x, display = FALSE)$Hs,
  pracma.hurstexp_Hal = function(x) pracma::hurstexp(x, display = FALSE)$Hal
)

arguments <- commandArgs(trailingOnly = TRUE)
estimate <- calls[[sub("call=", "", arguments[3])]]
results <- lapply(strsplit(readLines(arguments[1]), ","), function(fields) {
  tryCatch(
    data.frame(point = suppressWarnings(estimate(as.numeric(fields[-1]))), error = NA),
    error = function(e) data.frame(point = NA, error = conditionMessage(e))
  )
})
write.csv(do.call(rbind, results), arguments[2], row.names = FALSE)
