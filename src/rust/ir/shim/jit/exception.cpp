// Catches what compiled code throws. `build.rs` turns exceptions on for this folder alone.
#include "jump.h"
#include "rllvm.h"

#include <cstdlib>
#include <cxxabi.h>
#include <exception>
#include <typeinfo>
#include <utility>

static std::string currentType() {
  const std::type_info *type = abi::__cxa_current_exception_type();
  if (!type)
    return "a foreign exception";
  int status = 0;
  char *readable = abi::__cxa_demangle(type->name(), nullptr, nullptr, &status);
  std::string name = readable ? readable : type->name();
  std::free(readable);
  return name;
}

// The type of the exception that is being handled, and its text if it has one. If it is a jump of the host's,
// `token` takes that over.
static char *describeCurrent(void **token = nullptr) {
  std::string type = currentType();
  auto with = [&](const char *text) { return message(text && *text ? type + ": " + text : type); };
  try {
    throw;
  } catch (rllvm::HostJump &jump) {
    if (token)
      *token = std::exchange(jump.token, nullptr);
    return with(nullptr);
  } catch (const std::exception &error) {
    return with(error.what());
  } catch (const char *text) {
    return with(text);
  } catch (const std::string &text) {
    return with(text.c_str());
  } catch (...) {
    return with(nullptr);
  }
}

// Handles the exception that a landing pad received.
extern "C" char *rllvm_finish_exception(void *exception, void **token) {
  abi::__cxa_begin_catch(exception);
  char *description = describeCurrent(token);
  abi::__cxa_end_catch();
  return description;
}

// `data` is an `RllvmAttempt`, untyped so that this can be given as a task.
extern "C" void rllvm_attempt(void *data) {
  auto *attempt = static_cast<RllvmAttempt *>(data);
  try {
    reinterpret_cast<void (*)()>(attempt->function)();
  } catch (...) {
    attempt->thrown = describeCurrent();
  }
}
