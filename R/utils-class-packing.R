# R stores each pair of a class and an ancestor twice, with three compiled functions each time. For LLVM's deep tree
# that is 11 MB, and reading it doubles the time to load. So the installed package keeps only each class's link to
# its parent, and the rest is derived on loading. The derived links share their functions.

class_definitions <- function(home) {
  classes <- getClasses(home)
  structure(mget(vapply(classes, classMetaName, ""), home), names = classes)
}

store_definitions <- function(definitions, home) {
  list2env(structure(definitions, names = vapply(names(definitions), classMetaName, "")), home)
}

# Returns the classes whose ancestors were dropped, parents first. They add no slot to their only parent, so the
# parent's links to its ancestors serve them too.
pack_classes <- function(home) {
  definitions <- class_definitions(home)
  derivable <- vapply(definitions, function(definition) {
    direct <- Filter(function(link) link@distance == 1, definition@contains)
    parent <- if (length(direct) == 1L) definitions[[names(direct)]]
    !is.null(parent) && identical(definition@slots, parent@slots)
  }, NA)
  depth <- vapply(definitions, function(definition) length(definition@contains), 0L)
  for (class in names(definitions)) {
    definitions[[class]]@subclasses <- list()
    if (derivable[[class]]) definitions[[class]]@contains <- definitions[[class]]@contains[1L]
  }
  store_definitions(definitions, home)
  # Extending "list" makes R load the methods of every group generic, which no class here uses.
  rm(list = intersect(".requireCachedGenerics", names(home)), envir = home)
  names(sort(depth[derivable]))
}

# R caches a package's classes after `.onLoad()`, so it sees only complete definitions. `attr<-` skips the slow check
# that `@<-` makes.
unpack_classes <- function(packed, home) {
  definitions <- class_definitions(home)
  for (class in packed) {
    direct <- definitions[[class]]@contains
    inherited <- definitions[[names(direct)]]@contains
    for (i in seq_along(inherited)) {
      attr(inherited[[i]], "subClass") <- direct[[1L]]@subClass
      attr(inherited[[i]], "by") <- direct[[1L]]@superClass
      attr(inherited[[i]], "distance") <- inherited[[i]]@distance + 1
    }
    attr(definitions[[class]], "contains") <- c(direct, inherited)
  }
  by_class <- lapply(definitions, attr, "contains")
  links <- unlist(unname(by_class), recursive = FALSE)
  ancestors <- names(links)
  names(links) <- rep(names(by_class), lengths(by_class))
  nearest_first <- order(vapply(links, attr, 0, "distance"))
  descendants <- split(links[nearest_first], ancestors[nearest_first])
  for (class in intersect(names(descendants), names(definitions))) {
    attr(definitions[[class]], "subclasses") <- descendants[[class]]
  }
  store_definitions(definitions, home)
}
