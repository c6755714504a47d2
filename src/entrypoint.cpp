// This file is C++ so that R links the C++ runtime, which the shim around LLVM needs.
extern "C" void rllvm_init(void *dll);

extern "C" void R_init_Rllvm(void *dll) { rllvm_init(dll); }
