# Every export is called with each odd value in each of its arguments, while the others are valid.

# What to try for a required argument, by its name, in `new_scene()`. After these come all of `live_objects`, if the
# name is not here or the argument is the only one.
choices <- alist(
  .name = "f", .x = runnable, a = type, addr = address, align = 8L, b = type, block = c(header, block),
  builder = c(builder, nothing, debug_builder),
  classname = "Value", code = "@z = global i32 0", cond = flag,
  content = "@z = global i32 0", conv = "Fast", dataLayout = layout, def = list(type), dest = header, elType = type,
  elTypes = list(type), engine = engine, execEng = engine, execEngine = engine, f = c(seven, fun),
  false = c(argument, header), field = 0L, file = module, from = c(argument, module), fun = c(fun, seven, declared),
  func = runnable, funcName = "f", funName = runnable, id = c("abs", "debugtrap"), idx = 0L, index = 1L, inst = load,
  jit = engine, length = 1L, lhs = c(argument, real), libs = character(), m = small, mod = module,
  module = c(small, module), name = "name", num = 2L, op = c("Add", "ICMP_EQ", "FCMP_OEQ", "SIToFP"), other = constant,
  path = empty_package(), paths = character(), phi = phi, point = call, predicate = isTerminator, ptr = alloca,
  retType = type, returnType = type, rhs = c(argument, real), size = 8L, src = writeBitcode(small),
  str = getDefaultTargetTriple(), sym = "f", to = c(call, constant, DoubleType), tree = tree,
  triple = getDefaultTargetTriple(), true = c(argument, header),
  type = c(type, Int64Type, Int8Type, DoubleType, FloatType, pointer_type), user = call,
  val = c(argument, real, alloca, 1L, "text"), value = c(1L, TRUE, argument, real, record, layout), values = "NoUndef",
  var = c(variable, "g"), vec = lanes, y = c(argument, header), args = list(debug_type), baseType = debug_type,
  filename = "f.R", lineNo = 1L, personality = declared, sp = node
)

# The arguments of the exports for which no choice fits, or whose optional ones are needed to do any work.
special_calls <- list(
  compileIR = alist(text = "int x;"), createCall = alist(builder = builder, fun = seven),
  createConstant = alist(val = 1L), createGlobalVar = alist(id = "g", mod = module, type = type, val = 1L),
  createRet = alist(builder = builder, value = 1L), dominates = alist(x = tree, y = block, z = header),
  drawCFG = alist(fun = fun), getGetElementPtr = alist(cons = module$text), getMetadata = alist(obj = fun),
  installCommandLine = alist(directory = "bin"), writeBaseline = alist(x = small, file = "baseline.tsv"),
  linkModules = alist(small), Optimize = alist(obj = small), postDominates = alist(x = tree, y = block, z = header),
  writeWorkflow = alist(path = empty_package(), action = "a/b@c", overwrite = TRUE),
  expect_clean_routines = alist(x = small), registrationCode = alist(x = empty_package()),
  fixRoutines = alist(x = empty_package()), isa = alist(obj = fun, classname = "Value"),
  `byVal<-` = alist(x = pointer, value = TRUE), getParamAlignment = alist(x = call, idx = 1L),
  setArgByVal = alist(call = instructions_of("", "%a = alloca i8", "call void null(ptr %a)")[[2L]], paramNum = 1L),
  addClause = alist(pad = pad, clause = NULL), createResume = alist(builder = handler, value = pad),
  createAggregateConstant = alist(module = module, type = array_type, values = 1:2),
  createAtomicCmpXchg = alist(builder = builder, ptr = alloca, cmp = 1L, val = argument),
  createExtractValue = alist(builder = handler, vec = pad, indices = 0L),
  createInsertValue = alist(builder = handler, vec = pad, value = 1L, indices = 1L),
  createIf = alist(builder = nothing, cond = TRUE, then = NULL), createLandingPad = alist(builder = nothing),
  createIndirectBr = alist(builder = builder, value = pointer, header),
  createInlineAsm = alist(builder = builder, type = functionType(VoidType, list()), code = ""),
  createInvoke = alist(builder = builder, fun = seven, normal = header, unwind = block),
  createShuffleVector = alist(builder = builder, x = lanes, y = lanes, mask = 0:3),
  debugSetLocation = alist(builder = builder, func = node, lineNo = 1L),
  makeNativeFunction = alist(fun = identity, type = functionType(type, type)),
  newDebugBasicType = alist(builder = debug_builder, name = "int", size = 32L, dwarf_type = "signed"),
  newDebugFunction = alist(builder = debug_builder, cu = unit, func = seven, type = signature),
  newDebugLocalVariable = alist(
    builder = debug_builder, ir_builder = builder, sp = node, var = alloca, lineNo = 1L, di_type = debug_type
  ),
  newDebugStructType = alist(builder = debug_builder, type = struct_type, fields = list(a = debug_type)),
  setNormalDest = alist(x = invoke, dest = guarded$fine), setUnwindDest = alist(x = invoke, dest = guarded$failed),
  setOrdering = alist(x = load, ordering = "acquire"), setSyncScopeID = alist(x = load, scope = "System"),
  setFlags = alist(x = header$`next`, flags = "nuw"), setOperand = alist(inst = call, index = 1L, value = 2L)
)

odd_values <- alist(
  NULL, NA, NA_integer_, NA_real_, NA_character_, integer(), character(), list(), -1, 1e10, "", "(", 1:2, c("a", "b"),
  TRUE, list(NULL), factor("a"), function(...) TRUE, emptyenv(), quote(x),
  module, fun, declared, global, block, argument, load, phi, constant, use, blocks, type, struct_type, node, named_node,
  builder, context, engine, address, tree, loop, graph, layout, machine
)

dead_kinds <- c(
  paste0("restored.", c("module", "fun", "load", "constant", "type", "node", "builder", "engine", "address", "tree")),
  "restored.debug_builder",
  paste0("stale.", c("fun", "block", "load", "phi", "builder", "loop"))
)

# These arguments may be dead: they are ignored, asked only for their class, or about to be given a new place.
never_read <- c(
  "createConstant builder", "createDoubleConstant context", "createIntegerConstant context",
  "createIntegerConstant ...", "getBounds y", "getContext x", "isa obj", "isa x", "llvmDump x", "Optimize ...",
  "setInsertBlock builder", "setInsertPoint builder", "createIf then", "createIf otherwise"
)

empty_package <- function() {
  dir.create("empty", showWarnings = FALSE)
  writeLines(c("Package: empty", "Version: 1"), "empty/DESCRIPTION")
  "empty"
}

# An argument that the function never mentions is never evaluated.
used_arguments <- function(f) {
  if (isS4(f)) return(names(formals(f))[1L])
  mentioned <- c(all.names(body(f)), unlist(lapply(formals(f), all.names)))
  intersect(names(formals(f)), c(mentioned, if ("..1" %in% mentioned) "..."))
}

choices_for <- function(name, alone) {
  given <- choices[[name]]
  own <- if (is.call(given) && identical(given[[1L]], quote(c))) as.list(given)[-1L] else c(given)
  c(own, if (alone || is.null(given)) lapply(names(live_objects), as.name))
}

# Nothing changes these, and each takes a child process to make.
shared <- c(mget(c("address", "layout", "target", "machine"), new_scene()), empty_package = empty_package)

# A function that calls `f` on expressions, in a scene that no earlier call has changed.
new_caller <- function(f, attempt) {
  scene <- NULL
  edits <- function() c(rs_dominator_edits(scene$intact), rs_dominator_edits(scene$runnable))
  function(label, arguments, dead = NULL) {
    if (is.null(scene)) {
      scene <<- list2env(c(shared, f = f), new_scene())
      scene$intact <- scene$seven
      scene$text <- as.character(scene$module)
    }
    scene$dead <- dead
    before <- edits()
    outcome <- attempt(label, suppressMessages(eval(as.call(c(quote(f), arguments)), scene)))
    if (!is_refusal(outcome) && isS4(outcome[[1L]])) attempt(paste("printing", label), print(outcome[[1L]]))
    if (!identical(tryCatch(edits(), rllvm_error = identity), before)) {
      after <- attempt(paste("the module after", label), as.character(scene$module))[[1L]]
      if (is_refusal(outcome) && after != scene$text) attempt(label, fault = "is refused, but changes the module")
      scene <<- NULL
    }
    !is_refusal(outcome)
  }
}

valid_arguments <- function(name, f, accepts) {
  is_optional <- function(argument) any(grepl(sprintf("missing(%s)", argument), deparse(body(f)), fixed = TRUE))
  required <- Filter(Negate(is_optional), intersect(without_default(f), used_arguments(f)))
  options <- lapply(structure(as.character(required), names = required), choices_for, length(required) == 1L)
  grid <- as.matrix(expand.grid(c(lapply(options, seq_along), 1L)))
  for (row in seq_len(nrow(grid))) {
    arguments <- if (name %in% names(special_calls)) special_calls[[name]] else Map(`[[`, options, grid[row, required])
    if (accepts(paste(name, deparse1(arguments)), arguments)) return(arguments)
  }
}

try_export <- function(name, f, dead, attempt) {
  accepts <- new_caller(f, attempt)
  valid <- valid_arguments(name, f, accepts)
  if (is.null(valid)) return(attempt(name, fault = "no valid call was found: add to `choices`"))
  for (argument in used_arguments(f)) {
    given <- function(value) if (argument == "...") c(valid, list(value)) else replace(valid, argument, list(value))
    # lljit() takes a module in place of its flag.
    is_flag <- name != "lljit" && (isTRUE(formals(f)[[argument]]) || isFALSE(formals(f)[[argument]]))
    labels <- sprintf("%s(%s = %s)", name, argument, as.character(odd_values))
    accepted <- mapply(accepts, labels, lapply(odd_values, given))
    wrong <- labels[accepted & is_flag & !vapply(odd_values, isTRUE, NA)]
    labels <- sprintf("%s(%s = %s)", name, argument, names(dead))
    accepted <- mapply(accepts, labels, list(given(quote(dead))), dead)
    wrong <- c(wrong, labels[accepted & !paste(name, argument) %in% never_read])
    for (label in wrong) attempt(label, fault = "is accepted")
  }
}

test_that("every export refuses or copes with any value in any argument, and a refusal changes nothing", {
  dead <- dead_objects()[dead_kinds]
  exports <- exported_functions()
  if (toolchain("polly") != "yes") exports[c("getScops", "virtualUses")] <- NULL
  if (!requireNamespace("future", quietly = TRUE)) exports$checkPackages <- NULL
  expect_no_faults(function(attempt) for (name in names(exports)) try_export(name, exports[[name]], dead, attempt))
})

test_that("what an editor calls on the workspace is safe on every object, live or dead", {
  dead <- dead_objects()
  objects <- c(mget(names(live_objects), new_scene()), dead)
  for (generic in c("print", "format", "show", "str", "length", "names", "summary", ".DollarNames")) {
    fails <- function(x) inherits(try(capture.output(match.fun(generic)(x)), silent = TRUE), "try-error")
    expect_identical(names(Filter(fails, objects)), character(), label = generic)
  }
  for (x in dead[paste0("restored.", c("type", "node", "named_node", "engine"))]) expect_output(show(x), "stale")
})

test_that("the methods of handles refuse or cope with any subscript or operand", {
  objects <- c(mget(names(live_objects), new_scene()), dead_objects())
  objects <- Filter(function(x) inherits(x, c("Module", "Value", "MDNode", "NamedMDNode")), objects)
  values <- list(NULL, NA, NA_character_, integer(), character(), list(), -1, 1e10, "", 1:2, TRUE, list(NULL), sum)
  expect_no_faults(function(attempt) {
    for (name in names(objects)) {
      for (operator in c("[", "[[", "==")) {
        labels <- paste(name, operator, values)
        Map(function(label, value) attempt(label, match.fun(operator)(objects[[name]], value)), labels, values)
      }
    }
  })
})
