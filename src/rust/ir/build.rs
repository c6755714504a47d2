//! Compiles the C++ shim and links LLVM.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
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
        let major =
            env::vars_os().find_map(|(name, _)| Some(name.to_str()?.strip_prefix("CARGO_FEATURE_LLVM")?.to_owned()));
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

/// What `folder` holds, in order.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).expect("the shim's folders are readable");
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// LLVM's headers cost seconds to read, so each folder is compiled as one unit, and its object is named by a hash of
/// its inputs and reused. Each profile has its own `OUT_DIR`; `RLLVM_SHIM_CACHE` names a folder for them to share.
fn compile_shim(compiler: &cc::Tool, polly: Option<&Path>) -> Vec<PathBuf> {
    let out = env::var_os("RLLVM_SHIM_CACHE").or_else(|| env::var_os("OUT_DIR"));
    let out = PathBuf::from(out.expect("Cargo sets OUT_DIR"));
    fs::create_dir_all(&out).expect("the folder for objects can be made");
    let read = |path: &Path| fs::read(path).expect("shim files are readable");
    let mut shared = DefaultHasher::new();
    (compiler.args(), llvm_config(&["--version"]), read(Path::new("shim/rllvm.h"))).hash(&mut shared);

    let mut objects = Vec::new();
    let mut missing = Vec::new();
    for folder in entries(Path::new("shim")).into_iter().filter(|path| path.is_dir()) {
        let mut files = entries(&folder);
        files.retain(|file| file.extension().is_some_and(|extension| extension == "cpp" || extension == "h"));
        files.retain(|file| polly.is_some() || !file.ends_with("scops.cpp"));
        let mut hash = shared.clone();
        files.iter().for_each(|file| read(file).hash(&mut hash));
        let object = out.join(format!("{:016x}.o", hash.finish()));
        if !object.exists() {
            missing.push((folder, files, object.clone()));
        }
        objects.push(object);
    }

    let jobs = env::var("NUM_JOBS").ok().and_then(|n| n.parse().ok()).unwrap_or(1);
    let queue = Mutex::new(missing.iter());
    let next = || queue.lock().expect("taking a folder cannot panic").next();
    thread::scope(|scope| {
        for _ in 0..jobs {
            scope.spawn(|| {
                while let Some((folder, files, object)) = next() {
                    compile(compiler, polly, folder, files, object);
                }
            });
        }
    });
    objects
}

fn compile(compiler: &cc::Tool, polly: Option<&Path>, folder: &Path, files: &[PathBuf], object: &Path) {
    // An interrupted build must not leave half an object under the final name.
    let partial = object.with_extension(format!("{}.partial", std::process::id()));
    let mut command = compiler.to_command();
    command.arg("-Ishim");
    // Polly's headers include its copy of isl as <isl/...>.
    if let Some(headers) = polly {
        command.arg("-I").arg(headers);
    }
    // LLVM's own flags turn exceptions off.
    if folder.ends_with("jit") {
        command.arg("-fexceptions");
    }
    for file in files {
        command.arg("-include").arg(file);
    }
    let status = command.args(["-c", "-x", "c++", "/dev/null", "-o"]).arg(&partial).status();
    assert!(status.is_ok_and(|s| s.success()), "{} does not compile", folder.display());
    fs::rename(partial, object).expect("the folder for objects is writable");
}
