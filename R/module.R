#' The functions of a module
#'
#' @param mod A `Module`.
#' @return A named list of `Function`s.
#' @examples
#' getModuleFunctions(parseIR("declare double @sqrt(double)"))
#' @export
getModuleFunctions <- function(mod) rs_module_functions(mod)

# Plain R data about where a module came from, which any of its handles can reach. `NULL` until it is set.
module_source <- function(x) rs_module_source(x)

`module_source<-` <- function(x, value) {
  rs_set_module_source(x, value)
  x
}
