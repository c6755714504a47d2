//! Finds the symbols that compiled code uses: those that were added by hand, then the process's, then any library's.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustc_hash::FxHashMap;

use crate::{Error, ErrorKind, Result};

thread_local! {
    static ADDED: RefCell<FxHashMap<String, usize>> = RefCell::default();
}

pub fn add_symbol(name: String, address: usize) {
    ADDED.with_borrow_mut(|added| added.insert(name, address));
}

/// Loads a shared library for the life of the process.
pub fn load_library(path: &Path) -> Result<()> {
    let name = CString::new(path.as_os_str().as_bytes()).unwrap_or_default();
    // SAFETY: the name outlives the call, and a failure leaves a message.
    unsafe {
        if libc::dlopen(name.as_ptr(), libc::RTLD_NOW).is_null() {
            let why = CStr::from_ptr(libc::dlerror()).to_string_lossy();
            return Err(Error::new(ErrorKind::File, format!("Cannot load '{}': {why}.", path.display())));
        }
    }
    Ok(())
}

/// Keeps loaded each library in which it has found a symbol.
#[derive(Default)]
pub struct Libraries(RefCell<Vec<Library>>);

struct Library(*mut c_void);

impl Drop for Library {
    fn drop(&mut self) {
        // SAFETY: the handle came from `dlopen`.
        unsafe { libc::dlclose(self.0) };
    }
}

impl Libraries {
    pub fn find(&self, name: &str) -> Option<usize> {
        if let Some(address) = ADDED.with_borrow(|added| added.get(name).copied()) {
            return Some(address);
        }
        let name = CString::new(name).ok()?;
        // SAFETY: the handle is the default one or is open, and the name outlives the call.
        let look_in = |handle| Some(unsafe { libc::dlsym(handle, name.as_ptr()) } as usize).filter(|&found| found != 0);
        // R loads libraries privately, so the process's own search misses them. The newest comes first.
        look_in(libc::RTLD_DEFAULT).or_else(|| {
            loaded_paths().iter().rev().find_map(|path| {
                // SAFETY: the path outlives the call, which loads nothing new.
                let handle = unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) };
                let library = (!handle.is_null()).then(|| Library(handle))?;
                look_in(handle).inspect(|_| self.0.borrow_mut().push(library))
            })
        })
    }
}

#[cfg(not(target_os = "macos"))]
fn loaded_paths() -> Vec<CString> {
    unsafe extern "C" fn collect(info: *mut libc::dl_phdr_info, _: usize, paths: *mut c_void) -> i32 {
        // SAFETY: the loader passes a live record with a name, and the vector given below.
        unsafe { (*paths.cast::<Vec<CString>>()).push(CStr::from_ptr((*info).dlpi_name).into()) };
        0
    }
    let mut paths: Vec<CString> = Vec::new();
    // SAFETY: `collect` gets the vector that it expects.
    unsafe { libc::dl_iterate_phdr(Some(collect), (&raw mut paths).cast()) };
    paths
}

#[cfg(target_os = "macos")]
fn loaded_paths() -> Vec<CString> {
    unsafe extern "C" {
        fn _dyld_get_image_name(index: u32) -> *const std::ffi::c_char;
    }
    // SAFETY: each name is NUL-terminated, and the index after the last gives null.
    unsafe {
        let names = (0..).map(|index| _dyld_get_image_name(index)).take_while(|name| !name.is_null());
        names.map(|name| CStr::from_ptr(name).into()).collect()
    }
}
