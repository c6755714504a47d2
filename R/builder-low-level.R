#' Build computed jumps, inline assembly and variable arguments
#'
#' `createIndirectBr()` jumps to the block whose `blockAddress()` it is given. `createInlineAsm()` calls assembly code,
#' in AT&T syntax on x86; a mistake in that code is an `rllvm_codegen_error` when the module is compiled.
#' `createVAArg()` reads the next of a function's variable arguments.
#'
#' @param builder An [IRBuilder()].
#' @param value The address of a block.
#' @param ...,.blocks,.args Every block that the jump may reach, or the operands of the assembly code.
#' @param block A `BasicBlock` other than its function's first.
#' @param type For assembly code, a [functionType()]. For an argument, its type.
#' @param code,constraints Strings, as LLVM's language reference describes them.
#' @param sideEffects Whether the code must run even if its result is not used.
#' @param ptr A pointer to a `va_list`, which `llvm.va_start` has filled.
#' @param id The result's name.
#' @return The new `Value`.
#' @examples
#' s <- simpleFunction("same", Int32Type, x = Int32Type)
#' done <- Block(s$fun, "done")
#' createIndirectBr(s$ir, blockAddress(done), done)
#' setInsertBlock(s$ir, done)
#' createRet(s$ir, createInlineAsm(s$ir, functionType(Int32Type, Int32Type), "", "=r,0", s$params$x))
#' .llvm(s$fun, 7)
#' @family building
#' @export
createIndirectBr <- function(builder, value, ..., .blocks = list(...)) {
  build(rs_build_indirect_branch, builder, value, as.list(unlist(operand_list(.blocks))))
}

#' @rdname createIndirectBr
#' @export
blockAddress <- function(block) rs_block_address(block)

#' @rdname createIndirectBr
#' @export
createInlineAsm <- function(builder, type, code, constraints = "", ..., .args = list(...), sideEffects = TRUE,
                            id = character()) {
  build(rs_build_assembly, builder, type, code, constraints, operand_list(.args), sideEffects, id)
}

#' @rdname createIndirectBr
#' @export
createVAArg <- function(builder, ptr, type, id = character()) build(rs_build_next_argument, builder, ptr, type, id)
