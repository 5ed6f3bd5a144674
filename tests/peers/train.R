# Rscript train.R LOGDIR: fits a line by gradient descent, and logs through a pipe.
logdir <- commandArgs(trailingOnly = TRUE)[1]
program <- Sys.getenv("TAILBOARD", "tailboard")
log <- pipe(paste(shQuote(program), "record", shQuote(logdir)), "w")

x <- c(1, 2, 3, 4)
slope <- 0
for (step in 0:9) {
  errors <- slope * x - 2 * x
  slope <- slope - 0.05 * mean(errors * x)
  writeLines(sprintf('{"step": %d, "loss": %.17g}', step, mean(errors^2)), log)
  flush(log)
}

values <- paste(c(x, NaN, Inf, log(0)), collapse = ", ")
writeLines(sprintf('{"step": 9, "_histogram": "odd", "_values": [%s]}', values), log)
writeLines(sprintf('{"step": 10, "loss": %g}', 0 / 0), log)
quit(status = if (identical(close(log), 0L)) 0 else 1)
