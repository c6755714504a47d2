//! Rust's allocator, which shares the process with the one that R and LLVM use.

/// The analysis makes many small allocations, which are slow in the heap that R and LLVM have fragmented.
/// It is built without huge pages, which would add to the peak of memory.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Gives the system what both allocators have freed, since neither can use the other's.
pub fn release_free_memory() {
    mimalloc::collect(true);
    #[cfg(target_env = "gnu")]
    // SAFETY: it touches only memory that is free.
    unsafe {
        libc::malloc_trim(0)
    };
}
