find_runs <- function(x) .Call(C_find_runs, as.double(x))

count_runs <- function(x) .Call(C_count_runs, as.double(x))

value_range <- function(x) .Call(C_value_range, as.double(x))

clamp <- function(x, limit) .Call(C_clamp, x, limit)

running_mean <- function(x) {
  .C(C_running_mean, as.double(x), length(x), means = double(length(x)))$means
}
