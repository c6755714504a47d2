//! Runs work that may crash, hang or exhaust memory in a child process, on a copy of everything,
//! and work that recurses deeply on a stack of its own.

use std::ffi::{CStr, c_char};
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsRawFd;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::{ptr, thread};

use once_cell::sync::OnceCell;

use crate::llvm_sys::error_handling::{LLVMInstallFatalErrorHandler, LLVMResetFatalErrorHandler};
use crate::{Error, Module, Result, interrupt};

/// What the child may use: CPU time, and memory beyond what it inherits (on Linux).
#[derive(Clone, Copy)]
pub struct Budget {
    pub seconds: usize,
    pub bytes: usize,
}

impl Budget {
    /// Ample for optimising or compiling `module`.
    pub(crate) fn for_module(module: &Module) -> Self {
        let size: usize = module.functions().map(|function| function.instructions().count()).sum();
        Self { seconds: 60 + size / 1000, bytes: (1 << 31) + 10_000 * size }
    }
}

/// What any caller's stack can spare.
const SPARE_STACK: usize = 2 << 20;

/// Runs `work` with at least `bytes` of stack. Only the pages that it touches take memory.
///
/// # Safety
/// `work` may run on another thread while this one waits, so it must use neither R nor thread-local state.
pub(crate) unsafe fn with_stack<T>(bytes: usize, work: impl FnOnce() -> T) -> Result<T> {
    struct Lent<T>(T);
    // SAFETY: the caller's promise, and only one of the two threads runs at a time.
    unsafe impl<T> Send for Lent<T> {}
    impl<T> Lent<T> {
        fn take(self) -> T {
            self.0
        }
    }

    if bytes <= SPARE_STACK {
        return Ok(work());
    }
    let work = Lent(work);
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(bytes).spawn_scoped(scope, move || Lent(work.take()()));
        let worker = worker.map_err(|cause| Error::argument(format!("The code is too large to analyse: {cause}.")))?;
        Ok(worker.join().unwrap_or_else(|panic| resume_unwind(panic)).take())
    })
}

/// Set only in a child.
static TO_PARENT: OnceCell<PipeWriter> = OnceCell::new();

/// The bytes that a child's work gave, or else why it gave none.
pub type Outcome = std::result::Result<Vec<u8>, String>;

/// How long an interrupt may wait to be noticed.
const POLL_MILLISECONDS: i32 = 50;

/// Runs `work`, which must not touch R, in a child. The only error is an interrupt, which ends the child.
pub fn in_child(budget: Budget, work: impl FnOnce() -> Result<Vec<u8>>) -> Result<Outcome> {
    let cannot_start = |cause: io::Error| Ok(Err(format!("cannot start a process: {cause}")));
    let (reader, writer) = match io::pipe() {
        Ok(ends) => ends,
        Err(cause) => return cannot_start(cause),
    };
    // SAFETY: the child runs only `work`, and leaves by `_exit` without returning from here.
    let child = match unsafe { libc::fork() } {
        -1 => return cannot_start(io::Error::last_os_error()),
        0 => run_child(writer, budget, work),
        child => child,
    };
    drop(writer);
    let received = receive(reader);
    if received.is_err() {
        // SAFETY: `child` is our own process, and had not closed its pipe a moment ago.
        unsafe { libc::kill(child, libc::SIGKILL) };
    }
    // The status is no use: another package's SIGCHLD handler may take it first.
    // SAFETY: `child` is our own process.
    while unsafe { libc::waitpid(child, ptr::null_mut(), 0) } == -1
        && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
    {}
    Ok(match decode(&received?) {
        Some((true, bytes)) => Ok(bytes.to_vec()),
        Some((false, message)) => Err(String::from_utf8_lossy(message).into_owned()),
        None => Err("LLVM crashed on it, or ran out of time or memory".into()),
    })
}

/// What the child writes until it ends. A failure to read leaves the reply incomplete.
fn receive(mut reader: PipeReader) -> Result<Vec<u8>> {
    let (mut received, mut chunk) = (Vec::new(), vec![0; 1 << 16]);
    loop {
        interrupt::check()?;
        let mut pipe = libc::pollfd { fd: reader.as_raw_fd(), events: libc::POLLIN, revents: 0 };
        // SAFETY: there is one record, of an open pipe.
        if unsafe { libc::poll(&mut pipe, 1, POLL_MILLISECONDS) } <= 0 {
            continue;
        }
        match reader.read(&mut chunk) {
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => return Ok(received),
            Ok(length) => received.extend_from_slice(&chunk[..length]),
        }
    }
}

/// A reply is a success flag, a length, and that many bytes.
fn decode(received: &[u8]) -> Option<(bool, &[u8])> {
    let (&succeeded, rest) = received.split_first()?;
    let (length, payload) = rest.split_first_chunk()?;
    (usize::from_ne_bytes(*length) == payload.len()).then_some((succeeded == 1, payload))
}

fn reply_and_exit(succeeded: bool, payload: &[u8]) -> ! {
    if let Some(mut pipe) = TO_PARENT.get() {
        let parts = [&[u8::from(succeeded)][..], &payload.len().to_ne_bytes(), payload];
        // The parent takes a partial reply for a crash.
        _ = parts.iter().try_for_each(|part| pipe.write_all(part));
    }
    // SAFETY: `_exit` skips the exit handlers and buffers that belong to the parent.
    unsafe { libc::_exit(0) }
}

extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a NUL-terminated string.
    reply_and_exit(false, unsafe { CStr::from_ptr(reason) }.to_bytes())
}

/// If LLVM calls `exit`, the C library would flush and rewind streams that belong to the parent, such as R's script.
extern "C" fn on_exit() {
    reply_and_exit(false, b"LLVM gave up on it")
}

fn run_child(pipe: PipeWriter, budget: Budget, work: impl FnOnce() -> Result<Vec<u8>>) -> ! {
    use libc::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGINT, SIGPIPE, SIGSEGV, SIGXCPU};
    _ = TO_PARENT.set(pipe);
    let limit = |resource, amount: usize| {
        let limit = libc::rlimit { rlim_cur: amount as _, rlim_max: amount as _ };
        // SAFETY: `limit` is a valid structure. A refusal means that a lower limit already holds.
        unsafe { libc::setrlimit(resource, &limit) };
    };
    limit(libc::RLIMIT_CORE, 0);
    limit(libc::RLIMIT_CPU, budget.seconds);
    if let Some(inherited) = address_space() {
        limit(libc::RLIMIT_AS, inherited + budget.bytes);
    }
    // SAFETY: these calls change only this process, which has one thread.
    unsafe {
        // R's handlers would run R code, and delete the session's temporary folder.
        for signal in [SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGPIPE, SIGSEGV, SIGXCPU] {
            libc::signal(signal, libc::SIG_DFL);
        }
        // Ctrl-C reaches this process too, and would pass for a crash. The parent decides what it means.
        libc::signal(SIGINT, libc::SIG_IGN);
        if let Ok(nowhere) = File::options().write(true).open("/dev/null") {
            libc::dup2(nowhere.as_raw_fd(), libc::STDERR_FILENO);
        }
        libc::atexit(on_exit);
        LLVMResetFatalErrorHandler();
        LLVMInstallFatalErrorHandler(Some(on_fatal_error));
    }
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(bytes)) => reply_and_exit(true, &bytes),
        Ok(Err(error)) => reply_and_exit(false, error.message.as_bytes()),
        Err(_) => reply_and_exit(false, b"internal error"),
    }
}

fn address_space() -> Option<usize> {
    let sizes = std::fs::read_to_string("/proc/self/statm").ok()?;
    let pages: usize = sizes.split(' ').next()?.parse().ok()?;
    // SAFETY: `sysconf` has no preconditions.
    Some(pages * unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SMALL: Budget = Budget { seconds: 1, bytes: 1 << 28 };

    #[test]
    fn results_and_errors_come_back() {
        assert_eq!(in_child(SMALL, || Ok(vec![7; 1 << 20])).unwrap(), Ok(vec![7; 1 << 20]));
        assert_eq!(in_child(SMALL, || Err(Error::argument("no"))).unwrap(), Err("no".into()));
    }

    #[test]
    fn an_exit_leaves_the_parents_streams_alone() {
        // SAFETY: the stream is open until the end.
        unsafe {
            let stream = libc::tmpfile();
            libc::fputs(c"buffered".as_ptr(), stream);
            assert!(in_child(SMALL, || libc::exit(1)).unwrap().is_err());
            assert_eq!(libc::lseek(libc::fileno(stream), 0, libc::SEEK_END), 0);
            libc::fclose(stream);
        }
    }

    #[test]
    fn a_crash_or_a_hang_is_an_error() {
        assert!(in_child(SMALL, || std::process::abort()).unwrap().is_err_and(|e| e.contains("crashed")));
        let spin = || loop {
            std::hint::spin_loop();
        };
        assert!(in_child(SMALL, spin).unwrap().is_err());
    }
}
