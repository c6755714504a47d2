// The shim's interface: what LLVM's C API lacks. `make shim-declarations` generates `src/sys.rs` from its C part.
// Each function is described beside its definition. A `char *` that the shim gives is for Rust's `take_message`.
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Bytes that are lent for the length of a call. They need not be UTF-8.
typedef struct {
  const char *start;
  size_t length;
} RllvmText;

typedef void (*RllvmValueSink)(void *to, LLVMValueRef value);

// core/attributes.cpp

/// A row of LLVM's own table of attributes.
typedef struct {
  const char *name, *spelling;
  unsigned id;
  bool on_function, on_parameter, takes_number, takes_type;
} RllvmAttributeKind;

const RllvmAttributeKind *rllvm_attribute_kinds(size_t *count);
bool rllvm_attribute_suits_parameter(LLVMValueRef parameter, unsigned id);
bool rllvm_only_reads_memory(LLVMValueRef ref);
bool rllvm_has_no_capture(LLVMValueRef parameter);
void rllvm_set_no_capture(LLVMValueRef ref);
bool rllvm_has_memory_limit(LLVMValueRef ref, unsigned which);
void rllvm_set_memory_limit(LLVMValueRef ref, unsigned which);
bool rllvm_call_has_attribute(LLVMValueRef call, unsigned id);
bool rllvm_call_argument_has_attribute(LLVMValueRef call, unsigned position, unsigned id);

// core/constants.cpp

char *rllvm_integer_digits(LLVMValueRef ref);
unsigned rllvm_integer_significant_bits(LLVMValueRef ref);
LLVMValueRef rllvm_integer_from_digits(LLVMTypeRef type, const char *digits, size_t length);
LLVMValueRef rllvm_copy_number(LLVMValueRef ref, LLVMTypeRef type);
bool rllvm_is_zero_value(LLVMValueRef ref);

// core/control_flow.cpp

LLVMValueRef rllvm_case_value(LLVMValueRef instruction, unsigned index);

// core/debug_info.cpp

/// The properties of a node. One that it lacks is null or zero.
typedef struct {
  LLVMMetadataRef name, filename, directory, producer, base_type, elements;
  unsigned line, tag, encoding, flags;
  uint64_t bits;
  bool is_unsigned, is_optimized;
} RllvmDebugFields;

void rllvm_debug_node(LLVMMetadataRef ref, RllvmDebugFields *result);
LLVMValueRef rllvm_debug_number(LLVMMetadataRef ref);
void rllvm_find_debug_info(LLVMModuleRef ref, void *state, void (*found)(void *, unsigned, LLVMMetadataRef));
bool rllvm_strip_function_debug_info(LLVMValueRef ref);

// core/instruction.cpp

int rllvm_instruction_test(LLVMValueRef ref, const char *name, size_t length);
unsigned rllvm_opcode(LLVMValueRef value);
const char *rllvm_opcode_name(unsigned opcode);
int rllvm_predicate(LLVMValueRef compare);
const char *rllvm_predicate_name(LLVMValueRef compare, size_t *length);

// core/metadata.cpp

LLVMMetadataRef rllvm_metadata_of(LLVMValueRef ref);
char *rllvm_metadata_text(LLVMMetadataRef ref, LLVMModuleRef owner);
const char *rllvm_metadata_class(LLVMMetadataRef ref);
bool rllvm_metadata_is_node(LLVMMetadataRef ref);
const char *rllvm_metadata_kind_name(LLVMContextRef context, unsigned id, size_t *length);

// core/names.cpp

char *rllvm_demangle(const char *name, size_t length);

// core/properties.cpp

bool rllvm_is_volatile(LLVMValueRef ref);

// core/symbols.cpp

LLVMValueRef rllvm_named_value(LLVMModuleRef module, const char *name, size_t length);

// core/types.cpp

void rllvm_struct_types(LLVMModuleRef ref, void *state, void (*found)(void *, LLVMTypeRef));
LLVMTypeRef rllvm_gep_result_element_type(LLVMValueRef ref);
bool rllvm_has_fixed_size(LLVMTypeRef type);

// core/uses.cpp

unsigned rllvm_operand_number(LLVMUseRef use);

// core/value.cpp

const char *rllvm_value_class(LLVMValueRef ref);

// core/weak_handles.cpp

/// The storage of an `llvm::WeakVH`.
typedef struct {
  void *opaque[3];
} RllvmWeakHandle;

bool rllvm_has_weak(LLVMValueRef value);
void rllvm_weak_init(RllvmWeakHandle *storage, LLVMValueRef value);
LLVMValueRef rllvm_weak_get(const RllvmWeakHandle *handle);
void rllvm_weak_drop(RllvmWeakHandle *handle);

// read/bitcode.cpp

char *rllvm_bitcode_producer(const char *bytes, size_t length);

// read/damage.cpp

bool rllvm_is_debug_info_sound(LLVMModuleRef module);
void rllvm_drop_damaged_loop_nodes(LLVMModuleRef module);

// read/text.cpp

typedef struct {
  int line, column;
  char *message, *source;
} RllvmSyntaxError;

bool rllvm_parse_assembly(LLVMModuleRef ref, const char *text, size_t length, RllvmSyntaxError *error);

// build/assembly.cpp

char *rllvm_check_constraints(LLVMTypeRef type, const char *text, size_t length);

// build/debug_info.cpp

void rllvm_set_unit(LLVMMetadataRef subprogram, LLVMMetadataRef unit);
LLVMMetadataRef rllvm_scope_subprogram(LLVMMetadataRef ref);

// build/edit.cpp

LLVMBasicBlockRef rllvm_split_block(LLVMValueRef first);
void rllvm_set_incoming_block(LLVMValueRef phi, unsigned index, LLVMBasicBlockRef block);
void rllvm_remove_incoming(LLVMValueRef phi, unsigned index);
void rllvm_clear_fast_math(LLVMValueRef ref);

// lower/constants.cpp

LLVMValueRef rllvm_base_of_address(LLVMModuleRef module, LLVMValueRef ref, int64_t *bytes);

// lower/fortran.cpp

bool rllvm_is_fortran(LLVMValueRef ref);
size_t rllvm_fortran_arity(LLVMValueRef ref);
const char *rllvm_fortran_type(LLVMValueRef ref, unsigned position);
void rllvm_open_descriptors(LLVMValueRef ref);
void rllvm_name_fortran_files(LLVMModuleRef ref, const char *root, size_t length);

// lower/function.cpp

void rllvm_source_variables(LLVMValueRef ref, void *state, void (*found)(void *, LLVMValueRef, unsigned, RllvmText));
const char *rllvm_source_name(LLVMValueRef ref, size_t *length);

// lower/nested_calls.cpp

bool rllvm_is_unoptimized(LLVMValueRef ref);

// lower/copy.cpp

typedef struct RllvmCopies RllvmCopies;

RllvmCopies *rllvm_copies_new(void);
void rllvm_copies_drop(RllvmCopies *copies);
LLVMModuleRef rllvm_copy_outline(LLVMModuleRef ref, RllvmCopies *copies);
bool rllvm_copy_body(LLVMValueRef ref, RllvmCopies *copies);
void rllvm_delete_body(LLVMValueRef ref);

// lower/promote.cpp

void rllvm_promote_locals(LLVMValueRef ref);

// codegen/link.cpp

size_t rllvm_link(LLVMModuleRef destination, LLVMModuleRef *sources, size_t count);

// codegen/optimize.cpp

typedef struct {
  RllvmText routine, pass, kind, name, message, file;
  unsigned line, column;
} RllvmRemark;

typedef void (*RllvmRemarkSink)(void *remarks, RllvmRemark remark);

void rllvm_start_remarks(LLVMContextRef context, RllvmRemarkSink receive, void *remarks);
void rllvm_stop_remarks(LLVMContextRef context);
bool rllvm_is_debug_build(LLVMValueRef ref);

// codegen/target.cpp

void rllvm_initialize_targets(void);
bool rllvm_target_has_cpu(LLVMTargetMachineRef machine, const char *cpu);
bool rllvm_target_has_feature(LLVMTargetMachineRef machine, const char *name);

// analyses/call_graph.cpp

LLVMValueRef rllvm_behind_aliases(LLVMValueRef value);

// analyses/dominators.cpp

typedef struct RllvmDominators RllvmDominators;

RllvmDominators *rllvm_dominators_new(LLVMValueRef function);
void rllvm_dominators_drop(RllvmDominators *dominators);
bool rllvm_is_reachable(RllvmDominators *dominators, LLVMValueRef block);
bool rllvm_dominates(RllvmDominators *dominators, bool post, LLVMValueRef a, LLVMValueRef b);
bool rllvm_comes_before(LLVMValueRef a, LLVMValueRef b);
LLVMValueRef rllvm_immediate_dominator(RllvmDominators *dominators, bool post, LLVMValueRef ref);

// analyses/evaluator.cpp

typedef enum {
  RllvmVerdictEvaluated,
  RllvmVerdictDeclined,
  RllvmVerdictLocalEscapes,
} RllvmVerdict;

RllvmVerdict rllvm_evaluate(LLVMValueRef ref, const LLVMValueRef *arguments, size_t count, LLVMValueRef *value,
                            void *changes, void *invariants, RllvmValueSink push);
void rllvm_drop_unused_constants(LLVMModuleRef module);

// analyses/flow_graph.cpp

typedef void (*RllvmMessageSink)(void *to, char *message);

void rllvm_block_texts(LLVMValueRef ref, bool instructions, RllvmMessageSink sink, void *to);

// analyses/loops.cpp

/// `Parent` and `Children` are the headers of those loops, and `Guard` is a branch.
typedef enum {
  RllvmLoopPartBlocks,
  RllvmLoopPartLatches,
  RllvmLoopPartExiting,
  RllvmLoopPartExits,
  RllvmLoopPartPreHeader,
  RllvmLoopPartEntering,
  RllvmLoopPartParent,
  RllvmLoopPartChildren,
  RllvmLoopPartGuard,
} RllvmLoopPart;

typedef enum {
  RllvmLoopPropertySimplifyForm,
  RllvmLoopPropertyRotatedForm,
  RllvmLoopPropertyAnnotatedParallel,
} RllvmLoopProperty;

typedef struct {
  LLVMValueRef variable, initial, step, last, compared;
  char *predicate;
  int direction;
} RllvmLoopBounds;

/// A count that is not known is NaN.
typedef struct {
  double exact, most;
  char *back_edges;
} RllvmLoopTrips;

LLVMValueRef rllvm_loop_header(RllvmDominators *dominators, LLVMValueRef block);
unsigned rllvm_loop_depth(RllvmDominators *dominators, LLVMValueRef block);
bool rllvm_loop_contains(RllvmDominators *dominators, LLVMValueRef header, LLVMValueRef block);
void rllvm_loop_part(RllvmDominators *dominators, LLVMValueRef header, RllvmLoopPart part, RllvmValueSink sink,
                     void *to);
bool rllvm_loop_has(RllvmDominators *dominators, LLVMValueRef header, RllvmLoopProperty property);
bool rllvm_loop_bounds(RllvmDominators *dominators, LLVMValueRef header, RllvmLoopBounds *bounds);
void rllvm_loop_trips(RllvmDominators *dominators, LLVMValueRef header, RllvmLoopTrips *trips);

// analyses/must_execute.cpp

void rllvm_must_execute(LLVMValueRef point, bool inter_block, bool forward, bool backward, void *state,
                        RllvmValueSink found);
LLVMValueRef rllvm_must_execute_step(LLVMValueRef ref, bool inter_block, bool forward);
LLVMBasicBlockRef rllvm_join_point(LLVMBasicBlockRef block, bool forward);

// analyses/obstacles.cpp

typedef enum {
  RllvmTraitVolatile,
  /// A call that LLVM can compute for some constant arguments.
  RllvmTraitFoldable,
  /// An intrinsic that only informs the optimiser.
  RllvmTraitModelled,
  RllvmTraitInterposable,
  RllvmTraitReadable,
  RllvmTraitWritable,
  /// A `byval` parameter that its function may write to, or a call that fills one.
  RllvmTraitCopiesArgument,
} RllvmTrait;

bool rllvm_evaluator_trait(LLVMValueRef ref, RllvmTrait which);
LLVMValueRef rllvm_accessed_object(LLVMValueRef instruction);

// analyses/scops.cpp

typedef enum {
  RllvmScopTableScops,
  RllvmScopTableParameters,
  RllvmScopTableStatements,
  RllvmScopTableAccesses,
  RllvmScopTableRejected,
  RllvmScopTableUses,
  RllvmScopTableCode,
} RllvmScopTable;

typedef void (*RllvmCellSink)(void *sink, RllvmScopTable table, RllvmText cell);

void rllvm_find_scops(LLVMValueRef raw, bool is_virtual, RllvmCellSink addCell, void *sink);

// analyses/stack.cpp

typedef struct {
  int64_t size, local_area, call_frame, realignment;
} RllvmFrameSizes;

typedef struct {
  RllvmText name, kind;
  int64_t size, offset, alignment;
} RllvmStackObject;

/// Each part belongs to the latest function, and a successor or a call frame to its latest block.
typedef struct {
  void *state;
  void (*function)(void *state, RllvmText name);
  void (*block)(void *state, RllvmText name, int64_t recorded, bool returns);
  void (*successor)(void *state, size_t position);
  void (*call_frame)(void *state, bool opens, int64_t bytes);
  void (*sizes)(void *state, RllvmFrameSizes sizes);
  void (*object)(void *state, RllvmStackObject object);
  void (*callee)(void *state, RllvmText name);
} RllvmFrameSink;

bool rllvm_record_frames(LLVMTargetMachineRef target, LLVMModuleRef module, LLVMValueRef only, RllvmFrameSink sink);

// jit/exception.cpp

/// The address of a function that reads no arguments, and a description of what it threw.
typedef struct {
  uintptr_t function;
  char *thrown;
} RllvmAttempt;

char *rllvm_finish_exception(void *exception, void **token);
void rllvm_attempt(void *data);

// jit/jump.cpp

void rllvm_throw_jump(void *token, void (*resume)(void *), void (*release)(void *));

#ifdef __cplusplus
} // extern "C"

#include <llvm/ADT/StringRef.h>
#include <llvm/Config/llvm-config.h>

#include <string>

// A copy of `text` for Rust to release with `take_message`.
inline char *message(const std::string &text) { return LLVMCreateMessage(text.c_str()); }

inline RllvmText borrowed(llvm::StringRef text) { return {text.data(), text.size()}; }

// The only place for differences between LLVM versions.

#if LLVM_VERSION_MAJOR >= 20
#define UNSUITED_ATTRIBUTES(type) llvm::AttributeFuncs::typeIncompatible(type, llvm::AttributeSet())
#else
#define UNSUITED_ATTRIBUTES(type) llvm::AttributeFuncs::typeIncompatible(type)
#endif

#if LLVM_VERSION_MAJOR >= 21
#define NO_CAPTURE_ATTRIBUTE(context) llvm::Attribute::getWithCaptureInfo(context, llvm::CaptureInfo::none())
#else
#define NO_CAPTURE_ATTRIBUTE(context) llvm::Attribute::get(context, llvm::Attribute::NoCapture)
#endif

#endif
