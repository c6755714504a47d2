//! What the functions that report on routines share: the analysis of a module, and its entry routines.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::mem::take;
use std::rc::Rc;

use extendr_api::Robj;
use rllvm_analysis::Analysis;
use rllvm_analysis::api::Api;
use rllvm_analysis::entries::Entry;
use rllvm_analysis::finding::Step;
use rllvm_analysis::package::{Classes, Package, RCall};
use rllvm_analysis::program::Program;
use rllvm_analysis::r_code::{Namespace, ParsedFile, RCode};
use rllvm_analysis::source::Span;
use rllvm_ir::{Error, ErrorKind, Module, Result, interrupt};

use crate::boundary::allocator::release_free_memory;
use crate::boundary::from_r::{Arg, FromR};
use crate::boundary::to_r::{named_list, strings};

/// In instructions. The analysis of a smaller one frees too little to be worth giving back.
const LARGE_PROGRAM: usize = 100_000;

/// What R's `analysis_request()` asks about.
pub struct Request {
    pub analysis: Rc<Analysis>,
    pub package: Package,
    pub entries: Vec<Entry>,
    /// It asks about one function, and not the whole module.
    pub is_for_function: bool,
}

/// A module's analysis, with the text of the user's API tables and the classes from which it follows.
type Cache = RefCell<Option<((Vec<String>, Classes), Rc<Analysis>)>>;

/// What the R code of the last request was found to call, with all that it follows from.
struct Answer {
    question: [Robj; 4],
    analysis: Rc<Analysis>,
    calls: Vec<RCall>,
    called_indirectly: BTreeSet<String>,
    looks_up_others: bool,
}

impl FromR<'_> for Request {
    fn from_r(request: Arg) -> Result<Self> {
        let module = request.element("module");
        let (analysis, package) = answer(Arg::new("x", &module).get()?, request)?;
        let symbol: Option<String> = request.field("symbol")?;
        let entries = match &symbol {
            Some(symbol) => analysis.results.entries_for(&package, symbol),
            None => analysis.results.entries(&package),
        };
        Ok(Self { analysis, package, entries, is_for_function: symbol.is_some() })
    }
}

fn answer(module: &Module, request: Arg) -> Result<(Rc<Analysis>, Package)> {
    let mut package = request.field::<Package>("package")?;
    // R sees at once that an object is identical to itself, so the R code is read only once.
    let question = ["tables", "r_files", "namespace", "package"].map(|name| request.element(name));
    let last = module.cached(|| Ok(RefCell::<Option<Answer>>::default()))?;
    let answer = match last.take().filter(|last| last.question == question) {
        Some(answer) => answer,
        None => {
            let analysis = analyse_with_r_code(module, request, &mut package)?;
            if analysis.results.instruction_count() > LARGE_PROGRAM {
                release_free_memory();
            }
            let (calls, called_indirectly) = (take(&mut package.calls), take(&mut package.called_indirectly));
            Answer { question, analysis, calls, called_indirectly, looks_up_others: package.looks_up_others }
        }
    };
    let (analysis, calls, called_indirectly) =
        (answer.analysis.clone(), answer.calls.clone(), answer.called_indirectly.clone());
    let package = Package { calls, called_indirectly, looks_up_others: answer.looks_up_others, ..package };
    last.replace(Some(answer));
    Ok((analysis, package))
}

fn analyse_with_r_code(module: &Module, request: Arg, package: &mut Package) -> Result<Rc<Analysis>> {
    let (files, namespace) = r_code(request)?;
    let code = RCode::new(&files, &namespace);
    let analysis = analyse(module, request, code.classes())?;
    analysis.results.add_calls(package, &code);
    Ok(analysis)
}

fn r_code(request: Arg) -> Result<(Vec<ParsedFile>, Namespace)> {
    Ok((request.field("r_files")?, request.field("namespace")?))
}

fn analyse(module: &Module, request: Arg, classes: Classes) -> Result<Rc<Analysis>> {
    let inputs: (Vec<String>, _) = (request.field("tables")?, classes);
    let cache: Rc<Cache> = module.cached(|| Ok(Cache::default()))?;
    if let Some((_, analysis)) = cache.borrow().as_ref().filter(|known| known.0 == inputs) {
        return Ok(analysis.clone());
    }
    let analysis = Analysis::new(program(module, request)?, &api(request)?, &inputs.1, &|| !interrupt::is_pending());
    let analysis = Rc::new(analysis.ok_or_else(interrupt::error)?);
    cache.replace(Some((inputs, analysis.clone())));
    Ok(analysis)
}

fn program(module: &Module, request: Arg) -> Result<Program> {
    Ok(Program { is_whole: request.field("is_whole")?, ..module.lower()? })
}

fn api(request: Arg) -> Result<Api> {
    let (files, tables): (Vec<String>, Vec<String>) = (request.field("table_files")?, request.field("tables")?);
    let mut api = Api::built_in().clone();
    api.add_symbols(request.field::<Namespace>("namespace")?.base);
    for (file, table) in files.iter().zip(&tables) {
        api.add_rows(table).map_err(|error| Error::new(ErrorKind::ApiTable, format!("'{file}', {error}.")))?;
    }
    Ok(api)
}

fn dump_states(request: Arg) -> Result<Vec<String>> {
    let (module, symbol) = (request.element("module"), request.field::<String>("symbol")?);
    let program = program(Arg::new("x", &module).get()?, request)?;
    let (files, namespace) = r_code(request)?;
    let classes = RCode::new(&files, &namespace).classes();
    rllvm_analysis::dump(program, &api(request)?, &classes, &|| !interrupt::is_pending(), &symbol)
        .ok_or_else(interrupt::error)
}

/// The columns `file` and `line`.
pub fn place_columns<'a>(places: impl Iterator<Item = Option<&'a Span>> + Clone) -> [(&'static str, Robj); 2] {
    let lines: Vec<Option<i32>> = places.clone().map(|place| i32::try_from(place?.line).ok()).collect();
    [("file", strings(places.map(|place| place.map(|place| &place.file)))), ("line", lines.into())]
}

pub fn step_columns(steps: &[Step]) -> Robj {
    let [file, line] = place_columns(steps.iter().map(|step| step.span.as_ref()));
    named_list([file, line, ("note", strings(steps.iter().map(|step| Some(&step.note))))])
}

export! {
    mod analysis;
    dump_states(request);
}
