# A layered layout after Sugiyama. Unlike igraph's, it allows for the sizes of nodes, and merges long edges that end at
# one node, as the many paths to a routine's error block do.

# The position of each node in a reverse post-order. The edges that go against it are those that close cycles.
depth_first_positions <- function(n, from, to) {
  successors <- split(to, factor(from, seq_len(n)))
  position <- stack <- taken <- integer(n)
  seen <- logical(n)
  left <- n
  for (root in order(seq_len(n) %in% to)) {
    top <- as.integer(!seen[root])
    stack[1L] <- root
    while (top > 0L) {
      node <- stack[top]
      seen[node] <- TRUE
      taken[node] <- taken[node] + 1L
      child <- successors[[node]][taken[node]]
      if (is.na(child)) {
        position[node] <- left
        left <- left - 1L
        top <- top - 1L
      } else if (!seen[child]) {
        top <- top + 1L
        stack[top] <- child
      }
    }
  }
  position
}

# Gives each node a `layer`, and each edge a path from its upper to its lower end with a point in every layer. Points
# beyond the `n` nodes are bends.
layer_graph <- function(n, from, to) {
  position <- depth_first_positions(n, from, to)
  upward <- position[to] < position[from]
  upper <- ifelse(upward, to, from)
  lower <- ifelse(upward, from, to)
  parents <- split(upper[upper != lower], factor(lower[upper != lower], seq_len(n)))
  layer <- integer(n)
  for (node in order(position)) layer[node] <- max(0L, layer[parents[[node]]]) + 1L

  crossed <- pmax(layer[lower] - layer[upper] - 1L, 0L)
  edge <- rep(seq_along(from), crossed)
  bend_layer <- sequence(crossed, layer[upper] + 1L)
  key <- (bend_layer * 2 + upward[edge]) * n + to[edge]
  bends <- split(n + match(key, unique(key)), factor(edge, seq_along(from)))
  paths <- Map(c, upper, bends, lower)
  list(layer = c(layer, bend_layer[!duplicated(key)]), paths = paths, upward = upward)
}

# The centres nearest to `wanted`, in that order, at which things of these widths do not overlap.
spread_out <- function(wanted, widths) {
  offsets <- cumsum(widths) - widths / 2
  stats::isoreg(wanted - offsets)$yf + offsets
}

# The centre of each point along its layer. Sweeps down and up pull each point towards its neighbours.
place_in_layers <- function(layered, widths) {
  above <- unlist(lapply(layered$paths, function(path) path[-length(path)]))
  below <- unlist(lapply(layered$paths, `[`, -1L))
  kept <- above != below & !duplicated(above * as.numeric(length(widths)) + below)
  links <- list(c(above[kept], below[kept]), c(below[kept], above[kept]))
  members <- split(seq_along(widths), layered$layer)
  by_layer <- split(seq_along(links[[1L]]), factor(layered$layer[links[[1L]]], seq_along(members)))
  x <- numeric(length(widths))
  # Each sweep heeds the layer before it (-1), after it (1) or both (0).
  for (side in c(-1L, 1L, -1L, 1L, -1L, 0L, 0L, 0L)) {
    for (layer in if (side == 1L) rev(seq_along(members)) else seq_along(members)) {
      own <- by_layer[[layer]]
      own <- own[side == 0L | layered$layer[links[[2L]][own]] == layer + side]
      points <- members[[layer]]
      pulled <- links[[1L]][own]
      if (length(own) > 0L) {
        sums <- rowsum(cbind(x[links[[2L]][own]], 1), pulled, reorder = FALSE)
        x[unique(pulled)] <- sums[, 1L] / sums[, 2L]
      }
      points <- points[order(x[points])]
      x[points] <- spread_out(x[points], widths[points])
    }
  }
  x - min(x - widths / 2)
}

# Places nodes of the given sizes, `across` and `along` the flow, with these gaps between them.
place_graph <- function(layered, across, along, gaps) {
  bends <- length(layered$layer) - length(across)
  widths <- c(across + gaps[1L], rep(gaps[1L] / 2, bends))
  along <- c(along, numeric(bends))
  depths <- as.vector(tapply(along, layered$layer, max))
  centres <- cumsum(depths + gaps[2L]) - (depths + gaps[2L]) / 2
  x <- place_in_layers(layered, widths)
  list(
    x = x, y = centres[layered$layer], across = c(across, numeric(bends)), along = along,
    band = depths[layered$layer], size = c(max(x + widths / 2), sum(depths + gaps[2L]))
  )
}
