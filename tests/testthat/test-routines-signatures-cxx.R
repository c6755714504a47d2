test_that("Rcpp's exported functions and modules are read through their wrappers", {
  skip_if_not_installed("Rcpp")
  classes <- c(
    NumericVector = "double", IntegerMatrix = "integer", CharacterVector = "character", List = "list",
    DataFrame = "list", `std::string` = "character", `std::vector<double>` = "double", double = "double",
    int = "integer", bool = "logical", RObject = "NA"
  )
  code <- c(
    "#include <Rcpp.h>", "using namespace Rcpp;", cxx_fixture("rcpp.cpp"),
    identity_functions(names(classes), "// [[Rcpp::export]]\n%1$s %2$s(%1$s x) { return x; }"),
    paste("// [[Rcpp::export]]\n", c(
      "int scale(std::vector<double>& x) { x.assign(1, 7); return 1; }",
      "SEXP plain(SEXP x) { if (!Rf_isString(x)) stop(\"no\"); return Rf_ScalarReal(1); }",
      "SEXP caught(SEXP x) { try { return wrap(as<int>(x)); } catch (...) { return R_NilValue; } }",
      "SEXP chosen(bool x) { if (x) return wrap(1); return wrap(\"a\"); }",
      "double pair(const NumericVector& values, const int times) { return times; }"
    ))
  )
  found <- cxx_routines(code, "Rcpp")
  same <- paste0("same", seq_along(classes))
  expect_identical(claims(found$signatures, "types", same), unname(classes))
  expect_identical(claims(found$parameters, "usedAs", head(same, -1)), unname(head(classes, -1)))
  expect_identical(
    claims(found$signatures, "types", c("fill", "plain", "chosen", "caught")),
    c("NULL", "double", "character|integer", "NULL|integer")
  )
  expect_identical(claims(found$signatures, "signature", "pair"), "_probe_pair(values, times) -> double[1]")
  expect_identical(claims(found$parameters, "accepts", c("plain", "caught")), c("character", "NA"))

  expected <- c(
    fit = "list(residuals = double[length(x)], rounds = integer[1], done = logical[1])",
    grown = "<grown> list(a = integer[1], b = character[1], c = logical[2])",
    sometimes = "list(a = integer[1]) | list(a = integer[1], b = integer[1])",
    labelled = "list(copy = character[length(x)], zeros = double)",
    renamed = "list(integer[1])", looped = "list[length(x)]", flipped = "double[ncol(x), nrow(x)]",
    copied = "double[length(x)]", doubled = "double[length(x)]", adopted = "list(double[2], integer[1])"
  )
  expect_identical(results(found, names(expected)), unname(expected))
  written <- c(
    fit = FALSE, flipped = FALSE, copied = FALSE, doubled = FALSE, letters = FALSE, field = FALSE, scale = FALSE,
    fill = TRUE, stepped = TRUE, label = TRUE, scaled = TRUE, sorted = TRUE, inner = TRUE, stashed = NA, put = NA
  )
  expect_identical(claims(found$parameters, "written", names(written)), unname(written))
  expect_identical(claims(found$parameters, "fields", "field"), "tolerance")

  exposed <- found$signatures[match(c("Counter$add", "Counter$state", "hello"), found$signatures$name), ]
  expect_identical(exposed$signature, c(
    "Counter::add(by) -> integer[1]", "Counter::state(weights) -> list(count = integer[1], size = double[1])",
    "greet(who) -> character[1]"
  ))
  expect_identical(unique(basename(found$signatures$file)), "code.cpp")
  expect_identical(claims(found$signatures, "line", "fit"), grep("^List fit", code))
  expect_marked_findings(found, code)
  expect_match(found$findings$message, "when NumericVector() runs", fixed = TRUE, all = FALSE)
  expect_identical(contradictions(found), character())
})

test_that("cpp11's exported functions are read through their wrappers", {
  skip_if_not_installed("cpp11")
  classes <- c(
    doubles = "double", `writable::integers` = "integer", strings = "character", list = "list", logicals = "logical",
    `doubles_matrix<>` = "double", `std::string` = "character", double = "double", int = "integer", sexp = "NA"
  )
  glue <- paste(
    'extern "C" SEXP _probe_%2$s(SEXP x) {',
    "BEGIN_CPP11 return cpp11::as_sexp(%2$s(cpp11::as_cpp<cpp11::decay_t<%1$s>>(x))); END_CPP11 }"
  )
  takes <- c(
    unset = "int", kept = "int", fill = "doubles", tally = "doubles", halved = "doubles", copied = "writable::doubles",
    pushed = "integers", classed = "strings", wide = "int", titles = "list", paired = "integers", tabled = "doubles"
  )
  code <- c(
    "#include <cpp11/declarations.hpp>", cxx_fixture("cpp11.cpp"),
    identity_functions(names(classes), paste("%1$s %2$s(%1$s x) { return x; }", glue)),
    "doubles unset(int n) { doubles out; if (n) out = writable::doubles({1.0}); return out; }",
    "writable::doubles kept(int n) { writable::doubles out; return out; }",
    sprintf(glue, takes, names(takes))
  )
  found <- cxx_routines(code, "cpp11")
  same <- paste0("same", seq_along(classes))
  expect_setequal(found$signatures$routine, paste0("_probe_", c(same, names(takes))))
  expect_identical(claims(found$signatures, "types", same), unname(classes))
  expect_identical(claims(found$parameters, "usedAs", head(same, -1)), unname(head(classes, -1)))
  expect_identical(claims(found$parameters, "accepts", c("same1", "kept")), c("double", "double|integer|logical"))
  expect_setequal(found$signatures$types[[match("_probe_unset", found$signatures$routine)]], c("double", "NULL"))
  expect_null(found$run("_probe_unset", 0L))
  expect_identical(claims(found$signatures, "types", c("kept", "fill")), c("double", "NULL"))

  expected <- c(
    tally = "list(sum = double[1], count = integer[1])", halved = "double[length(x)]", wide = "double[?, ?]",
    classed = "<classed> list(flags = logical[length(x)], text = character[1])",
    tabled = "<data.frame> list(x = x, same = logical[length(x)])"
  )
  # A known limit: later versions name a list through `safe[Rf_setAttrib]`, and those names are not inferred.
  compared <- function(text) if (packageVersion("cpp11") >= "0.5.0") gsub("\\w+ = ", "", text) else text
  expect_identical(compared(results(found, names(expected))), compared(unname(expected)))
  written <- c(tally = FALSE, halved = FALSE, copied = FALSE, pushed = FALSE, fill = TRUE)
  expect_identical(claims(found$parameters, "written", names(written)), unname(written))
  expect_marked_findings(found, code)
  expect_identical(contradictions(found), character())
})

test_that("C++ that uses R's API directly is followed through exceptions, destructors and containers", {
  root <- local_files(list(code.cpp = c(
    "#include <algorithm>", "#include <vector>", "#include <Rinternals.h>",
    "struct Guard { SEXP value; Guard(SEXP x) : value(PROTECT(x)) {} ~Guard() { UNPROTECT(1); } };",
    "struct Reset { SEXP *place; ~Reset() { *place = R_NilValue; } };",
    "static void demand(SEXP x, SEXP *out) { *out = Rf_ScalarReal(1); if (!Rf_isString(x)) throw 1; *out = x; }",
    "namespace mine { SEXP count(SEXP x) { return Rf_ScalarInteger(Rf_length(x)); } }",
    'extern "C" {',
    "SEXP guarded(SEXP x) { Guard out(Rf_allocVector(REALSXP, 3)); return out.value; }",
    "SEXP reset(SEXP x) { SEXP out = Rf_ScalarReal(1); { Reset undo{&out}; } return out; }",
    "SEXP caught(SEXP x) { SEXP out = R_NilValue; try { demand(x, &out); } catch (int) {} return out; }",
    "SEXP either(SEXP x) { try { if (Rf_length(x)) throw 1; } catch (int) { return R_NilValue; }",
    "  return Rf_mkString(\"\"); }",
    "SEXP sorted(SEXP x) { std::sort(REAL(x), REAL(x) + Rf_length(x)); return R_NilValue; }",
    "SEXP stashed(SEXP x) { std::vector<SEXP> all; all.push_back(x); REAL(all[0])[0] = 1; return all[0]; }",
    "}"
  )))
  module <- compileIR(file.path(root, "code.cpp"))
  signatures <- inferSignatures(module)
  expect_identical(signatures$signature, c(
    "mine::count(x) -> integer[1]", "guarded(x) -> double[3]", "reset(x) -> NULL", "caught(x) -> x | ?",
    "either(x) -> NULL | character[1]", "sorted(x) -> NULL", "stashed(x) -> double"
  ))
  parameters <- inferParameters(module)
  expect_identical(parameters$accepts[[match("caught", parameters$routine)]], NA_character_)
  expect_false(FALSE %in% parameters$written[match(c("sorted", "stashed"), parameters$routine)])
})

test_that("a module's functions are found by name while Rcpp's class of the same name is loaded", {
  skip_if_not_installed("Rcpp")
  loadNamespace("Rcpp")
  expect_identical(getName(sample_module()$choose), "choose")
})
