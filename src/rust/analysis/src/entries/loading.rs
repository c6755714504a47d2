//! What happens when R loads a package's library.

use crate::package::Package;
use crate::program::{FunctionId, Location, Operand, Program};
use rustc_hash::FxHashSet;

const PREFIX: &str = "R_init_";

#[derive(Default)]
pub(crate) struct Loading {
    /// The function that R runs.
    pub init: Option<FunctionId>,
    /// The calls that stop R from looking up unregistered routines, and routines that are named by strings.
    pub only_registered: Option<Location>,
    pub only_variables: Option<Location>,
}

/// The symbol that R looks for in a library.
pub(crate) fn init_symbol(library: &str) -> String {
    format!("{PREFIX}{}", library.replace('.', "_"))
}

/// The functions whose names say that they are meant to run then.
pub(crate) fn init_functions(program: &Program) -> impl Iterator<Item = FunctionId> {
    program.own_functions().filter(|id| program.functions[*id].source_name.starts_with(PREFIX))
}

impl Loading {
    pub fn of(program: &Program, package: &Package) -> Self {
        let is_run = |id: &FunctionId| {
            let function = &program.functions[*id];
            function.external && package.libraries.iter().any(|library| function.name == init_symbol(library))
        };
        let mut loading = Self { init: init_functions(program).find(is_run), ..Self::default() };
        let mut seen: FxHashSet<FunctionId> = loading.init.into_iter().collect();
        let mut running: Vec<_> = seen.iter().map(|id| program.functions[*id].instructions()).collect();
        while let Some(instructions) = running.last_mut() {
            let Some(instruction) = instructions.next() else {
                running.pop();
                continue;
            };
            let Some((call, id)) = instruction.as_call().and_then(|call| Some((call, call.callee.function()?))) else {
                continue;
            };
            let flag = match call.arguments.get(1).map(|argument| argument.value) {
                Some(Operand::Integer(flag)) => Some(flag != 0),
                _ => None,
            };
            let here_if = |wanted| (flag == Some(wanted)).then_some(instruction.location);
            match program.functions[id].name.as_str() {
                // It puts both settings back.
                "R_registerRoutines" => (loading.only_registered, loading.only_variables) = (None, None),
                "R_useDynamicSymbols" => loading.only_registered = here_if(false),
                "R_forceSymbols" => loading.only_variables = here_if(true),
                _ if seen.insert(id) => running.push(program.functions[id].instructions()),
                _ => {}
            }
        }
        loading
    }
}
