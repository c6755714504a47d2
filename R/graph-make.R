#' Control-flow graphs and call graphs
#'
#' A graph is a list of two data frames, `nodes` and `edges`, and a `title`. It holds no handles, so it can be saved and
#' does not follow later edits. [plot()][plot.Function] draws it, and [toDot()] lists its conversions.
#'
#' | Graph | `nodes` | `edges` |
#' |---|---|---|
#' | Control flow | `name`, source `line`, and the text of the `instructions` | `from`, `to`, `label`, `back` |
#' | Calls | `name`, whether `defined`, and the number of `indirect` calls made | `from`, `to`, number of `calls` |
#'
#' An unnamed block goes by its number in the IR. An edge's `label` is `"true"`, `"false"`, a case of a switch,
#' `"default"`, `"normal"`, `"unwind"` or `NA`, and a `back` edge closes a [loop][loopAnalysis]. A call graph leaves out
#' LLVM's intrinsics, and has no edge for a call through a pointer.
#'
#' @param fun A `Function` with a body, in a valid module.
#' @param x For `getBlockGraph()`, such a function. Otherwise a `Module`, or anything else that [inferSignatures()]
#'   takes. For a `Function`, `callGraph()` keeps what it can reach, and `findCalledFunctions()` what it calls itself.
#' @param declarations Whether to include the functions that the module only declares.
#' @param cleanNames Whether to drop the `%` before each block's name.
#' @param ... Ignored.
#' @return `getBlockGraph()` gives just the `edges` of the control-flow graph, and `findCalledFunctions()` the names of
#'   the functions that are called directly.
#' @family graphs
#' @examples
#' m <- compileIR(text = "int rand(void);
#'   int roll(int n) { return n ? rand() % 6 + roll(n - 1) : 0; }")
#' controlFlowGraph(m$roll)
#' getBlockGraph(m$roll)
#' as.data.frame(callGraph(m))
#' findCalledFunctions(m$roll)
#' @export
callGraph <- function(x, declarations = TRUE) {
  found <- rs_call_graph(as_module(x))
  keep <- found$defined | validate_boolean(declarations)
  if (inherits(x, "Function")) keep <- keep & reachable_nodes(found, found$functions %in% list(x))
  names <- make.unique(sub("^$", "<unnamed>", found$name))
  edges <- data.frame(from = names[found$from], to = names[found$to], calls = found$calls)
  nodes <- data.frame(name = names, defined = found$defined, indirect = found$indirect)
  rows <- function(table, wanted) list2DF(lapply(table, `[`, wanted))
  new_graph("CallGraph", "calls", rows(nodes, keep), rows(edges, keep[found$from] & keep[found$to]))
}

#' @rdname callGraph
#' @export
controlFlowGraph <- function(fun) {
  texts <- rs_graph_texts(fun, TRUE)
  names <- sub("^%", "", vapply(texts, `[`, "", 1L))
  # Metadata attachments would take up most of a node.
  tidy <- function(lines) gsub("\\s*\n\\s*", " ", trimws(sub("(, ![-\\w.$]+ !\\d+)+$", "", lines[-1L], perl = TRUE)))
  line <- getLocation(getBlocks(fun))$line
  nodes <- list2DF(list(name = names, line = line, instructions = lapply(texts, tidy)))
  new_graph("ControlFlowGraph", name_or(fun, ""), nodes, block_edges(fun, names))
}

#' @rdname callGraph
#' @export
getBlockGraph <- function(x, cleanNames = TRUE, ...) block_edges(x, block_names(x, validate_boolean(cleanNames)))

#' @rdname callGraph
#' @export
findCalledFunctions <- function(x, ...) {
  callees <- as.data.frame(if (inherits(x, c("Function", "BasicBlock"))) x else as_module(x))$callee
  unique(callees[!is.na(callees)])
}

new_graph <- function(class, title, nodes, edges) {
  structure(list(nodes = nodes, edges = edges, title = title), class = c(class, "LLVMGraph"))
}

block_names <- function(fun, clean = TRUE) substring(unlist(rs_graph_texts(fun, FALSE)), 1L + clean)

block_edges <- function(fun, names) {
  edges <- rs_graph_edges(fun)
  data.frame(from = names[edges$from], to = names[edges$to], label = edges$label, back = edges$back)
}

reachable_nodes <- function(edges, reached) {
  successors <- split(edges$to, factor(edges$from, seq_along(reached)))
  frontier <- which(reached)
  while (length(frontier) > 0L) {
    frontier <- unique(unlist(successors[frontier], use.names = FALSE))
    frontier <- frontier[!reached[frontier]]
    reached[frontier] <- TRUE
  }
  reached
}

as_graph <- function(x) {
  if (inherits(x, "Function")) return(controlFlowGraph(x))
  if (!inherits(x, "LLVMGraph")) abort_class("x", c("Function", "LLVMGraph"), x)
  if (!inherits(x, tree_classes)) return(x)
  fun <- snapshot_function(x, tree_classes)
  names <- block_names(fun)
  parents <- rs_immediate_dominators(fun, is_post_tree(x))
  edges <- data.frame(from = names[parents[!is.na(parents)]], to = names[!is.na(parents)])
  new_graph(NULL, name_or(fun, ""), data.frame(name = names), edges)
}

#' Graphs as DOT, data frames and igraph objects
#'
#' @param x A [control-flow or call graph][callGraph], or a [dominator tree][DominatorTree]. `toDot()` and `as.igraph()`
#'   also take a `Function`, for its control-flow graph.
#' @param instructions Whether a block's node shows its instructions.
#' @param row.names,optional,... Ignored.
#' @return `toDot()` gives lines in Graphviz's language, for [writeLines()]. `as.data.frame()` gives a row for each
#'   edge. `igraph::as.igraph()` gives a directed graph, with the columns of the nodes and edges as attributes.
#' @family graphs
#' @examples
#' f <- parseIR("define void @f(i1 %c) {
#'   entry: br i1 %c, label %yes, label %end
#'   yes: br label %end
#'   end: ret void
#' }")$f
#' writeLines(toDot(f))
#' as.data.frame(DominatorTree(f))
#' if (requireNamespace("igraph", quietly = TRUE)) igraph::as.igraph(f)
#' @export
toDot <- function(x, instructions = TRUE) {
  graph <- as_graph(x)
  nodes <- graph$nodes
  edges <- graph$edges
  labels <- dot_escape(nodes$name)
  if (validate_boolean(instructions) && !is.null(nodes$instructions)) {
    body <- function(lines) paste0("  ", dot_escape(lines), "\\l", collapse = "")
    labels <- paste0(labels, ":\\l", vapply(nodes$instructions, body, ""))
  }
  c(
    sprintf('digraph "%s" {', dot_escape(graph$title)),
    '  node [shape=box, fontname="monospace"];',
    sprintf('  n%d [label="%s"];', seq_along(labels), labels),
    sprintf(
      '  n%d -> n%d [label="%s"%s];', match(edges$from, nodes$name), match(edges$to, nodes$name),
      dot_escape(edge_labels(edges)), if (is.null(edges$back)) "" else ifelse(edges$back, ", style=dashed", "")
    ),
    "}"
  )
}

edge_labels <- function(edges) {
  if (is.null(edges$label)) character(nrow(edges)) else replace(edges$label, is.na(edges$label), "")
}

# Graphviz expands backslash sequences and HTML entities even inside quotes.
dot_escape <- function(text) {
  text <- gsub("&", "&amp;", gsub('(["\\\\])', "\\\\\\1", text), fixed = TRUE)
  plain_text(text)
}

#' @rdname toDot
#' @export
as.data.frame.LLVMGraph <- function(x, row.names = NULL, optional = FALSE, ...) as_graph(x)$edges

#' @rdname toDot
#' @exportS3Method igraph::as.igraph
as.igraph.LLVMGraph <- function(x, ...) {
  graph <- as_graph(x)
  # igraph would take a node called "NA" for a missing one.
  ends <- rbind(match(graph$edges$from, graph$nodes$name), match(graph$edges$to, graph$nodes$name))
  result <- igraph::add_vertices(igraph::make_empty_graph(), nrow(graph$nodes), attr = as.list(graph$nodes))
  igraph::add_edges(result, c(ends), attr = as.list(graph$edges[-(1:2)]))
}

#' @rdname toDot
#' @exportS3Method igraph::as.igraph
as.igraph.Function <- as.igraph.LLVMGraph

#' @export
print.LLVMGraph <- function(x, n = 20L, ...) {
  print_snapshot(x, function() {
    graph <- as_graph(x)
    sizes <- toString(c(count_of(nrow(graph$nodes), "node"), count_of(nrow(graph$edges), "edge")))
    lines <- trimws(sprintf("  %s -> %s  %s", graph$edges$from, graph$edges$to, edge_labels(graph$edges)), "right")
    print_lines(x, sprintf("<%s> %s: %s", class(x)[1L], graph$title, sizes), lines, n)
  })
}
