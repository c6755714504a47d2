# This file is loaded last, when every class has been defined.
packed_classes <- pack_classes(topenv())

.onLoad <- function(libname, pkgname) {
  unpack_classes(packed_classes, topenv())
  register_walk_methods()
  # These constants come from the compiled library, which is not loaded when the package is built.
  attributes <- rs_attribute_names()
  constants <- c(predefined_types(), list(LLVMAttributes = structure(seq_along(attributes), names = attributes)))
  list2env(constants, topenv())
}

utils::globalVariables(c(predefined_type_names, "LLVMAttributes"))
