//! Runs work that may crash, hang or exhaust memory in a child process, on a copy of everything.

use std::ffi::{CStr, c_char};
use std::fs::File;
use std::io::{self, BufWriter, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsRawFd;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use once_cell::sync::OnceCell;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::llvm_sys::error_handling::{LLVMInstallFatalErrorHandler, LLVMResetFatalErrorHandler};
use crate::{Module, Result, interrupt};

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

/// Set only in a child.
static TO_PARENT: OnceCell<PipeWriter> = OnceCell::new();

/// What a child's work gave, or else why it gave nothing.
pub type Outcome<T> = std::result::Result<T, String>;

/// What a pipe holds on Linux.
const PIPE_BYTES: usize = 1 << 16;

/// How long an interrupt may wait to be noticed.
const POLL_MILLISECONDS: i32 = 50;

/// Runs `work`, which must not touch R, in a child. The only error is an interrupt, which ends the child.
pub fn in_child<T: Serialize + DeserializeOwned>(
    budget: Budget,
    work: impl FnOnce() -> Result<T>,
) -> Result<Outcome<T>> {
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
    // A child that dies leaves no reply, or one that is cut short.
    Ok(postcard::from_bytes(&received?)
        .unwrap_or_else(|_| Err("LLVM crashed on it, or ran out of time or memory".into())))
}

/// What the child writes until it ends. A failure to read leaves the reply incomplete.
fn receive(mut reader: PipeReader) -> Result<Vec<u8>> {
    let (mut received, mut chunk) = (Vec::new(), vec![0; PIPE_BYTES]);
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

fn reply_and_exit<T: Serialize>(reply: std::result::Result<T, &str>) -> ! {
    if let Some(pipe) = TO_PARENT.get() {
        // A failure goes out unbuffered, because memory may have run out.
        let capacity = if reply.is_ok() { PIPE_BYTES } else { 0 };
        if let Ok(mut writer) = postcard::to_io(&reply, BufWriter::with_capacity(capacity, pipe)) {
            _ = writer.flush();
        }
    }
    // SAFETY: `_exit` skips the exit handlers and buffers that belong to the parent.
    unsafe { libc::_exit(0) }
}

/// A failure is encoded alike whatever the type of a success.
fn fail_and_exit(why: &str) -> ! {
    reply_and_exit::<()>(Err(why))
}

extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a NUL-terminated string.
    fail_and_exit(&unsafe { CStr::from_ptr(reason) }.to_string_lossy())
}

/// If LLVM calls `exit`, the C library would flush and rewind streams that belong to the parent, such as R's script.
extern "C" fn on_exit() {
    fail_and_exit("LLVM gave up on it")
}

fn run_child<T: Serialize>(pipe: PipeWriter, budget: Budget, work: impl FnOnce() -> Result<T>) -> ! {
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
        Ok(Ok(value)) => reply_and_exit(Ok(value)),
        Ok(Err(error)) => fail_and_exit(&error.message),
        Err(_) => fail_and_exit("internal error"),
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
    use crate::Error;

    const SMALL: Budget = Budget { seconds: 1, bytes: 1 << 28 };

    #[test]
    fn results_and_errors_come_back() {
        assert_eq!(in_child(SMALL, || Ok(vec![7; 1 << 20])).unwrap(), Ok(vec![7; 1 << 20]));
        assert_eq!(in_child::<Vec<String>>(SMALL, || Err(Error::argument("no"))).unwrap(), Err("no".into()));
    }

    #[test]
    fn an_exit_leaves_the_parents_streams_alone() {
        // SAFETY: the stream is open until the end.
        unsafe {
            let stream = libc::tmpfile();
            libc::fputs(c"buffered".as_ptr(), stream);
            assert!(in_child::<()>(SMALL, || libc::exit(1)).unwrap().is_err());
            assert_eq!(libc::lseek(libc::fileno(stream), 0, libc::SEEK_END), 0);
            libc::fclose(stream);
        }
    }

    #[test]
    fn a_reply_that_is_cut_short_is_a_crash() {
        #[derive(serde::Deserialize)]
        struct Fatal;
        impl Serialize for Fatal {
            fn serialize<S: serde::Serializer>(&self, _: S) -> std::result::Result<S::Ok, S::Error> {
                std::process::abort()
            }
        }
        let outcome = in_child(SMALL, || Ok((vec![7u8; PIPE_BYTES * 3 / 2], Fatal, 1u8))).unwrap();
        assert!(outcome.is_err_and(|why| why.contains("crashed")));
    }

    #[test]
    fn a_crash_or_a_hang_is_an_error() {
        assert!(in_child::<()>(SMALL, || std::process::abort()).unwrap().is_err_and(|e| e.contains("crashed")));
        let spin = || loop {
            std::hint::spin_loop();
        };
        assert!(in_child::<()>(SMALL, spin).unwrap().is_err());
    }
}
