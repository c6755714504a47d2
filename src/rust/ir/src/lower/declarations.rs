//! Keeps each file's declarations, which linking drops, as named metadata of the linked module.

use rllvm_analysis::program::{COMPOUND, Declaration, Form, Role};
use rustc_hash::FxHashSet;

use super::types::type_of;
use crate::core::metadata::{Metadata, Operand};
use crate::core::types::has_fixed_size;
use crate::core::value::{Call, Function, GlobalVariable, Instruction, class};
use crate::llvm_sys::core::*;
use crate::llvm_sys::prelude::LLVMTypeRef;
use crate::llvm_sys::target::{LLVMABISizeOfType, LLVMGetModuleDataLayout};
use crate::llvm_sys::{LLVMLinkage, LLVMTypeKind};
use crate::{Module, Value};

const LIST: &str = "rllvm.declarations";
const ROLES: [(Role, &str); 5] = [
    (Role::Defines, "defines"),
    (Role::Shares, "shares"),
    (Role::UsesResult, "uses result"),
    (Role::Calls, "calls"),
    (Role::Refers, "refers"),
];
const NO_PROTOTYPE: &str = "?";

/// What one compiled file says of the symbols that other files can see.
pub(crate) fn of_unit(module: &Module) -> Vec<Declaration> {
    let source = module.debug_unit();
    let unit = source.and_then(|unit| unit.filename()).unwrap_or_else(|| module.source_file());
    let is_fortran = source.and_then(|unit| unit.producer()).is_some_and(|producer| producer.contains("flang"));
    let functions = module.functions().filter(|function| !function.is_local());
    let variables = module.globals().filter(|variable| !variable.is_local());
    let functions = functions
        .flat_map(|function| function_views(function, is_fortran).into_iter().map(move |view| (function.name(), view)));
    let variables = variables.filter_map(|variable| Some((variable.name(), variable_view(variable, is_fortran)?)));
    functions
        .chain(variables)
        .map(|(symbol, (role, form, at))| Declaration {
            symbol: symbol.into_owned(),
            unit: unit.to_string(),
            role,
            form,
            place: at.and_then(Value::location).map(|at| (at.file_name().into_owned(), at.line)),
        })
        .collect()
}

/// Records those of a symbol that one file defines and another uses.
pub(crate) fn keep(module: &Module, declarations: &[Declaration]) {
    let symbols = |is_wanted: fn(Role) -> bool| -> FxHashSet<&str> {
        declarations.iter().filter(|one| is_wanted(one.role)).map(|one| one.symbol.as_str()).collect()
    };
    let defined = symbols(|role| matches!(role, Role::Defines | Role::Shares));
    let used = symbols(|role| role != Role::Defines);
    for one in declarations.iter().filter(|one| defined.contains(&*one.symbol) && used.contains(&*one.symbol)) {
        let node = Metadata::node(module, &fields(one).map(Operand::Text));
        node.and_then(|node| module.add_named_metadata(LIST, node)).expect("a node of strings suits any list");
    }
}

/// What [`keep`] recorded. A node of any other shape is passed over.
pub(super) fn kept(module: &Module) -> Vec<Declaration> {
    let read = |node: Metadata| {
        let texts = node.node_operands().into_iter().map(|text| Some(text?.cast().and_then(Metadata::string)?.into()));
        from_fields(texts.collect::<Option<Vec<String>>>()?.try_into().ok()?)
    };
    module.named_metadata(LIST).into_iter().filter_map(read).collect()
}

fn fields(one: &Declaration) -> [String; 8] {
    let role = ROLES.iter().find(|role| role.0 == one.role).map_or("", |role| role.1);
    let (kind, first, second) = match &one.form {
        Form::Function { result, parameters } => {
            ("function", result, parameters.as_ref().map_or(NO_PROTOTYPE.to_owned(), |types| types.join(" ")))
        }
        Form::Variable { element, bytes } => ("variable", element, bytes.to_string()),
    };
    let (file, line) = one.place.clone().unwrap_or_default();
    [&one.symbol, &one.unit, role, kind, first, &second, &file, &line.to_string()].map(str::to_owned)
}

fn from_fields([symbol, unit, role, kind, first, second, file, line]: [String; 8]) -> Option<Declaration> {
    let form = match kind.as_str() {
        "function" => Form::Function {
            result: first,
            parameters: (second != NO_PROTOTYPE).then(|| second.split_whitespace().map(str::to_owned).collect()),
        },
        "variable" => Form::Variable { element: first, bytes: second.parse().ok()? },
        _ => return None,
    };
    let role = ROLES.iter().find(|known| known.1 == role)?.0;
    Some(Declaration { symbol, unit, role, form, place: Some((file, line.parse().ok()?)).filter(|place| place.1 > 0) })
}

/// How a file sees a symbol, and the value whose place shows it.
type View<'m> = (Role, Form, Option<Value<'m>>);

/// One for each different way in which the file calls it: without a prototype, each call has a type of its own.
fn function_views(function: Function<'_>, is_fortran: bool) -> Vec<View<'_>> {
    // SAFETY: the function is live.
    let (linkage, signature) = unsafe { (LLVMGetLinkage(function.raw()), LLVMGlobalGetValueType(function.raw())) };
    if linkage != LLVMLinkage::LLVMExternalLinkage {
        return Vec::new();
    }
    let (result, parameters) = signature_words(signature);
    let parameters = Some(parameters).filter(|types| types != &["..."]);
    let is_prototyped = parameters.is_some() && !is_fortran;
    let form = Form::Function { result, parameters };
    if !function.is_declaration() {
        return vec![(Role::Defines, form, Some(function.any()))];
    }
    let mut views: Vec<View> = Vec::new();
    let calls = function.uses().into_iter().rev().filter_map(|used| used.user.cast::<class::Call>());
    for call in calls.filter(|call| call.callee().raw() == function.raw()) {
        let form = if is_prototyped { form.clone() } else { call_form(call) };
        let role = if call.uses().is_empty() { Role::Calls } else { Role::UsesResult };
        match views.iter_mut().find(|view| view.1 == form) {
            Some(view) if role == Role::UsesResult => view.0 = role,
            Some(_) => {}
            None => views.push((role, form, Some(call.any()))),
        }
    }
    // flang makes up a type for a procedure that is only passed on.
    if views.is_empty() && !is_fortran {
        views.push((Role::Refers, form, first_use(function.any())));
    }
    views
}

fn call_form(call: Call) -> Form {
    let parameters = call.arguments().map(|argument| word(type_of(argument))).collect();
    Form::Function { result: word(type_of(call)), parameters: Some(parameters) }
}

fn variable_view(variable: GlobalVariable<'_>, is_fortran: bool) -> Option<View<'_>> {
    let raw = variable.raw();
    // SAFETY: the variable is live, only an array is asked for its elements, and only a type with a size for that.
    let (linkage, is_declaration, element, bytes) = unsafe {
        let whole = LLVMGlobalGetValueType(raw);
        let mut element = whole;
        while LLVMGetTypeKind(element) == LLVMTypeKind::LLVMArrayTypeKind {
            element = LLVMGetElementType(element);
        }
        let layout = LLVMGetModuleDataLayout(variable.module().raw());
        let bytes = if has_fixed_size(whole) { LLVMABISizeOfType(layout, whole) } else { 0 };
        (LLVMGetLinkage(raw), LLVMIsDeclaration(raw) != 0, element, bytes)
    };
    let role = match linkage {
        LLVMLinkage::LLVMCommonLinkage => Role::Shares,
        LLVMLinkage::LLVMExternalLinkage if is_declaration => Role::Refers,
        LLVMLinkage::LLVMExternalLinkage => Role::Defines,
        _ => return None,
    };
    // flang lays out a `COMMON` block as bytes.
    let element = if is_fortran { COMPOUND.to_owned() } else { word(element) };
    let at = if variable.location().is_some() { Some(variable.any()) } else { first_use(variable.any()) };
    Some((role, Form::Variable { element, bytes }, at))
}

fn first_use(value: Value<'_>) -> Option<Value<'_>> {
    let users = value.uses().into_iter().rev().filter_map(|used| used.user.cast());
    users.map(Instruction::any).find(|user| user.location().is_some())
}

fn signature_words(signature: LLVMTypeRef) -> (String, Vec<String>) {
    // SAFETY: it is a function's type, and LLVM writes as many parameters as it counted.
    unsafe {
        let mut types = vec![std::ptr::null_mut(); LLVMCountParamTypes(signature) as usize];
        LLVMGetParamTypes(signature, types.as_mut_ptr());
        let dots = (LLVMIsFunctionVarArg(signature) != 0).then(|| "...".to_owned());
        (word(LLVMGetReturnType(signature)), types.into_iter().map(word).chain(dots).collect())
    }
}

fn word(of: LLVMTypeRef) -> String {
    use LLVMTypeKind::*;
    // SAFETY: the type is live, and only an integer type is asked for its width.
    match unsafe { LLVMGetTypeKind(of) } {
        LLVMIntegerTypeKind => return format!("i{}", unsafe { LLVMGetIntTypeWidth(of) }),
        LLVMVoidTypeKind => "void",
        LLVMPointerTypeKind => "ptr",
        LLVMFloatTypeKind => "float",
        LLVMDoubleTypeKind => "double",
        LLVMX86_FP80TypeKind => "x86_fp80",
        LLVMFP128TypeKind => "fp128",
        _ => COMPOUND,
    }
    .to_owned()
}
