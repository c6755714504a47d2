// A jump of the host's, such as R's for an error, while it crosses compiled code as a C++ exception.
#pragma once

namespace rllvm {

struct HostJump {
  // Null once it has been taken, to go on with the jump.
  void *token;
  void (*resume)(void *);
  void (*release)(void *);

  HostJump(void *token, void (*resume)(void *), void (*release)(void *));
  HostJump(HostJump &&);
  ~HostJump();
};

} // namespace rllvm
