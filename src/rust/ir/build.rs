//! Compiles the C++ shim and links LLVM.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

fn main() {
    println!("cargo:rerun-if-changed=shim");
    println!("cargo:rerun-if-env-changed=LLVM_CONFIG");
    println!("cargo:rerun-if-env-changed=RLLVM_POLLY");
    println!("cargo:rustc-check-cfg=cfg(polly)");

    let polly = polly_headers();
    if polly.is_some() {
        println!("cargo:rustc-cfg=polly");
    }

    let mut build = cc::Build::new();
    // The shim only forwards to LLVM, so one setting serves every profile.
    build.cpp(true).opt_level(2).debug(false).warnings(false);
    for flag in llvm_config(&["--cxxflags"]).split_whitespace() {
        build.flag(flag);
    }
    build.objects(compile_shim(&build.get_compiler(), polly.as_deref()));
    build.compile("rllvm_shim");

    let libdir = llvm_config(&["--libdir"]);
    println!("cargo:rustc-link-search=native={libdir}");
    println!("cargo:rustc-link-arg=-Wl,-rpath,{libdir}");
    for lib in llvm_config(&["--link-shared", "--libs"]).split_whitespace() {
        println!("cargo:rustc-link-lib={}", lib.trim_start_matches("-l"));
    }
}

fn llvm_config(arguments: &[&str]) -> String {
    let program = env::var("LLVM_CONFIG").unwrap_or_else(|_| {
        let major = (19..=22).find(|v| env::var_os(format!("CARGO_FEATURE_LLVM{v}")).is_some());
        format!("llvm-config-{}", major.expect("an llvmNN feature is on"))
    });
    let output = Command::new(&program).args(arguments).output();
    let output = output.unwrap_or_else(|e| panic!("cannot run {program} ({e}): set LLVM_CONFIG"));
    assert!(output.status.success(), "{program} {arguments:?} failed");
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

/// The folder of Polly's headers. `configure` sets `RLLVM_POLLY=no` if Polly does not link.
fn polly_headers() -> Option<PathBuf> {
    let folder = Path::new(&llvm_config(&["--includedir"])).join("polly");
    let declined = env::var_os("RLLVM_POLLY").is_some_and(|value| value == "no");
    (!declined && folder.join("ScopInfo.h").exists()).then_some(folder)
}

fn shim_files(extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir("shim").expect("the shim folder is readable");
    let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    files.retain(|path| path.extension().is_some_and(|e| e == extension));
    files.sort();
    files
}

/// LLVM's headers cost seconds a file, so an object is named by a hash of its inputs and reused.
/// Each profile has its own `OUT_DIR`; `RLLVM_SHIM_CACHE` names a folder for them to share.
fn compile_shim(compiler: &cc::Tool, polly: Option<&Path>) -> Vec<PathBuf> {
    let out = env::var_os("RLLVM_SHIM_CACHE").or_else(|| env::var_os("OUT_DIR"));
    let out = PathBuf::from(out.expect("Cargo sets OUT_DIR"));
    fs::create_dir_all(&out).expect("the folder for objects can be made");
    let read = |path: &Path| fs::read(path).expect("shim files are readable");
    let mut shared = DefaultHasher::new();
    (compiler.args(), llvm_config(&["--version"])).hash(&mut shared);
    for header in shim_files("h") {
        read(&header).hash(&mut shared);
    }

    let mut objects = Vec::new();
    let mut missing = Vec::new();
    for source in shim_files("cpp") {
        if polly.is_none() && source.ends_with("polly.cpp") {
            continue;
        }
        let mut hash = shared.clone();
        read(&source).hash(&mut hash);
        let object = out.join(format!("{:016x}.o", hash.finish()));
        if !object.exists() {
            missing.push((source, object.clone()));
        }
        objects.push(object);
    }

    let jobs = env::var("NUM_JOBS").ok().and_then(|n| n.parse().ok());
    for batch in missing.chunks(jobs.unwrap_or(1)) {
        thread::scope(|scope| {
            for (source, object) in batch {
                scope.spawn(move || compile(compiler, polly, source, object));
            }
        });
    }
    objects
}

fn compile(compiler: &cc::Tool, polly: Option<&Path>, source: &Path, object: &Path) {
    // An interrupted build must not leave half an object under the final name.
    let partial = object.with_extension("partial");
    let mut command = compiler.to_command();
    // Polly's headers include its copy of isl as <isl/...>.
    if let Some(folder) = polly {
        command.arg("-I").arg(folder);
    }
    // LLVM's own flags turn exceptions off.
    if source.ends_with("exceptions.cpp") {
        command.arg("-fexceptions");
    }
    let status = command.arg("-c").arg(source).arg("-o").arg(&partial).status();
    assert!(status.is_ok_and(|s| s.success()), "{} does not compile", source.display());
    fs::rename(partial, object).expect("the folder for objects is writable");
}
