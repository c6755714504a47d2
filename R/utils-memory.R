native_memory <- new.env()
native_memory$bytes <- 0

# R's collector cannot see LLVM's memory, so a loop that reads modules might never give it a reason to free them.
count_memory <- function(module) {
  native_memory$bytes <- native_memory$bytes + rs_new_native_bytes(module)
  if (native_memory$bytes > 2e8) {
    native_memory$bytes <- 0
    gc(verbose = FALSE)
  }
  module
}
