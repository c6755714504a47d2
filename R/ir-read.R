#' Read and write LLVM IR
#'
#' `parseIR()` reads textual IR or bitcode, from a file, a string or raw bytes. `readBitcode()` reads only bitcode,
#' which `writeBitcode()` writes. `parseAssembly()` reads textual IR, and can add it to an existing module.
#'
#' IR from older versions of LLVM is upgraded where LLVM can: typed pointers such as `i32*` become `ptr`. Textual IR
#' is not required to be valid, only well formed, so that [verifyModule()] can say what is wrong with it; an invalid
#' module loses its debug info. Bitcode must be valid. It is first read in a child process, so a damaged file gives an
#' error and cannot crash R.
#'
#' A name in IR need not be UTF-8. R shows any other byte as LLVM prints it, so `@"caf\E9"` has the name `"caf\\E9"`.
#' The module keeps the byte itself.
#'
#' IR that is too large or nests too deeply is refused: see `vignette("limits")`.
#'
#' @param content,code A path, the IR as one string or as lines, or a raw vector.
#' @param asText Whether a character vector is the IR itself rather than a path. By default it is, if it has several
#'   lines, or if it names no file and has the look of IR.
#' @param context,opaquePointers Ignored: each module has its own context, and pointers are always opaque.
#' @param module For `parseAssembly()`, a `Module` to add to, whose functions and globals `code` may use. It is left
#'   unchanged if there is an error. For `writeBitcode()`, the `Module` to write.
#' @param src A path or a raw vector.
#' @param to A path. If there is none, the bitcode is returned.
#' @return A `Module`. `writeBitcode()` gives a raw vector, or `to` invisibly.
#' @seealso [rllvm_error] for the errors, and [subsetting] for what to do with a module.
#' @examples
#' m <- parseIR("define i32 @one() { ret i32 1 }")
#' parseAssembly("define i32 @two() { %a = call i32 @one() %b = add i32 %a, %a ret i32 %b }", m)
#' readBitcode(writeBitcode(m))
#' @export
parseIR <- function(content, context = NULL, asText = looks_like_ir(content), opaquePointers = TRUE) {
  if (is.raw(content)) return(count_memory(rs_read_bytes(content)))
  if (!is.character(content) || length(content) == 0L) {
    rllvm_abort("argument", "`content` must be a path, the text of the IR, or a raw vector.")
  }
  if (!validate_boolean(asText)) return(count_memory(rs_read_file(expand_path(content))))
  count_memory(rs_read_text(text_bytes(content, "content")))
}

#' @rdname parseIR
#' @export
parseAssembly <- function(code, module = NULL, context = NULL, asText = looks_like_ir(code)) {
  if (is.null(module)) return(parseIR(code, asText = asText))
  if (is.raw(code) || !validate_boolean(asText)) code <- as.character(parseIR(code, asText = FALSE))
  rs_add_text(module, text_bytes(code, "code"))
}

#' @rdname parseIR
#' @export
readBitcode <- function(src, context = NULL) {
  count_memory(if (is.raw(src)) rs_read_bitcode_bytes(src) else rs_read_bitcode_file(expand_path(src)))
}

#' @rdname parseIR
#' @export
writeBitcode <- function(module, to = character()) {
  if (is.null(to) || identical(to, character())) return(rs_bitcode_bytes(module))
  rs_write_bitcode(module, expand_path(to))
  invisible(to)
}

looks_like_ir <- function(content) {
  if (!is.character(content) || length(content) != 1L) return(TRUE)
  opening <- "^\\s*(;|(define|declare|target|attributes|module asm)\\s|([@%!$]\\S+|source_filename)\\s*=)"
  inherits(content, "AsIs") || grepl("\n", content, fixed = TRUE, useBytes = TRUE) ||
    grepl(opening, content, useBytes = TRUE) && !suppressWarnings(file.exists(unmarked(content)))
}

text_bytes <- function(text, name) {
  validate_strings(text, name)
  charToRaw(paste(source_bytes(text), collapse = "\n"))
}
