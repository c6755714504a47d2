# Families of near-identical functions or constants come from one table and share one help page.

# The roxygen tags that export `names` and show them on the current help page, as functions if `formals` is given.
family_tags <- function(names, formals = NULL) {
  usage <- if (is.null(formals)) names else paste0(names, "(", formals, ")")
  c(paste("@export", names), paste("@aliases", paste(names, collapse = " ")), "@usage", usage)
}
