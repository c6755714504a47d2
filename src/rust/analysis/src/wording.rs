//! Spells inputs, sizes and origins as a user of R would.

use crate::access::{Access, AccessPath, Aspect};
use crate::domain::OriginKind;
use crate::entries::Entry;
use crate::package::Interface;
use crate::program::{Function, Program};
use crate::summary::Size;

/// Speaks of one routine's inputs.
pub struct Wording<'a> {
    program: &'a Program,
    pub function: &'a Function,
    /// The parameter that holds the pairlist of a `.External` routine's arguments.
    pub pairlist: Option<usize>,
}

impl<'a> Wording<'a> {
    pub fn new(program: &'a Program, entry: &Entry) -> Self {
        let function = &program.functions[entry.function];
        // `.External2` passes the call, the operator, the arguments and the environment.
        let pairlist =
            (entry.interface == Interface::External).then_some(if function.parameters.len() == 4 { 2 } else { 0 });
        Self { program, function, pairlist }
    }

    pub fn parameter(&self, position: usize) -> String {
        self.function.parameters[position].name.clone().unwrap_or_else(|| format!("arg{}", position + 1))
    }

    /// The position of the `.External` argument to which a path leads, and the steps beyond it.
    pub fn external<'p>(&self, path: &'p AccessPath) -> Option<(usize, &'p [Access])> {
        let position = path.steps.iter().take_while(|step| **step == Access::Cdr).count();
        let is_argument =
            self.pairlist == Some(path.parameter) && position > 0 && path.steps.get(position) == Some(&Access::Car);
        is_argument.then(|| (position, &path.steps[position + 1..]))
    }

    pub fn input(&self, path: &AccessPath) -> String {
        let (start, steps) = match self.external(path) {
            Some((position, steps)) => (format!("..{position}"), steps),
            None => (self.parameter(path.parameter), &path.steps[..]),
        };
        steps.iter().fold(start, |inner, step| match step {
            Access::Car => format!("CAR({inner})"),
            Access::Cdr => format!("CDR({inner})"),
            Access::Tag => format!("TAG({inner})"),
            Access::Element(index) => format!("{inner}[[{}]]", index + 1),
            Access::Text(index) => format!("STRING_ELT({inner}, {index})"),
            Access::AnyElement => format!("an element of {inner}"),
            Access::Attribute(name) if ["names", "dim", "dimnames", "levels"].contains(&&**name) => {
                format!("{name}({inner})")
            }
            Access::Attribute(name) => format!("attr({inner}, {name:?})"),
            Access::Field(name) => format!("the {name} of {inner}"),
            Access::Anywhere => format!("a part of {inner}"),
        })
    }

    pub fn size(&self, size: &Size) -> String {
        match size {
            Size::Input(path, aspect) => self.aspect(path, *aspect),
            Size::Product(a, b) => format!("{} * {}", self.factor(a), self.factor(b)),
            Size::Sum(terms, constant) => {
                let multiple = |(factor, term): &(i64, Size)| match factor.abs() {
                    1 => (*factor, self.size(term)),
                    times => (*factor, format!("{times} * {}", self.size(term))),
                };
                let mut parts: Vec<(i64, String)> = terms.iter().map(multiple).collect();
                parts.extend((*constant != 0 || parts.is_empty()).then(|| (*constant, constant.abs().to_string())));
                parts.sort_by_key(|part| part.0 < 0);
                let signed = parts.iter().enumerate().map(|(index, (sign, text))| match (index, *sign < 0) {
                    (0, is_negative) => format!("{}{text}", if is_negative { "-" } else { "" }),
                    (_, is_negative) => format!(" {} {text}", if is_negative { '-' } else { '+' }),
                });
                signed.collect()
            }
        }
    }

    fn factor(&self, size: &Size) -> String {
        match size {
            Size::Sum(terms, constant) if terms.len() + usize::from(*constant != 0) > 1 => {
                format!("({})", self.size(size))
            }
            _ => self.size(size),
        }
    }

    fn aspect(&self, path: &AccessPath, aspect: Aspect) -> String {
        if let (Some((Access::Attribute(name), owner)), Aspect::Item(axis @ (0 | 1))) =
            (path.steps.split_last(), aspect)
            && &**name == "dim"
        {
            return self.aspect(
                &AccessPath { parameter: path.parameter, steps: owner.into() },
                if axis == 0 { Aspect::Rows } else { Aspect::Columns },
            );
        }
        if let (Some((Access::Text(index), owner)), Aspect::Length) = (path.steps.split_last(), aspect) {
            let vector = self.input(&AccessPath { parameter: path.parameter, steps: owner.into() });
            return format!("nchar({vector}[{}], \"bytes\")", index + 1);
        }
        let input = self.input(path);
        match aspect {
            // Only `asInteger()` keeps the value of a size. The others reduce it to a truth value.
            Aspect::Through(id) if self.program.functions[id].name != "Rf_asInteger" => format!("as.logical({input})"),
            Aspect::Number | Aspect::Through(_) => input,
            Aspect::Item(index) => format!("{input}[{}]", index + 1),
            Aspect::Type => format!("typeof({input})"),
            Aspect::Length | Aspect::LengthNeeded => format!("length({input})"),
            Aspect::Rows => format!("nrow({input})"),
            Aspect::Columns => format!("ncol({input})"),
        }
    }
}

/// A function's name as packages write it.
pub fn called(program: &Program, id: usize) -> String {
    let name = &program.functions[id].source_name;
    let name = name.strip_prefix("Rf_").unwrap_or(name);
    match name {
        "protect" | "unprotect" => format!("{}()", name.to_uppercase()),
        "R_chk_calloc" => "R_Calloc()".to_owned(),
        "R_chk_realloc" => "R_Realloc()".to_owned(),
        "R_chk_free" => "R_Free()".to_owned(),
        "R_CHAR" => "CHAR()".to_owned(),
        _ if name.starts_with("llvm.") => format!("{}()", name.split('.').nth(1).unwrap_or(name)),
        _ => format!("{}()", name.split('(').next().unwrap_or(name)),
    }
}

/// Where a value comes from, to follow "comes from".
pub fn described(program: &Program, origin: OriginKind) -> String {
    match origin {
        OriginKind::Call(id) => called(program, id),
        OriginKind::IndirectCall => "a call through a function pointer".to_owned(),
        OriginKind::Global(id) => format!("the variable `{}`", program.globals[id].name),
        OriginKind::Load => "memory whose contents are not known".to_owned(),
        OriginKind::Parameter => "an argument".to_owned(),
        OriginKind::Null => "a null or uninitialised pointer".to_owned(),
        OriginKind::Computed => "a computation that is not followed".to_owned(),
    }
}

pub fn count_of(count: i64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
