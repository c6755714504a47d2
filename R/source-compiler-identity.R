# Making tests such as `#if __GNUC__ >= 5` come out as they do for R's compiler.
#
# clang cannot simply be given that compiler's macros: the system's headers would then use features that it lacks. So it
# reads copies of the user's files, in which those macros have stand-ins. A stand-in is as long as the name that it
# replaces, so that columns stay the same.

identity_macros <- c(
  "__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__", "__GNUG__", "__GNUC_PREREQ",
  "__clang__", "__clang_major__", "__clang_minor__", "__clang_patchlevel__", "__clang_version__", "__llvm__"
)

stand_in <- function(macros) sub("^__", "_R", macros)

identity_pattern <- function(prefix) {
  sprintf("\\b%s(%s)\\b", prefix, paste(substring(identity_macros, 3), collapse = "|"))
}

with_stand_ins <- function(lines) {
  literals <- "(?:\"(?:\\\\.|[^\"\\\\])*+\"|'\\\\?\"')(*SKIP)(*FAIL)"
  gsub(paste0(literals, "|", identity_pattern("__")), "_R\\1", lines, perl = TRUE, useBytes = TRUE)
}

without_stand_ins <- function(text) gsub(identity_pattern("_R"), "__\\1", text, perl = TRUE)

# Writes a copy in `directory` of each file that asks which compiler reads it. Gives the copies, named by their files.
copy_with_stand_ins <- function(files, directory) {
  asks <- function(file) length(grepRaw("__(GNU[CG]|clang|llvm)_", read_bytes(file))) > 0
  files <- Filter(asks, files[which(file.size(files) <= size_limits[["source"]] * 1e6 & !dir.exists(files))])
  if (length(files) == 0 || length(r_compiler_macros("c")) == 0) return(character())
  vapply(files, function(file) {
    copy <- tempfile("source", directory)
    write_lines(with_stand_ins(read_lines(file)), copy)
    copy
  }, "")
}

# Makes clang read `copies` in place of the files that name them.
stand_in_flags <- function(copies, language) {
  if (length(copies) == 0) return(character())
  macros <- r_compiler_macros(language)
  macros <- macros[names(macros) %in% identity_macros]
  c(
    macro_flags(structure(macros, names = stand_in(names(macros)))),
    "-D_RGNUC_PREREQ(major,minor)=(_RGNUC__ * 1000 + _RGNUC_MINOR__ >= (major) * 1000 + (minor))",
    rbind("-Xclang", "-remap-file", "-Xclang", paste0(names(copies), ";", copies))
  )
}
