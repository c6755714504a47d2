# Rscript tools/site.R COPY DESTINATION: builds the pkgdown site from a copy of the sources, to which it adds pages.
# pkgdown makes a page of each Markdown file at the top of a package.

write_check_page <- function(check) {
  writeLines(c(
    paste("#", check$name), "", check$summary, "", check$help, "",
    paste("## This gives the", check$severity), "", "```c", check$faulty, "```", "",
    "## This does not", "", "```c", check$correct, "```", "",
    sprintf("To run this check alone, use `rllvm check --checks %s`.", check$name),
    "[`checkRoutines()`](reference/checkRoutines.html) says how to suppress a finding.",
    "See also [the other checks](checks.html)."
  ), sprintf("check-%s.md", check$name))
}

write_check_index <- function(checks) {
  summaries <- gsub("|", "\\|", checks$summary, fixed = TRUE)
  writeLines(c(
    "# Checks", "", "Every check is on by default.", "", "| Check | Severity | What it finds |", "|---|---|------|",
    sprintf("| [%1$s](check-%1$s.html) | %2$s | %3$s |", checks$name, checks$severity, summaries)
  ), "checks.md")
}

# Links between the repository's files become links between the site's pages.
relink <- function(file) {
  lines <- gsub("\\]\\((?:[.][.]/)?vignettes/([\\w-]+)[.]Rmd", "](articles/\\1.html", readLines(file), perl = TRUE)
  lines <- gsub("\\]\\((?:[.][.]/|docs/)?([\\w-]+)[.]md", "](\\1.html", lines, perl = TRUE)
  pages <- c(NEWS.html = "news/index.html", README.html = "index.html", LICENSE = "LICENSE-text.html",
             `inst/AUTHORS` = "authors.html")
  for (old in names(pages)) lines <- gsub(paste0("](", old), paste0("](", pages[[old]]), lines, fixed = TRUE)
  writeLines(lines, file)
}

arguments <- commandArgs(trailingOnly = TRUE)
setwd(arguments[1])
invisible(file.copy(Sys.glob("docs/*.md"), "."))
for (file in Sys.glob("*.md")) relink(file)
checks <- list2DF(asNamespace("Rllvm")$rs_checks())
for (row in seq_len(nrow(checks))) write_check_page(checks[row, ])
write_check_index(checks)
# Otherwise pkgdown asks CRAN about the package.
options(pkgdown.internet = FALSE)
unlink(arguments[2], recursive = TRUE)
pkgdown::build_site(override = list(destination = arguments[2]), preview = FALSE, install = FALSE)
