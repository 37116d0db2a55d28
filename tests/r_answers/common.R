# What every script shares. Run the scripts from this folder.

# Answers are worked out from the saved file, so they are for exactly the numbers that the tests read.
saved <- function(table, name) {
  path <- file.path("data", paste0(name, ".csv"))
  write.csv(table, path, row.names = FALSE, na = "", quote = FALSE)
  read.csv(path, check.names = FALSE)
}

save_answers <- function(answers, name, packages = character(), programs = list()) {
  versions <- sapply(packages, function(package) packageDescription(package)$Version, simplify = FALSE)
  header <- list(data = "simulated", versions = c(list(R = as.character(getRversion())), versions, programs))
  jsonlite::write_json(c(header, answers), file.path("answers", paste0(name, ".json")),
                       auto_unbox = TRUE, digits = I(10), pretty = TRUE, na = "null", null = "null")
}

with_blanks <- function(values, share) replace(values, runif(length(values)) < share, NA)

each <- function(values, f, ...) sapply(values, f, ..., simplify = FALSE)

bare <- function(values) if (is.matrix(values)) matrix(values, nrow(values)) else as.numeric(values)

# integrate() between each pair of breaks, so that it meets no jump or kink.
integral <- function(f, breaks) {
  breaks <- sort(unique(breaks))
  piece <- function(from, to) {
    # It calls a piece that is all but zero divergent, so its error estimate decides instead.
    found <- integrate(f, from, to, rel.tol = 1e-9, abs.tol = 1e-13, stop.on.error = FALSE)
    stopifnot(found$abs.error < 1e-11 + 1e-7 * abs(found$value))
    found$value
  }
  sum(mapply(piece, head(breaks, -1), breaks[-1]))
}
