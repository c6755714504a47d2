# Confirms the rows of inst/api against the R that is running. Each test lists the rows that R
# contradicts, so a failure names them.

api <- read_api_table()
core <- read_prototypes(c("R.h", "Rinternals.h"))

# These would end the call, upset the protect stack or the session, or corrupt their argument.
unsafe <- paste(
  "rotect|Preserve|MSet|^R_dot_Last$|Finalizers$|^R_system$|Print|printf|^R_Show|^R_gc$|^user_",
  "warning|RNG|_rand$|^R_unif_index$|^SET_(TYPEOF|TRUELENGTH|GROWABLE_BIT|FRAME|HASHTAB|ENVFLAGS)$",
  "^SETLE|^Rf_(allocSExp|copyListMatrix|gsetVar|setVar|applyClosure)$|^ALTREP_CLASS$|altrep|^R_ProcessEvents$",
  sep = "|"
)
callable <- Filter(function(name) {
  all(core[[name]]$parameters %in% names(probe_conversions)) &&
    is.null(api[[name]]$effects[["noreturn"]]) && !grepl(unsafe, name)
}, intersect(names(core), names(api)))
run <- build_probe(core[callable])

# A new object of each type, in a list. Vectors and pairlists are long enough for any accessor.
specimens <- function() {
  # Not a constant, or the byte compiler would make each vector once and share it.
  n <- 6
  cells <- as.list(as.double(seq_len(n)))
  c(
    list(
      `NULL` = NULL, logical = rep(TRUE, n), integer = rep(1L, n), double = rep(1, n),
      complex = rep(1i, n), character = rep("a", n), raw = raw(6), list = as.list(1:6),
      expression = as.expression(cells), pairlist = as.pairlist(c(list(pairlist(1, 2)), cells)),
      language = as.call(c(quote(c), cells)), symbol = quote(a), environment = list2env(list(a = c)),
      closure = as.function(alist(x = , x)), builtin = c, special = `if`,
      S4 = run("Rf_allocS4Object")[[1]], bytecode = compiled
    ),
    # A copy, since new() gives the class's own prototype.
    externalptr = list(unserialize(serialize(methods::new("externalptr"), NULL))),
    weakref = run("R_MakeWeakRef", list(globalenv(), NULL, NULL, 0)),
    char = run("Rf_mkChar", list("a")),
    ... = (function(...) list(get("...")))(1, 2, 3, 4, 5, 6)
  )
}
compiled <- compiler::compile(1)

# Arguments for the calls that the table's types alone do not make ordinary.
examples <- function() {
  matrix <- matrix(0, 2, 3)
  list(
    Rf_getAttrib = list(matrix, quote(dim)), Rf_setAttrib = list(matrix, quote(a), c(1, 2)),
    Rf_dimgets = list(numeric(6), c(2L, 3L)), Rf_dimnamesgets = list(matrix, list(c("a", "b"), NULL)),
    Rf_cons = list(c(1, 2), pairlist(3)), Rf_lcons = list(c(1, 2), pairlist(3)),
    SETCDR = list(pairlist(1), pairlist(3)), SET_TAG = list(pairlist(1), quote(a)),
    Rf_listAppend = list(pairlist(1), pairlist(3)), SET_ATTRIB = list(matrix, pairlist(a = 1)),
    R_do_slot = list(structure(1, a = 2), quote(a)), R_do_MAKE_CLASS = list("numeric"),
    Rf_asCharacterFactor = list(factor(c("a", "b"))), Rf_coerceVector = list(c(1L, 2L), 14),
    R_FindNamespace = list("base"), R_FindPackageEnv = list("package:base"),
    R_do_new_object = list(methods::getClass("numeric")), Rf_topenv = list(NULL, globalenv()),
    SET_FORMALS = list(as.function(list(1)), pairlist(a = 1)),
    R_mkClosure = list(pairlist(a = 1), c(1, 2), globalenv())
  )
}

# The arguments of an ordinary call, or NULL if one is of a type that R code cannot make.
ordinary_arguments <- function(name) {
  example <- examples()[[name]]
  if (!is.null(example)) {
    return(example)
  }
  parameters <- core[[name]]$parameters
  arguments <- lapply(seq_along(parameters), function(i) {
    words <- api[[name]]$arguments[[i]]
    type <- c(api_types(words[["as"]]), api_types(words[["accepts"]]), "double")[1]
    switch(parameters[i],
      SEXP = if (type %in% names(specimen_types)) specimens()[type],
      SEXPTYPE = list(14),
      `const char*` = list("a"),
      cetype_t = ,
      Rboolean = list(0),
      list(i + 1)
    )
  })
  if (all(lengths(arguments) == 1)) c(list(), unname(unlist(arguments, recursive = FALSE)))
}
specimen_types <- specimens()

attempt <- function(name, arguments) {
  tryCatch(suppressWarnings(run(name, arguments)), error = function(e) NULL)
}

# The ordinary calls that R accepts, each with its arguments and its result in a list.
calls <- Filter(function(call) !is.null(call$value), sapply(callable, simplify = FALSE, \(name) {
  arguments <- ordinary_arguments(name)
  value <- if (!is.null(arguments)) attempt(name, arguments)
  c(api[[name]], list(name = name, given = arguments, value = value))
}))

with_result <- function(word) Filter(function(call) !is.null(call$result[[word]]), calls)

# `at_least` keeps a test from passing because its rows went unread.
expect_rows <- function(rows, holds, at_least) {
  expect_gte(length(rows), at_least)
  expect_equal(names(Filter(Negate(holds), rows)), character())
}

# The value of `$I`, `lengthof:I` or a constant.
resolve <- function(text, call) {
  i <- as.integer(sub("^\\D*", "", text))
  if (startsWith(text, "$")) call$given[[i]] else if (grepl(":", text)) length(call$given[[i]]) else i
}

# The part of a boxed object at PATH, boxed.
follow_path <- function(box, path, call) {
  for (step in strsplit(strsplit(path, ",")[[1]], ":")) {
    box <- switch(step[1],
      element = run(
        if (is.character(box[[1]])) "STRING_ELT" else "VECTOR_ELT", c(box, resolve(step[2], call))
      ),
      attribute = ,
      slot = {
        name <- if (startsWith(step[2], "$")) resolve(step[2], call) else step[2]
        list(attr(box[[1]], as.character(name), exact = TRUE))
      },
      run(toupper(step[1]), box)
    )
  }
  box
}

test_that("no symbol has two rows", {
  expect_equal(names(api)[duplicated(names(api))], character())
})

test_that("everything that R.h and Rinternals.h declare has a row", {
  # The `user_` functions are for packages to define. A later R may add functions.
  missing <- grep("^user_", setdiff(names(core), names(api)), value = TRUE, invert = TRUE)
  expect_gt(length(core), 400)
  if (getRversion() < "4.7.0") {
    expect_equal(missing, character())
  } else {
    expect_lt(length(missing), length(core) / 10)
  }
})

test_that("rows have the arguments and results of the headers' prototypes", {
  headers <- c("Applic", "Altrep", "Rdynload", "Connections", "GraphicsEngine", "Lapack", "Linpack")
  prototypes <- read_prototypes(c("R.h", "Rinternals.h", "Rmath.h", sprintf("R_ext/%s.h", headers)))
  # Some versions of R declare these with other arguments than their Fortran has.
  misdeclared <- c("dgges_", "dlaed2_", "dlar1v_", sprintf("dlarr%s_", c("b", "e", "f", "v")), sprintf("dlasq%d_", 2:5))
  described <- setdiff(intersect(names(prototypes), names(api)), misdeclared)
  rows <- sapply(described, simplify = FALSE, function(name) {
    c(api[[name]], list(c = prototypes[[name]], fortran = endsWith(name, "_")))
  })
  expect_rows(rows, at_least = 1200, function(row) {
    row$c$variable == !is.null(row$effects[["variable"]])
  })

  is_object <- function(type) type %in% c("SEXP", "R_hashtab_type")
  expect_rows(Filter(function(row) is_object(row$c$result), rows), at_least = 200, function(row) {
    names(row$result)[1] %in% c("fresh", "permanent", "held", "arg", "child", "copy")
  })

  expect_rows(rows, at_least = 1200, function(row) {
    first <- vapply(row$arguments, function(words) names(words)[1], "")
    parameters <- row$c$parameters
    if (length(parameters) == 0) {
      return(identical(first, "-"))
    }
    if ("..." %in% first) {
      return(length(parameters) >= length(first) - 1)
    }
    # Headers declare the lengths of Fortran strings only on request, and not always rightly.
    if (row$fortran) {
      first <- first[first != "-"]
      parameters <- parameters[parameters != "size_t"]
    }
    identical(first == "sexp", is_object(parameters))
  })
})

test_that("results have the type, size and text that their rows give", {
  expect_rows(with_result("type"), at_least = 100, function(call) {
    type <- call$result[["type"]]
    allowed <- if (startsWith(type, "$")) {
      run("Rf_ScalarString", run("Rf_type2str", list(resolve(type, call))))[[1]]
    } else if (startsWith(type, "typeof:")) {
      typeof(call$given[[as.integer(sub(".*:", "", type))]])
    } else {
      api_types(type)
    }
    typeof(call$value[[1]]) %in% allowed
  })
  expect_rows(with_result("length"), at_least = 25, function(call) {
    length(call$value[[1]]) == resolve(call$result[["length"]], call)
  })
  expect_rows(with_result("dim"), at_least = 2, function(call) {
    extents <- lapply(strsplit(call$result[["dim"]], ",")[[1]], resolve, call)
    identical(dim(call$value[[1]]), as.integer(extents))
  })
  expect_rows(with_result("bare"), at_least = 25, function(call) {
    all(names(attributes(call$value[[1]])) == "dim")
  })
  expect_rows(with_result("text"), at_least = 40, function(call) {
    text <- call$result[["text"]]
    identical(run("Rf_asChar", call$value), run("Rf_mkChar", list(sub("^\\$1$", "a", text))))
  })
  expect_rows(with_result("number"), at_least = 1, function(call) {
    call$value[[1]] == as.numeric(call$result[["number"]])
  })
})

test_that("results and stored values are where their rows put them", {
  for (word in c("arg", "copy")) {
    expect_rows(with_result(word), at_least = 2, function(call) {
      identical(call$value, call$given[as.integer(call$result[[word]])])
    })
  }
  has_path <- function(words) !is.null(words[["at"]]) && !startsWith(words[["at"]], "field:")
  children <- Filter(function(call) has_path(call$result), calls)
  expect_rows(children, at_least = 15, function(call) {
    parent <- call$given[as.integer(call$result[["child"]])]
    identical(call$value, follow_path(parent, call$result[["at"]], call))
  })
  setters <- Filter(function(call) any(vapply(call$arguments, has_path, NA)), calls)
  expect_rows(setters, at_least = 25, function(call) {
    all(vapply(which(vapply(call$arguments, has_path, NA)), function(i) {
      words <- call$arguments[[i]]
      into <- words[["into"]]
      parent <- if (into == "result") call$value else call$given[as.integer(into)]
      identical(follow_path(parent, words[["at"]], call), call$given[i])
    }, NA))
  })
})

test_that("type tests answer as their rows say, for every type", {
  objects <- c(specimens(), list(
    factor("a"), ordered("a"), matrix(0), matrix(list()), stats::ts(1), data.frame(a = 1), "",
    character(), list(1:2), quote(`%o%`), structure(1, class = "data.frame")
  ))
  types <- vapply(seq_along(objects), function(i) typeof(objects[[i]]), "")
  expect_rows(with_result("test"), at_least = 25, function(call) {
    answers <- vapply(seq_along(objects), function(i) run(call$name, objects[i])[[1]] != 0, NA)
    decided <- !types %in% api_types(call$result[["maybe"]])
    all((answers == types %in% api_types(call$result[["yes"]]))[decided])
  })
})

test_that("accessors that check their argument refuse the types that their rows leave out", {
  # The others would misread such an argument, so they cannot be given one.
  checking <- paste0(
    "^((LOGICAL|INTEGER|REAL|COMPLEX|RAW|STRING_PTR)(_RO)?|(SET_)?(STRING|VECTOR)_ELT|X?LENGTH|",
    "R_CHAR|R_WeakRef.*|R_(do|has)_slot.*|R_RegisterFinalizer.*|R_.*Binding(IsLocked|IsActive)?|",
    "Rf_(translateChar.*|getCharCE|nrows|ncols|x?lengthgets|duplicated|classgets|installTrChar))$"
  )
  expect_rows(calls[grep(checking, names(calls))], at_least = 30, function(call) {
    all(vapply(seq_along(call$arguments), function(i) {
      accepted <- api_types(call$arguments[[i]][["accepts"]])
      others <- if (length(accepted) > 0) setdiff(names(specimen_types), accepted)
      all(vapply(others, function(type) {
        is.null(attempt(call$name, replace(call$given, i, specimen_types[type])))
      }, NA))
    }, NA))
  })
})

test_that("only rows that say `collects` allocate in ordinary use", {
  allocates <- function(call) run(call$name, ordinary_arguments(call$name), probe = "allocates")
  quiet <- Filter(function(call) is.null(call$effects[["collects"]]), calls)
  expect_rows(quiet, Negate(allocates), at_least = 200)
  made <- Filter(function(call) !is.null(call$effects[["collects"]]), with_result("bare"))
  expect_rows(made, allocates, at_least = 25)
})

test_that("`protected` arguments outlive a collection inside the call", {
  loses <- function(name, arguments, i) {
    any(vapply(1:3, function(allocation) run(name, arguments, i, allocation, probe = "loses"), NA))
  }
  expect_true(loses("careless", list(1), 1))

  # The probe needs a copy that can carry an attribute.
  protected <- function(call) {
    Filter(function(i) {
      !is.null(call$arguments[[i]][["protected"]]) &&
        typeof(call$given[[i]]) %in% api_types("vector|pairlist|closure")
    }, seq_along(call$given))
  }
  protecting <- Filter(function(call) length(protected(call)) > 0, calls)
  expect_rows(protecting, at_least = 25, function(call) {
    !any(vapply(protected(call), function(i) loses(call$name, ordinary_arguments(call$name), i), NA))
  })
})
