//! Types as descriptions that belong to no context.
//!
//! A description says more than LLVM's type does: what a pointer points to, which R object it
//! is, and what a struct's fields are called. [`Type::realise`] forgets those extras.

mod declared;
mod infer;
mod llvm;
mod query;

use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Error, Result};

pub(crate) use infer::accessed_as;
pub use infer::{infer_parameter_type, infer_return_type};
pub(crate) use query::has_fixed_size;

/// LLVM prints and measures types recursively, so those built here have a bounded depth.
const MAX_DEPTH: u32 = 1000;
/// The text of nested structs without names can double at each level.
const MAX_SPELT_PARTS: u64 = 1_000_000;
/// The most operands that LLVM's code generators allow. Folding, too, writes out every lane.
const MAX_LANES: u64 = 65_535;
const MAX_INTEGER_BITS: u64 = 1 << 23;
const MAX_ADDRESS_SPACE: u64 = (1 << 24) - 1;

/// A type without parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Basic {
    Void,
    Half,
    BFloat,
    Float,
    Double,
    X86Fp80,
    Fp128,
    PpcFp128,
    Label,
    Metadata,
    X86Amx,
    Token,
}

/// The R object that a `SEXP` is declared to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sexp {
    Any,
    Logical,
    Integer,
    Real,
    Strings,
    List,
    Char,
}

/// What a pointer stands for in R.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Meaning {
    Plain,
    String,
    Sexp(Sexp),
}

/// A type, less the types that it is made of, which are its [`Type::parts`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Basic(Basic),
    Integer(u32),
    /// The only part is the pointee, if that is known.
    Pointer {
        address_space: u32,
        meaning: Meaning,
    },
    Array(u64),
    Vector {
        length: u32,
        scalable: bool,
    },
    /// A literal struct has no `name`. `field_names` is empty or parallel to the parts.
    Struct {
        name: Option<Vec<u8>>,
        packed: bool,
        opaque: bool,
        field_names: Vec<String>,
    },
    /// The parts are the result, then the parameters.
    Function {
        variadic: bool,
    },
    Target {
        name: Vec<u8>,
        integers: Vec<u32>,
    },
}

#[derive(Debug)]
struct Node {
    id: usize,
    depth: u32,
    /// How many types its text spells out, as a part of another.
    spelt: u64,
    shape: Shape,
    parts: Vec<Type>,
}

/// An interned description: equal descriptions are the same object, which is never freed.
#[derive(Clone, Copy, Debug)]
pub struct Type(&'static Node);

impl PartialEq for Type {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Type {}

impl Hash for Type {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

#[derive(Default)]
struct Interned {
    by_id: Vec<Type>,
    by_content: FxHashMap<(Shape, Vec<Type>), Type>,
}

fn interned() -> MutexGuard<'static, Interned> {
    static TABLE: LazyLock<Mutex<Interned>> = LazyLock::new(Mutex::default);
    TABLE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn spelt_parts(parts: &[Type]) -> u64 {
    parts.iter().fold(0, |sum, part| sum.saturating_add(part.0.spelt))
}

impl Type {
    fn intern(shape: Shape, parts: Vec<Type>) -> Type {
        let Interned { by_id, by_content } = &mut *interned();
        *by_content.entry((shape, parts)).or_insert_with_key(|(shape, parts)| {
            let depth = parts.iter().map(|part| part.0.depth + 1).max().unwrap_or(0);
            let brief = matches!(shape, Shape::Pointer { .. } | Shape::Struct { name: Some(_), .. });
            let spelt = if brief { 1 } else { spelt_parts(parts).saturating_add(1) };
            let node = Node { id: by_id.len() + 1, depth, spelt, shape: shape.clone(), parts: parts.clone() };
            let interned = Type(Box::leak(Box::new(node)));
            by_id.push(interned);
            interned
        })
    }

    fn compose(shape: Shape, parts: Vec<Type>) -> Result<Type> {
        if parts.iter().any(|part| part.0.depth >= MAX_DEPTH) {
            return Err(Error::argument(format!("Types can nest at most {MAX_DEPTH} deep.")));
        }
        if spelt_parts(&parts) > MAX_SPELT_PARTS {
            let advice = "Give the inner structs names";
            return Err(Error::argument(format!("A type can spell out at most {MAX_SPELT_PARTS} others. {advice}.")));
        }
        Ok(Type::intern(shape, parts))
    }

    /// A number, never zero, that stands for this type for the life of the process.
    pub fn id(self) -> usize {
        self.0.id
    }

    pub fn from_id(id: usize) -> Option<Type> {
        interned().by_id.get(id.checked_sub(1)?).copied()
    }

    pub fn shape(self) -> &'static Shape {
        &self.0.shape
    }

    pub fn parts(self) -> &'static [Type] {
        &self.0.parts
    }

    pub fn basic(basic: Basic) -> Type {
        Type::intern(Shape::Basic(basic), vec![])
    }

    pub fn integer(bits: u64) -> Result<Type> {
        if !(1..=MAX_INTEGER_BITS).contains(&bits) {
            return Err(Error::argument(format!("An integer has 1 to {MAX_INTEGER_BITS} bits, not {bits}.")));
        }
        Ok(Type::int(bits as u32))
    }

    pub(crate) fn int(bits: u32) -> Type {
        Type::intern(Shape::Integer(bits), vec![])
    }

    pub fn pointer(pointee: Option<Type>, address_space: u64) -> Result<Type> {
        if address_space > MAX_ADDRESS_SPACE {
            return Err(Error::argument(format!("An address space is at most {MAX_ADDRESS_SPACE}.")));
        }
        let shape = Shape::Pointer { address_space: address_space as u32, meaning: Meaning::Plain };
        Type::compose(shape, pointee.into_iter().collect())
    }

    /// This pointer type, declared to point to `pointee`. Any other type is returned as it is.
    pub fn pointing_to(self, pointee: Type) -> Type {
        match self.shape() {
            shape @ Shape::Pointer { .. } => Type::intern(shape.clone(), vec![pointee]),
            _ => self,
        }
    }

    /// A pointer to text that ends in a NUL.
    pub fn string() -> Type {
        Type::intern(Shape::Pointer { address_space: 0, meaning: Meaning::String }, vec![Type::int(8)])
    }

    pub fn sexp(kind: Sexp) -> Type {
        let name = Some(b"struct.SEXPREC".to_vec());
        let record = Type::intern(Shape::Struct { name, packed: false, opaque: true, field_names: vec![] }, vec![]);
        Type::intern(Shape::Pointer { address_space: 0, meaning: Meaning::Sexp(kind) }, vec![record])
    }

    pub fn array(element: Type, length: u64) -> Result<Type> {
        element.require(element.is_storable(), "an array's element")?;
        Type::compose(Shape::Array(length), vec![element])
    }

    pub fn vector(element: Type, length: u64) -> Result<Type> {
        let scalar = element.is_float() || element.is_pointer() || element.bits().is_some();
        element.require(scalar, "a vector's element")?;
        if !(1..=MAX_LANES).contains(&length) {
            return Err(Error::argument(format!("A vector has 1 to {MAX_LANES} elements, not {length}.")));
        }
        Type::compose(Shape::Vector { length: length as u32, scalable: false }, vec![element])
    }

    pub fn structure(name: Option<&str>, fields: Vec<Type>, field_names: Vec<String>, packed: bool) -> Result<Type> {
        for field in &fields {
            field.require(field.is_storable(), "a struct's field")?;
        }
        if !field_names.is_empty() && field_names.len() != fields.len() {
            return Err(Error::argument("A struct needs one name for each field, or none."));
        }
        let name = name.filter(|name| !name.is_empty()).map(|name| name.as_bytes().to_vec());
        Type::compose(Shape::Struct { name, packed, opaque: false, field_names }, fields)
    }

    pub fn function(result: Type, parameters: &[Type], variadic: bool) -> Result<Type> {
        result.require(result.is_storable() || result.is(Basic::Void) || result.is(Basic::Token), "a result")?;
        for parameter in parameters {
            let passable = parameter.is_storable() || parameter.is(Basic::Metadata) || parameter.is(Basic::Token);
            parameter.require(passable, "a parameter")?;
        }
        Type::compose(Shape::Function { variadic }, [&[result], parameters].concat())
    }

    fn require(self, fits: bool, role: &str) -> Result<()> {
        if fits { Ok(()) } else { Err(self.unfit(&format!("cannot be the type of {role}"))) }
    }

    /// An error that names this type and goes on with `complaint`.
    pub fn unfit(self, complaint: &str) -> Error {
        Error::argument(format!("The type `{}` {complaint}.", self.text()))
    }

    pub fn is(self, basic: Basic) -> bool {
        *self.shape() == Shape::Basic(basic)
    }

    pub fn is_pointer(self) -> bool {
        matches!(self.shape(), Shape::Pointer { .. })
    }

    pub fn is_float(self) -> bool {
        use Basic::*;
        matches!(self.shape(), Shape::Basic(Half | BFloat | Float | Double | X86Fp80 | Fp128 | PpcFp128))
    }

    /// Whether memory can hold a value of this type.
    pub fn is_storable(self) -> bool {
        match self.shape() {
            Shape::Basic(_) => self.is_float(),
            Shape::Struct { opaque, .. } => !opaque,
            Shape::Function { .. } | Shape::Target { .. } => false,
            _ => true,
        }
    }

    /// The name of a struct that has one.
    pub fn name(self) -> Option<Cow<'static, str>> {
        match self.shape() {
            Shape::Struct { name: Some(name), .. } if !name.is_empty() => Some(String::from_utf8_lossy(name)),
            _ => None,
        }
    }

    /// The width of an integer type.
    pub fn bits(self) -> Option<u32> {
        match self.shape() {
            Shape::Integer(bits) => Some(*bits),
            _ => None,
        }
    }

    /// What an array or vector holds, or what a pointer is declared to point to.
    pub fn element(self) -> Result<Type> {
        match (self.shape(), self.parts()) {
            (Shape::Pointer { .. } | Shape::Array(_) | Shape::Vector { .. }, [element]) => Ok(*element),
            (Shape::Pointer { .. }, _) => {
                Err(self.unfit("is opaque: the IR does not say what it points to; try inferParamTypes()"))
            }
            _ => Err(self.unfit("is not a pointer, array or vector")),
        }
    }

    /// The number of elements or fields.
    pub fn length(self) -> Result<u64> {
        match self.shape() {
            Shape::Array(length) => Ok(*length),
            Shape::Vector { length, scalable: false } => Ok(u64::from(*length)),
            Shape::Struct { opaque: false, .. } => Ok(self.parts().len() as u64),
            _ => Err(self.unfit("has no known number of elements")),
        }
    }

    /// Whether both are one LLVM type and nothing declared about their pointers differs.
    pub fn agrees_with(self, other: Type) -> bool {
        let mut seen = FxHashSet::default();
        let mut pending = vec![(self, other)];
        while let Some((a, b)) = pending.pop() {
            if a == b || !seen.insert((a, b)) {
                continue;
            }
            let opaque_pointer = a.is_pointer() && (a.parts().is_empty() || b.parts().is_empty());
            let same_shape = match (a.shape(), b.shape()) {
                (Shape::Pointer { address_space: i, meaning: x }, Shape::Pointer { address_space: j, meaning: y }) => {
                    i == j && (x == y || !matches!((x, y), (Meaning::Sexp(_), Meaning::Sexp(_))))
                }
                (Shape::Struct { name: x, packed: i, .. }, Shape::Struct { name: y, packed: j, .. }) => {
                    x == y && i == j
                }
                (x, y) => x == y,
            };
            if !same_shape || !(opaque_pointer || a.parts().len() == b.parts().len()) {
                return false;
            }
            pending.extend(a.parts().iter().copied().zip(b.parts().iter().copied()));
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pointer_to(pointee: Type) -> Type {
        Type::pointer(Some(pointee), 0).unwrap()
    }

    #[test]
    fn equal_descriptions_are_one_object() {
        let make = || Type::array(Type::int(32), 3).unwrap();
        assert_eq!(make(), make());
        assert_eq!(Type::from_id(make().id()), Some(make()));
        assert_eq!(Type::from_id(0), None);
    }

    #[test]
    fn pointers_agree_unless_declared_apart() {
        let (doubles, opaque) = (pointer_to(Type::basic(Basic::Double)), Type::pointer(None, 0).unwrap());
        assert!(doubles.agrees_with(opaque) && opaque.agrees_with(doubles));
        assert!(Type::string().agrees_with(pointer_to(Type::int(8))));
        assert!(!doubles.agrees_with(Type::string()));
        assert!(!opaque.agrees_with(Type::pointer(None, 1).unwrap()));
        assert!(!Type::sexp(Sexp::Real).agrees_with(Type::sexp(Sexp::Integer)));
    }

    #[test]
    fn nesting_is_bounded() {
        let nest = |depth| (0..depth).try_fold(Type::int(8), |inner, _| Type::array(inner, 1));
        assert!(nest(MAX_DEPTH).is_ok());
        assert!(nest(MAX_DEPTH + 1).is_err());
    }
}
