//! The shim's declarations. `make shim-declarations` generates them from `shim/rllvm.h`: do not edit by hand.

#![allow(dead_code, reason = "only the shim makes some of these, and Polly's are optional")]

use crate::llvm_sys::prelude::*;
use crate::llvm_sys::target_machine::LLVMTargetMachineRef;

#[doc = " Bytes that are lent for the length of a call. They need not be UTF-8."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct Text {
    pub start: *const ::core::ffi::c_char,
    pub length: usize,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
#[cfg(target_pointer_width = "64")]
const _: () = {
    ["Size of Text"][::core::mem::size_of::<Text>() - 16usize];
    ["Alignment of Text"][::core::mem::align_of::<Text>() - 8usize];
    ["Offset of field: Text::start"][::core::mem::offset_of!(Text, start) - 0usize];
    ["Offset of field: Text::length"][::core::mem::offset_of!(Text, length) - 8usize];
};
pub type ValueSink = ::core::option::Option<unsafe extern "C" fn(to: *mut ::core::ffi::c_void, value: LLVMValueRef)>;
#[doc = " A row of LLVM's own table of attributes."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct AttributeKind {
    pub name: *const ::core::ffi::c_char,
    pub spelling: *const ::core::ffi::c_char,
    pub id: ::core::ffi::c_uint,
    pub on_function: bool,
    pub on_parameter: bool,
    pub takes_number: bool,
    pub takes_type: bool,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
#[cfg(target_pointer_width = "64")]
const _: () = {
    ["Size of AttributeKind"][::core::mem::size_of::<AttributeKind>() - 24usize];
    ["Alignment of AttributeKind"][::core::mem::align_of::<AttributeKind>() - 8usize];
    ["Offset of field: AttributeKind::name"][::core::mem::offset_of!(AttributeKind, name) - 0usize];
    ["Offset of field: AttributeKind::spelling"][::core::mem::offset_of!(AttributeKind, spelling) - 8usize];
    ["Offset of field: AttributeKind::id"][::core::mem::offset_of!(AttributeKind, id) - 16usize];
    ["Offset of field: AttributeKind::on_function"][::core::mem::offset_of!(AttributeKind, on_function) - 20usize];
    ["Offset of field: AttributeKind::on_parameter"][::core::mem::offset_of!(AttributeKind, on_parameter) - 21usize];
    ["Offset of field: AttributeKind::takes_number"][::core::mem::offset_of!(AttributeKind, takes_number) - 22usize];
    ["Offset of field: AttributeKind::takes_type"][::core::mem::offset_of!(AttributeKind, takes_type) - 23usize];
};
#[doc = " The properties of a node. One that it lacks is null or zero."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct DebugFields {
    pub name: LLVMMetadataRef,
    pub filename: LLVMMetadataRef,
    pub directory: LLVMMetadataRef,
    pub producer: LLVMMetadataRef,
    pub base_type: LLVMMetadataRef,
    pub elements: LLVMMetadataRef,
    pub line: ::core::ffi::c_uint,
    pub tag: ::core::ffi::c_uint,
    pub encoding: ::core::ffi::c_uint,
    pub flags: ::core::ffi::c_uint,
    pub bits: u64,
    pub is_unsigned: bool,
    pub is_optimized: bool,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
#[cfg(target_pointer_width = "64")]
const _: () = {
    ["Size of DebugFields"][::core::mem::size_of::<DebugFields>() - 80usize];
    ["Alignment of DebugFields"][::core::mem::align_of::<DebugFields>() - 8usize];
    ["Offset of field: DebugFields::name"][::core::mem::offset_of!(DebugFields, name) - 0usize];
    ["Offset of field: DebugFields::filename"][::core::mem::offset_of!(DebugFields, filename) - 8usize];
    ["Offset of field: DebugFields::directory"][::core::mem::offset_of!(DebugFields, directory) - 16usize];
    ["Offset of field: DebugFields::producer"][::core::mem::offset_of!(DebugFields, producer) - 24usize];
    ["Offset of field: DebugFields::base_type"][::core::mem::offset_of!(DebugFields, base_type) - 32usize];
    ["Offset of field: DebugFields::elements"][::core::mem::offset_of!(DebugFields, elements) - 40usize];
    ["Offset of field: DebugFields::line"][::core::mem::offset_of!(DebugFields, line) - 48usize];
    ["Offset of field: DebugFields::tag"][::core::mem::offset_of!(DebugFields, tag) - 52usize];
    ["Offset of field: DebugFields::encoding"][::core::mem::offset_of!(DebugFields, encoding) - 56usize];
    ["Offset of field: DebugFields::flags"][::core::mem::offset_of!(DebugFields, flags) - 60usize];
    ["Offset of field: DebugFields::bits"][::core::mem::offset_of!(DebugFields, bits) - 64usize];
    ["Offset of field: DebugFields::is_unsigned"][::core::mem::offset_of!(DebugFields, is_unsigned) - 72usize];
    ["Offset of field: DebugFields::is_optimized"][::core::mem::offset_of!(DebugFields, is_optimized) - 73usize];
};
#[doc = " The storage of an `llvm::WeakVH`."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct WeakHandle {
    pub opaque: [*mut ::core::ffi::c_void; 3usize],
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
#[cfg(target_pointer_width = "64")]
const _: () = {
    ["Size of WeakHandle"][::core::mem::size_of::<WeakHandle>() - 24usize];
    ["Alignment of WeakHandle"][::core::mem::align_of::<WeakHandle>() - 8usize];
    ["Offset of field: WeakHandle::opaque"][::core::mem::offset_of!(WeakHandle, opaque) - 0usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct SyntaxError {
    pub line: ::core::ffi::c_int,
    pub column: ::core::ffi::c_int,
    pub message: *mut ::core::ffi::c_char,
    pub source: *mut ::core::ffi::c_char,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
#[cfg(target_pointer_width = "64")]
const _: () = {
    ["Size of SyntaxError"][::core::mem::size_of::<SyntaxError>() - 24usize];
    ["Alignment of SyntaxError"][::core::mem::align_of::<SyntaxError>() - 8usize];
    ["Offset of field: SyntaxError::line"][::core::mem::offset_of!(SyntaxError, line) - 0usize];
    ["Offset of field: SyntaxError::column"][::core::mem::offset_of!(SyntaxError, column) - 4usize];
    ["Offset of field: SyntaxError::message"][::core::mem::offset_of!(SyntaxError, message) - 8usize];
    ["Offset of field: SyntaxError::source"][::core::mem::offset_of!(SyntaxError, source) - 16usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct Copies {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct Remark {
    pub routine: Text,
    pub pass: Text,
    pub kind: Text,
    pub name: Text,
    pub message: Text,
    pub file: Text,
    pub line: ::core::ffi::c_uint,
    pub column: ::core::ffi::c_uint,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
#[cfg(target_pointer_width = "64")]
const _: () = {
    ["Size of Remark"][::core::mem::size_of::<Remark>() - 104usize];
    ["Alignment of Remark"][::core::mem::align_of::<Remark>() - 8usize];
    ["Offset of field: Remark::routine"][::core::mem::offset_of!(Remark, routine) - 0usize];
    ["Offset of field: Remark::pass"][::core::mem::offset_of!(Remark, pass) - 16usize];
    ["Offset of field: Remark::kind"][::core::mem::offset_of!(Remark, kind) - 32usize];
    ["Offset of field: Remark::name"][::core::mem::offset_of!(Remark, name) - 48usize];
    ["Offset of field: Remark::message"][::core::mem::offset_of!(Remark, message) - 64usize];
    ["Offset of field: Remark::file"][::core::mem::offset_of!(Remark, file) - 80usize];
    ["Offset of field: Remark::line"][::core::mem::offset_of!(Remark, line) - 96usize];
    ["Offset of field: Remark::column"][::core::mem::offset_of!(Remark, column) - 100usize];
};
pub type RemarkSink = ::core::option::Option<unsafe extern "C" fn(remarks: *mut ::core::ffi::c_void, remark: Remark)>;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct Dominators {
    _unused: [u8; 0],
}
#[repr(u32)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub enum Verdict {
    Evaluated = 0,
    Declined = 1,
    LocalEscapes = 2,
}
pub type MessageSink =
    ::core::option::Option<unsafe extern "C" fn(to: *mut ::core::ffi::c_void, message: *mut ::core::ffi::c_char)>;
#[repr(u32)]
#[doc = " `Parent` and `Children` are the headers of those loops, and `Guard` is a branch."]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub enum LoopPart {
    Blocks = 0,
    Latches = 1,
    Exiting = 2,
    Exits = 3,
    PreHeader = 4,
    Entering = 5,
    Parent = 6,
    Children = 7,
    Guard = 8,
}
#[repr(u32)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub enum LoopProperty {
    SimplifyForm = 0,
    RotatedForm = 1,
    AnnotatedParallel = 2,
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct LoopBounds {
    pub variable: LLVMValueRef,
    pub initial: LLVMValueRef,
    pub step: LLVMValueRef,
    pub last: LLVMValueRef,
    pub compared: LLVMValueRef,
    pub predicate: *mut ::core::ffi::c_char,
    pub direction: ::core::ffi::c_int,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
#[cfg(target_pointer_width = "64")]
const _: () = {
    ["Size of LoopBounds"][::core::mem::size_of::<LoopBounds>() - 56usize];
    ["Alignment of LoopBounds"][::core::mem::align_of::<LoopBounds>() - 8usize];
    ["Offset of field: LoopBounds::variable"][::core::mem::offset_of!(LoopBounds, variable) - 0usize];
    ["Offset of field: LoopBounds::initial"][::core::mem::offset_of!(LoopBounds, initial) - 8usize];
    ["Offset of field: LoopBounds::step"][::core::mem::offset_of!(LoopBounds, step) - 16usize];
    ["Offset of field: LoopBounds::last"][::core::mem::offset_of!(LoopBounds, last) - 24usize];
    ["Offset of field: LoopBounds::compared"][::core::mem::offset_of!(LoopBounds, compared) - 32usize];
    ["Offset of field: LoopBounds::predicate"][::core::mem::offset_of!(LoopBounds, predicate) - 40usize];
    ["Offset of field: LoopBounds::direction"][::core::mem::offset_of!(LoopBounds, direction) - 48usize];
};
#[doc = " A count that is not known is NaN."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct LoopTrips {
    pub exact: f64,
    pub most: f64,
    pub back_edges: *mut ::core::ffi::c_char,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
#[cfg(target_pointer_width = "64")]
const _: () = {
    ["Size of LoopTrips"][::core::mem::size_of::<LoopTrips>() - 24usize];
    ["Alignment of LoopTrips"][::core::mem::align_of::<LoopTrips>() - 8usize];
    ["Offset of field: LoopTrips::exact"][::core::mem::offset_of!(LoopTrips, exact) - 0usize];
    ["Offset of field: LoopTrips::most"][::core::mem::offset_of!(LoopTrips, most) - 8usize];
    ["Offset of field: LoopTrips::back_edges"][::core::mem::offset_of!(LoopTrips, back_edges) - 16usize];
};
#[repr(u32)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub enum Trait {
    Volatile = 0,
    #[doc = " A call that LLVM can compute for some constant arguments."]
    Foldable = 1,
    #[doc = " An intrinsic that only informs the optimiser."]
    Modelled = 2,
    #[doc = " An intrinsic that only informs the optimiser."]
    Interposable = 3,
    #[doc = " An intrinsic that only informs the optimiser."]
    Readable = 4,
    #[doc = " An intrinsic that only informs the optimiser."]
    Writable = 5,
    #[doc = " A `byval` parameter that its function may write to, or a call that fills one."]
    CopiesArgument = 6,
}
#[repr(u32)]
#[derive(Debug, Copy, Clone, Hash, PartialEq, Eq)]
pub enum ScopTable {
    Scops = 0,
    Parameters = 1,
    Statements = 2,
    Accesses = 3,
    Rejected = 4,
    Uses = 5,
    Code = 6,
}
pub type CellSink =
    ::core::option::Option<unsafe extern "C" fn(sink: *mut ::core::ffi::c_void, table: ScopTable, cell: Text)>;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct FrameSizes {
    pub size: i64,
    pub local_area: i64,
    pub call_frame: i64,
    pub realignment: i64,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
#[cfg(target_pointer_width = "64")]
const _: () = {
    ["Size of FrameSizes"][::core::mem::size_of::<FrameSizes>() - 32usize];
    ["Alignment of FrameSizes"][::core::mem::align_of::<FrameSizes>() - 8usize];
    ["Offset of field: FrameSizes::size"][::core::mem::offset_of!(FrameSizes, size) - 0usize];
    ["Offset of field: FrameSizes::local_area"][::core::mem::offset_of!(FrameSizes, local_area) - 8usize];
    ["Offset of field: FrameSizes::call_frame"][::core::mem::offset_of!(FrameSizes, call_frame) - 16usize];
    ["Offset of field: FrameSizes::realignment"][::core::mem::offset_of!(FrameSizes, realignment) - 24usize];
};
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct StackObject {
    pub name: Text,
    pub kind: Text,
    pub size: i64,
    pub offset: i64,
    pub alignment: i64,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
#[cfg(target_pointer_width = "64")]
const _: () = {
    ["Size of StackObject"][::core::mem::size_of::<StackObject>() - 56usize];
    ["Alignment of StackObject"][::core::mem::align_of::<StackObject>() - 8usize];
    ["Offset of field: StackObject::name"][::core::mem::offset_of!(StackObject, name) - 0usize];
    ["Offset of field: StackObject::kind"][::core::mem::offset_of!(StackObject, kind) - 16usize];
    ["Offset of field: StackObject::size"][::core::mem::offset_of!(StackObject, size) - 32usize];
    ["Offset of field: StackObject::offset"][::core::mem::offset_of!(StackObject, offset) - 40usize];
    ["Offset of field: StackObject::alignment"][::core::mem::offset_of!(StackObject, alignment) - 48usize];
};
#[doc = " Each part belongs to the latest function, and a successor or a call frame to its latest block."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct FrameSink {
    pub state: *mut ::core::ffi::c_void,
    pub function: ::core::option::Option<unsafe extern "C" fn(state: *mut ::core::ffi::c_void, name: Text)>,
    pub block: ::core::option::Option<
        unsafe extern "C" fn(state: *mut ::core::ffi::c_void, name: Text, recorded: i64, returns: bool),
    >,
    pub successor: ::core::option::Option<unsafe extern "C" fn(state: *mut ::core::ffi::c_void, position: usize)>,
    pub call_frame:
        ::core::option::Option<unsafe extern "C" fn(state: *mut ::core::ffi::c_void, opens: bool, bytes: i64)>,
    pub sizes: ::core::option::Option<unsafe extern "C" fn(state: *mut ::core::ffi::c_void, sizes: FrameSizes)>,
    pub object: ::core::option::Option<unsafe extern "C" fn(state: *mut ::core::ffi::c_void, object: StackObject)>,
    pub callee: ::core::option::Option<unsafe extern "C" fn(state: *mut ::core::ffi::c_void, name: Text)>,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
#[cfg(target_pointer_width = "64")]
const _: () = {
    ["Size of FrameSink"][::core::mem::size_of::<FrameSink>() - 64usize];
    ["Alignment of FrameSink"][::core::mem::align_of::<FrameSink>() - 8usize];
    ["Offset of field: FrameSink::state"][::core::mem::offset_of!(FrameSink, state) - 0usize];
    ["Offset of field: FrameSink::function"][::core::mem::offset_of!(FrameSink, function) - 8usize];
    ["Offset of field: FrameSink::block"][::core::mem::offset_of!(FrameSink, block) - 16usize];
    ["Offset of field: FrameSink::successor"][::core::mem::offset_of!(FrameSink, successor) - 24usize];
    ["Offset of field: FrameSink::call_frame"][::core::mem::offset_of!(FrameSink, call_frame) - 32usize];
    ["Offset of field: FrameSink::sizes"][::core::mem::offset_of!(FrameSink, sizes) - 40usize];
    ["Offset of field: FrameSink::object"][::core::mem::offset_of!(FrameSink, object) - 48usize];
    ["Offset of field: FrameSink::callee"][::core::mem::offset_of!(FrameSink, callee) - 56usize];
};
#[doc = " The address of a function that reads no arguments, and a description of what it threw."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct Attempt {
    pub function: usize,
    pub thrown: *mut ::core::ffi::c_char,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
#[cfg(target_pointer_width = "64")]
const _: () = {
    ["Size of Attempt"][::core::mem::size_of::<Attempt>() - 16usize];
    ["Alignment of Attempt"][::core::mem::align_of::<Attempt>() - 8usize];
    ["Offset of field: Attempt::function"][::core::mem::offset_of!(Attempt, function) - 0usize];
    ["Offset of field: Attempt::thrown"][::core::mem::offset_of!(Attempt, thrown) - 8usize];
};
unsafe extern "C" {
    pub fn rllvm_attribute_kinds(count: *mut usize) -> *const AttributeKind;
    pub fn rllvm_attribute_suits_parameter(parameter: LLVMValueRef, id: ::core::ffi::c_uint) -> bool;
    pub fn rllvm_only_reads_memory(ref_: LLVMValueRef) -> bool;
    pub fn rllvm_has_no_capture(parameter: LLVMValueRef) -> bool;
    pub fn rllvm_set_no_capture(ref_: LLVMValueRef);
    pub fn rllvm_has_memory_limit(ref_: LLVMValueRef, which: ::core::ffi::c_uint) -> bool;
    pub fn rllvm_set_memory_limit(ref_: LLVMValueRef, which: ::core::ffi::c_uint);
    pub fn rllvm_call_has_attribute(call: LLVMValueRef, id: ::core::ffi::c_uint) -> bool;
    pub fn rllvm_call_argument_has_attribute(
        call: LLVMValueRef,
        position: ::core::ffi::c_uint,
        id: ::core::ffi::c_uint,
    ) -> bool;
    pub fn rllvm_integer_digits(ref_: LLVMValueRef) -> *mut ::core::ffi::c_char;
    pub fn rllvm_integer_significant_bits(ref_: LLVMValueRef) -> ::core::ffi::c_uint;
    pub fn rllvm_integer_from_digits(
        type_: LLVMTypeRef,
        digits: *const ::core::ffi::c_char,
        length: usize,
    ) -> LLVMValueRef;
    pub fn rllvm_copy_number(ref_: LLVMValueRef, type_: LLVMTypeRef) -> LLVMValueRef;
    pub fn rllvm_is_zero_value(ref_: LLVMValueRef) -> bool;
    pub fn rllvm_case_value(instruction: LLVMValueRef, index: ::core::ffi::c_uint) -> LLVMValueRef;
    pub fn rllvm_debug_node(ref_: LLVMMetadataRef, result: *mut DebugFields);
    pub fn rllvm_debug_number(ref_: LLVMMetadataRef) -> LLVMValueRef;
    pub fn rllvm_find_debug_info(
        ref_: LLVMModuleRef,
        state: *mut ::core::ffi::c_void,
        found: ::core::option::Option<
            unsafe extern "C" fn(arg1: *mut ::core::ffi::c_void, arg2: ::core::ffi::c_uint, arg3: LLVMMetadataRef),
        >,
    );
    pub fn rllvm_strip_function_debug_info(ref_: LLVMValueRef) -> bool;
    pub fn rllvm_instruction_test(
        ref_: LLVMValueRef,
        name: *const ::core::ffi::c_char,
        length: usize,
    ) -> ::core::ffi::c_int;
    pub fn rllvm_opcode(value: LLVMValueRef) -> ::core::ffi::c_uint;
    pub fn rllvm_opcode_name(opcode: ::core::ffi::c_uint) -> *const ::core::ffi::c_char;
    pub fn rllvm_predicate(compare: LLVMValueRef) -> ::core::ffi::c_int;
    pub fn rllvm_predicate_name(compare: LLVMValueRef, length: *mut usize) -> *const ::core::ffi::c_char;
    pub fn rllvm_metadata_of(ref_: LLVMValueRef) -> LLVMMetadataRef;
    pub fn rllvm_metadata_text(ref_: LLVMMetadataRef, owner: LLVMModuleRef) -> *mut ::core::ffi::c_char;
    pub fn rllvm_metadata_class(ref_: LLVMMetadataRef) -> *const ::core::ffi::c_char;
    pub fn rllvm_metadata_is_node(ref_: LLVMMetadataRef) -> bool;
    pub fn rllvm_metadata_kind_name(
        context: LLVMContextRef,
        id: ::core::ffi::c_uint,
        length: *mut usize,
    ) -> *const ::core::ffi::c_char;
    pub fn rllvm_demangle(name: *const ::core::ffi::c_char, length: usize) -> *mut ::core::ffi::c_char;
    pub fn rllvm_is_volatile(ref_: LLVMValueRef) -> bool;
    pub fn rllvm_named_value(module: LLVMModuleRef, name: *const ::core::ffi::c_char, length: usize) -> LLVMValueRef;
    pub fn rllvm_struct_types(
        ref_: LLVMModuleRef,
        state: *mut ::core::ffi::c_void,
        found: ::core::option::Option<unsafe extern "C" fn(arg1: *mut ::core::ffi::c_void, arg2: LLVMTypeRef)>,
    );
    pub fn rllvm_gep_result_element_type(ref_: LLVMValueRef) -> LLVMTypeRef;
    pub fn rllvm_has_fixed_size(type_: LLVMTypeRef) -> bool;
    pub fn rllvm_operand_number(use_: LLVMUseRef) -> ::core::ffi::c_uint;
    pub fn rllvm_value_class(ref_: LLVMValueRef) -> *const ::core::ffi::c_char;
    pub fn rllvm_has_weak(value: LLVMValueRef) -> bool;
    pub fn rllvm_weak_init(storage: *mut WeakHandle, value: LLVMValueRef);
    pub fn rllvm_weak_get(handle: *const WeakHandle) -> LLVMValueRef;
    pub fn rllvm_weak_drop(handle: *mut WeakHandle);
    pub fn rllvm_bitcode_producer(bytes: *const ::core::ffi::c_char, length: usize) -> *mut ::core::ffi::c_char;
    pub fn rllvm_is_debug_info_sound(module: LLVMModuleRef) -> bool;
    pub fn rllvm_drop_damaged_loop_nodes(module: LLVMModuleRef);
    pub fn rllvm_parse_assembly(
        ref_: LLVMModuleRef,
        text: *const ::core::ffi::c_char,
        length: usize,
        error: *mut SyntaxError,
    ) -> bool;
    pub fn rllvm_check_constraints(
        type_: LLVMTypeRef,
        text: *const ::core::ffi::c_char,
        length: usize,
    ) -> *mut ::core::ffi::c_char;
    pub fn rllvm_set_unit(subprogram: LLVMMetadataRef, unit: LLVMMetadataRef);
    pub fn rllvm_scope_subprogram(ref_: LLVMMetadataRef) -> LLVMMetadataRef;
    pub fn rllvm_split_block(first: LLVMValueRef) -> LLVMBasicBlockRef;
    pub fn rllvm_set_incoming_block(phi: LLVMValueRef, index: ::core::ffi::c_uint, block: LLVMBasicBlockRef);
    pub fn rllvm_remove_incoming(phi: LLVMValueRef, index: ::core::ffi::c_uint);
    pub fn rllvm_clear_fast_math(ref_: LLVMValueRef);
    pub fn rllvm_base_of_address(module: LLVMModuleRef, ref_: LLVMValueRef, bytes: *mut i64) -> LLVMValueRef;
    pub fn rllvm_is_fortran(ref_: LLVMValueRef) -> bool;
    pub fn rllvm_fortran_arity(ref_: LLVMValueRef) -> usize;
    pub fn rllvm_fortran_type(ref_: LLVMValueRef, position: ::core::ffi::c_uint) -> *const ::core::ffi::c_char;
    pub fn rllvm_open_descriptors(ref_: LLVMValueRef);
    pub fn rllvm_name_fortran_files(ref_: LLVMModuleRef, root: *const ::core::ffi::c_char, length: usize);
    pub fn rllvm_source_variables(
        ref_: LLVMValueRef,
        state: *mut ::core::ffi::c_void,
        found: ::core::option::Option<
            unsafe extern "C" fn(
                arg1: *mut ::core::ffi::c_void,
                arg2: LLVMValueRef,
                arg3: ::core::ffi::c_uint,
                arg4: Text,
            ),
        >,
    );
    pub fn rllvm_source_name(ref_: LLVMValueRef, length: *mut usize) -> *const ::core::ffi::c_char;
    pub fn rllvm_is_unoptimized(ref_: LLVMValueRef) -> bool;
    pub fn rllvm_copies_new() -> *mut Copies;
    pub fn rllvm_copies_drop(copies: *mut Copies);
    pub fn rllvm_copy_outline(ref_: LLVMModuleRef, copies: *mut Copies) -> LLVMModuleRef;
    pub fn rllvm_copy_body(ref_: LLVMValueRef, copies: *mut Copies) -> bool;
    pub fn rllvm_delete_body(ref_: LLVMValueRef);
    pub fn rllvm_promote_locals(ref_: LLVMValueRef);
    pub fn rllvm_link(destination: LLVMModuleRef, sources: *mut LLVMModuleRef, count: usize) -> usize;
    pub fn rllvm_start_remarks(context: LLVMContextRef, receive: RemarkSink, remarks: *mut ::core::ffi::c_void);
    pub fn rllvm_stop_remarks(context: LLVMContextRef);
    pub fn rllvm_is_debug_build(ref_: LLVMValueRef) -> bool;
    pub fn rllvm_initialize_targets();
    pub fn rllvm_target_has_cpu(machine: LLVMTargetMachineRef, cpu: *const ::core::ffi::c_char) -> bool;
    pub fn rllvm_target_has_feature(machine: LLVMTargetMachineRef, name: *const ::core::ffi::c_char) -> bool;
    pub fn rllvm_behind_aliases(value: LLVMValueRef) -> LLVMValueRef;
    pub fn rllvm_dominators_new(function: LLVMValueRef) -> *mut Dominators;
    pub fn rllvm_dominators_drop(dominators: *mut Dominators);
    pub fn rllvm_is_reachable(dominators: *mut Dominators, block: LLVMValueRef) -> bool;
    pub fn rllvm_dominates(dominators: *mut Dominators, post: bool, a: LLVMValueRef, b: LLVMValueRef) -> bool;
    pub fn rllvm_comes_before(a: LLVMValueRef, b: LLVMValueRef) -> bool;
    pub fn rllvm_immediate_dominator(dominators: *mut Dominators, post: bool, ref_: LLVMValueRef) -> LLVMValueRef;
    pub fn rllvm_evaluate(
        ref_: LLVMValueRef,
        arguments: *const LLVMValueRef,
        count: usize,
        value: *mut LLVMValueRef,
        changes: *mut ::core::ffi::c_void,
        invariants: *mut ::core::ffi::c_void,
        push: ValueSink,
    ) -> Verdict;
    pub fn rllvm_drop_unused_constants(module: LLVMModuleRef);
    pub fn rllvm_block_texts(ref_: LLVMValueRef, instructions: bool, sink: MessageSink, to: *mut ::core::ffi::c_void);
    pub fn rllvm_loop_header(dominators: *mut Dominators, block: LLVMValueRef) -> LLVMValueRef;
    pub fn rllvm_loop_depth(dominators: *mut Dominators, block: LLVMValueRef) -> ::core::ffi::c_uint;
    pub fn rllvm_loop_contains(dominators: *mut Dominators, header: LLVMValueRef, block: LLVMValueRef) -> bool;
    pub fn rllvm_loop_part(
        dominators: *mut Dominators,
        header: LLVMValueRef,
        part: LoopPart,
        sink: ValueSink,
        to: *mut ::core::ffi::c_void,
    );
    pub fn rllvm_loop_has(dominators: *mut Dominators, header: LLVMValueRef, property: LoopProperty) -> bool;
    pub fn rllvm_loop_bounds(dominators: *mut Dominators, header: LLVMValueRef, bounds: *mut LoopBounds) -> bool;
    pub fn rllvm_loop_trips(dominators: *mut Dominators, header: LLVMValueRef, trips: *mut LoopTrips);
    pub fn rllvm_must_execute(
        point: LLVMValueRef,
        inter_block: bool,
        forward: bool,
        backward: bool,
        state: *mut ::core::ffi::c_void,
        found: ValueSink,
    );
    pub fn rllvm_must_execute_step(ref_: LLVMValueRef, inter_block: bool, forward: bool) -> LLVMValueRef;
    pub fn rllvm_join_point(block: LLVMBasicBlockRef, forward: bool) -> LLVMBasicBlockRef;
    pub fn rllvm_evaluator_trait(ref_: LLVMValueRef, which: Trait) -> bool;
    pub fn rllvm_accessed_object(instruction: LLVMValueRef) -> LLVMValueRef;
    pub fn rllvm_find_scops(raw: LLVMValueRef, is_virtual: bool, addCell: CellSink, sink: *mut ::core::ffi::c_void);
    pub fn rllvm_record_frames(
        target: LLVMTargetMachineRef,
        module: LLVMModuleRef,
        only: LLVMValueRef,
        sink: FrameSink,
    ) -> bool;
    pub fn rllvm_finish_exception(
        exception: *mut ::core::ffi::c_void,
        token: *mut *mut ::core::ffi::c_void,
    ) -> *mut ::core::ffi::c_char;
    pub fn rllvm_attempt(data: *mut ::core::ffi::c_void);
    pub fn rllvm_throw_jump(
        token: *mut ::core::ffi::c_void,
        resume: ::core::option::Option<unsafe extern "C" fn(arg1: *mut ::core::ffi::c_void)>,
        release: ::core::option::Option<unsafe extern "C" fn(arg1: *mut ::core::ffi::c_void)>,
    );
}
