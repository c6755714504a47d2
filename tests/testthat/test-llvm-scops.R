has_polly <- Rllvm:::toolchain("polly") == "yes"

loop_module <- function() {
  compileIR(text = c(
    "void spread(double *restrict y, const double *restrict x, int n, double a, const double *restrict shift) {",
    "  for (int i = 0; i < n; i++) {",
    "    double t = x[i] * a;",
    "    for (int j = 0; j < 64; j++)",
    "      if (y[i * 64 + j] > 0) y[i * 64 + j] = t + 2.0 * j + *shift;",
    "  }",
    "}",
    "void shift(double *restrict x, int n, const double *restrict by) { for (int i = 0; i < n; i++) x[i] += *by; }",
    "void scatter(double *x, int *at, int n) {",
    "  for (int i = 0; i < n; i++)",
    "    x[at[i]] = 0;",
    "}",
    "void report(int);",
    "void mixed(double *x, int n) {",
    "  for (int i = 0; i < n; i++) x[i] = 0;",
    "  for (int i = 0; i < n; i++)",
    "    report(i);",
    "}",
    "int same(int x) { return x; }"
  ))
}

test_that("without Polly, both functions say what to install", {
  skip_if(has_polly, "Polly is installed")
  f <- loop_module()$shift
  expect_error(getScops(f), "libpolly-[0-9]+-dev", class = "rllvm_dependency_error")
  expect_error(virtualUses(f), "libpolly-[0-9]+-dev", class = "rllvm_dependency_error")
})

skip_if_not(has_polly, "Polly is not installed")
m <- loop_module()

test_that("a loop becomes a statement with a domain and accesses", {
  found <- getScops(m$shift)
  expect_identical(found$scops$depth, 1L)
  expect_identical(found$parameters$value, "%n")
  expect_match(found$statements$domain, "[i0] : 0 <= i0 < n }", fixed = TRUE)
  expect_identical(found$accesses$base, c("%by", "%x", "%x"))
  expect_identical(found$accesses$type, c("read", "read", "write"))
  expect_identical(is.na(found$accesses$statement), c(TRUE, FALSE, FALSE))
  expect_match(found$accesses$relation[[3]], "-> MemRef_x[i0] }", fixed = TRUE)
  expect_identical(nrow(found$rejected), 0L)
  expect_output(print(found), "SCoP 1.*hoisted.*MemRef_by.*write +.*MemRef_x")
})

test_that("each of the seven kinds of use arises", {
  uses <- rbind(virtualUses(m$spread), virtualUses(m$shift))
  kinds_of <- function(rows) unique(as.character(uses$kind[rows]))
  expect_identical(levels(uses$kind), c("Constant", "Block", "Synthesizable", "Hoisted", "ReadOnly", "Intra", "Inter"))
  expect_setequal(kinds_of(TRUE), levels(uses$kind))
  expect_identical(kinds_of(uses$value == "%a"), "ReadOnly")
  expect_identical(kinds_of(uses$value == "%mul"), "Inter")
  expect_identical(kinds_of(uses$value %in% c("%if.then", "%for.inc")), "Block")
  expect_identical(as.character(uses$kind[startsWith(uses$user, "br i1")]), c("Intra", "Block", "Block"))
  expect_identical(kinds_of(uses$value == "2.000000e+00"), "Constant")
  expect_identical(!is.na(uses$scev), uses$kind == "Synthesizable")
  expect_match(uses$access[uses$value == "%mul"], "MemRef_mul[]", fixed = TRUE)
})

test_that("uses that are not virtual name no access", {
  uses <- virtualUses(m$spread, virtual = FALSE)
  expect_identical(uses$kind, virtualUses(m$spread)$kind)
  expect_true(all(is.na(uses$access)))
})

test_that("users are instructions of the copy, and the module stays as it was", {
  before <- as(m, "character")
  uses <- virtualUses(m$spread)
  expect_true(all(vapply(uses$user, grepl, NA, attr(uses, "ir"), fixed = TRUE)))
  expect_identical(as(m, "character"), before)
})

test_that("a rejected loop has Polly's reason and its line", {
  rejected <- getScops(m$scatter)$rejected
  expect_identical(as.list(rejected[c("kind", "loopLine", "line")]),
                   list(kind = "NonAffineAccess", loopLine = 10L, line = 11L))
  mixed <- getScops(m$mixed)
  expect_identical(mixed$statements$line, 15L)
  expect_identical(as.list(mixed$rejected[c("kind", "line")]), list(kind = "FuncCall", line = 17L))
  expect_output(print(mixed), "Rejected loop .*:17")
})

test_that("debug information is optional", {
  found <- getScops(parseIR("
    declare void @report()
    define void @f() {
      br label %again
    again:
      call void @report()
      br label %again
    }")$f)
  expect_identical(as.list(found$rejected[c("loop", "file", "line")]),
                   list(loop = "%again", file = NA_character_, line = NA_integer_))
})

test_that("a function without SCoPs gives empty tables", {
  expect_identical(format(getScops(m$same)), "No SCoPs.")
  expect_identical(lapply(virtualUses(m$same), class), lapply(virtualUses(m$shift), class))
  expect_identical(nrow(virtualUses(m$same)), 0L)
})

test_that("bad input is refused", {
  expect_refusal(getScops(m$report), "only declared")
  expect_refusal(getScops(m))
  expect_refusal(virtualUses(NULL))
  expect_refusal(virtualUses(m$shift, NA), "`virtual`")
  invalid <- parseIR("define i32 @f() {\n%a = add i32 %a, 1\nret i32 %a\n}")
  expect_error(getScops(invalid$f), class = "rllvm_verify_error")
})
