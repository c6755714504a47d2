//! Prose that no script can fill in names the versions of LLVM that the build supports.

use std::fs;
use std::path::Path;
use std::process::Command;

#[test]
fn the_description_and_the_readme_name_the_supported_versions() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let listed = Command::new("sh").args(["configure", "--llvm-versions"]).current_dir(&root).output().unwrap().stdout;
    let listed = String::from_utf8(listed).unwrap();
    let versions: Vec<_> = listed.split_whitespace().collect();
    let range = format!("{} to {}", versions[versions.len() - 1], versions[0]);
    for file in ["DESCRIPTION", "README.md"] {
        let text = fs::read_to_string(root.join(file)).unwrap().replace('\n', " ");
        assert!(text.contains(&range), "{file} does not say {range}");
    }
}
