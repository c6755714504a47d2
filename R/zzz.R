# This file is loaded last, when every class has been defined.
packed_classes <- pack_classes(topenv())

# Rcpp has a class "Module" too, whose objects are environments. Our S3 methods pass those on, apart from the
# comparisons, which R requires to be the same function for a module and a value.
local(for (name in ls(topenv(), pattern = "[^=][.]Module$", all.names = TRUE)) {
  method <- get(name)
  object <- as.name(names(formals(method))[1L])
  body(method) <- call("if", call("is.environment", object), quote(NextMethod()), body(method))
  assign(name, method, topenv())
})

.onLoad <- function(libname, pkgname) {
  unpack_classes(packed_classes, topenv())
  register_walk_methods()
  # These constants come from the compiled library, which is not loaded when the package is built.
  attributes <- rs_attribute_names()
  constants <- c(predefined_types(), list(LLVMAttributes = structure(seq_along(attributes), names = attributes)))
  list2env(constants, topenv())
}

utils::globalVariables(c(predefined_type_names, "LLVMAttributes"))
