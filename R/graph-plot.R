#' Draw a function's control flow, or another graph
#'
#' Control flow runs from top to bottom. True edges are green, false edges orange, and edges that go back dashed and
#' blue. A call graph runs from left to right, with the functions that are only declared in grey.
#'
#' The drawing fills the current device. It shows as many of each block's instructions as stay readable there, so give a
#' function of 30 blocks a large one, such as `png(width = 1600, height = 2400)`. A function of more than 40 blocks
#' shows only their labels. A graph of more than 2000 nodes is refused: use [toDot()] and Graphviz.
#'
#' @param x,fun A `Function` with a body. `x` may also be a [graph][callGraph] or a [dominator tree][DominatorTree].
#' @param highlight Instructions or blocks of the function to mark, such as a must-execute context.
#' @param instructions `TRUE` shows every instruction and `FALSE` none. `NULL` shows what fits.
#' @param main The title.
#' @param y,blocks,ids,text,range,... Ignored, as is the `x` of `drawCFG()`.
#' @return Invisibly, a data frame of the nodes: the `name`, the `text` shown, whether it is `highlighted`, and the `x`,
#'   `y`, `width` and `height` of its box in the plot's coordinates.
#' @family graphs
#' @examples
#' m <- compileIR(text = "int rand(void);
#'   int sum(int n) { int s = 0; while (n--) s += rand(); return s; }")
#' plot(m$sum, highlight = getLoopBlocks(getLoops(m$sum)[[1]]))
#' plot(callGraph(m))
#' @export
plot.Function <- function(x, y, highlight = list(), instructions = NULL, main = NULL, ...) {
  graph <- controlFlowGraph(x)
  block <- rep(seq_len(nrow(graph$nodes)), lengths(graph$nodes$instructions))
  draw_graph(graph, instructions, main, split(rs_graph_marks(x, if (is.null(highlight)) list() else highlight), block))
}

#' @rdname plot.Function
#' @export
plot.LLVMGraph <- function(x, y, instructions = NULL, main = NULL, ...) draw_graph(as_graph(x), instructions, main)

#' @rdname plot.Function
#' @export
drawCFG <- function(fun, blocks, ids, x = 2, y, text, range) plot.Function(fun)

# Lengths are in ems of a monospaced font.
character_width <- 0.61
line_height <- 1.2
readable_points <- 8
graph_colours <- c(true = "#1B7837", false = "#D55E00", back = "#0060C0", plain = "grey35", mark = "#FFE680")

# A node's label and at most `most` more lines. Marked instructions, then the terminator, are the last to be left out.
node_lines <- function(name, instructions, marks, most, columns) {
  n <- length(instructions)
  if (is.null(marks)) marks <- logical(n)
  text <- gsub(", align [0-9]+| (noundef|inbounds|nonnull|nsw|nuw|label)\\b| #[0-9]+$", "", instructions)
  shown <- if (n <= most) seq_len(n) else sort(order(!marks, seq_len(n) != n)[seq_len(max(most - 1, 0))])
  hidden <- if (most > 0 && n > most) paste("... and", n - length(shown), "more")
  list(
    text = fit_console(c(name, text[shown], hidden), columns),
    marks = c(any(marks), marks[shown], if (!is.null(hidden)) any(marks[-shown]))
  )
}

# Lays the graph out with the most detail that is readable in a region of `points`.
fit_graph <- function(graph, layered, instructions, marks, points, sideways) {
  nodes <- graph$nodes
  details <- list(c(Inf, 64), c(12, 48), c(6, 40), c(3, 32), c(0, 40))
  if (is.null(instructions) && nrow(nodes) > 40L || is.null(nodes$instructions)) instructions <- FALSE
  if (!is.null(instructions)) details <- details[if (validate_boolean(instructions)) 1L else length(details)]
  for (detail in details) {
    lines <- lapply(seq_len(nrow(nodes)), function(i) {
      node_lines(nodes$name[i], nodes$instructions[[i]], marks[[i]], detail[1L], detail[2L])
    })
    width <- vapply(lines, function(node) max(nchar(node$text, "width")), 0) * character_width + 1
    height <- vapply(lines, function(node) length(node$text), 0) * line_height + 0.4
    places <- if (sideways) {
      place_graph(layered, height, width, gaps = c(0.5, 7))
    } else {
      place_graph(layered, width, height, gaps = c(2, 2.4))
    }
    em <- min(points / if (sideways) rev(places$size) else places$size, 12)
    if (em >= readable_points) break
  }
  c(places, list(lines = lines, width = width, height = height, em = em))
}

draw_graph <- function(graph, instructions, main, marks = NULL) {
  n <- nrow(graph$nodes)
  if (n == 0L) rllvm_abort("argument", "The graph has no nodes to draw.")
  if (n > 2000L) rllvm_abort("argument", "The graph has ", n, " nodes, and at most 2000 can be drawn. Use toDot().")
  edges <- merge_parallel_edges(graph)
  layered <- layer_graph(n, edges$from, edges$to)
  sideways <- inherits(graph, "CallGraph")

  old <- graphics::par(mar = c(0.2, 0.2, 1.6, 0.2), family = "mono")
  on.exit(graphics::par(old))
  graphics::plot.new()
  points <- graphics::par("pin") * 72
  fit <- fit_graph(graph, layered, instructions, marks, points, sideways)
  turn <- function(x, y) if (sideways) list(x = y, y = x) else list(x = x, y = y)
  middle <- turn(fit$size[1L] / 2, fit$size[2L] / 2)
  reach <- points / fit$em / 2
  graphics::plot.window(middle$x + c(-1, 1) * reach[1L], middle$y + c(1, -1) * reach[2L], xaxs = "i", yaxs = "i")
  graphics::title(if (is.null(main)) graph$title else main, cex.main = 1)
  # Some devices round sizes to whole points, and text must not outgrow its box.
  cex <- max(floor(fit$em), min(fit$em, 1)) / graphics::par("ps") / graphics::par("cex")

  draw_edges(edges, layered, fit, turn, cex)
  boxes <- data.frame(name = graph$nodes$name, turn(fit$x[seq_len(n)], fit$y[seq_len(n)]), fit[c("width", "height")])
  draw_nodes(boxes, fit$lines, if (sideways) graph$nodes$defined else TRUE, cex)
  boxes$text <- vapply(fit$lines, function(node) paste(node$text, collapse = "\n"), "")
  boxes$highlighted <- vapply(fit$lines, function(node) node$marks[1L], NA)
  invisible(boxes)
}

# The cases of a switch that share a block share an arrow.
merge_parallel_edges <- function(graph) {
  from <- match(graph$edges$from, graph$nodes$name)
  to <- match(graph$edges$to, graph$nodes$name)
  first <- match(paste(from, to), paste(from, to))
  labels <- vapply(split(edge_labels(graph$edges), first), function(all) toString(unique(all), width = 14), "")
  data.frame(from = from[unique(first)], to = to[unique(first)], label = unname(labels))
}

# Where each edge meets its node, as an offset from the centre. Edges are spread in the order of where they head.
edge_ports <- function(node, heading, fit) {
  share <- stats::ave(fit$x[heading], node, FUN = function(x) match(x, sort(unique(x))) / (length(unique(x)) + 1))
  (share - 0.5) * fit$across[node]
}

draw_edges <- function(edges, layered, fit, turn, cex) {
  if (nrow(edges) == 0L) return()
  step <- function(pick) vapply(layered$paths, function(path) path[pick(length(path))], 0)
  leaves <- edge_ports(step(function(n) 1L), step(function(n) 2L), fit)
  arrives <- edge_ports(step(identity), step(function(n) n - 1L), fit)
  back <- layered$upward | edges$from == edges$to
  colours <- graph_colours[ifelse(back, "back", ifelse(edges$label %in% c("true", "false"), edges$label, "plain"))]
  routes <- lapply(seq_len(nrow(edges)), function(i) {
    route <- edge_route(layered$paths[[i]], leaves[i], arrives[i], fit)
    if (layered$upward[i]) route <- lapply(route, rev)
    route <- turn(route$x, route$y)
    graphics::lines(route, col = colours[i], lty = if (back[i]) "42" else "solid", lwd = min(1.2, fit$em / 6))
    draw_arrowhead(route, colours[i])
    route
  })
  # A switch's edges start close together, so their labels go further along.
  short <- c(true = "T", false = "F")[edges$label]
  at <- function(axis) mapply(function(route, i) route[[axis]][i], routes, ifelse(is.na(short), 9L, 4L))
  labels <- ifelse(is.na(short), edges$label, short)
  graphics::text(at("x") + 0.25, at("y"), labels, adj = c(0, 0.5), col = colours, cex = cex * 0.85, font = 2)
}

# An edge runs straight through layers and bends only between them, so it never crosses a box.
edge_route <- function(path, leaves, arrives, fit) {
  last <- length(path)
  if (path[1L] == path[last]) {
    angle <- seq(-pi / 2, pi / 2, length.out = 13L)
    side <- fit$x[path[1L]] + fit$across[path[1L]] / 2
    return(list(x = side + 1.2 * cos(angle), y = fit$y[path[1L]] + sin(angle) / 2))
  }
  x <- fit$x[path] + c(leaves, numeric(last - 2L), arrives)
  top <- fit$y[path] - fit$band[path] / 2
  bottom <- top + fit$band[path]
  along <- seq(0, 1, length.out = 11L)
  blend <- function(start, end, share) c(outer(1 - share, start) + outer(share, end))
  # The curve straightens before its end, to leave room for the arrowhead.
  across <- (1 - cos(pi * pmin(along / 0.85, 1))) / 2
  list(
    x = c(x[1L], blend(x[-last], x[-1L], across), x[last]),
    y = c(
      fit$y[path[1L]] + fit$along[path[1L]] / 2, blend(bottom[-last], top[-1L], along),
      fit$y[path[last]] - fit$along[path[last]] / 2
    )
  )
}

draw_arrowhead <- function(route, colour) {
  points <- complex(real = route$x, imaginary = route$y)
  tip <- points[length(points)]
  behind <- rev(points[Mod(points - tip) > 0.3])[1L] - tip
  corners <- tip + c(0, 0.65 + 0.27i, 0.65 - 0.27i) * behind / Mod(behind)
  graphics::polygon(Re(corners), Im(corners), col = colour, border = NA)
}

draw_nodes <- function(boxes, lines, solid, cex) {
  left <- boxes$x - boxes$width / 2
  right <- left + boxes$width
  top <- boxes$y - boxes$height / 2
  texts <- lapply(lines, `[[`, "text")
  node <- rep(seq_along(lines), lengths(texts))
  row <- sequence(lengths(texts))
  y <- top[node] + 0.2 + (row - 0.5) * line_height
  marked <- unlist(lapply(lines, `[[`, "marks"))
  fill <- ifelse(marked, graph_colours[["mark"]], ifelse(row == 1L & solid, "#E3ECF5", NA))
  graphics::rect(left[node], y - line_height / 2, right[node], y + line_height / 2, col = fill, border = NA)
  border <- ifelse(solid, "grey25", "grey70")
  graphics::rect(left, top, right, top + boxes$height, border = border, lwd = min(1, cex * 2))
  graphics::text(
    left[node] + 0.5, y, unlist(texts),
    adj = c(0, 0.5), cex = cex, font = ifelse(row == 1L & solid, 2L, 1L), col = ifelse(solid, "black", "grey35")
  )
}
