//! No files of `ir` or `bindings` import each other in a circle.
//!
//! A file imports the file that defines anything that it names by a path. To declare a module or to re-export a name is
//! not to import it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree, Visibility};

/// From the crate's root, or else as the source spells it.
type Name = Vec<String>;

#[derive(Default)]
struct File {
    /// What `use` brings into scope, by its last part.
    aliases: BTreeMap<String, Name>,
    mentions: Vec<Name>,
    /// How many inline modules enclose what is being read.
    depth: usize,
}

impl File {
    fn mention(&mut self, name: Name) {
        let own = name.iter().take(self.depth).take_while(|part| *part == "super").count();
        self.mentions.push(name[own..].into());
    }

    fn add_use(&mut self, mut name: Name, tree: &UseTree, is_private: bool) {
        let (last, alias) = match tree {
            UseTree::Path(path) => {
                return self.add_use([name, vec![path.ident.to_string()]].concat(), &path.tree, is_private);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|item| self.add_use(name.clone(), item, is_private));
            }
            UseTree::Glob(_) => return self.mention(name),
            UseTree::Name(leaf) => (&leaf.ident, &leaf.ident),
            UseTree::Rename(leaf) => (&leaf.ident, &leaf.rename),
        };
        name.extend((last != "self").then(|| last.to_string()));
        if self.depth == 0 {
            self.aliases.insert(alias.to_string(), name.clone());
        }
        if is_private {
            self.mention(name);
        }
    }
}

impl Visit<'_> for File {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.add_use(Vec::new(), &item.tree, matches!(item.vis, Visibility::Inherited));
    }

    fn visit_item_mod(&mut self, item: &ItemMod) {
        self.depth += 1;
        visit::visit_item_mod(self, item);
        self.depth -= 1;
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let name: Name = path.segments.iter().map(|part| part.ident.to_string()).collect();
        // A variable may have the name of a module.
        if name.len() > 1 || self.aliases.contains_key(&name[0]) {
            self.mention(name);
        }
        visit::visit_path(self, path);
    }

    /// `pub(super)` names a module, and imports nothing.
    fn visit_visibility(&mut self, _: &Visibility) {}
}

#[derive(Default)]
struct Crate(BTreeMap<Name, File>);

impl Crate {
    fn add(&mut self, module: Name, code: &str) {
        self.0.entry(module).or_default().visit_file(&syn::parse_file(code).unwrap());
    }

    fn add_folder(&mut self, module: &[String], folder: &Path) {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let stem = path.file_stem().unwrap().to_str().unwrap();
            let inner = if ["lib", "mod"].contains(&stem) { module.into() } else { [module, &[stem.into()]].concat() };
            if path.is_dir() {
                self.add_folder(&inner, &path);
            } else {
                self.add(inner, &fs::read_to_string(path).unwrap());
            }
        }
    }

    /// The file that defines `name`, as `from` spells it. It is `from` for what other crates define.
    fn definer(&self, from: &Name, name: &[String]) -> Name {
        let Some((first, rest)) = name.split_first() else { return from.clone() };
        let child = [from, &name[..1]].concat();
        match first.as_str() {
            "crate" => self.definer(&Name::new(), rest),
            "self" => self.definer(from, rest),
            "super" => self.definer(&from[..from.len() - 1].into(), rest),
            _ if self.0.contains_key(&child) => self.definer(&child, rest),
            _ => match self.0[from].aliases.get(first).filter(|target| target[0] != *first) {
                Some(target) => self.definer(from, &[target, rest].concat()),
                None => from.clone(),
            },
        }
    }

    fn imports(&self, file: &Name) -> BTreeSet<Name> {
        self.0[file].mentions.iter().map(|name| self.definer(file, name)).filter(|other| other != file).collect()
    }

    fn files_in_circles(&self) -> Vec<String> {
        let imports: BTreeMap<_, _> = self.0.keys().map(|file| (file, self.imports(file))).collect();
        let reaches_itself = |file: &&Name| {
            let (mut seen, mut pending) = (BTreeSet::new(), vec![*file]);
            while let Some(next) = pending.pop() {
                pending.extend(imports[next].iter().filter(|other| seen.insert(*other)));
            }
            seen.contains(file)
        };
        self.0.keys().filter(reaches_itself).map(|file| file.join("::")).collect()
    }
}

#[test]
fn no_files_import_each_other() {
    for name in ["ir", "bindings"] {
        let mut source = Crate::default();
        source.add_folder(&[], &Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../src/rust/{name}/src")));
        assert_eq!(source.files_in_circles(), [""; 0], "in {name}");
    }
}

#[test]
fn a_circle_is_found_through_a_re_export() {
    let mut source = Crate::default();
    source.add(vec![], "mod a; mod b; mod c; pub use a::A;");
    source.add(vec!["a".into()], "pub struct A(super::b::B);");
    source.add(vec!["b".into()], "use crate::{A}; pub struct B(Box<A>);");
    source.add(vec!["c".into()], "use crate::A;");
    assert_eq!(source.files_in_circles(), ["a", "b"]);
}
