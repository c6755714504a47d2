//! Writes `ir/src/sys.rs`, the Rust declarations of `ir/shim/rllvm.h`. `LLVM_CONFIG` names the LLVM to read it with.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use bindgen::callbacks::{DeriveTrait, EnumVariantValue, ImplementsTrait, ItemInfo, ParseCallbacks};

const PREAMBLE: &str = "\
//! The shim's declarations. `make shim-declarations` generates them from `shim/rllvm.h`: do not edit by hand.

#![allow(dead_code, reason = \"only the shim makes some of these, and Polly's are optional\")]

use crate::llvm_sys::prelude::*;
use crate::llvm_sys::target_machine::LLVMTargetMachineRef;

";

/// Takes off the prefixes that stand in for namespaces in C, and vouches for LLVM's types, which are all pointers.
#[derive(Debug)]
struct Conventions;

impl ParseCallbacks for Conventions {
    fn item_name(&self, item: ItemInfo) -> Option<String> {
        item.name.strip_prefix("Rllvm").map(str::to_owned)
    }

    fn blocklisted_type_implements_trait(&self, _: &str, _: DeriveTrait) -> Option<ImplementsTrait> {
        Some(ImplementsTrait::Yes)
    }

    fn enum_variant_name(&self, owner: Option<&str>, variant: &str, _: EnumVariantValue) -> Option<String> {
        variant.strip_prefix(owner?.trim_start_matches("enum ")).map(str::to_owned)
    }
}

fn ir_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../src/rust/ir").join(path)
}

fn declarations() -> String {
    let llvm_config = env::var_os("LLVM_CONFIG").expect("LLVM_CONFIG is set");
    let headers = Command::new(llvm_config).arg("--includedir").output().expect("llvm-config runs").stdout;
    let generated = bindgen::builder()
        .header(ir_path("shim/rllvm.h").to_string_lossy())
        .clang_arg(format!("-I{}", String::from_utf8_lossy(&headers).trim()))
        .allowlist_item("rllvm_.*|Rllvm.*")
        .allowlist_recursively(false)
        .rustified_enum(".*")
        .use_core()
        .merge_extern_blocks(true)
        .disable_header_comment()
        .rust_target("1.88".parse().expect("bindgen knows this Rust"))
        .rust_edition(bindgen::RustEdition::Edition2024)
        .rustfmt_configuration_file(Some(ir_path("../rustfmt.toml")))
        .parse_callbacks(Box::new(Conventions))
        .generate()
        .expect("the header parses");
    // The checks of sizes and offsets hold the numbers of the machine that generated them.
    let checks = "const _: () = {";
    PREAMBLE.to_owned()
        + &generated.to_string().replace(checks, &format!("#[cfg(target_pointer_width = \"64\")]\n{checks}"))
}

fn main() {
    fs::write(ir_path("src/sys.rs"), declarations()).expect("sys.rs is writable");
}

#[test]
fn the_committed_declarations_are_current() {
    let committed = fs::read_to_string(ir_path("src/sys.rs")).unwrap();
    assert!(committed == declarations(), "sys.rs does not match rllvm.h: run `make shim-declarations`");
}
