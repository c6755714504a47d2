//! Writes the C file that registers a package's routines.

use crate::entries::{CPrototype, Callers, Entry, Loading, callers, init_symbol, passed_as};
use crate::package::{Interface, Package};
use crate::program::{Function, Operation};
use crate::results::Results;
use crate::source::is_fortran;
use crate::types::TypeSet;
use std::collections::{BTreeMap, BTreeSet};

/// In the order in which `R_registerRoutines()` takes them.
const TABLES: [(Interface, &str, &str); 4] = [
    (Interface::C, "R_CMethodDef", "c_routines"),
    (Interface::Call, "R_CallMethodDef", "call_routines"),
    (Interface::Fortran, "R_FortranMethodDef", "fortran_routines"),
    (Interface::External, "R_ExternalMethodDef", "external_routines"),
];
const TYPES: [(i64, &str); 8] = [
    (10, "LGLSXP"),
    (13, "INTSXP"),
    (14, "REALSXP"),
    (15, "CPLXSXP"),
    (16, "STRSXP"),
    (19, "VECSXP"),
    (24, "RAWSXP"),
    (302, "SINGLESXP"),
];
const HEADERS: [&str; 5] = ["stddef.h", "Rinternals.h", "R_ext/RS.h", "R_ext/Rdynload.h", "R_ext/Visibility.h"];
/// The calls of an `R_init_` function that the new one makes too.
const WRITTEN: [&str; 3] = ["R_registerRoutines", "R_useDynamicSymbols", "R_forceSymbols"];
const WIDTH: usize = 100;

pub struct RegistrationCode {
    pub lines: Vec<String>,
    /// What the user must still do for the package to work with this file. They are in `lines` too.
    pub warnings: Vec<String>,
}

struct Row {
    /// The function, as C spells it.
    function: String,
    prototype: String,
    count: Option<usize>,
    types: Option<Vec<&'static str>>,
}

impl Results {
    /// `None` unless the package names its library.
    pub fn registration_code(&self, package: &Package) -> Option<RegistrationCode> {
        let library = package.libraries.first()?;
        let mut entries = self.entries(package);
        entries.retain(|entry| !self.exposed.contains(&(entry.function, entry.name.clone())));
        let (callers, loading) = (callers(&entries, package), Loading::of(&self.program, package));
        let mut warnings = self.registration_warnings(package, &entries, &loading);
        let mut rows = BTreeMap::new();
        for entry in &entries {
            match self.row(entry, &callers[&entry.function]) {
                Ok(row) => drop(rows.entry((entry.interface, entry.name.as_str())).or_insert(row)),
                Err(why) => warnings.push(format!("`{}` is left out, because {why}.", entry.name)),
            }
        }

        let mut lines = vec![comment(&format!("Registers the native routines of {library}."))];
        if let Some(old) = loading.init.and_then(|id| self.span(self.program.functions[id].location)) {
            lines.push(comment(&format!("It takes the place of {}() in {}.", init_symbol(library), old.file)));
        }
        lines.extend(warnings.iter().map(|warning| comment(&format!("TODO: {warning}"))));
        // Without these, R's macros would rename a routine such as `length`.
        for name in ["R_NO_REMAP", "STRICT_R_HEADERS"] {
            lines.extend([format!("#ifndef {name}"), format!("#define {name}"), "#endif".to_owned()]);
        }
        lines.extend(HEADERS.map(|header| format!("#include <{header}>")));
        lines.push(String::new());
        let prototypes: BTreeMap<_, _> = rows.values().map(|row| (&row.function, &row.prototype)).collect();
        lines.extend(prototypes.values().flat_map(|prototype| wrapped(&format!("extern {prototype};"))));
        let tables = TABLES.map(|(interface, kind, name)| {
            let own: Vec<_> = rows.iter().filter(|row| row.0.0 == interface).map(|(key, row)| (key.1, row)).collect();
            lines.extend(table(interface, kind, name, &own));
            if own.is_empty() { "NULL" } else { name }
        });
        lines.extend([String::new(), format!("void attribute_visible {}(DllInfo *dll)", init_symbol(library))]);
        lines.extend(["{".to_owned(), format!("    R_registerRoutines(dll, {});", tables.join(", "))]);
        let may_miss = package.looks_up_others || !package.unread.is_empty();
        lines.extend(match may_miss && loading.only_registered.is_none() {
            true => vec![
                format!("    {}", comment("The R code may look up functions that are not in these tables.")),
                "    R_useDynamicSymbols(dll, TRUE);".to_owned(),
            ],
            false => vec!["    R_useDynamicSymbols(dll, FALSE);".to_owned()],
        });
        lines.extend(loading.only_variables.map(|_| "    R_forceSymbols(dll, TRUE);".to_owned()));
        lines.push("}".to_owned());
        Some(RegistrationCode { lines, warnings })
    }

    fn registration_warnings(&self, package: &Package, entries: &[Entry], loading: &Loading) -> Vec<String> {
        let unread = package.unread.iter().map(|file| format!("{file} could not be read, so routines may be missing."));
        let known: BTreeSet<&str> = entries.iter().map(|entry| entry.name.as_str()).collect();
        let meanings = package.calls.iter().map(|call| package.meanings(call));
        let absent = meanings.filter(|names| names.iter().all(|name| !known.contains(name)));
        let absent: BTreeSet<&str> = absent.filter_map(|names| names.first().copied()).collect();
        let absent = absent.iter().map(|name| format!("`{name}` is left out, because no compiled file defines it."));
        let old = loading.init.map(|id| &self.program.functions[id]).filter(|old| {
            let is_written = |id: usize| WRITTEN.contains(&self.program.functions[id].name.as_str());
            let stores = old.instructions().any(|one| matches!(one.operation, Operation::Store { .. }));
            stores || !old.callees().all(is_written)
        });
        let old = old.map(|old| format!("The present {}() does more than register: copy the rest here.", old.name));
        unread.chain(absent).chain(old).collect()
    }

    fn row(&self, entry: &Entry, callers: &Callers) -> Result<Row, &'static str> {
        let function = &self.program.functions[entry.function];
        let symbol = function.name.as_str();
        if !function.external {
            return Err("it is static");
        }
        if symbol.starts_with("_Z") {
            return Err("it has C++ linkage: declare it extern \"C\"");
        }
        if symbol.contains(|letter: char| !letter.is_alphanumeric() && letter != '_') {
            return Err("C cannot spell its symbol");
        }
        let is_fortran =
            entry.interface == Interface::Fortran || self.program.file_of(function.location).is_some_and(is_fortran);
        let name = symbol.strip_suffix('_').filter(|_| is_fortran);
        let name = name.map_or(symbol.to_owned(), |name| format!("F77_NAME({name})"));
        let registered = entry.registration.as_ref().and_then(|registration| registration.arity);
        let mut prototype = CPrototype::of(function).ok_or("its types cannot be written without its headers")?;
        let is_fixed = function.is_defined() && !function.variadic && entry.interface != Interface::External;
        if !function.is_defined() {
            // Only the table says what a routine of another library takes.
            let pointer = if entry.interface.passes_objects() { "SEXP" } else { "void *" };
            let count = if entry.interface == Interface::External { Some(1) } else { registered };
            prototype.parameters = vec![pointer.to_owned(); count.unwrap_or(function.parameters.len())];
        }
        let mut passed = callers.calls.iter().map(|call| call.1.arguments);
        let agreed = passed.next().flatten().filter(|first| !callers.is_partial && passed.all(|n| n == Some(*first)));
        let count = match &entry.registration {
            _ if is_fixed => Some(function.visible_parameters().len()),
            Some(_) => registered,
            None => agreed,
        };
        // R would refuse a call that works today.
        let count = count.filter(|count| callers.calls.iter().all(|call| call.1.arguments.is_none_or(|n| n == *count)));
        let has_types = !entry.interface.passes_objects() && count.is_some_and(|count| count > 0);
        let types = has_types.then(|| checked_types(entry, function, callers)).flatten();
        let types = types.filter(|types| Some(types.len()) == count);
        Ok(Row { prototype: prototype.declaring(&name), function: name, count, types })
    }
}

/// R lets through only the very type that is listed, and has no word for "any". So there are none unless each is sure.
fn checked_types(entry: &Entry, function: &Function, callers: &Callers) -> Option<Vec<&'static str>> {
    let listed = entry.registration.as_ref().and_then(|registration| registration.types.as_ref());
    let code = |position: usize| {
        let declared = function.parameters.get(position).and_then(|parameter| parameter.declared.as_ref());
        let is_single = declared.is_some_and(|declared| declared.base == "float");
        let suitable = declared.and_then(passed_as);
        let fits = |code: &i64| suitable.is_none_or(|types| types.has(*code) || is_single);
        if let Some(code) = listed.and_then(|codes| codes.get(position).copied()).filter(fits) {
            return Some(code);
        }
        let suitable = suitable.filter(|_| !is_single)?;
        let passed = callers.calls.iter().map(|(_, call)| call.value(position).types);
        let unseen = callers.is_partial.then_some(TypeSet::VALUE);
        let each: Vec<TypeSet> = passed.chain(unseen).map(|types| types & suitable).collect();
        let all = each.iter().copied().reduce(|all, one| all | one).unwrap_or(suitable);
        all.codes().next().filter(|_| all.count() == 1 && !each.contains(&TypeSet::NONE))
    };
    let count = if function.is_defined() { function.visible_parameters().len() } else { listed?.len() };
    (0..count)
        .map(|position| code(position).and_then(|code| Some(TYPES.iter().find(|known| known.0 == code)?.1)))
        .collect()
}

fn table(interface: Interface, kind: &str, name: &str, rows: &[(&str, &Row)]) -> Vec<String> {
    if rows.is_empty() {
        return Vec::new();
    }
    let (mut lines, mut cells, mut arrays) = (vec![String::new()], Vec::new(), BTreeSet::new());
    for (routine, row) in rows {
        let mut array = "NULL".to_owned();
        if let Some(types) = &row.types {
            let stem = routine.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
            array = format!("{stem}_{}_types", name.trim_end_matches("_routines"));
            while !arrays.insert(array.clone()) {
                array.push('_');
            }
            lines.extend(wrapped(&format!("static R_NativePrimitiveArgType {array}[] = {{{}}};", types.join(", "))));
        }
        let count = row.count.map_or("-1".to_owned(), |count| count.to_string());
        let last = if interface.passes_objects() { String::new() } else { format!(", {array}") };
        cells.push(format!("    {{{}, (DL_FUNC) &{}, {count}{last}}},", quoted(routine), row.function));
    }
    lines.extend((!arrays.is_empty()).then(String::new));
    lines.push(format!("static const {kind} {name}[] = {{"));
    lines.extend(cells);
    lines.push(format!("    {{NULL, NULL, 0{}}}", if interface.passes_objects() { "" } else { ", NULL" }));
    lines.push("};".to_owned());
    lines
}

/// Breaks a line after commas.
fn wrapped(line: &str) -> Vec<String> {
    let mut lines = vec![String::new()];
    for piece in line.split_inclusive(", ") {
        match lines.last_mut().filter(|last| last.is_empty() || last.len() + piece.len() <= WIDTH) {
            Some(last) => last.push_str(piece),
            None => lines.push(format!("    {piece}")),
        }
    }
    lines.iter().map(|line| line.trim_end().to_owned()).collect()
}

fn quoted(text: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && !b"\"\\?".contains(&byte);
    let spell = |byte| if is_plain(byte) { char::from(byte).to_string() } else { format!("\\{byte:03o}") };
    format!("\"{}\"", text.bytes().map(spell).collect::<String>())
}

fn comment(text: &str) -> String {
    format!("/* {} */", text.replace(char::is_control, " ").replace("*/", "* /").replace("/*", "/ *"))
}
