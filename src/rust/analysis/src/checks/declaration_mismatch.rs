use super::check::{Check, Run};
use super::routine::{Draft, Scope};
use crate::entries::CPrototype;
use crate::finding::{Fix, Report, Severity, Step};
use crate::program::{COMPOUND, Declaration, Form, Function, Role};
use crate::source::{Edit, Prototype, SourceFile, Span, is_fortran};
use crate::wording::count_of;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

pub const CHECK: Check = Check {
    name: "declaration-mismatch",
    severity: Severity::Error,
    summary: "A prototype or a global disagrees with its definition in another file.",
    help: "A compiler sees one file at a time, so it trusts each declaration. A call through a wrong one passes or \
        reads rubbish, and CRAN's link-time check refuses even one that only a registration table uses. The count and \
        types of parameters and the result are compared, as are the type and size of a variable or a named `COMMON` \
        block, in C, C++ and Fortran. C code must pass the length of each Fortran string. What a pointer points to is \
        compared only for `int`, `float` and `double`, in a C prototype that is called.",
    faulty: "SEXP first(SEXP x, SEXP y) { return x; }
// file: src/other.c
SEXP first(SEXP x);
SEXP again(SEXP x) { return first(x); }",
    correct: "SEXP first(SEXP x, SEXP y) { return x; }
// file: src/other.c
SEXP first(SEXP x, SEXP y);
SEXP again(SEXP x) { return first(x, x); }",
    run: Run::Package(compare),
};

/// Its size may differ from file to file.
const BLANK_COMMON: &str = "__BLNK__";

/// The start of the symbols that a C++ compiler makes for a class, and declares with any size.
const CLASS_TABLE: &str = "_ZT";

type Prototypes<'a> = FxHashMap<String, Vec<Prototype<'a>>>;

/// The declarations that one line of text, if it is found, gives to all the files that include it.
struct Mismatch<'a> {
    problem: String,
    users: Vec<&'a Declaration>,
    prototype: Option<&'a Prototype<'a>>,
}

fn compare(scope: &Scope, _: &mut Report) -> Vec<Draft> {
    let program = &scope.results.program;
    let mut by_symbol: BTreeMap<&str, Vec<&Declaration>> = BTreeMap::new();
    program.declarations.iter().for_each(|one| by_symbol.entry(&one.symbol).or_default().push(one));
    let functions = program.functions.iter().filter(|function| function.is_defined());
    let functions: FxHashMap<&str, &Function> = functions.map(|function| (function.name.as_str(), function)).collect();
    let mut prototypes = Prototypes::default();
    for (symbol, prototype) in
        scope.package.sources.iter().filter(|_| !by_symbol.is_empty()).flat_map(SourceFile::prototypes)
    {
        prototypes.entry(symbol).or_default().push(prototype);
    }
    let mut drafts = Vec::new();
    for (symbol, all) in by_symbol.iter().filter(|entry| *entry.0 != BLANK_COMMON && !entry.0.starts_with(CLASS_TABLE))
    {
        let bytes = |one: &Declaration| if let Form::Variable { bytes, .. } = one.form { bytes } else { 0 };
        let definitions = all.iter().filter(|one| matches!(one.role, Role::Defines | Role::Shares));
        let Some(definition) = definitions.max_by_key(|one| (one.role == Role::Defines, bytes(one))) else { continue };
        let function = functions.get(symbol).copied();
        let mut found: BTreeMap<Span, Mismatch> = BTreeMap::new();
        for user in all.iter().filter(|one| one.role != Role::Defines) {
            let prototype = prototype_of(scope, user, &prototypes);
            let problem = problem(user, definition, function).or_else(|| pointer_problem(user, prototype?, function?));
            let Some(problem) = problem else { continue };
            let span = prototype.map_or_else(|| place_of(scope, user), Prototype::span);
            found.entry(span).or_insert(Mismatch { problem, users: Vec::new(), prototype }).users.push(user);
        }
        drafts.extend(found.into_iter().map(|(span, mismatch)| draft(span, &mismatch, definition, function)));
    }
    drafts
}

fn problem(user: &Declaration, definition: &Declaration, function: Option<&Function>) -> Option<String> {
    let differ = |a: &str, b: &str| a != b && a != COMPOUND && b != COMPOUND;
    match (&user.form, &definition.form) {
        (Form::Function { result, parameters }, Form::Function { result: given, parameters: taken }) => {
            // How a struct is passed or returned is the compiler's own affair.
            if is_fortran(&user.unit) != is_fortran(&definition.unit) && [result, given].contains(&&COMPOUND.into()) {
                return None;
            }
            let lists = parameters.as_ref().zip(taken.as_ref());
            lists.and_then(|(own, taken)| parameter_problem(user, own, taken, function)).or_else(|| {
                (result != given).then(|| format!("to return {}, but returns {}", in_c(result), in_c(given)))
            })
        }
        (Form::Variable { element, bytes }, Form::Variable { element: true_element, bytes: true_bytes }) => {
            // The initial value of a flexible array member makes a struct larger than its type.
            let is_flexible = user.role == Role::Refers && element == COMPOUND && bytes < true_bytes;
            match differ(element, true_element) {
                true => Some(format!("to hold {}, but holds {}", in_c(element), in_c(true_element))),
                false => (*bytes > 0 && bytes != true_bytes && !is_flexible)
                    .then(|| format!("with {bytes} bytes, but has {true_bytes} in {}", definition.unit)),
            }
        }
        // Fortran names a `BLOCK DATA` unit as it does a procedure.
        _ if is_fortran(&user.unit) => None,
        (Form::Function { .. }, _) => Some("as a function, but is a variable".to_owned()),
        _ => Some("as a variable, but is a function".to_owned()),
    }
}

fn parameter_problem(
    user: &Declaration,
    own: &[String],
    taken: &[String],
    function: Option<&Function>,
) -> Option<String> {
    let visible = taken.len().saturating_sub(function.map_or(0, |function| function.hidden_parameters));
    let is_from_c = !is_fortran(&user.unit);
    if own.len() == visible && visible < taken.len() {
        // R itself passes no lengths to a routine in its table.
        return (user.role != Role::Refers)
            .then(|| format!("without the length of {}", count_of((taken.len() - visible) as i64, "Fortran string")));
    }
    // Fortran adds the lengths of its strings, and C may ignore them.
    let adds_lengths = !is_from_c && own.get(taken.len()..).is_some_and(|extra| extra.iter().all(|one| one != "ptr"));
    if own.len() != taken.len() && !adds_lengths {
        let count = own.len() - own.iter().rev().take_while(|one| !is_from_c && *one != "ptr").count();
        let dots = |types: &[String]| types.last().is_some_and(|last| last == "...");
        return Some(match (dots(own), dots(taken)) {
            (false, true) => "with a fixed list of parameters, but takes `...`".to_owned(),
            _ => format!("with {}, but takes {visible}", count_of(count as i64, "parameter")),
        });
    }
    let (position, (own, taken)) = (1..).zip(own.iter().zip(taken)).find(|(_, (own, taken))| own != taken)?;
    Some(format!("with {} for parameter {position}, but takes {}", in_c(own), in_c(taken)))
}

/// All pointers are alike in compiled code, so this reads the text.
fn pointer_problem(user: &Declaration, prototype: &Prototype, function: &Function) -> Option<String> {
    let is_number = |name: &str| ["int", "float", "double"].contains(&name);
    let written = prototype.parameters().filter(|_| user.role != Role::Refers && !prototype.is_conditional())?;
    (1..).zip(written.iter().zip(&function.parameters)).find_map(|(position, (words, parameter))| {
        let taken = parameter.declared.as_ref().filter(|taken| taken.pointers == 1 && is_number(&taken.base))?;
        let ([own, "*"] | [own, "*", _]) = words[..] else { return None };
        (is_number(own) && own != taken.base && words.last() != Some(&"*").filter(|_| words.len() == 3))
            .then(|| format!("with `{own} *` for parameter {position}, but takes `{} *`", taken.base))
    })
}

fn in_c(word: &str) -> &str {
    match word {
        "void" => "nothing",
        "ptr" => "a pointer",
        "i1" => "a `bool`",
        "i8" => "a `char`",
        "i16" => "a `short`",
        "i32" => "an `int`",
        "i64" => "a 64-bit integer",
        "float" => "a `float`",
        "double" => "a `double`",
        "x86_fp80" | "fp128" => "a `long double`",
        "..." => "`...`",
        _ => "a struct",
    }
}

/// The one in the file itself, or else the only one in a header, that has the parameters which the compiler saw.
fn prototype_of<'a>(scope: &Scope, user: &Declaration, all: &'a Prototypes) -> Option<&'a Prototype<'a>> {
    let Form::Function { parameters, .. } = &user.form else { return None };
    let fits = |prototype: &&Prototype| match (prototype.parameters(), parameters) {
        (Some(written), Some(seen)) => written.len() == seen.len() || written.is_empty(),
        _ => true,
    };
    let fitting = all.get(&user.symbol).filter(|_| !is_fortran(&user.unit))?.iter().filter(fits);
    let (own, others): (Vec<_>, Vec<_>) = fitting.partition(|prototype| prototype.span().file == user.unit);
    let is_in_header = |one: &&Prototype| scope.package.source(&one.span()).is_some_and(SourceFile::is_header);
    let chosen = if own.is_empty() { others.into_iter().filter(is_in_header).collect() } else { own };
    if let [only] = chosen[..] { Some(only) } else { None }
}

fn span_of(one: &Declaration) -> Option<Span> {
    one.place.as_ref().map(|(file, line)| Span::line(file, *line))
}

fn place_of(scope: &Scope, user: &Declaration) -> Span {
    let start = Span::line(&user.unit, 1);
    let unit = scope.package.source(&start);
    let declared = || {
        let own = unit.into_iter().flat_map(|file| file.extern_declarations(&user.symbol)).next();
        let headers = scope.package.sources.iter().filter(|file| file.is_header());
        let mut shared = headers.flat_map(|file| file.extern_declarations(&user.symbol));
        own.or_else(|| shared.next().filter(|_| shared.next().is_none()))
    };
    let mentioned = || Some(Span::line(&user.unit, unit?.row_of(user.symbol.trim_end_matches('_'), 1)?));
    let is_variable = matches!(user.form, Form::Variable { .. }) && user.role == Role::Refers;
    is_variable.then(declared).flatten().or_else(|| span_of(user)).or_else(mentioned).unwrap_or(start)
}

fn draft(span: Span, mismatch: &Mismatch, definition: &Declaration, function: Option<&Function>) -> Draft {
    let name = function.map_or(&definition.symbol, |function| &function.source_name);
    let first = mismatch.users[0];
    let is_implied = mismatch.prototype.is_none() && matches!(first.role, Role::Calls | Role::UsesResult);
    let verb = if is_implied { "called" } else { "declared" };
    let step = |span, note: &str| Step { span: Some(span), note: note.to_owned() };
    let uses = mismatch.users.iter().filter_map(|user| span_of(user)).filter(|used| *used != span).take(3);
    let mut steps = vec![step(span.clone(), &format!("{verb} here"))];
    steps.extend(uses.map(|used| step(used, "used here")));
    steps.extend(span_of(definition).map(|defined| step(defined, "defined here")));
    let truth = function.and_then(CPrototype::of).filter(|_| !is_fortran(&first.unit));
    let advice = match &truth {
        Some(truth) => format!("Declare it as `{};`, and make each call agree.", truth.declaring(&c_name(definition))),
        None if function.is_some() => "Make each call agree with the definition.".to_owned(),
        None => "Declare it alike in every file, as by including one declaration.".to_owned(),
    };
    let edits = truth.and_then(|truth| edits(mismatch, definition, &truth)).unwrap_or_default();
    Draft {
        routine: Some(name.clone()),
        span: Some(span),
        message: format!("`{name}` is {verb} {}", mismatch.problem),
        steps,
        fix: Fix { advice, edits },
        ..Draft::default()
    }
}

fn c_name(definition: &Declaration) -> String {
    match definition.symbol.strip_suffix('_').filter(|_| is_fortran(&definition.unit)) {
        Some(name) => format!("F77_NAME({name})"),
        None => definition.symbol.clone(),
    }
}

/// A prototype can be changed for certain only in the parts on which no call relies.
fn edits(mismatch: &Mismatch, definition: &Declaration, truth: &CPrototype) -> Option<Vec<Edit>> {
    let prototype = mismatch.prototype.filter(|prototype| !prototype.is_conditional())?;
    let (Form::Function { result, parameters }, Form::Function { result: given, parameters: taken }) =
        (&mismatch.users[0].form, &definition.form)
    else {
        return None;
    };
    let mut edits = Vec::new();
    if result != given {
        mismatch.users.iter().all(|user| user.role != Role::UsesResult).then_some(())?;
        edits.extend(prototype.replace_result(&truth.result)?);
    }
    if parameters != taken {
        mismatch.users.iter().all(|user| user.role == Role::Refers).then_some(())?;
        edits.extend(prototype.replace_parameters(&truth.parameters)?);
    }
    Some(edits)
}
