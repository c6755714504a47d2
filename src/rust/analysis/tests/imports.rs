//! The parts of the crate import each other in one direction, and no files do so in a circle.

use petgraph::graphmap::DiGraphMap;
use std::collections::BTreeMap;
use std::path::Path;

/// Each part may import those before it, apart from the ones beside it here.
const ORDER: [(&str, &[&str]); 21] = [
    ("stop", &[]),
    ("program", &[]),
    ("types", &[]),
    ("access", &[]),
    ("api", &[]),
    ("source", &["api"]),
    ("package", &[]),
    ("cxx", &["source"]),
    ("graph", &["source"]),
    ("r_code", &["program", "api", "source", "cxx"]),
    ("entries", &["source", "r_code"]),
    ("effects", &["source", "package", "cxx", "entries"]),
    ("domain", &["api", "source", "package", "cxx", "graph", "entries", "effects"]),
    ("summary", &["source", "package", "cxx", "graph", "entries"]),
    ("engine", &["source", "cxx", "r_code"]),
    ("wording", &["engine"]),
    ("finding", &["engine"]),
    ("results", &["engine"]),
    ("checks", &[]),
    ("report", &["engine", "checks"]),
    ("driver", &[]),
];

/// The code of each module, without comments and tests, by its path from the crate's root.
type Modules = BTreeMap<String, String>;

fn read(folder: &Path, prefix: &str, modules: &mut Modules) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let module = if ["mod", "lib"].contains(&name) { prefix.to_owned() } else { format!("{prefix}::{name}") };
        if path.is_dir() {
            read(&path, &module, modules);
        } else {
            let text = std::fs::read_to_string(&path).unwrap();
            let lines = text.split("#[cfg(test)]\nmod tests").next().unwrap().lines();
            modules.insert(module, lines.filter(|line| !line.trim_start().starts_with("//")).collect());
        }
    }
}

/// The paths that start with `start`, with each `{a, b}` spelt out, and whatever follows them dropped.
fn paths<'a>(code: &'a str, start: &'a str) -> impl Iterator<Item = String> + 'a {
    code.split(start).skip(1).flat_map(|rest| {
        let (stem, after) = rest.split_at(rest.find(|c: char| !(c.is_alphanumeric() || "_:*".contains(c))).unwrap());
        let leaves = after.strip_prefix('{').map_or("", |list| list.split('}').next().unwrap());
        leaves.trim_end().trim_end_matches(',').split(',').map(move |leaf| format!("{stem}{}", leaf.trim()))
    })
}

/// The file that defines what `path` names.
fn home(modules: &Modules, path: &str) -> String {
    let module = modules.keys().rfind(|module| format!("{path}::").starts_with(&format!("{module}::"))).unwrap();
    let item = path[module.len()..].split("::").nth(1).unwrap_or_default();
    let passed_on = paths(&modules[module], "use ").map(|path| format!("{module}::{path}")).find(|path| {
        let (child, name) = path.rsplit_once("::").unwrap();
        child != module && modules.contains_key(child) && [item, "*"].contains(&name)
    });
    passed_on.map_or(module.clone(), |path| home(modules, &path))
}

fn imports() -> Vec<(String, String)> {
    let mut modules = Modules::new();
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), "crate", &mut modules);
    let mut edges = Vec::new();
    for (module, code) in modules.iter().filter(|module| module.0 != "crate") {
        for (start, base) in [("crate::", "crate"), ("super::", module.rsplit_once("::").unwrap().0)] {
            edges.extend(paths(code, start).map(|path| (module.clone(), home(&modules, &format!("{base}::{path}")))));
        }
    }
    edges
}

#[test]
fn parts_import_only_what_comes_before_them() {
    let rank = |module: &str| ORDER.iter().position(|part| Some(part.0) == module.split("::").nth(1)).expect(module);
    for (from, to) in imports() {
        assert!(rank(&to) <= rank(&from) && !ORDER[rank(&from)].1.contains(&ORDER[rank(&to)].0), "{from} imports {to}");
        let reaches_into_engine = from.starts_with("crate::checks") && to.starts_with("crate::engine");
        assert!(!reaches_into_engine || to == "crate::engine::event", "{from} imports {to}");
    }
}

#[test]
fn no_files_import_each_other() {
    let edges = imports();
    let graph: DiGraphMap<&str, ()> = edges.iter().map(|(from, to)| (from.as_str(), to.as_str())).collect();
    assert!(graph.contains_edge("crate::engine::call", "crate::engine::interpreter"));
    let circles: Vec<_> = petgraph::algo::kosaraju_scc(&graph).into_iter().filter(|files| files.len() > 1).collect();
    assert!(circles.is_empty(), "{circles:?}");
}
