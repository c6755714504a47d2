# The call graph of reportPage(). R draws a small graph whole, and page.js shows the neighbours of one function.

# The calls among the functions of the user's own files. `others` names what each calls outside the module.
own_call_graph <- function(x, request, signatures, findings) {
  graph <- callGraph(x)
  functions <- getModuleFunctions(request$module)
  places <- getLocation(functions)[match(graph$nodes$name, names(functions)), ]
  labels <- function_label(graph$nodes$name)
  is_fortran <- is_fortran_file(places$file)
  labels[is_fortran] <- sub("_$", "", labels[is_fortran])
  is_entry <- ifelse(is_fortran, labels, graph$nodes$name) %in% signatures$routine
  is_own <- graph$nodes$defined & (is_entry | all(is.na(places$file)) | places$file %in% rs_own_files(request))
  own <- graph$nodes$name[is_own]
  from <- match(graph$edges$from, own)
  to <- match(graph$edges$to, own)
  callee <- match(graph$edges$to, graph$nodes$name)
  is_outside <- !graph$nodes$defined[callee]
  by_caller <- function(values, wanted) unname(split(values[wanted], factor(from[wanted], seq_along(own))))
  places <- places[is_own, ]
  files <- package_path(openable_path(places$file, request$facts), request$facts)
  nodes <- list2DF(list(
    name = labels[is_own], place = ifelse(is.na(files), "", paste0(as_text(files), ":", places$line)),
    entry = is_entry[is_own], indirect = graph$nodes$indirect[is_own], callees = by_caller(to, !is.na(to)),
    others = lapply(by_caller(labels[callee], is_outside), unique)
  ))
  graph <- list(nodes = nodes, symbols = own)
  graph$nodes$findings <- tabulate(graph_node(findings$routine, graph), length(own))
  graph
}

# A C++ function's name without its parameters, and any name without the number that linking added.
function_label <- function(symbols) {
  names <- gsub("(anonymous namespace)::", "", as_text(demangle(sub("[.]\\d+$", "", printable(symbols)))), fixed = TRUE)
  sub("(\\((?:[^()]++|(?1))*+\\))[^()]*$", "", names, perl = TRUE)
}

# A name that several functions share has no node.
graph_node <- function(routines, graph) {
  names <- graph$nodes$name
  node <- match(routines, graph$symbols)
  node[is.na(node)] <- match(routines[is.na(node)], replace(names, names %in% names[duplicated(names)], ""))
  node
}

graph_link <- function(routines, graph) {
  node <- graph_node(routines, graph)
  link <- element("a", element("code", html_text(routines), "()"), " in the call graph", href = paste0("#calls-", node))
  ifelse(is.na(node), "", link)
}

call_graph_html <- function(graph, most_drawn = 30L) {
  nodes <- graph$nodes
  if (nrow(nodes) == 0L) return(note_html("There are no functions."))
  # In JSON a `<` can only be inside a string, where it could otherwise end the element.
  data <- gsub("<", "\\u003c", jsonlite::toJSON(nodes), fixed = TRUE)
  c(
    element(
      "p", element("span", "Called by R", class = "node entry"), " ",
      element("span", "Has findings", class = "node faulty"),
      " Calls through pointers or through a library's code are not shown.", class = "aside legend"
    ),
    if (nrow(nodes) <= most_drawn) element("div", graph_svg(nodes), class = "card whole"),
    element(
      "div", '<input type="search" list="functions" placeholder="Go to a function" aria-label="Go to a function">',
      element("datalist", id = "functions"), class = "filter"
    ),
    element("div", id = "neighbours", class = "card body"),
    element("noscript", note_html("Browsing the calls needs JavaScript.")),
    element("script", data, type = "application/json", id = "graph")
  )
}

# Callers are on the left. Sizes are in pixels, for the font that page.css gives the labels.
graph_svg <- function(nodes) {
  from <- rep(seq_len(nrow(nodes)), lengths(nodes$callees))
  to <- unlist(nodes$callees)
  labels <- ifelse(nchar(nodes$name) > 32L, paste0(substr(nodes$name, 1L, 29L), "..."), nodes$name)
  widths <- 8 * nchar(labels, "width") + 20
  layered <- layer_graph(nrow(nodes), from[from != to], to[from != to])
  placed <- place_graph(layered, rep(28, nrow(nodes)), widths, c(10, 64))
  left <- placed$y - placed$band / 2
  edge <- function(points, is_upward) {
    last <- length(points)
    right <- left[points] + c(placed$along[points[1]], placed$band[points[-c(1L, last)]], 0)
    turn <- (left[points] + placed$band[points])[-last]
    y <- placed$x[points]
    curves <- sprintf(
      "H%.0f C%.0f %.0f %.0f %.0f %.0f %.0f",
      turn, turn + 32, y[-last], turn + 32, y[-1L], left[points[-1L]], y[-1L]
    )
    element("path", d = joined(sprintf("M%.0f %.0f", right[1], y[1]), curves), class = if (is_upward) "back" else "on")
  }
  node <- seq_len(nrow(nodes))
  boxes <- element(
    "a", element("rect", x = left[node], y = round(placed$x[node]) - 14, width = widths, height = 28, rx = 6),
    element("text", html_text(labels), x = left[node] + widths / 2, y = round(placed$x[node]) + 4),
    href = paste0("#calls-", node),
    class = paste0("node", ifelse(nodes$entry, " entry", ""), ifelse(nodes$findings > 0L, " faulty", ""))
  )
  arrow <- element(
    "marker", element("polygon", points = "0,0 8,4 0,8"), id = "arrow", markerWidth = 8, markerHeight = 8, refX = 8,
    refY = 4, orient = "auto-start-reverse", markerUnits = "userSpaceOnUse"
  )
  element(
    "svg", arrow, joined(unlist(Map(edge, layered$paths, layered$upward))), joined(boxes),
    width = ceiling(placed$size[2]), height = ceiling(placed$size[1]), `aria-label` = "The whole call graph"
  )
}
