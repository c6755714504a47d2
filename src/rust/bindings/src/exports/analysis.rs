//! What the functions that report on routines share: the analysis of a module, and its entry routines.

use std::cell::RefCell;
use std::rc::Rc;

use extendr_api::Robj;
use rllvm_analysis::Analysis;
use rllvm_analysis::api::Api;
use rllvm_analysis::report::{Entry, Interface, Line, Package, RCall, Step};
use rllvm_ir::{Error, ErrorKind, Module, Result, interrupt};

use crate::boundary::from_r::{Arg, FromR};
use crate::boundary::to_r::{named_list, strings};

/// What R's `analysis_request()` asks about.
pub struct Request {
    pub analysis: Rc<Analysis>,
    pub package: Package,
    pub entries: Vec<Entry>,
}

/// A module's analysis, with the text of the user's API tables from which it follows.
type Cache = RefCell<Option<(Vec<String>, Rc<Analysis>)>>;

impl FromR<'_> for Request {
    fn from_r(request: Arg) -> Result<Self> {
        let module = request.element("module");
        let analysis = analyse(Arg::new("x", &module).get()?, request)?;
        let package = package(request)?;
        let entries = match request.field::<Option<String>>("symbol")? {
            Some(symbol) => analysis.entries_for(&package, &symbol),
            None => analysis.entries(&package),
        };
        Ok(Self { analysis, package, entries })
    }
}

fn analyse(module: &Module, request: Arg) -> Result<Rc<Analysis>> {
    let (files, tables): (Vec<String>, Vec<String>) = (request.field("table_files")?, request.field("tables")?);
    let cache: Rc<Cache> = module.cached(|| Ok(Cache::default()))?;
    if let Some((_, analysis)) = cache.borrow().as_ref().filter(|known| known.0 == tables) {
        return Ok(analysis.clone());
    }
    let mut api = Api::built_in().clone();
    api.add_symbols(request.field::<Vec<String>>("base_symbols")?);
    for (file, table) in files.iter().zip(&tables) {
        api.add_rows(table).map_err(|error| Error::new(ErrorKind::ApiTable, format!("'{file}', {error}.")))?;
    }
    let analysis = Analysis::new(module.lower()?, &api, &|| !interrupt::is_pending());
    let analysis = Rc::new(analysis.ok_or_else(interrupt::error)?);
    cache.replace(Some((tables, analysis.clone())));
    Ok(analysis)
}

fn package(request: Arg) -> Result<Package> {
    let texts = |name| request.field::<Vec<String>>(name);
    let pairs = |first, second| Ok::<_, Error>(texts(first)?.into_iter().zip(texts(second)?).collect());
    let (interfaces, targets, kinds, files) = (texts("interface")?, texts("target")?, texts("kind")?, texts("file")?);
    let (counts, lines): (Vec<i32>, Vec<i32>) = (request.field("arguments")?, request.field("line")?);
    let call = |row: usize| {
        let (interface, is_variable) = (Interface::named(&interfaces[row])?, kinds[row] == "symbol");
        Some(RCall {
            interface,
            target: if is_variable { targets[row].clone() } else { interface.looked_up(&targets[row]) },
            is_variable,
            // NA is negative.
            arguments: usize::try_from(counts[row]).ok(),
            file: files[row].clone(),
            line: u32::try_from(lines[row]).unwrap_or(0),
        })
    };
    let calls = (0..targets.len()).filter_map(call).collect();
    Ok(Package {
        fixes: pairs("prefixes", "suffixes")?,
        listed: pairs("variables", "symbols")?,
        calls,
        ..Package::default()
    })
}

/// The columns `file` and `line`.
pub fn place_columns<'a>(places: impl Iterator<Item = Option<&'a Line>> + Clone) -> [(&'static str, Robj); 2] {
    let lines: Vec<Option<i32>> = places.clone().map(|place| i32::try_from(place?.line).ok()).collect();
    [("file", strings(places.map(|place| place.map(|place| &place.file)))), ("line", lines.into())]
}

pub fn step_columns(steps: &[Step]) -> Robj {
    let [file, line] = place_columns(steps.iter().map(|step| step.line.as_ref()));
    named_list([file, line, ("note", strings(steps.iter().map(|step| Some(&step.note))))])
}
