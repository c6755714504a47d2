# The operators have LLVM 14's numbers, which scripts may have written out.
binary_operators <- structure(13:30, names = c(
  "Add", "FAdd", "Sub", "FSub", "Mul", "FMul", "UDiv", "SDiv", "FDiv", "URem", "SRem", "FRem", "Shl", "LShr", "AShr",
  "And", "Or", "Xor"
))
cast_operators <- structure(38:50, names = c(
  "Trunc", "ZExt", "SExt", "FPToUI", "FPToSI", "UIToFP", "SIToFP", "FPTrunc", "FPExt", "PtrToInt", "IntToPtr",
  "BitCast", "AddrSpaceCast"
))
real_predicates <- structure(0:15, names = paste0("FCMP_", c(
  "FALSE", "OEQ", "OGT", "OGE", "OLT", "OLE", "ONE", "ORD", "UNO", "UEQ", "UGT", "UGE", "ULT", "ULE", "UNE", "TRUE"
)))
integer_predicates <- structure(32:41, names = paste0("ICMP_", c(
  "EQ", "NE", "UGT", "UGE", "ULT", "ULE", "SGT", "SGE", "SLT", "SLE"
)))
operator_constants <- c(
  binary_operators, real_predicates, integer_predicates,
  FIRST_FCMP_PREDICATE = 0L, BAD_FCMP_PREDICATE = 16L, FIRST_ICMP_PREDICATE = 32L, BAD_ICMP_PREDICATE = 42L
)

#' Operators and predicates
#'
#' Named integers for [binOp()], [createICmp()] and [createFCmp()]. `BinaryOps` holds all the operators, and
#' `ICmpInst.Predicate` all the predicates. A name will do in place of the constant.
#'
#' @examples
#' BinaryOps["FAdd"]
#' ICMP_SLT
#' @name operators
#' @family building
#' @eval family_tags(c("BinaryOps", "ICmpInst.Predicate", names(operator_constants)))
NULL

BinaryOps <- binary_operators
ICmpInst.Predicate <- c(real_predicates, integer_predicates)
list2env(split(operator_constants, names(operator_constants)), environment())

# The entry of `operators` that `op` stands for. A name comes first, since getOpcode()'s numbers depend on the version.
find_operator <- function(op, operators) {
  at <- NA
  if (is.atomic(op) && length(op) == 1L) {
    name <- if (is.character(op)) op else c(names(op), "")[1L]
    at <- match(name, names(operators))
    if (is.na(at)) at <- match(tolower(name), tolower(names(operators)))
    if (is.na(at) && is.numeric(op)) at <- match(op, operators)
  }
  if (is.na(at)) rllvm_abort("argument", "`op` must be one of ", toString(names(operators)), ".")
  operators[at]
}
