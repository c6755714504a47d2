with_r_api <- function(...) compileIR(text = c("#include <Rinternals.h>", ...))

collect <- function() for (pass in 1:3) gc()

finalizer <- "void done(SEXP p) { defineVar(install(\"done\"), ScalarLogical(1), R_ExternalPtrProtected(p)); }"

# A routine `make(log, given)` that gives a pointer with the finalizer `chosen`.
maker <- function(chosen) {
  c(
    "SEXP make(SEXP log, void *given) { SEXP p = PROTECT(R_MakeExternalPtr(NULL, R_NilValue, log));",
    sprintf("R_RegisterCFinalizer(p, %s); UNPROTECT(1); return p; }", chosen)
  )
}

test_that("a finalizer runs after its module has gone", {
  makers <- list(
    named = function(log) .llvm(with_r_api(finalizer, maker("done"))$make, log, NULL),
    from_variable = function(log) {
      .llvm(with_r_api(finalizer, "R_CFinalizer_t volatile hook = done;", maker("hook"))$make, log, NULL)
    },
    from_other_module = function(log) {
      user <- with_r_api("void done(SEXP);", maker("done"))
      .llvm(user$make, log, NULL, .ee = lljit(FALSE, user, with_r_api(finalizer)))
    },
    by_address = function(log) {
      .llvm(with_r_api(maker("given"))$make, log, getPointerToFunction(with_r_api(finalizer)$done))
    }
  )
  has_run <- function(make) {
    log <- new.env()
    pointer <- make(log)
    collect()
    rm(pointer)
    collect()
    log$done
  }
  expect_identical(in_child(function() unname(lapply(makers, has_run)), 120), rep(list(TRUE), 4))
})

test_that("static data behind an external pointer outlasts its module", {
  read_later <- function() {
    pointer <- .llvm(with_r_api(
      "static int data[] = {4, 5, 6};",
      "SEXP make(int i) { return R_MakeExternalPtr(data + i, R_NilValue, R_NilValue); }"
    )$make, 1)
    collect()
    .llvm(compileIR(text = "int first(int *x) { return *x; }")$first, pointer)
  }
  expect_identical(in_child(read_later, 120), 5L)
})

test_that("code that keeps its addresses to itself is freed", {
  skip_if_not(file.exists("/proc/self/maps"))
  is_code <- function(address) {
    ranges <- strsplit(grep("^\\S+ r-x", readLines("/proc/self/maps"), value = TRUE), "[- ]")
    any(vapply(ranges, function(range) findInterval(address, as.numeric(paste0("0x", range[1:2]))) == 1L, NA))
  }
  where <- makeRFunction(with_r_api(
    "int counts[3];",
    'long where(int i) { if (counts[i]++) error("again"); return (long) __builtin_return_address(0); }'
  )$where)
  address <- where(1)
  expect_true(is_code(address))
  rm(where)
  collect()
  expect_false(is_code(address))
})
