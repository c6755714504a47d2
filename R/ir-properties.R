linkages <- structure(0:10, names = paste0(c(
  "External", "AvailableExternally", "LinkOnceAny", "LinkOnceODR", "WeakAny", "WeakODR", "Appending", "Internal",
  "Private", "ExternalWeak", "Common"
), "Linkage"))

calling_conventions <- c(
  C = 0L, Fast = 8L, Cold = 9L, GHC = 10L, HiPE = 11L, AnyReg = 13L, PreserveMost = 14L, PreserveAll = 15L, Swift = 16L,
  Tail = 18L, X86_StdCall = 64L, X86_FastCall = 65L, PTX_Kernel = 71L, PTX_Device = 72L, X86_64_SysV = 78L, Win64 = 79L
)

# The number that `value` names in `enumeration`. Anything but a string is left for the binding to check.
enum_number <- function(value, enumeration) {
  if (!is.character(value)) return(value)
  if (length(value) != 1L || !value %in% names(enumeration)) {
    rllvm_abort("argument", "The name must be one of ", toString(dQuote(names(enumeration), FALSE)), ".")
  }
  enumeration[[value]]
}

enum_value <- function(number, enumeration) if (number %in% enumeration) enumeration[enumeration == number] else number

#' The linkage of a global
#'
#' @param obj A `Function` or another `GlobalValue`.
#' @param val One of these constants, or its name.
#' @return `getLinkage()` gives one of the constants, each a named integer. `setLinkage()` gives `obj`, invisibly.
#' @examples
#' f <- parseIR("define void @f() { ret void }")$f
#' setLinkage(f, InternalLinkage)
#' getLinkage(f)
#' @name linkage
#' @family attributes
#' @eval family_tags(names(linkages))
NULL

list2env(split(linkages, names(linkages)), environment())

#' @rdname linkage
#' @export
getLinkage <- function(obj) enum_value(rs_linkage(obj), linkages)

#' @rdname linkage
#' @export
setLinkage <- function(obj, val) {
  rs_set_linkage(obj, enum_number(val, linkages))
  invisible(obj)
}

unnamed_addresses <- c(None = 0L, Local = 1L, Global = 2L)

#' Whether the address of a global matters
#'
#' LLVM may merge equal constants whose addresses do not matter, either within the module (`"Local"`) or anywhere
#' (`"Global"`). With `"None"`, the address matters.
#'
#' @param x A `GlobalValue`.
#' @param val One of those names, or its number.
#' @return `getUnnamedAddr()` gives a named integer. `setUnnamedAddr()` gives `x`, invisibly.
#' @examples
#' limit <- parseIR("@limit = constant i32 9")[["limit"]]
#' setUnnamedAddr(limit, "Global")
#' getUnnamedAddr(limit)
#' @family attributes
#' @export
getUnnamedAddr <- function(x) enum_value(rs_unnamed_address(x), unnamed_addresses)

#' @rdname getUnnamedAddr
#' @export
setUnnamedAddr <- function(x, val) {
  rs_set_unnamed_address(x, enum_number(val, unnamed_addresses))
  invisible(x)
}

#' The calling convention of a function or a call
#'
#' A call must use the convention of the function that it calls.
#'
#' @param fun A `Function` or a call.
#' @param conv LLVM's number for the convention, or a name such as `"C"`, `"Fast"` or `"PTX_Kernel"`.
#' @return `getCallingConv()` gives an integer, which is named for the common conventions. `setCallingConv()` gives
#'   `fun`, invisibly.
#' @examples
#' f <- parseIR("declare void @f()")$f
#' setCallingConv(f, "Fast")
#' getCallingConv(f)
#' @family attributes
#' @export
getCallingConv <- function(fun) enum_value(rs_calling_convention(fun), calling_conventions)

#' @rdname getCallingConv
#' @export
setCallingConv <- function(fun, conv) {
  rs_set_calling_convention(fun, enum_number(conv, calling_conventions))
  invisible(fun)
}

#' The alignment of memory
#'
#' @param x,var A global, an `alloca`, or an instruction that loads or stores. `getAlignment()` also takes an
#'   `Argument`.
#' @param align A power of two, in bytes. A global can have 0, which leaves the choice to LLVM.
#' @param ... Ignored.
#' @return `getAlignment()` gives the bytes, or 0 if none are stated. `setAlignment()` gives `var`, invisibly.
#' @examples
#' counter <- parseIR("@counter = global i32 0")[["counter"]]
#' setAlignment(counter, 16)
#' getAlignment(counter)
#' @family attributes
#' @export
getAlignment <- function(x, ...) rs_alignment(x)

#' @rdname getAlignment
#' @export
setAlignment <- function(var, align, ...) {
  rs_set_alignment(var, align)
  invisible(var)
}

instruction_flags <- c(
  hasAllowContract = "contract", hasAllowReassoc = "reassoc", hasAllowReciprocal = "arcp", hasApproxFunc = "afn",
  hasNoInfs = "ninf", hasNoNaNs = "nnan", hasNoSignedWrap = "nsw", hasNoSignedZeros = "nsz", hasNoUnsignedWrap = "nuw",
  isInBounds = "inbounds", isVolatile = "volatile"
)
call_flags <- c(isMustTailCall = "musttail", isNoTailCall = "notail", isTailCall = "tail")

#' The flags of an instruction
#'
#' An instruction that cannot carry a flag does not have it. A `musttail` call is also a tail call.
#'
#' @param x An `Instruction`.
#' @param call A `CallInst`.
#' @param val,value `TRUE` or `FALSE`.
#' @param ... Ignored.
#' @return `TRUE` or `FALSE`. The setters give their first argument, invisibly.
#' @examples
#' f <- parseIR("define i32 @f(i32 %x) {
#'   %y = add nsw i32 %x, 1
#'   %z = call i32 @f(i32 %y)
#'   ret i32 %z
#' }")$f
#' code <- getInstructions(f)
#' sapply(code, hasNoSignedWrap)
#' setTailCall(code[[2]])
#' sapply(code, isTailCall)
#' @name instruction-flags
#' @family attributes
#' @eval family_tags(names(instruction_flags), "x, ...")
NULL

#' @name instruction-flags
#' @eval family_tags(names(call_flags), "x")
NULL

list2env(envir = environment(), lapply(instruction_flags, function(keyword) function(x, ...) rs_has_flag(x, keyword)))
list2env(envir = environment(), lapply(call_flags, function(keyword) function(x) rs_has_flag(x, keyword)))

set_flag <- function(x, keyword, val) {
  rs_set_flag(x, keyword, val)
  invisible(x)
}

#' @rdname instruction-flags
#' @export
setTailCall <- function(call, val = TRUE) set_flag(call, "tail", val)

#' @rdname instruction-flags
#' @export
setVolatile <- function(x, val = TRUE, ...) set_flag(x, "volatile", val)

#' @rdname instruction-flags
#' @export
`isInBounds<-` <- function(x, ..., value) set_flag(x, "inbounds", value)
