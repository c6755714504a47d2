# A module of C code that belongs to a package with this R code. Its routines are not registered.
with_r_code <- function(module, code, namespace = 'exportPattern("^[^.]")') {
  files <- if (is.list(code)) code else list("R/a.R" = code)
  root <- local_files(c(files, list(NAMESPACE = c("useDynLib(probe, .registration = TRUE)", namespace))), "probe")
  directives <- parseNamespaceFile("probe", dirname(root))
  r_code <- read_r_code(root, directives)
  `module_source<-`(module, source_facts("probe", dynlib = dynlibs_of(directives), r_code = r_code))
}

routines <- c_module(c("SEXP f(SEXP x) { return x; }", "SEXP make(void) { return allocVector(RAWSXP, 2); }"))

calls_of_f <- function(...) {
  parameters <- inferParameters(with_r_code(routines, ...))
  parameters$calls[[match("f", parameters$routine)]]
}

# Each case is the body of a function, which calls the routine once, and what it passes.
expect_passed <- function(..., helpers = NULL, namespace = 'exportPattern("^case")') {
  cases <- matrix(c(...), nrow = 2)
  code <- sprintf("case%d <- function(x, n, ...) { %s }", seq_len(ncol(cases)), cases[1, ])
  calls <- calls_of_f(c(code, helpers), namespace)
  types <- vapply(calls$passed, function(types) if (anyNA(types)) "?" else paste(types, collapse = "|"), "")
  length <- ifelse(is.na(calls$passedLength), "", sprintf("[%g]", calls$passedLength))
  found <- paste0(types, length, ifelse(calls$fresh, " fresh", ""))
  expect_identical(structure(found, names = cases[1, ]), structure(cases[2, ], names = cases[1, ]))
}

test_that("calls are found with their places, unless they are disabled or go elsewhere", {
  calls <- calls_of_f(c(
    "# .Call(f, 1)",
    'a <- function(x) base::.Call("f", x, PACKAGE = "probe")',
    'b <- function(x) { x$.Call(f, 1); .Call("f", x, PACKAGE = "other");',
    "  .Call(`f`, 1);; }",
    "if (FALSE) .Call(f, 1) else if (FALSE && x) .Call(f, 1) else 1",
    "if (TRUE) .Call(f, 1) else .Call(f, 2)",
    '"f" |> .Call(1)'
  ))
  expect_identical(calls$line, c(2L, 4L, 6L, 7L))
  expect_identical(unique(calls$file), "R/a.R")
})

test_that("a variable that the code binds names no routine", {
  calls <- calls_of_f(c(
    "function(f) function() .Call(f, 1)",
    "function() { if (x) f = 1; .Call(f, 1) }",
    "\\() { 1 -> f; .Call(f, 1) }",
    "function() for (f in x) .Call(f, 1)",
    "function() { function(f) 1; x$f <- 1; .Call(f, 1) }"
  ))
  expect_identical(calls$line, 5L)
  for (binding in c("f <- 1", "function() f <<- 1", 'function() assign("f", 1, env)')) {
    expect_identical(calls_of_f(c(binding, ".Call(f, 1)", '.Call("f", 1)'))$line, 3L)
  }
})

test_that("only the arguments that reach the routine are counted", {
  found <- checkRoutines(with_r_code(routines, c(
    '.Call(f, a, "PACKAGE" = p)', ".Call(f, NAOK = TRUE, # why\n g(a, b))", "function(...) .Call(f, a, b, ...)",
    "function(...) .Call(f, list(...), ..1)", "a %>% .Call(f, b, c)"
  )))
  expect_identical(found$line, c(2L, 5L))
})

test_that("any encoding is read, and a file that does not parse is named and leaves the values unknown", {
  latin1 <- c(charToRaw("caf"), as.raw(0xe9), charToRaw(" <- .Call(f, 1)\n"))
  files <- list(
    "R/a.R" = with_bom_and_crlf("", ".Call(f, 1)"), "R/b.R" = latin1, "R/c.R" = "f(", "R/d.R" = character()
  )
  expect_named(module_source(with_r_code(routines, files))$r_code$failed, "R/c.R")
  expect_identical(calls_of_f(files)$line, c(2L, 1L))
  expect_identical(calls_of_f(files)$passed, list(NA_character_, NA_character_))
})

test_that("constants are shared with the code, and what base R makes is fresh", {
  expect_passed(
    ".Call(f, 1L)", "integer[1]",
    ".Call(f, 'a')", "character[1]",
    ".Call(f, NULL)", "NULL[0]",
    ".Call(f, c(1, 2L))", "double[2]",
    ".Call(f, -1 + 2)", "double[1]",
    ".Call(f, rep(0, 3))", "double[3]",
    ".Call(f, rep(0, max(1, 2)))", "double",
    ".Call(f, rep(0, 30))", "double[30] fresh",
    ".Call(f, rep(0L, each = n))", "integer fresh",
    ".Call(f, double(n))", "double fresh",
    ".Call(f, vector(length = 2, 'list'))", "list[2] fresh",
    ".Call(f, matrix(0, nc = 2, 3))", "double[6] fresh",
    ".Call(f, as.integer(x) / 2L)", "double fresh",
    ".Call(f, as.integer(x) + TRUE)", "integer fresh",
    ".Call(f, c(as.integer(x), 'a'))", "character fresh",
    ".Call(f, length(x))", "integer|double",
    ".Call(f, is.null(x))", "logical[1]",
    ".Call(f, .Call(make))", "raw[2]"
  )
})

test_that("a conversion may give back its argument, and a class may choose a method", {
  expect_passed(
    ".Call(f, as.double(x))", "double",
    ".Call(f, as.double(as.integer(x)))", "double fresh",
    ".Call(f, as.double(1))", "double[1]",
    "storage.mode(x) <- 'integer'; .Call(f, x)", "integer",
    "storage.mode(x) <- 'integer'; .Call(f, x + 1L)", "?",
    ".Call(f, x + 0)", "?",
    "y <- double(2); class(y) <- 'a'; .Call(f, y * 2)", "?",
    "y <- double(2); attr(y, n) <- 'a'; .Call(f, y[1])", "?",
    ".Call(f, as.raw(x))", "character|raw",
    helpers = "as.raw.odd <- function(x) 'a'"
  )
})

test_that("values are followed through assignments, branches and loops", {
  expect_passed(
    "y <- double(2); .Call(f, y)", "double[2] fresh",
    "y <- double(2); z <- y; .Call(f, y)", "double[2]",
    "z <- y <- double(2); .Call(f, z)", "double[2]",
    "y <- double(2); z <- as.double(y); .Call(f, y)", "double[2]",
    "y <- double(2); z <- list(y); .Call(f, y)", "double[2]",
    "y <- double(2); other(y); .Call(f, y)", "double[2]",
    "y <- double(2); z <- y + 1; .Call(f, y)", "double[2] fresh",
    "x <- as.double(x); x[1] <- 0; .Call(f, x)", "double fresh",
    "y <- integer(2); y[3] <- 0.5; .Call(f, y)", "integer|double fresh",
    "if (n) y <- 1 else y <- 'a'; .Call(f, y)", "double|character[1]",
    "if (n) y <- 1; .Call(f, y)", "?",
    "if (!is.double(x)) stop('no'); .Call(f, x)", "double",
    "if (!is.null(x)) x <- as.integer(x); .Call(f, x)", "NULL|integer",
    "y <- switch(n, a = 1L, 2L); .Call(f, y)", "NULL|integer",
    "y <- 1; for (i in x) { .Call(f, y); if (n) { y <- 'a'; next }; y <- 2 }", "double|character[1]",
    "y <- 1; repeat { if (n) { y <- 'a'; break }; y <- 2 }; .Call(f, y)", "double|character[1]"
  )
})

test_that("nothing is claimed where other code may set a variable or redefine a function", {
  expect_passed(
    "y <- 1; g <- function() y <<- 'a'; g(); .Call(f, y)", "?",
    "y <- 1; try({ y <- 'a'; stop(); y <- 2 }); .Call(f, y)", "?",
    "y <- 1; eval(x); .Call(f, y)", "?",
    "y <- 1; e <- environment(); y <- 2; other(e); .Call(f, y)", "?",
    "y <- 1; set_in_caller(); .Call(f, y)", "?",
    "y <- 1; y %<>% other(); .Call(f, y)", "?",
    "y <- 1; with(x, .Call(f, y))", "?",
    "y <- 1; on.exit(.Call(f, y)); y <- 'a'", "?",
    "quote(.Call(f, 1))", "?",
    "double <- x; .Call(f, double(1))", "?",
    "double <- 1; .Call(f, double(1))", "double[1] fresh",
    ".Call(f, integer(1))", "character[1]",
    ".Call(f, base::integer(1))", "integer[1] fresh",
    ".Call(f, raw(1))", "?",
    helpers = c("integer <- function(n) 'a'", "set_in_caller <- function() assign('y', 'a', parent.frame())"),
    namespace = c('exportPattern("^case")', "importFrom(other, raw)")
  )
})

test_that("small helpers are followed", {
  expect_passed(
    ".Call(f, zeros(3))", "double[3] fresh",
    ".Call(f, same(zeros(3), stop()))", "double[3] fresh",
    "y <- zeros(3); z <- same(y); .Call(f, y)", "double[3]",
    ".Call(f, generic(1))", "?",
    ".Call(f, forever(1))", "?",
    helpers = c(
      "zeros <- function(n) { out <- double(n); return(out) }", "same <- function(x, unused) x",
      "generic <- function(x) { UseMethod('generic'); 1 }", "forever <- function(x) forever(x)"
    )
  )
})

test_that("a wrapper passes what its callers do, if all of them are known", {
  passed <- function(name, ..., namespace = "export(a)") {
    code <- c(sprintf("%s <- function(x = 1L) .Call(f, x)", name), sprintf("a <- function() %s(double(1))", name), ...)
    calls_of_f(code, namespace)$passed[[1]]
  }
  expect_identical(passed("inner"), "double")
  expect_identical(passed("inner", "b <- function() inner()"), c("integer", "double"))
  expect_identical(passed("inner", namespace = "export(a, inner)"), NA_character_)
  expect_identical(passed("print.inner"), NA_character_)
  uses <- c("lapply(x, inner)", "do.call('inner', x)", "get(paste0('inn', x))", "inner(...)", "x %>% inner(1)")
  for (use in uses) expect_identical(passed("inner", paste("b <- function(x, ...)", use)), NA_character_, info = use)
})

test_that("the columns hold for all calls, and are unknown if one may be hidden", {
  code <- c("a <- function() .Call(f, double(2))", "b <- function() .Call(f, integer(2))")
  parameters <- inferParameters(with_r_code(routines, code))
  expect_identical(
    as.list(parameters[c("passed", "passedLength", "fresh")]),
    list(passed = list(c("integer", "double")), passedLength = 2, fresh = TRUE)
  )
  expect_output(print(parameters, width = 200), "integer|double 2            TRUE  a.R:1 +1", fixed = TRUE)
  hidden <- inferParameters(with_r_code(routines, c(code, "g <- function(x) do.call(.Call, list(f, x))")))
  expect_identical(hidden$passed, list(NA_character_))
})

test_that("deep code is read without recursion", {
  calls <- calls_of_f(paste0("a <- function() .Call(f, 1)", strrep(" + 1", 5000)))
  expect_identical(calls$passed, list(NA_character_))
})

test_that("a write is no finding when the R code shows that it is meant", {
  module <- c_module(c(
    "SEXP f(SEXP x) { REAL(x)[0] = 1; return x; }", "SEXP other(void) { return R_NilValue; }",
    "SEXP set(SEXP x) { REAL(x)[0] = 1; return R_NilValue; }",
    "SEXP part(SEXP x) { REAL(VECTOR_ELT(x, 0))[0] = 1; return x; }"
  ))
  reported <- function(...) checkRoutines(with_r_code(module, c(...)))$routine
  expect_identical(reported("a <- function(x) .Call(f, as.double(x))"), "f")
  expect_identical(reported("a <- function(n) .Call(f, double(n))", "b <- function(x) .Call(f, x)"), "f")
  expect_identical(reported("a <- function(x) .Call(part, list(x))"), "part")
  expect_identical(reported("`a<-` <- function(x, value) .Call(f, value)"), "f")
  meant <- c(
    "a <- function(n) .Call(f, double(n))", "a <- function(x) .Call(f, x + 0)", "a <- function(x) .Call(set, x)",
    ".unused <- function(x) .Call(f, x); a <- 1",
    "a <- function(x) { .Call(f, x); x }", "`a<-` <- function(x, value) .Call(f, x)",
    ".a <- function(x) .Call(f, x); b <- function(x) invisible(.a(x))"
  )
  for (code in meant) expect_identical(reported(code), character(), info = code)
})

test_that("a routine that takes vectors for its results means to write them", {
  reported <- function(code, count) {
    module <- c_module(code)
    calls <- sprintf("a <- function(x) .Call(f, %s)", toString(rep("x", count)))
    nrow(checkRoutines(with_r_code(module, calls)))
  }
  step <- function(...) paste0("REAL(", c(...), ")[0] += 1;", collapse = "\n")
  pair <- "SEXP out = allocVector(VECSXP, 2); SET_VECTOR_ELT(out, 0, a); SET_VECTOR_ELT(out, 1, b); return out; }"
  expect_identical(reported("SEXP f(SEXP a) { REAL(a)[0] = 1; return ScalarReal(1); }", 1), 0L)
  expect_identical(reported(c("SEXP f(SEXP a) {", step("a"), "return ScalarReal(1); }"), 1), 1L)
  expect_identical(reported(c("SEXP f(SEXP a) {", step("a"), "return ScalarInteger(1); }"), 1), 0L)
  expect_identical(reported(c("SEXP f(SEXP a, SEXP b) {", step("a", "b"), "return a; }"), 2), 2L)
  expect_identical(reported(c("SEXP f(SEXP a, SEXP b) {", step("a", "b"), pair), 2), 0L)
  expect_identical(reported(c("SEXP f(SEXP a, SEXP b, SEXP c) {", step("a", "b", "c"), "return a; }"), 3), 0L)
})

test_that("a conversion needs no protection if the R code always passes that type", {
  module <- c_module("SEXP f(SEXP x) { x = coerceVector(x, REALSXP); mkChar(\"a\"); return ScalarReal(REAL(x)[0]); }")
  reported <- function(code) checkRoutines(with_r_code(module, code))$check
  expect_identical(reported("a <- function(x) .Call(f, x)"), "unprotected-value")
  expect_identical(reported("a <- function(x) .Call(f, as.double(x))"), character())
})

test_that("a write in a helper is one finding, which each routine has and can suppress", {
  code <- c(
    "static void fill(double *v, int n) { for (int i = 0; i < n; i++)", "  v[i] = 1; }",
    "SEXP one(SEXP x) { fill(REAL(x), LENGTH(x)); return x; }",
    "SEXP two(SEXP x) { fill(REAL(x), LENGTH(x)); return x; }"
  )
  module <- c_module(code)
  expect_identical(checkRoutines(module)$message, "the caller's `x` is changed in place, through one() and two()")
  expect_identical(checkRoutines(module)$line, length(c_headers) + 2L)
  expect_identical(checkRoutines(module$two)$routine, "two")
  count <- function(lines) {
    code[lines] <- paste(code[lines], "// rllvm: ignore mutated-argument")
    nrow(checkRoutines(c_module(code)))
  }
  expect_identical(c(count(2), count(3:4), count(3)), c(0L, 0L, 1L))
})

test_that("a new object has the type that setClass() gives its class", {
  classes <- c(
    Span = "S4", Wide = "S4", Metres = "double", Miles = "double", Count = "integer|double", Foreign = NA,
    Computed = NA, Absent = NA
  )
  module <- c_module(c(
    "static SEXP new(const char *name) {",
    "  SEXP out = R_do_new_object(PROTECT(R_do_MAKE_CLASS(name))); UNPROTECT(1); return out; }",
    sprintf('SEXP %s(void) { return new("%s"); }', names(classes), names(classes)),
    'SEXP spelt(SEXP x) { char name[] = ".pan"; name[0] = asInteger(x); return new(name); }',
    'SEXP picked(SEXP x) { static const char *all[] = {"Span", "Miles", "Spun", ""}; return new(all[asInteger(x)]); }',
    'SEXP mixed(SEXP x) { static const char *all[] = {"Span", "numeric"}; return new(all[asInteger(x)]); }',
    'SEXP copied(SEXP x) { char name[] = "Span"; strcpy(name, CHAR(asChar(x))); return new(name); }',
    "SEXP given(SEXP x) { return new(CHAR(asChar(x))); }"
  ))
  signatures <- inferSignatures(with_r_code(module, c(
    'setClass("Wide", contains = c("Span", "Shape"))', 'setClass("Span", representation(from = "numeric"))',
    'setClass("Shape", representation("VIRTUAL"))', 'Metres <- setClass("Metres", contains = "numeric")',
    'methods::setClass("Miles", representation("Metres", unit = "character"), prototype(unit = "mi"))',
    'setClass("Count", contains = "numeric", prototype = 1L)', 'setClass("Foreign", contains = "lm")',
    'setClass("Computed", contains = parents)'
  )))
  types <- vapply(signatures$types, paste, "", collapse = "|")
  types[types == "NA"] <- NA
  expect_identical(
    structure(types, names = signatures$routine),
    c(classes, spelt = "S4", picked = "double|S4", mixed = NA, copied = NA, given = NA)
  )
})

test_that("both branches count where a condition in NAMESPACE needs a package that is not installed", {
  root <- local_source_package("src/a.c" = "int a;", NAMESPACE = c(
    'useDynLib(probe, .registration = TRUE, .fixes = "C_")',
    'if (utils::packageVersion("notInstalledAnywhere") < "1.8") {',
    "  export(old)",
    "  if (FALSE) export(never) else export(`%nested%`)",
    "} else export(new)",
    "if (TRUE) export(always) else export(never)",
    "if (FALSE) export(never)"
  ))
  facts <- module_source(readPackage(root))
  expect_setequal(facts$r_code$exported, c("old", "%nested%", "new", "always"))
  expect_identical(facts$dynlib$probe$fixes, c("C_", ""))
})
