# R's profile intervals, timed without the reading: profile.R TABLE.csv RESULT.json
paths <- commandArgs(trailingOnly = TRUE)
table <- data.table::fread(paths[1], data.table = FALSE)
model <- reformulate(c("g", setdiff(names(table), c("g", "y"))), "y")
took <- system.time(limits <- suppressMessages(confint(glm(model, binomial, table))))
jsonlite::write_json(list(seconds = took[["elapsed"]], numbers = limits), paths[2], auto_unbox = TRUE, digits = NA)
