# H from the variance of block means, with the standard error of the fitted slope.
# lrdbench runs: Rscript aggregated_variance.R SERIES.csv ESTIMATES.csv key=value ...
arguments <- commandArgs(trailingOnly = TRUE)
pairs <- strsplit(arguments[-(1:2)], "=")
params <- modifyList(
  list(smallest = 2),
  setNames(lapply(pairs, function(pair) as.numeric(pair[2])), sapply(pairs, `[`, 1))
)

estimate <- function(x) {
  sizes <- unique(round(exp(seq(log(params$smallest), log(length(x) / 16), length.out = 10))))
  variances <- sapply(sizes, function(m) var(colMeans(matrix(x[1:(length(x) %/% m * m)], m))))
  slope <- coef(summary(lm(log(variances) ~ log(sizes))))[2, ]
  data.frame(point = 1 + slope[[1]] / 2, stderr = slope[[2]] / 2, error = NA)
}

# A line is a seed and then a series.
results <- lapply(strsplit(readLines(arguments[1]), ","), function(fields) {
  set.seed(as.integer(fields[1]))
  tryCatch(
    estimate(as.numeric(fields[-1])),
    error = function(e) data.frame(point = NA, stderr = NA, error = conditionMessage(e))
  )
})
write.csv(do.call(rbind, results), arguments[2], row.names = FALSE)
