shapes <- function() {
  path <- file.path(local_files(list(shapes.c = c(
    "enum kind { NONE = -1, ROUND = 4 };",
    "typedef struct shape { enum kind kind; unsigned seen : 1; double sides[3]; } shape;",
    "shape unit;",
    "void clear(shape *s) {",
    "  s->kind = NONE;",
    "}"
  ))), "shapes.c")
  compileIR(path)
}

test_that("types are reached by their names in the source", {
  types <- lapplyDebugInfoTypes(shapes(), identity)
  record <- Filter(function(type) is(type, "DICompositeType"), types)$shape
  members <- getElements(record)
  expect_named(members, c("kind", "seen", "sides"))
  expect_identical(sapply(members, isBitField), c(kind = FALSE, seen = TRUE, sides = FALSE))
  expect_identical(sapply(getElements(getBaseType(members$kind)), getValue), c(NONE = -1L, ROUND = 4L))
  expect_identical(getValue(getElements(getBaseType(members$sides))[[1]]), 3L)
  expect_identical(getName(getBaseType(members$seen)), "unsigned int")
  expect_true(isUnsigned(getBaseType(members$seen)))
  expect_null(getBaseType(types$double))
  expect_identical(getLine(record), 2L)
  expect_identical(getLine(types$double), NA_integer_)
  expect_output(show(types$double), "^<DIBasicType> ![0-9]+ = !DIBasicType\\(name: \"double\"")
})

test_that("a value stands for the node that describes it", {
  m <- shapes()
  last <- rev(getInstructions(m$clear))[[1]]
  expect_identical(c(getLine(m[["unit"]]), getLine(m$clear), getLine(last)), c(3L, 4L, 6L))
  for (x in list(m, m$clear, m[["unit"]], last)) expect_identical(basename(getFilename(x)), "shapes.c")
  expect_identical(getDirectory(last), getDirectory(getMetadata(m$clear, "dbg")))
  expect_match(getProducer(m), "clang")
  expect_identical(unname(lapply(getElements(getBaseType(m$clear)), is.null)), list(TRUE, FALSE))
  expect_identical(getDebugCounts(m)[1:3], c(compileUnits = 1L, subprograms = 1L, globalVariables = 1L))
  expect_length(lapplyDebugInfo(m, "class"), sum(getDebugCounts(m)))
  expect_refusal(lapplyDebugInfoTypes(m, NULL), "`fun`")
})

test_that("every accessor accepts every node", {
  accessors <- list(getLine, getFilename, getBaseType, getElements, getName, getValue, isPublic, as.character, length)
  m <- shapes()
  nodes <- Filter(function(x) is(x, "Metadata"), c(lapplyDebugInfo(m), unlist(lapplyDebugInfo(m, as.list))))
  for (accessor in accessors) expect_length(lapply(nodes, accessor), length(nodes))
})

test_that("stripping leaves valid IR, and old nodes still read", {
  m <- shapes()
  subprogram <- getMetadata(m$clear, "dbg")
  expect_true(stripDebugInfo(m$clear))
  expect_identical(c(getLine(m$clear), getLine(m[["unit"]])), c(NA, 3L))
  expect_true(stripDebugInfo(m))
  expect_false(stripDebugInfo(m))
  expect_identical(getFilename(m), NA_character_)
  expect_length(lapplyDebugInfoTypes(m, getName), 0)
  expect_identical(getName(subprogram), "clear")
  expect_true(verifyModule(m))
})
