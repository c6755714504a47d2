# What a package's NAMESPACE and R code say about its native routines. The R code is only parsed.

# The useDynLib() directives: for each library, by name, a list of
#   registration  whether registered routines become R variables,
#   fixes         the prefix and suffix of those variables' names,
#   symbols       the routines listed one by one, named by their R variables.
read_dynlibs <- function(package) {
  namespace <- tryCatch(
    parseNamespaceFile(package$name, dirname(package$copy), mustExist = FALSE),
    error = function(e) {
      problem <- without_copy_path(conditionMessage(e), package)
      rllvm_abort("package", sprintf("The NAMESPACE of %s cannot be read: %s", package$name, problem))
    }
  )
  sapply(unique(unname(namespace$dynlibs)), simplify = FALSE, function(library) {
    map <- namespace$nativeRoutines[[library]]
    list(
      registration = isTRUE(map$useRegistration),
      fixes = if (is.null(map$registrationFixes)) c("", "") else map$registrationFixes,
      symbols = if (length(map$symbolNames)) map$symbolNames else character()
    )
  })
}

native_interfaces <- c(".Call", ".C", ".External", ".External2", ".Fortran", ".Call.graphics", ".External.graphics")

# A row per call of a native routine:
#   interface   one of `native_interfaces`
#   target      the first argument as written, without quotes
#   kind        "string", "symbol" or "expression"
#   binding     for a symbol, "local" if an enclosing function binds it and "package" if the
#               package's R code does; otherwise NA, and only useDynLib() or an import can
#   package     the PACKAGE argument if it is a string, otherwise NA
#   arguments   how many the routine receives; NA with `...` or a pipe
#   file, line
native_call_table <- function(interface = character(), target = character(), kind = character(),
                              binding = character(), package = character(), arguments = integer(),
                              file = character(), line = integer()) {
  data.frame(interface, target, kind, binding, package, arguments, file, line)
}

no_native_calls <- native_call_table()

# Gives list(calls, failed): the table, and the parser's message for each file that it rejects.
find_native_calls <- function(directory) {
  paths <- tools::list_files_with_type(file.path(directory, "R"), "code")
  old <- options(keep.parse.data = TRUE)
  on.exit(options(old))
  calls <- list(native_call_table())
  defined <- failed <- character()
  for (path in paths) {
    file <- as_text(relative_path(path, directory))
    # Routine names are ASCII, and this way a file in any encoding parses in any locale.
    lines <- iconv(read_lines(path), "latin1", "ASCII", sub = "x")
    code <- tryCatch(parse(text = lines, srcfile = srcfilecopy(file, lines)), error = identity)
    if (inherits(code, "error")) {
      failed[[file]] <- conditionMessage(code)
    } else if (length(code)) {
      tree <- syntax_tree(code)
      bindings <- find_bindings(tree)
      defined <- c(defined, bindings$name[is.na(bindings$scope)])
      calls <- c(calls, lapply(native_call_sites(tree), describe_native_call, tree, bindings, file))
    }
  }
  calls <- do.call(rbind, calls)
  calls$binding[calls$kind == "symbol" & is.na(calls$binding) & calls$target %in% defined] <- "package"
  list(calls = calls, failed = failed)
}

# R's parse data, with nodes referred to by row. `scope` is the nearest enclosing function.
syntax_tree <- function(code) {
  data <- utils::getParseData(code)
  data <- data[data$token != "COMMENT", ]
  parent <- match(data$parent, data$id)
  rows <- seq_along(parent)
  is_function <- rows %in% parent[data$token %in% c("FUNCTION", "'\\\\'")]
  scope <- parent
  repeat {
    climbing <- which(!is.na(scope) & !is_function[scope])
    if (length(climbing) == 0) break
    scope[climbing] <- scope[scope[climbing]]
  }
  children <- split(rows, structure(parent, levels = as.character(rows), class = "factor"))
  list(data = data, token = data$token, text = data$text, parent = parent, children = children, scope = scope)
}

# For each expression, the token that is the whole of it, or NA.
only_token <- function(tree, nodes) {
  vapply(tree$children[nodes], function(inner) if (length(inner) == 1) inner else NA_integer_, 0L, USE.NAMES = FALSE)
}

nth_child <- function(tree, nodes, n) vapply(tree$children[nodes], `[`, 0L, n, USE.NAMES = FALSE)

unquote <- function(text) sub("^([\"'`])(.*)\\1$", "\\2", text)

# The names that the code binds, and the function in which it does: NA for the package itself.
find_bindings <- function(tree) {
  leftward <- which(tree$token %in% c("LEFT_ASSIGN", "EQ_ASSIGN") & tree$text != ":=")
  rightward <- which(tree$token == "RIGHT_ASSIGN")
  assigned <- only_token(tree, c(nth_child(tree, tree$parent[leftward], 1), nth_child(tree, tree$parent[rightward], 3)))
  is_outer <- tree$text[c(leftward, rightward)] %in% c("<<-", "->>")
  loop_variables <- nth_child(tree, which(tree$token == "forcond"), 2)
  local <- c(assigned[!is_outer], which(tree$token == "SYMBOL_FORMALS"), loop_variables)

  assigners <- which(tree$token == "SYMBOL_FUNCTION_CALL" & tree$text %in% c("assign", "delayedAssign"))
  by_name <- only_token(tree, nth_child(tree, tree$parent[tree$parent[assigners]], 3))
  outer <- c(assigned[is_outer], by_name[tree$token[by_name] %in% "STR_CONST"])
  list(name = unquote(tree$text[c(local, outer)]), scope = c(tree$scope[local], rep(NA, length(outer))))
}

# The tokens that name an interface in a call: `.Call(` or `base::.Call(`, but not `x$.Call(`.
native_call_sites <- function(tree) {
  sites <- which(tree$token == "SYMBOL_FUNCTION_CALL" & tree$text %in% native_interfaces)
  first <- nth_child(tree, tree$parent[sites], 1)
  sites[first == sites | tree$text[first] == "base"]
}

# The arguments of a call: each one's name, its expression, and the token that is the whole of it.
call_arguments <- function(tree, call) {
  parts <- tree$children[[call]][-1]
  at <- which(tree$token[parts] == "expr")
  is_named <- tree$token[parts[at - 1]] == "EQ_SUB"
  name <- character(length(at))
  name[is_named] <- unquote(tree$text[parts[at[is_named] - 2]])
  list(name = name, node = parts[at], token = only_token(tree, parts[at]))
}

is_piped_into <- function(tree, call) {
  around <- if (!is.na(tree$parent[call])) tree$children[[tree$parent[call]]]
  length(around) == 3 && around[3] == call && tree$text[around[2]] %in% c("|>", "%>%", "%<>%", "%T>%")
}

is_bound_locally <- function(tree, node, name, bindings) {
  binders <- bindings$scope[bindings$name %in% name]
  scope <- tree$scope[node]
  while (!is.na(scope) && !scope %in% binders) scope <- tree$scope[scope]
  !is.na(scope)
}

describe_native_call <- function(site, tree, bindings, file) {
  interface <- tree$text[site]
  call <- tree$parent[tree$parent[site]]
  arguments <- call_arguments(tree, call)
  tokens <- tree$token[arguments$token]
  texts <- tree$text[arguments$token]
  is_piped <- is_piped_into(tree, call)

  kind <- unname(c(STR_CONST = "string", SYMBOL = "symbol")[tokens[1]])
  target <- unquote(texts[1])
  if (is.na(kind) || is_piped) {
    kind <- "expression"
    written <- length(tokens) > 0 && !is_piped
    target <- if (written) utils::getParseText(tree$data, tree$data$id[arguments$node[1]]) else NA_character_
  }
  controls <- c("PACKAGE", if (interface %in% c(".C", ".Fortran")) c("NAOK", "DUP", "ENCODING"))
  native_call_table(
    interface, target, kind,
    binding = if (kind == "symbol" && is_bound_locally(tree, call, target, bindings)) "local" else NA_character_,
    package = unquote(texts[arguments$name == "PACKAGE" & tokens %in% "STR_CONST"])[1],
    arguments = if (is_piped || "..." %in% texts) NA_integer_ else sum(!arguments$name[-1] %in% controls),
    file = file, line = tree$data$line1[site]
  )
}
