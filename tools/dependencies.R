# Rscript tools/dependencies.R FIELD...: the packages in those fields of DESCRIPTION that are not part of R.
fields <- read.dcf("DESCRIPTION", commandArgs(trailingOnly = TRUE))
named <- trimws(sub("[(].*", "", unlist(strsplit(fields[!is.na(fields)], ","))))
writeLines(setdiff(named, rownames(installed.packages(.Library, priority = "base"))))
