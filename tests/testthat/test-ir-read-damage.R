sound_ir <- c(
  "@v = global i32 0, !dbg !14", "declare !dbg !10 void @g()",
  "define ptr @f(ptr %x, i1 %again) !dbg !4 {",
  "entry: %slot = alloca ptr",
  "  #dbg_declare(ptr %slot, !11, !DIExpression(), !7)",
  "  store ptr %x, ptr %slot  br label %loop",
  "loop: call void @g(), !dbg !8",
  "  br i1 %again, label %loop, label %end, !llvm.loop !13",
  "end: %kept = load ptr, ptr %slot  ret ptr %kept, !dbg !7 }",
  "!llvm.module.flags = !{!1}", "!llvm.dbg.cu = !{!2}", "!0 = !{}",
  '!1 = !{i32 2, !"Debug Info Version", i32 3}',
  "!2 = distinct !DICompileUnit(language: DW_LANG_C11, file: !3, emissionKind: FullDebug)",
  '!3 = !DIFile(filename: "f.c", directory: "")',
  '!4 = distinct !DISubprogram(name: "f", file: !3, line: 1, type: !5, spFlags: DISPFlagDefinition, unit: !2)',
  "!5 = !DISubroutineType(types: !0)",
  "!6 = distinct !DILexicalBlock(scope: !4, file: !3, line: 2)",
  "!7 = !DILocation(line: 3, scope: !6)",
  "!8 = distinct !DILocation(line: 4, scope: !4, inlinedAt: !7)",
  '!9 = distinct !DIDerivedType(tag: DW_TAG_typedef, name: "T", baseType: !12)',
  '!10 = !DISubprogram(name: "g", type: !5, spFlags: 0)',
  '!11 = !DILocalVariable(name: "slot", scope: !4, type: !9)',
  "!12 = !DICompositeType(tag: DW_TAG_structure_type, size: 64, elements: !0)",
  '!13 = distinct !{!13, !7, !{!"llvm.loop.mustprogress"}}',
  "!14 = !DIGlobalVariableExpression(var: !15, expr: !DIExpression())",
  '!15 = distinct !DIGlobalVariable(name: "v", scope: !2, type: !12, isDefinition: true)'
)

# What is left of the metadata once `old` is replaced, if the module can be analysed and optimised.
survivors <- function(old, new) {
  use <- function() {
    m <- parseIR(sub(old, new, sound_ir, fixed = TRUE))
    left <- c(debug = sum(getDebugCounts(m)) > 0, loop = any(grepl("!llvm.loop", as.character(m), fixed = TRUE)))
    inferSignatures(m)
    as.data.frame(m)
    Optimize(m)
    names(which(left))
  }
  in_child(use, 60)
}

test_that("sound metadata is kept", {
  expect_identical(survivors("!0", "!0"), c("debug", "loop"))
  common_block <- 'scope: !DICommonBlock(scope: !4, declaration: null, name: "b", file: !3)'
  expect_identical(survivors("scope: !2", common_block), c("debug", "loop"))
})

test_that("damaged debug information is dropped", {
  damage <- list(
    c("declare !dbg !10", "declare !dbg !0"), c("declare !dbg !10", "declare !dbg !5"),
    c("file: !3, line: 2", "file: !0, line: 2"), c("Block(scope: !4", "Block(scope: !6"),
    c("inlinedAt: !7", "inlinedAt: !8"), c("baseType: !12", "baseType: !9"), c("elements: !0", "elements: !{null}"),
    c("@g(), !dbg !8", "@g(), !dbg !0"), c("%slot, !11", "%slot, !0"), c("var: !15", "var: !0")
  )
  for (change in damage) expect_identical(survivors(change[1], change[2]), "loop", label = change[2])
})

test_that("a damaged loop node is dropped", {
  for (parts in c("!13, null", "!13, !0", "!13, !5", "!7")) {
    expect_identical(survivors("!13, !7", parts), "debug", label = parts)
  }
})

test_that("damaged debug information is dropped from bitcode too", {
  source <- withr::local_tempfile(fileext = ".ll", lines = sub("declare !dbg !10", "declare !dbg !0", sound_ir))
  bitcode <- withr::local_tempfile(fileext = ".bc")
  assembler <- file.path(dirname(clang_path(FALSE)), "llvm-as")
  skip_if_not(file.exists(assembler))
  expect_identical(system2(assembler, shQuote(c(source, "-o", bitcode))), 0L)
  expect_identical(in_child(function() sum(getDebugCounts(readBitcode(bitcode))), 60), 0L)
})
