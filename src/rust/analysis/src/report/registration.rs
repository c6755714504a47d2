//! Compares a routine's registration, its definition, and the R code that calls it.

use super::findings::{Finding, Findings, Gap, count_of};
use super::parameters::{passed_as, registered_types};
use super::wording::Wording;
use super::{Check, Entry, Interface, Line, Package, RCall, Step};
use crate::Analysis;
use crate::program::{Declared, Function, Kind};
use rustc_hash::FxHashMap;

impl Analysis {
    pub(super) fn check_registration(&self, report: &mut Findings, entries: &[Entry], package: &Package) {
        let mut by_name: FxHashMap<&str, Vec<&Entry>> = FxHashMap::default();
        entries.iter().for_each(|entry| by_name.entry(&entry.name).or_default().push(entry));
        report.findings.extend(entries.iter().filter_map(|entry| self.table_finding(entry, package)));
        for call in &package.calls {
            let meanings = package.meanings(call);
            let is_unknown = meanings.iter().all(|name| !by_name.contains_key(name));
            match meanings.first().filter(|name| is_unknown && self.may_be_uncompiled(name, package)) {
                Some(name) => report.gaps.push(Gap {
                    routine: (*name).to_owned(),
                    line: Some(Line { file: call.file.clone(), line: call.line, column: 0 }),
                    reason: "its definition was not compiled".to_owned(),
                }),
                None => report.findings.extend(self.call_finding(call, package, &by_name)),
            }
        }
    }

    /// A routine that the module lacks may be in a file that was not read, or under an `#ifdef` for another platform.
    fn may_be_uncompiled(&self, name: &str, package: &Package) -> bool {
        let native = || package.sources.iter().filter(|file| !file.is_r_code());
        let is_out_of_sight = |unread: &String| unread.starts_with("src") && native().all(|file| file.name != *unread);
        package.unread.iter().any(is_out_of_sight)
            || native().any(|file| file.may_hide(name, file.is_header() || self.program.files.contains(&file.name)))
    }

    fn table_finding(&self, entry: &Entry, package: &Package) -> Option<Finding> {
        let (registration, function) = (entry.registration.as_ref()?, &self.program.functions[entry.function]);
        let problem = self
            .arity_problem(entry)
            .or_else(|| declaration_problem(entry, function))
            .or_else(|| type_problem(entry, function))?;
        let step = |location, note: &str| Step { line: self.line(location), note: note.to_owned() };
        let defined = function.is_defined().then(|| step(function.location, "defined here"));
        let row = self.line(registration.location).map(|table| {
            let file = package.sources.iter().find(|file| file.name == table.file);
            Line { line: file.and_then(|file| file.row_of(&entry.name, table.line)).unwrap_or(table.line), ..table }
        });
        Some(Finding {
            check: Check::Registration,
            routine: Some(function.source_name.clone()),
            line: row.clone(),
            message: format!("`{}` is registered for {} {problem}", entry.name, entry.interface.name()),
            fix: "Make the table agree with the definition.".to_owned(),
            steps: [Step { line: row, note: "registered here".to_owned() }].into_iter().chain(defined).collect(),
        })
    }

    fn arity_problem(&self, entry: &Entry) -> Option<String> {
        let (arity, wording) = (entry.registration.as_ref()?.arity?, Wording::new(&self.program, entry));
        let actual = match wording.pairlist {
            Some(_) => self
                .last_argument_read(entry, &wording)
                .filter(|last| *last > arity)
                .map(|last| format!("reads argument {last}")),
            None => fixed_arity(wording.function).filter(|count| *count != arity).map(|count| format!("takes {count}")),
        };
        Some(format!("with {}, but {}", count_of(arity as i64, "argument"), actual?))
    }

    fn call_finding(&self, call: &RCall, package: &Package, by_name: &FxHashMap<&str, Vec<&Entry>>) -> Option<Finding> {
        let meanings = package.meanings(call);
        let named = meanings.iter().filter_map(|name| by_name.get(name)).flatten();
        let entry = named.max_by_key(|entry| entry.interface == call.interface);
        let here = Some(Line { file: call.file.clone(), line: call.line, column: 0 });
        let interface = call.interface.name();
        let mut finding = Finding {
            check: Check::Registration,
            routine: meanings.first().map(|name| (*name).to_owned()),
            line: here.clone(),
            message: String::new(),
            fix: "Make the call agree with the routine.".to_owned(),
            steps: vec![Step { line: here, note: "called here".to_owned() }],
        };
        let Some(entry) = entry else {
            // Any other variable must come from R code that is not followed, such as an import.
            let name = meanings.first()?;
            finding.message = format!("{interface}() calls `{name}`, which the package neither registers nor defines");
            finding.fix = "Correct the name, or define and register the routine.".to_owned();
            return Some(finding);
        };
        let function = &self.program.functions[entry.function];
        let registered = entry.registration.as_ref().and_then(|registration| registration.arity);
        let defined = fixed_arity(function).filter(|_| entry.interface != Interface::External);
        // When the two disagree, that is the fault, and it is reported for the table.
        let wrong_count = call
            .arguments
            .filter(|given| Some(*given) != registered && Some(*given) != defined)
            .zip(registered.or(defined));
        let passes_alike =
            call.interface == entry.interface || !call.interface.passes_objects() && !entry.interface.passes_objects();
        finding.message = match wrong_count {
            _ if !passes_alike => {
                format!("{interface}() calls `{}`, which is a {} routine", entry.name, entry.interface.name())
            }
            Some((given, wanted)) => format!(
                "{interface}() passes {} to `{}`, which takes {wanted}",
                count_of(given as i64, "argument"),
                entry.name
            ),
            None if self.is_left_out(call, entry, package) => {
                format!("{interface}() uses `{}`, but `{}` is not registered", call.target, entry.name)
            }
            None => return None,
        };
        finding.routine = Some(function.source_name.clone());
        finding.steps.extend(
            self.line(function.location).map(|line| Step { line: Some(line), note: "defined here".to_owned() }),
        );
        Some(finding)
    }

    /// `useDynLib()` makes variables only for the routines that are registered or listed.
    fn is_left_out(&self, call: &RCall, entry: &Entry, package: &Package) -> bool {
        let is_listed = package.listed.iter().any(|pair| pair.0 == call.target);
        call.is_variable && !is_listed && entry.registration.is_none() && !self.registered.is_empty()
    }
}

fn fixed_arity(function: &Function) -> Option<usize> {
    (function.is_defined() && !function.variadic).then_some(function.visible_parameters().len())
}

fn declaration_problem(entry: &Entry, function: &Function) -> Option<String> {
    fixed_arity(function)?;
    let suits = |kind: Kind, declared: &Option<Declared>| {
        let is_object = declared.as_ref().is_none_or(|declared| declared.is_sexp() || declared.base == "void");
        kind == Kind::Pointer && (is_object || !entry.interface.passes_objects())
    };
    let wanted = if entry.interface.passes_objects() { "a SEXP" } else { "a pointer" };
    if let Some(position) =
        function.visible_parameters().iter().position(|parameter| !suits(parameter.kind, &parameter.declared))
    {
        return Some(format!("but its parameter {} is not {wanted}", position + 1));
    }
    match entry.interface {
        Interface::Call | Interface::External if !suits(function.result, &function.declared_result) => {
            Some("but does not return a SEXP".to_owned())
        }
        Interface::External if ![0, 1, 4].contains(&function.parameters.len()) => {
            Some("but does not take its arguments as one pairlist".to_owned())
        }
        Interface::C | Interface::Fortran if function.declared_result.as_ref().is_some_and(Declared::is_sexp) => {
            Some("but returns a SEXP, as a .Call routine does".to_owned())
        }
        _ => None,
    }
}

fn type_problem(entry: &Entry, function: &Function) -> Option<String> {
    let registration = entry.registration.as_ref()?;
    let types = registration.types.as_ref()?;
    if let Some(arity) = registration.arity.filter(|arity| types.len() < *arity) {
        return Some(format!(
            "with {}, but only {}",
            count_of(arity as i64, "argument"),
            count_of(types.len() as i64, "type")
        ));
    }
    (1..).zip(types.iter().zip(&function.parameters)).find_map(|(position, (code, parameter))| {
        let (registered, declared) = (registered_types(*code)?, parameter.declared.as_ref()?);
        let spelt = format!("{} {}", declared.base, "*".repeat(declared.pointers as usize));
        (!passed_as(declared)?.overlaps(registered))
            .then(|| format!("with argument {position} as {registered}, but declares it `{spelt}`"))
    })
}
