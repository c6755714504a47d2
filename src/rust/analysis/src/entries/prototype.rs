//! Spells a function's type in C, with no names but those of C itself and of R's headers.

use crate::program::{Declared, Function, Kind};

const C_TYPES: [&str; 17] = [
    "void",
    "char",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned int",
    "long",
    "unsigned long",
    "long long",
    "unsigned long long",
    "float",
    "double",
    "long double",
    "Rcomplex",
    "_Bool",
];

pub(crate) struct CPrototype {
    pub result: String,
    pub parameters: Vec<String>,
}

impl CPrototype {
    /// `None` if it takes or returns a struct by value, or debug info is needed and absent.
    pub fn of(function: &Function) -> Option<Self> {
        let visible = function.visible_parameters().iter().map(|one| spell(one.kind, one.declared.as_ref()));
        let lengths = std::iter::repeat_n(Some("size_t".to_owned()), function.hidden_parameters);
        let dots = function.variadic.then(|| Some("...".to_owned()));
        Some(Self {
            result: spell(function.result, function.declared_result.as_ref())?,
            parameters: visible.chain(lengths).chain(dots).collect::<Option<_>>()?,
        })
    }

    pub fn declaring(&self, name: &str) -> String {
        let list = if self.parameters.is_empty() { "void".to_owned() } else { self.parameters.join(", ") };
        format!("{}{}{name}({list})", self.result, if self.result.ends_with('*') { "" } else { " " })
    }
}

fn spell(kind: Kind, declared: Option<&Declared>) -> Option<String> {
    let named = declared.and_then(|declared| {
        let (base, pointers) = match declared.base.as_str() {
            "SEXPREC" => ("SEXP", declared.pointers.checked_sub(1)?),
            "logical" => ("int", declared.pointers),
            "character" => ("char", declared.pointers),
            "complex" if declared.pointers > 0 => ("Rcomplex", declared.pointers),
            base => (*C_TYPES.iter().find(|known| **known == base)?, declared.pointers),
        };
        let qualifier = if declared.is_const && pointers > 0 && base != "SEXP" { "const " } else { "" };
        let spelt = format!("{qualifier}{base} {}", "*".repeat(pointers as usize));
        Some(spelt.trim_end().to_owned()).filter(|_| (kind == Kind::Pointer) == (declared.pointers > 0))
    });
    match kind {
        Kind::Void => Some("void".to_owned()),
        Kind::Pointer => named.or_else(|| Some("void *".to_owned())),
        Kind::Integer(_) | Kind::Float => named.filter(|name| name != "void"),
        Kind::Other => None,
    }
}
