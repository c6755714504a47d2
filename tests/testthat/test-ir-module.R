test_that("functions and variables are listed by visibility", {
  m <- sample_module()
  expect_length(getModuleFunctions(m), 6)
  expect_identical(getDefinedRoutines(m), c("choose", "guarded"))
  expect_identical(getDefinedRoutines(module = m, dropInternal = FALSE), c("choose", "copy.part", "guarded"))
  expect_identical(getDefinedRoutines(m, names = FALSE), m[c("choose", "guarded")])
  expect_named(getGlobalVariables(m), c("count", "table"))
  expect_named(getModuleGlobals(m, private = TRUE), c("count", ".str", "table"))
  expect_identical(getGlobalVariable(m, "count"), m[["count"]])
  expect_null(getGlobalVariable(m, "count", allowInternal = FALSE))
  expect_null(getGlobalVariable(m, "puts"))
})

test_that("a module's text can be shown and read back", {
  m <- sample_module()
  expect_identical(names(parseIR(showModule(m, asString = TRUE))), names(m))
  expect_output(llvmDump(m$choose), "ret i32 %result")
  expect_identical(getName(Module("m", getContext(m))), "m")
})

test_that("blocks and parameters come as classed lists", {
  m <- sample_module()
  expect_identical(getParameters(m$choose), new("ParameterList", m$choose[]))
  expect_s4_class(getBlocks(m$choose), "BasicBlockList")
  expect_named(getBlocks(m$copy.part), "")
  expect_length(getBlocks(m$puts), 0)
  expect_error(getEntryBlock(m$puts), "only declared", class = "rllvm_argument_error")
  expect_identical(getInstructionCount(m), 18L)
  expect_identical(getFirstNonPHI(getBlocks(m$choose)$done), getTerminator(getBlocks(m$choose)$done))
})

test_that("names are demangled", {
  expect_identical(demangle(c("_ZN4Rcpp4stopEPKc", "main", NA)), c("Rcpp::stop(char const*)", "main", NA))
  expect_identical(attr(demangle(c("_Z1fv", "f"), status = TRUE), "status"), c(0L, -2L))
  expect_true(llvmVersion()[["major"]] %in% 19:22)
})

test_that("a module's data and compiled code count towards the next collection", {
  m <- parseIR(sprintf('@g = global [1000000 x i8] c"%s"\ndefine void @f() { ret void }', strrep("a", 1e6)))
  rs_new_native_bytes(m)
  alone <- rs_new_native_bytes(m)
  expect_equal(alone, 1e6, tolerance = 0.1)
  .llvm(m$f)
  expect_gt(rs_new_native_bytes(m), alone)
  expect_identical(rs_new_native_bytes(m), alone)
})

test_that("a long string constant is freed with its handle", {
  freed <- FALSE
  reg.finalizer(getModule(createStringConstant(strrep("a", 1e4)))@ref, function(pointer) freed <<- TRUE)
  gc()
  expect_true(freed)
})

test_that("each method for a module passes on an object of Rcpp's class of that name", {
  methods <- getNamespaceInfo("Rllvm", "S3methods")
  generics <- setdiff(unlist(methods[methods[, 2] == "Module", 1]), c("==", "!="))
  foreign <- structure(new.env(), class = c("Module", "Foreign"))
  for (generic in generics) {
    assign(paste0(generic, ".Foreign"), function(...) 7L)
    subscript <- if (generic %in% c("[", "[[", "$")) list("a")
    if (generic %in% c("[[<-", "$<-")) subscript <- list("a", value = 1)
    home <- if (generic %in% c("str", ".DollarNames")) asNamespace("utils") else baseenv()
    expect_identical(do.call(get(generic, home), c(list(foreign), subscript)), 7L, label = generic)
  }
})
