# This file is loaded last, when every class has been defined.
packed_classes <- pack_classes(topenv())

.onLoad <- function(libname, pkgname) {
  unpack_classes(packed_classes, topenv())
  register_walk_methods()
  # These constants come from the compiled library, which is not loaded when the package is built.
  attributes <- rs_attribute_names()
  attributes <- structure(seq_along(attributes), names = attributes)
  constants <- list(LLVMAttributes = attributes, FuncAttributes = attributes, NoCapture = attributes["NoCapture"])
  list2env(c(predefined_types(), constants), topenv())
}

# Rllvm's `isa()` does all that base R's does, so masking it is no news. `.conflicts.OK` hides every conflict from
# `library()`, so it is set only if there is no other.
.onAttach <- function(libname, pkgname) {
  attached <- paste0("package:", pkgname)
  exports <- as.environment(attached)
  exported <- names(exports)[!startsWith(names(exports), ".__")]
  clashes <- function(place) {
    other <- as.environment(place)
    shared <- setdiff(exported[exported %in% names(other)], if (place == "package:base") "isa")
    differs <- function(name) !identical(other[[name]], exports[[name]])
    any(vapply(shared, differs, NA))
  }
  if (!any(vapply(setdiff(search(), c(attached, "Autoloads")), clashes, NA))) exports$.conflicts.OK <- TRUE
}

utils::globalVariables(c(predefined_type_names, "LLVMAttributes", "FuncAttributes", "NoCapture"))
