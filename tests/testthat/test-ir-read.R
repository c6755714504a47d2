one <- "define i32 @one() { ret i32 1 }"

test_that("IR is read from text, lines, bytes and files, as text or bitcode", {
  file <- file.path(withr::local_tempdir(), "it's 100% odd.ll")
  writeLines(one, file)
  bitcode <- writeBitcode(parseIR(one), withr::local_tempfile())
  for (content in list(one, c("; comment", one), charToRaw(one), file, bitcode, writeBitcode(parseIR(one)))) {
    expect_identical(names(parseIR(content)), "one")
  }
  expect_identical(as.character(readBitcode(bitcode)$one), as.character(parseIR(one)$one))
})

test_that("a BOM, CRLF and Latin-1 comments make no difference", {
  bytes <- c(as.raw(c(0xef, 0xbb, 0xbf)), charToRaw("; caf"), as.raw(0xe9), charToRaw(paste0("\r\n", one, "\r\n")))
  expect_identical(as.character(parseIR(bytes)$one), as.character(parseIR(one)$one))
})

test_that("typed pointers are upgraded", {
  m <- parseIR("%S = type opaque\ndefine %S* @f(%S* nocapture readnone %x) { ret %S* null }")
  expect_identical(as.character(m$f$x), "ptr %x")
})

test_that("a syntax error gives its place", {
  error <- expect_error(parseIR(c("define i32 @f() {", "  ret i32 %nope", "}")), class = "rllvm_parse_error")
  expect_identical(error[c("line", "column", "text")], list(line = 2L, column = 11L, text = "  ret i32 %nope"))
  expect_match(conditionMessage(error), "<text>:2:11: .*\n  ret i32 %nope\n {10}\\^$")
})

test_that("IR of another era is named as such", {
  old <- "define i32 @f(i32* %p) {\n %v = load i32* %p\n ret i32 %v }"
  expect_error(parseIR(old), "too old", class = "rllvm_version_error")
  new <- c("define void @f() { teleport }", '!0 = !{!"clang version 99.0.0"}')
  expect_error(parseIR(new), "LLVM 99 and is too new", class = "rllvm_version_error")
})

test_that("bad input is refused", {
  expect_error(parseIR("no-such-file.ll"), class = "rllvm_file_error")
  expect_error(parseIR(tempdir()), class = "rllvm_file_error")
  expect_error(writeBitcode(parseIR(one), file.path(tempfile(), "x.bc")), class = "rllvm_file_error")
  for (content in list(NULL, NA, NA_character_, character(), 1)) {
    expect_error(parseIR(content), class = "rllvm_argument_error")
  }
  expect_error(readBitcode(charToRaw(one)), "not LLVM bitcode", class = "rllvm_parse_error")
  expect_error(parseIR(paste0("@g = external global ", strrep("[1 x ", 1e5))), "nested", class = "rllvm_parse_error")
})

test_that("invalid IR loads, even with debug info, and the verifier explains it", {
  m <- parseIR(c(
    "define i32 @f() { %a = add i32 %a, 1 ret i32 %a }",
    "!llvm.module.flags = !{!0}", '!0 = !{i32 2, !"Debug Info Version", i32 3}'
  ))
  expect_error(verifyModule(m), "own value", class = "rllvm_verify_error")
  expect_false(verifyModule(m, error = FALSE))
  expect_error(writeBitcode(m), class = "rllvm_verify_error")
})

test_that("damaged bitcode gives a valid module or an error", {
  bytes <- writeBitcode(sample_module())
  expect_error(readBitcode(bytes[seq_len(length(bytes) %/% 8 * 4)]), "damaged", class = "rllvm_parse_error")
  withr::local_seed(1)
  survived <- replicate(60, {
    bytes[sample(5:length(bytes), 2)] <- as.raw(sample(0:255, 2))
    tryCatch(verifyModule(readBitcode(bytes)), rllvm_parse_error = function(e) FALSE)
  })
  expect_false(all(survived))
})

test_that("parseAssembly adds to a module, or leaves it alone", {
  m <- parseIR(one)
  expect_error(parseAssembly("define i32 @two() { ret i32 %x }", m), class = "rllvm_parse_error")
  expect_identical(names(m), "one")
  parseAssembly("define i32 @two() { %x = call i32 @one() ret i32 %x }", m)
  expect_identical(getCalledFunction(getInstructions(m$two)[[1]]), m$one)
})

test_that("linking leaves out, and reports, the files that cannot go in", {
  folder <- withr::local_tempdir()
  flag <- function(value) c("!llvm.module.flags = !{!0}", sprintf('!0 = !{i32 1, !"size", i32 %d}', value))
  sources <- list(
    c(one, flag(4L)),
    c(one, "define void @lost() { ret void }"),
    c("define void @also_lost() { ret void }", flag(2L)),
    c("declare i32 @one()", "define i32 @two() { %x = call i32 @one() ret i32 %x }")
  )
  paths <- file.path(folder, paste0(1:5, ".bc"))
  for (i in 1:4) writeBitcode(parseIR(sources[[i]]), paths[i])
  linked <- link_results(data.frame(file = letters[1:5], bitcode = paths, error = NA), "all", folder)
  expect_identical(getDefinedRoutines(linked$module), c("one", "two"))
  expect_named(linked$failed, c("b", "c", "e"))
  expect_match(linked$failed[[1]], "`one` is already defined")
  expect_match(linked$failed[[2]], "conflicting values")
})

test_that("unreadable bitcode from another version of LLVM is named as such", {
  bytes <- writeBitcode(parseIR(one))
  # After the magic number and an 8-byte header comes the block that names the producer, then the module's.
  module_start <- 12L + 4L * readBin(bytes[9:12], "integer", endian = "little")
  bytes[module_start + 9:40] <- as.raw(255)
  expect_error(parseIR(bytes), "may be damaged", class = "rllvm_parse_error")

  unsigned <- bytes[-(5:module_start)]
  expect_error(parseIR(unsigned), "too old", class = "rllvm_version_error")

  six_bit <- function(text) {
    codes <- match(strsplit(text, "")[[1]], c(letters, LETTERS, 0:9)) - 1L
    unlist(lapply(codes, function(code) intToBits(code)[1:6]))
  }
  bits <- rawToBits(bytes)
  at <- grepRaw(six_bit("LLVM"), bits, fixed = TRUE)
  bits[at + 0:35] <- six_bit("LLVM99")
  expect_error(parseIR(packBits(bits)), "LLVM 99 and is too new", class = "rllvm_version_error")
})
