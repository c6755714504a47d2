// What every shim file shares, and the only place for differences between LLVM versions.
#pragma once

#include <llvm-c/Core.h>
#include <llvm/Config/llvm-config.h>

#include <string>

static_assert(LLVM_VERSION_MAJOR >= 19 && LLVM_VERSION_MAJOR <= 22, "Rllvm supports LLVM 19 to 22");

// A copy of `text` for Rust to release with `take_message`.
inline char *message(const std::string &text) { return LLVMCreateMessage(text.c_str()); }

#if LLVM_VERSION_MAJOR >= 20
#define UNSUITED_ATTRIBUTES(type) llvm::AttributeFuncs::typeIncompatible(type, llvm::AttributeSet())
#else
#define UNSUITED_ATTRIBUTES(type) llvm::AttributeFuncs::typeIncompatible(type)
#endif

#if LLVM_VERSION_MAJOR >= 21
#define NO_CAPTURE_ATTRIBUTE(context)                                                              \
  llvm::Attribute::getWithCaptureInfo(context, llvm::CaptureInfo::none())
#else
#define NO_CAPTURE_ATTRIBUTE(context) llvm::Attribute::get(context, llvm::Attribute::NoCapture)
#endif
