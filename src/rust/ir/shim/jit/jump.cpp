// Throws the host's jumps, so that landing pads and destructors run.
#include "jump.h"
#include "rllvm.h"

#include <cxxabi.h>
#include <exception>
#include <utility>

static unsigned jumpsInFlight = 0;
static std::terminate_handler usualTerminate = nullptr;

// Code that must not throw, such as a `noexcept` function, would end the process. The jump goes on from there instead.
static void resumeOrTerminate() {
  void *token = nullptr;
  void (*resume)(void *) = nullptr;
  try {
    if (abi::__cxa_current_exception_type())
      throw;
  } catch (rllvm::HostJump &jump) {
    token = std::exchange(jump.token, nullptr);
    resume = jump.resume;
  } catch (...) {
  }
  if (!token)
    return usualTerminate();
  // The runtime began to handle the exception before it gave up.
  abi::__cxa_end_catch();
  resume(token);
}

rllvm::HostJump::HostJump(void *token, void (*resume)(void *), void (*release)(void *))
    : token(token), resume(resume), release(release) {
  if (jumpsInFlight++ == 0)
    usualTerminate = std::set_terminate(resumeOrTerminate);
}

rllvm::HostJump::HostJump(HostJump &&other)
    : HostJump(std::exchange(other.token, nullptr), other.resume, other.release) {}

rllvm::HostJump::~HostJump() {
  if (token)
    release(token);
  if (--jumpsInFlight == 0)
    std::set_terminate(usualTerminate);
}

// `resume` goes on with the jump. `release` is called instead if compiled code catches it for good.
extern "C" void rllvm_throw_jump(void *token, void (*resume)(void *), void (*release)(void *)) {
  throw rllvm::HostJump(token, resume, release);
}
