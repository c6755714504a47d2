//! Strings and lists of LLVM's C API and the shim. LLVM's text need not be UTF-8.

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};
use std::str::Utf8Chunk;

use crate::llvm_sys::core::LLVMDisposeMessage;
use crate::llvm_sys::error::{LLVMDisposeErrorMessage, LLVMErrorRef, LLVMGetErrorMessage};
use crate::sys;

/// Spells each byte that is not UTF-8 as LLVM prints it, such as `\E9`, so that names stay distinct.
pub fn to_text(bytes: &[u8]) -> Cow<'_, str> {
    let spell = |chunk: Utf8Chunk| {
        chunk.invalid().iter().fold(chunk.valid().to_owned(), |text, byte| text + &format!("\\{byte:02X}"))
    };
    std::str::from_utf8(bytes).map_or_else(|_| bytes.utf8_chunks().map(spell).collect(), Cow::Borrowed)
}

/// Copies and frees a string that LLVM or the shim allocated. Null gives "".
///
/// # Safety
/// `message` is null, or is owned by the caller and may go to `LLVMDisposeMessage`.
pub unsafe fn take_message(message: *mut c_char) -> String {
    if message.is_null() {
        return String::new();
    }
    // SAFETY: the caller hands over a NUL-terminated string, which is copied before it is freed.
    unsafe {
        let text = to_text(CStr::from_ptr(message).to_bytes()).into_owned();
        LLVMDisposeMessage(message);
        text
    }
}

/// The message of an error, which is freed. Null is success.
///
/// # Safety
/// `error` is null, or the caller gives up owning it.
pub(crate) unsafe fn take_error(error: LLVMErrorRef) -> Option<String> {
    // SAFETY: the caller's promise, and the message is copied before it is freed.
    (!error.is_null()).then(|| unsafe {
        let message = LLVMGetErrorMessage(error);
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeErrorMessage(message);
        text
    })
}

/// The text from a getter that returns a pointer and stores a length.
///
/// # Safety
/// `get` returns null, or that many bytes which stay unchanged for `'a`.
pub unsafe fn borrow_text<'a>(get: impl FnOnce(&mut usize) -> *const c_char) -> Cow<'a, str> {
    let mut length = 0;
    let start = get(&mut length);
    if start.is_null() {
        return Cow::Borrowed("");
    }
    // SAFETY: the caller's promise.
    to_text(unsafe { std::slice::from_raw_parts(start.cast(), length) })
}

/// Follows a list from `first` until `next` gives null.
///
/// # Safety
/// `next` accepts `first` and its own results, for as long as the iterator is used.
pub unsafe fn follow<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> impl Iterator<Item = *mut T> {
    let present = |item: *mut T| (!item.is_null()).then_some(item);
    // SAFETY: the caller's promise.
    std::iter::successors(present(first), move |&item| present(unsafe { next(item) }).inspect(|next| prefetch(*next)))
}

/// Has the processor load the start of a value, and its last operand just before it, while other work goes on.
#[inline(always)]
fn prefetch<T>(_item: *mut T) {
    #[cfg(target_arch = "x86_64")]
    for offset in [-32, 32] {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: a prefetch accepts any address.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(_item.wrapping_byte_offset(offset).cast()) };
    }
}

/// How the shim returns a list.
///
/// # Safety
/// `to` points to a `Vec<T>` that nobody else is using.
pub(crate) unsafe extern "C" fn push<T>(to: *mut c_void, item: T) {
    // SAFETY: the caller's promise.
    unsafe { (*to.cast::<Vec<T>>()).push(item) }
}

impl sys::Text {
    /// # Safety
    /// The call that lent the text lasts for `'a`.
    pub(crate) unsafe fn bytes<'a>(self) -> &'a [u8] {
        // SAFETY: the caller's promise. An empty text may have no address.
        if self.length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(self.start.cast(), self.length) } }
    }
}
