use super::check::{Check, Run};
use super::routine::{Draft, Scope};
use crate::entries::{Entry, Loading, callers, init_functions, init_symbol, passed_as, registered_types};
use crate::finding::{Cause, Fix, Gap, Report, Severity, Step};
use crate::package::{Interface, RCall};
use crate::program::{Declared, Function, Kind, Location, Operand};
use crate::source::{Edit, SourceFile, Span};
use crate::wording::{Wording, count_of};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::LazyCell;

pub const CHECK: Check = Check {
    name: "registration",
    severity: Severity::Error,
    summary: "A routine's registration, definition and calls disagree.",
    help: "A row of a registration table disagrees with the routine's definition in its interface, count or types of \
        arguments; or a call in the package's R code has the wrong count or interface, or names no routine. \
        Or R cannot find the routine: `R_init_` has the wrong name or C++ linkage, `R_forceSymbols()` forbids the string \
        that names it, `R_useDynamicSymbols()` hides one that is not registered, it is in another interface's table, or \
        `useDynLib()` makes no variable of that name.",
    faulty: r#"SEXP first(SEXP x, SEXP y) { return x; }
static const R_CallMethodDef calls[] = {{"first", (DL_FUNC) first, 3}, {NULL}};
void R_init_example(DllInfo *dll) { R_registerRoutines(dll, NULL, calls, NULL, NULL); }"#,
    correct: r#"SEXP first(SEXP x, SEXP y) { return x; }
static const R_CallMethodDef calls[] = {{"first", (DL_FUNC) first, 2}, {NULL}};
void R_init_example(DllInfo *dll) { R_registerRoutines(dll, NULL, calls, NULL, NULL); }"#,
    run: Run::Package(compare),
};

fn compare(scope: &Scope, report: &mut Report) -> Vec<Draft> {
    let mut by_name: FxHashMap<&str, Vec<&Entry>> = FxHashMap::default();
    scope.entries.iter().for_each(|entry| by_name.entry(&entry.name).or_default().push(entry));
    let (loading, callers) =
        (Loading::of(&scope.results.program, scope.package), callers(&scope.entries, scope.package));
    let counts = |entry: &Entry| callers[&entry.function].calls.iter().filter_map(|call| call.1.arguments).collect();
    let mut drafts: Vec<Draft> =
        scope.entries.iter().filter_map(|entry| table_draft(scope, entry, counts(entry))).collect();
    drafts.dedup_by(|next, kept| next.span == kept.span && next.message == kept.message);
    drafts.extend(variables_draft(scope, &by_name));
    // A table that is filled at run time, as with `R_GetCCallable()`, still spells its names.
    let program = &scope.results.program;
    let texts = (0..program.globals.len()).filter_map(|id| program.text_at(Operand::Global(id, 0)));
    let texts: LazyCell<FxHashSet<String>, _> = LazyCell::new(|| texts.collect());
    for call in &scope.package.calls {
        let meanings = scope.package.meanings(call);
        let is_unknown = meanings.iter().all(|name| !by_name.contains_key(name));
        if is_unknown && meanings.iter().any(|name| texts.contains(*name)) {
            continue;
        }
        match meanings.first().filter(|name| is_unknown && may_be_uncompiled(scope, name)) {
            Some(name) => report.gaps.push(Gap {
                routine: (*name).to_owned(),
                span: Some(Span::line(&call.file, call.line)),
                reason: "its definition was not compiled".to_owned(),
            }),
            None => drafts.extend(call_draft(scope, call, &by_name, &loading)),
        }
    }
    drafts.extend(init_draft(scope, &loading, drafts.is_empty() && !scope.package.looks_up_others));
    drafts
}

/// A routine that the module lacks may be in a file that was not read, or under an `#ifdef` for another platform.
fn may_be_uncompiled(scope: &Scope, name: &str) -> bool {
    let native = || scope.package.sources.iter().filter(|file| !file.is_r_code());
    let is_out_of_sight = |unread: &String| unread.starts_with("src") && native().all(|file| file.name != *unread);
    scope.package.unread.iter().any(is_out_of_sight)
        || native()
            .any(|file| file.may_hide(name, file.is_header() || scope.results.program.files.contains(&file.name)))
}

/// A function that is meant to register the routines, and that R never runs. Running it is harmless if `tables_are_sound`.
fn init_draft(scope: &Scope, loading: &Loading, tables_are_sound: bool) -> Option<Draft> {
    let (program, library) = (&scope.results.program, scope.package.libraries.first()?);
    let wanted = init_symbol(library);
    let is_absent = loading.init.is_none() && program.is_whole && !scope.results.registered.is_empty();
    let mut unused = init_functions(program).filter(|id| is_absent && !scope.results.calls.is_used(*id));
    let function = &program.functions[unused.next()?];
    let name = function.source_name.split('(').next()?;
    let is_mangled = function.name.starts_with("_Z");
    let problem = match name == wanted {
        false if may_be_uncompiled(scope, &wanted) => return None,
        false => format!("it looks for `{wanted}` in the library {library}"),
        true if function.external => "it has C++ linkage".to_owned(),
        true => "it is static".to_owned(),
    };
    let head = format!("{}void {wanted}", if is_mangled { "extern \"C\" " } else { "" });
    let span = scope.results.span(function.location);
    let edit = span
        .as_ref()
        .filter(|_| tables_are_sound)
        .and_then(|line| scope.package.source(line)?.replace_head(line, name, &head));
    Some(Draft {
        routine: Some(function.source_name.clone()),
        span,
        message: format!("R never runs `{name}`, because {problem}, so no routine is registered"),
        steps: vec![scope.step(function.location, "defined here")],
        fix: Fix { edits: edit.into_iter().collect(), ..format!("Define it as `{head}(DllInfo *dll)`.").into() },
        ..Draft::default()
    })
}

/// The calls that use a variable for a registered routine, where `useDynLib()` makes none.
fn variables_draft(scope: &Scope, by_name: &FxHashMap<&str, Vec<&Entry>>) -> Option<Draft> {
    let package = scope.package;
    let library = package.libraries.first().filter(|_| package.unread.is_empty())?;
    let unbound = package.calls.iter().filter(|call| package.meanings(call).is_empty()).filter_map(|call| {
        let mut starts = [0].into_iter().chain(call.target.match_indices(['_', '.']).map(|mark| mark.0 + 1));
        starts.find_map(|start| Some((call, &call.target[..start], by_name.get(&call.target[start..])?[0])))
    });
    let unbound: Vec<_> = unbound.filter(|(.., entry)| entry.registration.is_some()).collect();
    let (call, prefix, entry) = *unbound.first()?;
    let makes_variables = |file: &SourceFile| {
        let ways = ["getNativeSymbolInfo", "getDLLRegisteredRoutines", "library.dynam", "dyn.load"];
        file.is_r_code() && ways.iter().any(|name| file.has_word(name))
    };
    if package.sources.iter().any(makes_variables) {
        return None;
    }
    let step = |call: &RCall| Step { span: Some(Span::line(&call.file, call.line)), note: "called here".to_owned() };
    let fixes = if prefix.is_empty() { String::new() } else { format!(", .fixes = \"{prefix}\"") };
    Some(Draft {
        routine: Some(scope.results.routine(entry).to_owned()),
        span: step(call).span,
        message: format!("{}() uses `{}`, but useDynLib() makes no such variable", call.interface.name(), call.target),
        steps: unbound.iter().map(|unbound| step(unbound.0)).collect(),
        fix: match package.variables(&entry.name).first() {
            Some(variable) => format!("Use `{variable}`.").into(),
            None if !package.listed.is_empty() => "Add it to the routines that useDynLib() lists.".into(),
            None => format!("Write `useDynLib({library}, .registration = TRUE{fixes})` in NAMESPACE.").into(),
        },
        ..Draft::default()
    })
}

/// `passed` has the count of arguments of each call in R.
fn table_draft(scope: &Scope, entry: &Entry, passed: Vec<usize>) -> Option<Draft> {
    let (registration, function) = (entry.registration.as_ref()?, &scope.results.program.functions[entry.function]);
    let misfit = declaration_problem(entry, function);
    // Routines of the wrong kind are put in a table together.
    let causes = Vec::from_iter(misfit.as_ref().map(|_| Cause::Place(registration.location)));
    let problem = misfit.or_else(|| arity_problem(scope, entry)).or_else(|| type_problem(entry, function))?;
    let defined = function.is_defined().then(|| scope.step(function.location, "defined here"));
    let row = scope.results.span(registration.location).map(|table| {
        let file = scope.package.source(&table);
        Span { line: file.and_then(|file| file.row_of(&entry.name, table.line)).unwrap_or(table.line), ..table }
    });
    let edit = row.as_ref().and_then(|row| count_edit(scope, entry, row, &passed));
    Some(Draft {
        routine: Some(function.source_name.clone()),
        span: row.clone(),
        message: format!("`{}` is registered for {} {problem}", entry.name, entry.interface.name()),
        fix: Fix { edits: edit.into_iter().collect(), .."Make the table agree with the definition.".into() },
        steps: [Step { span: row, note: "registered here".to_owned() }].into_iter().chain(defined).collect(),
        causes,
        ..Draft::default()
    })
}

/// The definition's count is certainly the right one only if the R code and the table's types agree with it.
fn count_edit(scope: &Scope, entry: &Entry, row: &Span, passed: &[usize]) -> Option<Edit> {
    let registration = entry.registration.as_ref().filter(|_| entry.interface != Interface::External)?;
    let function = &scope.results.program.functions[entry.function];
    let (old, new) =
        (registration.arity?, fixed_arity(function).filter(|_| declaration_problem(entry, function).is_none())?);
    let mut counts = passed.iter().copied().chain(registration.types.as_ref().map(Vec::len));
    (old != new && counts.all(|count| count == new)).then_some(())?;
    scope.package.source(row)?.replace_count(row, &entry.name, old, new)
}

fn arity_problem(scope: &Scope, entry: &Entry) -> Option<String> {
    let (arity, wording) = (entry.registration.as_ref()?.arity?, Wording::new(&scope.results.program, entry));
    let actual = match wording.pairlist {
        Some(_) => scope
            .results
            .last_argument_read(entry, &wording)
            .filter(|last| *last > arity)
            .map(|last| format!("reads argument {last}")),
        None => fixed_arity(wording.function).filter(|count| *count != arity).map(|count| format!("takes {count}")),
    };
    Some(format!("with {}, but {}", count_of(arity as i64, "argument"), actual?))
}

fn call_draft(scope: &Scope, call: &RCall, by_name: &FxHashMap<&str, Vec<&Entry>>, loading: &Loading) -> Option<Draft> {
    let meanings = scope.package.meanings(call);
    let named = meanings.iter().filter_map(|name| by_name.get(name)).flatten();
    let entry = named.max_by_key(|entry| entry.interface == call.interface);
    let here = Some(Span::line(&call.file, call.line));
    let interface = call.interface.name();
    let mut draft = Draft {
        routine: meanings.first().map(|name| (*name).to_owned()),
        span: here.clone(),
        fix: "Make the call agree with the routine.".into(),
        steps: vec![Step { span: here, note: "called here".to_owned() }],
        ..Draft::default()
    };
    let Some(entry) = entry else {
        // Any other variable must come from R code that is not followed, such as an import.
        let name = meanings.first()?;
        draft.message = format!("{interface}() calls `{name}`, which the package neither registers nor defines");
        draft.fix = "Correct the name, or define and register the routine.".into();
        draft.causes.push(Cause::Name((*name).to_owned()));
        return Some(draft);
    };
    let function = &scope.results.program.functions[entry.function];
    let registered = entry.registration.as_ref().and_then(|registration| registration.arity);
    let defined = fixed_arity(function).filter(|_| entry.interface != Interface::External);
    // When the two disagree, that is the fault, and it is reported for the table.
    let wrong_count = call
        .arguments
        .filter(|given| Some(*given) != registered && Some(*given) != defined)
        .zip(registered.or(defined));
    let passes_alike =
        call.interface == entry.interface || !call.interface.passes_objects() && !entry.interface.passes_objects();
    let returns_object = function.declared_result.as_ref().is_some_and(|result| result.is_sexp());
    draft.message = match wrong_count {
        // The table is at fault, and R finds the routine by its name all the same.
        _ if !passes_alike && !call.is_variable && call.interface.passes_objects() && returns_object => return None,
        _ if !passes_alike => {
            format!("{interface}() calls `{}`, which is a {} routine", entry.name, entry.interface.name())
        }
        Some((given, wanted)) => format!(
            "{interface}() passes {} to `{}`, which takes {wanted}",
            count_of(given as i64, "argument"),
            entry.name
        ),
        None if is_left_out(scope, call, entry) => {
            format!("{interface}() uses `{}`, but `{}` is not registered", call.target, entry.name)
        }
        None => {
            let (problem, advice, (cause, note)) = lookup_problem(scope, call, entry, loading)?;
            draft.fix = advice.into();
            draft.causes.push(Cause::Place(cause));
            draft.steps.push(scope.step(cause, note));
            format!("{interface}() cannot find `{}`, {problem}", entry.name)
        }
    };
    draft.routine = Some(function.source_name.clone());
    draft.steps.extend(
        scope.results.span(function.location).map(|line| Step { span: Some(line), note: "defined here".to_owned() }),
    );
    Some(draft)
}

/// Why R does not find a routine that exists, what to do, and the line that decides it.
fn lookup_problem(
    scope: &Scope,
    call: &RCall,
    entry: &Entry,
    loading: &Loading,
) -> Option<(String, String, (Location, &'static str))> {
    loading.init?;
    if let Some(forced) = loading.only_variables.filter(|_| !call.is_variable) {
        let advice = match scope.package.variables(&entry.name).first() {
            Some(variable) => format!("Pass the variable `{variable}` in place of the string."),
            None => "Remove the call of R_forceSymbols().".to_owned(),
        };
        return Some((
            "because a string may not name a routine".to_owned(),
            advice,
            (forced, "strings are forbidden here"),
        ));
    }
    let advice = format!("Register it in the table for {}.", call.interface.name());
    let Some(registration) = &entry.registration else {
        let hidden = loading.only_registered.filter(|_| !may_be_uncompiled(scope, &entry.name))?;
        return Some(("which is not registered".to_owned(), advice, (hidden, "only registered routines are found")));
    };
    let symbol = call.interface.symbol(&entry.name);
    let is_exported = || scope.results.program.functions.iter().any(|one| one.external && one.name == symbol);
    let is_found =
        entry.interface == call.interface || !call.is_variable && loading.only_registered.is_none() && is_exported();
    let problem = format!("which is registered for {}", entry.interface.name());
    (!is_found).then_some((problem, advice, (registration.location, "registered in this table")))
}

/// `useDynLib()` makes variables only for the routines that are registered or listed.
fn is_left_out(scope: &Scope, call: &RCall, entry: &Entry) -> bool {
    let is_listed = scope.package.listed.iter().any(|pair| pair.0 == call.target);
    call.is_variable && !is_listed && entry.registration.is_none() && !scope.results.registered.is_empty()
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
