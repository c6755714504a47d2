text <- core_ir()
run_paths <- function() lapply(core_paths, function(path) path(text))
expected <- run_paths()

test_that("the core paths give the right values", {
  expect_identical(expected$run[1:4], list(
    42L, list(value = "yz", x = c(a = 1, b = 120), s = "Xyz"), list(1.5, NULL), "bc"
  ))
  expect_match(expected$build, "fmul double .*, 2.0")
  expect_identical(expected$analyse[[3L]]$routine, "leak")
})

tortured <- function(code) {
  before <- gctorture(TRUE)
  on.exit(gctorture(before))
  code
}

# Torturing R's own code as well takes minutes: see tools/valgrind.R.
test_that("the core paths survive a collection at each allocation of a binding", {
  torture <- function(binding) {
    force(binding)
    function(...) {
      list(...)
      tortured(binding(...))
    }
  }
  job <- parallel::mcparallel({
    compiler::enableJIT(0)
    for (name in ls(asNamespace("Rllvm"), pattern = "^rs_")) {
      utils::assignInNamespace(name, torture(utils::getFromNamespace(name, "Rllvm")), "Rllvm")
    }
    run_paths()
  })
  expect_identical(parallel::mccollect(job)[[1L]], expected)
})

test_that("a routine's arguments and results survive a collection at each allocation", {
  module <- parseIR(text)
  calls <- function(m) {
    list(.llvm(m$fill, c(a = 1L, b = 2L), "xyz", .all = TRUE), .llvm(m$pair, 1.5), .llvm(m$pick, c("a", "bc"), 1L))
  }
  routines <- module[]
  expect_identical(calls(routines), expected$run[2:4])
  expect_identical(tortured(calls(routines)), expected$run[2:4])
})

test_that("the core paths work in a forked child, after threads and compiled code have run", {
  withr::local_options(Rllvm.threads = 2)
  module <- parseIR(text)
  twice <- makeRFunction(module$twice)
  signatures <- inferSignatures(module)
  job <- function(i) {
    inherited <- list(twice(i), .llvm(module$pick, c("a", "b"), i - 1L), inferSignatures(module))
    list(inherited, run_paths(), names(compileIR(text = "int one(void) { return 1; }")), module)
  }
  found <- parallel::mclapply(1:2, job, mc.cores = 2)
  for (i in 1:2) {
    expect_identical(found[[i]][1:3], list(list(2L * i, letters[i], signatures), expected, "one"))
    expect_error(found[[i]][[4L]]$twice, class = "rllvm_stale_handle_error")
  }
  expect_identical(twice(4L), 8L)
})
