#' Read LLVM IR
#'
#' @param content A path, the text of the IR, or a raw vector.
#' @param context,opaquePointers Ignored.
#' @param asText Whether `content` is IR rather than a path.
#' @return A `Module`.
#' @examples
#' parseIR("define i32 @one() { ret i32 1 }")
#' @export
parseIR <- function(content, context = NULL, asText = looks_like_ir(content), opaquePointers = TRUE) {
  if (is.raw(content)) return(rs_read_bytes(content))
  if (asText) rs_read_text(content) else rs_read_file(expand_path(content))
}

looks_like_ir <- function(content) {
  is.character(content) && (length(content) > 1L || any(grepl("[\n@]", content) & !file.exists(content)))
}

# Anything but text is left for the binding to refuse.
expand_path <- function(path) if (is.character(path)) path.expand(path) else path
