# Runs `work(attempt)` in a child process, so that a crash fails a test instead of ending the run, and gives the faults.
# `attempt(label, code)` gives the value of `code` in a list, or the condition if Rllvm refuses it. Anything else is a
# fault, and so is what `attempt(label, fault =)` reports.
faults_in <- function(work, seconds = 600) {
  faults <- in_child(function() collect_faults(work, function(label) NULL), seconds)
  if (is.character(faults)) return(as.vector(faults))
  # A second run names the culprit. A crash deletes the session's temporary folder, so the log is opened first.
  path <- tempfile()
  log <- withr::local_connection(file(path, "w"))
  labels <- withr::local_connection(file(path, "r"))
  note <- function(label) {
    writeLines(label, log)
    flush(log)
  }
  in_child(function() collect_faults(work, note), seconds)
  paste0(c(rev(readLines(labels)), "the start")[1L], ": hangs or ends R")
}

# `NULL` if the child dies or hangs.
in_child <- function(work, seconds) {
  on.exit(tempdir(check = TRUE))
  withr::local_dir(withr::local_tempdir())
  job <- parallel::mcparallel(silent = TRUE, {
    grDevices::pdf(NULL)
    work()
  })
  answer <- suppressWarnings(parallel::mccollect(job, wait = FALSE, timeout = seconds))
  if (is.null(answer)) {
    tools::pskill(job$pid, tools::SIGKILL)
    suppressWarnings(parallel::mccollect(job))
  }
  answer[[1L]]
}

collect_faults <- function(work, note) {
  faults <- character()
  attempt <- function(label, code, fault = NULL) {
    if (!is.null(fault)) return(faults <<- c(faults, paste0(label, ": ", fault)))
    note(label)
    judge <- function(condition) {
      refused <- inherits(condition, "rllvm_error") && !inherits(condition, "rllvm_internal_error")
      if (!refused) attempt(label, fault = conditionMessage(condition))
      condition
    }
    tryCatch(list(code), error = judge, warning = judge)
  }
  work(attempt)
  faults
}

expect_no_faults <- function(work) testthat::expect_identical(faults_in(work), character())

is_refusal <- function(outcome) inherits(outcome, "condition")

# The exported functions, without those that are another's alias.
exported_functions <- function() {
  home <- asNamespace("Rllvm")
  functions <- Filter(is.function, mget(intersect(sort(getNamespaceExports(home)), names(home)), home))
  first <- vapply(functions, function(f) Position(function(other) identical(other, f), functions), 0L)
  functions[unique(first)]
}

without_default <- function(f) setdiff(names(Filter(function(x) identical(deparse(x), ""), formals(f))), "...")

# A valid module with one of most things that the exports ask for.
scene_text <- '
  %pair = type { i32, double }
  @count = global i32 7
  @spare = global i32 1
  @text = private constant [3 x i8] c"hi\\00"
  @link = global ptr getelementptr (i8, ptr @text, i64 1)
  @alias = alias i32, ptr @count
  declare i32 @abs(i32)
  declare i32 @personality(...)

  define i32 @seven() { ret i32 7 }

  define i32 @work(i32 %n, double %x, ptr %p, i1 %flag, <2 x i32> %lanes) !dbg !3 {
  entry:
    %slot = alloca i32
    %record = alloca %pair
    store i32 %n, ptr %slot
      #dbg_declare(ptr %slot, !8, !DIExpression(), !7)
    %field = getelementptr %pair, ptr %record, i32 0, i32 1
    store double %x, ptr %field
    %size = call i32 @abs(i32 %n), !dbg !7
    %unused = load i32, ptr @count
    switch i32 %size, label %loop [ i32 9, label %done ]
  loop:
    %i = phi i32 [ 0, %entry ], [ %next, %loop ]
    %cell = getelementptr i32, ptr %p, i32 %i
    store i32 %i, ptr %cell
    %next = add nsw i32 %i, 1
    %more = icmp slt i32 %next, 8
    br i1 %more, label %loop, label %done
  done:
    ret i32 %n
  }

  define void @guarded() personality ptr @personality {
  entry:
    invoke i32 @abs(i32 1) to label %fine unwind label %failed
  fine:
    ret void
  failed:
    %pad = landingpad { ptr, i32 } cleanup
    resume { ptr, i32 } %pad
  }

  !llvm.dbg.cu = !{!0}
  !llvm.module.flags = !{!2}
  !0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "tests", emissionKind: FullDebug)
  !1 = !DIFile(filename: "scene.c", directory: "/")
  !2 = !{i32 2, !"Debug Info Version", i32 3}
  !3 = distinct !DISubprogram(name: "work", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
  !4 = !DISubroutineType(types: !{!5, !5, !9, !6, !5, !5})
  !5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
  !6 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !5, size: 64)
  !7 = !DILocation(line: 2, column: 3, scope: !3)
  !8 = !DILocalVariable(name: "n", scope: !3, file: !1, line: 1, type: !5)
  !9 = !DIBasicType(name: "double", size: 64, encoding: DW_ATE_float)
'

# One object of each kind that Rllvm hands out.
live_objects <- alist(
  module = parseIR(scene_text), fun = module$work, seven = module$seven, declared = module$abs, global = module$count,
  block = getEntryBlock(fun), argument = fun$n, load = block$unused, call = block$size, alloca = block$slot,
  gep = block$field, switch = getTerminator(block), header = getBlocks(fun)$loop, phi = header$i,
  compare = header$more, branch = getTerminator(header), invoke = getEntryBlock(module$guarded)[[1L]],
  constant = createIntegerConstant(1L),
  string = getInitializer(module$text), use = getAllUses(argument)[[1L]], blocks = getBlocks(fun),
  parameters = getParameters(fun), type = Int32Type, pointer_type = pointerType(Int32Type),
  array_type = arrayType(Int32Type, 2L), struct_type = structType(list(a = Int32Type)),
  node = getMetadata(fun, "dbg"), named_node = getMetadata(module, "llvm.dbg.cu"), unit = named_node[[1L]],
  debug_builder = DIBuilder(module), builder = IRBuilder(load),
  context = LLVMContext(), engine = ExecutionEngine(small),
  address = getPointerToFunction(runnable, engine), tree = DominatorTree(fun), loop_info = loopAnalysis(fun),
  loop = getLoops(fun)[[1L]], graph = callGraph(module), layout = getDataLayout(module),
  target = lookupTarget(getDefaultTargetTriple()), machine = createTargetMachine(target)
)

# Further things that some export needs.
scene_extras <- alist(
  small = parseIR("@g = global i32 1\ndefine i32 @f() { ret i32 7 }"), runnable = small$f, variable = small$g,
  real = fun$x, pointer = fun$p, flag = fun$flag, lanes = fun$lanes, record = block$record,
  nothing = IRBuilder(Block(Function("nothing", VoidType))), guarded = getBlocks(module$guarded),
  pad = guarded$failed[[1L]], handler = IRBuilder(guarded$failed[[2L]]), signature = getBaseType(node),
  debug_type = getElements(signature)[[1L]]
)

# An environment in which those objects are made when first used, all of one module.
new_scene <- function() {
  scene <- new.env(parent = environment(new_scene))
  eval(scene_promises, scene)
  scene
}

scene_promises <- local({
  recipes <- c(live_objects, scene_extras)
  as.call(c(quote(`{`), Map(call, "delayedAssign", names(recipes), recipes, USE.NAMES = FALSE)))
})

# Each object that refers to native memory, restored from a file and, if that can happen to it, with its value deleted.
dead_objects <- function() {
  live <- mget(names(live_objects), new_scene())
  plain <- c("context", "graph", "layout", "target", "machine")
  restored <- lapply(live[setdiff(names(live), plain)], restore)
  scene <- new_scene()
  stale <- mget(envir = scene, c(
    "fun", "block", "argument", "load", "call", "phi", "use", "blocks", "parameters", "builder", "tree", "loop_info",
    "loop"
  ))
  eraseFromParent(scene$fun)
  c(restored = restored, stale = stale)
}
