# The classes and their parents, parents first.
package_classes <- function() {
  definitions <- class_definitions(asNamespace("Rllvm"))
  count <- function(part) vapply(definitions, function(definition) length(slot(definition, part)), 0L)
  # Among equals, one with more slots may hold another.
  definitions[order(count("contains"), count("slots"))]
}

# Has setClass() make each class again, as "Plain<class>", from its parent and its own slots alone.
local_plain_classes <- function(definitions, envir = parent.frame()) {
  where <- new.env()
  setPackageName(".GlobalEnv", where)
  plain <- function(class) ifelse(class %in% names(definitions), paste0("Plain", class), class)
  for (class in names(definitions)) {
    definition <- definitions[[class]]
    parents <- names(Filter(function(link) link@distance == 1, definition@contains))
    inherited <- unlist(lapply(parents, function(parent) names(getClass(parent)@slots)))
    slots <- lapply(definition@slots[setdiff(names(definition@slots), c(inherited, ".Data"))], plain)
    contains <- c(as.character(plain(parents)), if (definition@virtual) "VIRTUAL")
    do.call(setClass, c(list(plain(class), contains = contains, where = where), if (length(slots)) list(slots = slots)))
  }
  withr::defer(for (class in rev(plain(names(definitions)))) removeClass(class, where), envir)
}

# What R's dispatch, validation and coercion read from a definition, as text without the prefix.
describe_class <- function(class) {
  definition <- getClass(class)
  text <- function(...) gsub("Plain", "", paste(..., collapse = " "))
  link <- function(x) text(x@subClass, x@superClass, x@distance, x@simple, x@dataPart, c(x@by, "")[1])
  ancestors <- unname(vapply(definition@contains, link, ""))
  # Once Rcpp is loaded, new() would run its initialize() method for "Module".
  object <- if (!definition@virtual) `attr<-`(definition@prototype, "class", definition@className)
  cast <- function(to) {
    replaced <- object
    as(replaced, to) <- as(object, to)
    text(class(as(object, to)), class(replaced))
  }
  list(
    virtual = definition@virtual, slots = text(names(definition@slots), definition@slots), ancestors = ancestors,
    descendants = sort(unname(vapply(definition@subclasses, link, ""))),
    casts = if (!definition@virtual) vapply(Filter(Negate(isVirtualClass), names(definition@contains)), cast, "")
  )
}

test_that("every class is as setClass() makes it", {
  definitions <- package_classes()
  local_plain_classes(definitions)
  describe <- function(prefix) lapply(paste0(prefix, names(definitions)), function(x) lapply(describe_class(x), unname))
  expect_identical(setNames(describe(""), names(definitions)), setNames(describe("Plain"), names(definitions)))
})

test_that("a handle can be cast to a distant ancestor", {
  load <- getInstructions(sample_module()$copy.part)[[1]]
  expect_identical(as(load, "User"), new("User", ref = load@ref))
})
