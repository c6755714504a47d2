#' The opcode and operands of an instruction
#'
#' Operands are in LLVM's order. A call has its arguments and then its callee, and a conditional branch has its
#' condition, its false block and its true block. `x[]` and `x[[i]]` give operands too.
#'
#' @param x,instruction An `Instruction`, a constant made of other constants, or a node of [metadata][getMetadata].
#'   `getPredicate()` takes a `CmpInst`.
#' @param index Which operand, from 1.
#' @param class,... Ignored.
#' @return `getOpcode()` and `getPredicate()` give LLVM's number, named as in textual IR: `c(ret = 1L)`,
#'   `c(slt = 40L)`. Opcode numbers differ between versions of LLVM, so compare the names.
#' @examples
#' f <- parseIR("define i1 @negative(i32 %x) { %r = icmp slt i32 %x, 0 ret i1 %r }")$negative
#' test <- getInstructions(f)[[1]]
#' getOpcode(test)
#' getPredicate(test)
#' getOperands(test)
#' getOperand(test, getNumOperands(test))
#' @export
getOperands <- function(x, ...) if (has_metadata_operands(x)) x[] else rs_operands(x)

#' @rdname getOperands
#' @export
getOperand <- function(instruction, index, class = character()) {
  if (has_metadata_operands(instruction)) instruction[[index]] else rs_operand_at(instruction, index)
}

#' @rdname getOperands
#' @export
getNumOperands <- function(x, ...) if (has_metadata_operands(x)) length(x[]) else rs_operand_count(x)

#' @rdname getOperands
#' @export
getOpcode <- function(x, ...) rs_opcode(x)

#' @rdname getOperands
#' @export
getPredicate <- function(x) rs_predicate(x)

#' The callee and arguments of a call
#'
#' @param obj,call A `CallInst`, `InvokeInst` or `CallBrInst`.
#' @param x,id A call, or what it calls. `isIntrinsic()` also takes names.
#' @param ... Ignored.
#' @return `getCalledFunction()` gives a `Function`, or for an indirect call the pointer or `InlineAsm` that is called.
#'   `getArgs()` gives a list of values.
#' @examples
#' m <- parseIR(c(
#'   "declare double @llvm.fabs.f64(double)",
#'   "define double @f(double %x) { %y = call double @llvm.fabs.f64(double %x) ret double %y }"
#' ))
#' call <- getInstructions(m$f)[[1]]
#' getCalledFunction(call)
#' getArgs(call)
#' isIntrinsic(call)
#' isInlineAsm(call)
#' @export
getCalledFunction <- function(obj, ...) rs_callee(obj)

#' @rdname getCalledFunction
#' @export
getArgs <- function(call) rs_call_arguments(call)

#' @rdname getCalledFunction
#' @export
isInlineAsm <- function(x) rs_is_inline_asm(x)

#' @rdname getCalledFunction
#' @export
isIntrinsic <- function(id) {
  if (is.character(id)) rs_are_intrinsics(replace(id, is.na(id), "")) else rs_is_intrinsic(id)
}

instruction_tests <- c(
  "hasAtomicLoad", "hasAtomicStore", "isArithmeticShift", "isAssociative", "isAtomic", "isBinaryOp",
  "isBitwiseLogicOp", "isCast", "isCommutative", "isEHPad", "isExact", "isFast", "isFenceLike", "isFuncletPad",
  "isIdempotent", "isIntDivRem", "isLifetimeStartOrEnd", "isLogicalShift", "isNilpotent", "isSafeToRemove",
  "isSafeToSpeculativelyExecute", "isShift", "isSimple", "isTerminator", "isUnaryOp", "isUnordered",
  "mayHaveSideEffects", "mayReadFromMemory", "mayReadOrWriteMemory", "mayThrow", "mayWriteToMemory"
)

#' Questions about an instruction
#'
#' Each function gives the answer of LLVM's function of the same name. A question that fits only some instructions,
#' such as `isExact()` or `isSimple()`, is `FALSE` of the others.
#'
#' @param x An `Instruction`. `isEHPad()` also takes a `BasicBlock`.
#' @param ... Ignored.
#' @return `TRUE` or `FALSE`.
#' @examples
#' f <- parseIR("define void @copy(ptr %a, ptr %b) {
#'   %v = load i32, ptr %a
#'   store i32 %v, ptr %b
#'   ret void
#' }")$copy
#' sapply(getInstructions(f), mayWriteToMemory)
#' sapply(getInstructions(f), isTerminator)
#' @name instruction-tests
#' @eval c(paste("@aliases", paste(instruction_tests, collapse = " ")), paste("@export", instruction_tests))
#' @eval c("@usage", paste0(instruction_tests, "(x, ...)"))
NULL

local({
  home <- topenv()
  for (test in instruction_tests) {
    assign(test, eval(bquote(function(x, ...) rs_instruction_test(x, .(test))), home), home)
  }
})
