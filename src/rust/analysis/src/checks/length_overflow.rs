use super::check::{Check, Run};
use super::routine::{Draft, Scope, Steps, Text};
use crate::api::{Extent, Outcome, Source, TypeSource};
use crate::finding::{Fix, Report, Severity};
use crate::graph::Definitions;
use crate::program::{Function, FunctionId, Instruction, Kind, Operand, Operation, Operator};
use crate::source::Edit;
use crate::types::LIST;
use crate::wording::called;

pub const CHECK: Check = Check {
    name: "length-overflow",
    severity: Severity::Warning,
    summary: "Lengths are multiplied in `int` to size or index a vector or a block of memory.",
    help: "Two lengths of 46,341 are enough to overflow. The allocation then fails with a puzzling message, or is too \
        small for what is written to it. Left alone are products that seldom grow so large, or only when the \
        input is a long vector already: the rows times the columns of one matrix, the size of a list, the square of a \
        length, and work space that does not count rows or pairs. So is a function that tests a factor \
        against a limit. An index counts only where the function has taken care to compute the size in 64 bits.",
    faulty: "SEXP pairs(SEXP x, SEXP y) {
    int n = LENGTH(x), m = LENGTH(y);
    return allocVector(STRSXP, n * m);
}",
    correct: "SEXP pairs(SEXP x, SEXP y) {
    int n = LENGTH(x), m = LENGTH(y);
    return allocVector(STRSXP, (R_xlen_t) n * m);
}",
    run: Run::Package(find),
};

/// A size is followed back through no more instructions than this.
const DEEPEST: usize = 8;
/// A function that compares anything with a number this large is taken to test for overflow.
const LARGE: f64 = 1e9;
/// A factor that is compared with a smaller number is being tested for emptiness or the like.
const SMALLEST_LIMIT: i64 = 4;

#[derive(Clone, Copy, PartialEq)]
enum Axis {
    Length,
    Rows,
    Columns,
}

/// A number that grows with an object.
#[derive(Clone, Copy)]
struct Factor<'a> {
    axis: Axis,
    object: Operand,
    read: &'a Instruction,
}

struct Product<'a> {
    at: &'a Instruction,
    left: Operand,
    factors: [Factor<'a>; 2],
    allocation: &'a Instruction,
    /// An `int` variable holds it on the way, so a cast alone does not mend it.
    variable: Option<&'a str>,
}

struct Sizes<'a> {
    scope: &'a Scope<'a>,
    function: &'a Function,
    definitions: Definitions<'a>,
}

fn find(scope: &Scope, _: &mut Report) -> Vec<Draft> {
    let multiplies =
        |id: &&FunctionId| scope.results.program.functions[**id].instructions().any(|one| as_product(one).is_some());
    let drafts = |id: &FunctionId| {
        let function = &scope.results.program.functions[*id];
        let sizes = Sizes { scope, function, definitions: Definitions::new(function) };
        draft(&sizes, *id).or_else(|| index_draft(&sizes, *id))
    };
    scope.own_functions.iter().filter(multiplies).filter_map(drafts).collect()
}

fn as_product(one: &Instruction) -> Option<[Operand; 2]> {
    match (one.kind, &one.operation) {
        (Kind::Integer(32), &Operation::Arithmetic { operator: Operator::Multiply, left, right, .. }) => {
            Some([left, right])
        }
        _ => None,
    }
}

fn draft(sizes: &Sizes, id: FunctionId) -> Option<Draft> {
    let Sizes { scope, function, .. } = *sizes;
    let program = &scope.results.program;
    let mut products = Vec::new();
    for allocation in function.instructions().filter(|one| !program.is_in_installed_header(one.location)) {
        products.extend(
            sizes.size_arguments(allocation).find_map(|size| sizes.product_in(size, allocation, None, DEEPEST)),
        );
    }
    if products.is_empty() || function.instructions().any(tests_for_overflow) {
        return None;
    }
    let limited = sizes.limited();
    products.retain(|product| product.factors.iter().all(|factor| !limited.contains(&factor.read.result)));
    products.sort_by_key(|product| product.at.location);
    let first = products.first()?;
    let callee =
        |one: &Instruction| one.as_call().and_then(|call| call.callee.function()).map(|id| called(program, id));
    let mut steps: Steps = first.factors.iter().map(|one| (one.read.location, "a length is read".to_owned())).collect();
    steps.sort();
    for product in &products {
        steps.push((product.at.location, "multiplied in int".to_owned()));
        if product.allocation.location.line != product.at.location.line {
            steps.push((product.allocation.location, "used as a size".to_owned()));
        }
    }
    let advice = match products.iter().find_map(|product| product.variable) {
        Some(variable) => format!("Cast the first factor to R_xlen_t, and give `{variable}` that type too."),
        None => "Cast the first factor to R_xlen_t.".to_owned(),
    };
    let edits: Option<Vec<Edit>> = products.iter().map(|product| sizes.widened(product)).collect();
    let text = Text {
        message: format!(
            "lengths are multiplied in int, which can overflow, to give the size for {}",
            callee(first.allocation)?
        ),
        steps,
        fix: Fix { edits: edits.unwrap_or_default(), advice: advice + " Indices into the result need the same width." },
    };
    Some(scope.routine(id).draft(first.at.location, text))
}

/// A size that is multiplied in 64 bits shows that the code expects long vectors, and then its indices need the same.
fn index_draft(sizes: &Sizes, id: FunctionId) -> Option<Draft> {
    let Sizes { scope, function, ref definitions } = *sizes;
    let wide = function.instructions().find_map(|allocation| {
        let size = sizes.size_arguments(allocation).find_map(|size| definitions.of(size))?;
        let Operation::Arithmetic { operator: Operator::Multiply, left, right, .. } = size.operation else {
            return None;
        };
        let factors = [sizes.factor(left, 1)?, sizes.factor(right, 1)?];
        let product = Product { at: size, left, factors, allocation, variable: None };
        (size.kind == Kind::Integer(64) && sizes.grows_with_data(&product)).then_some(product)
    })?;
    let is_factor = |value| {
        sizes.factor(value, 1).is_some_and(|own| wide.factors.iter().any(|one| one.read.result == own.read.result))
    };
    let is_narrow = |one: &&Instruction| {
        as_product(one)
            .is_some_and(|both| both.iter().all(|own| own.register().is_some()) && both.into_iter().any(is_factor))
    };
    let narrow = function.instructions().find_map(|one| {
        let Operation::Offset { base, indices, .. } = &one.operation else { return None };
        let index = indices.first().filter(|_| sizes.leads_to(*base, wide.allocation, DEEPEST))?;
        let mut steps = Vec::from_iter(definitions.of(index.0));
        for at in 0..DEEPEST {
            steps.extend(steps.get(at).copied().into_iter().flat_map(parts).filter_map(|part| definitions.of(part)));
        }
        steps.into_iter().find(is_narrow)
    })?;
    let text = Text {
        message: "an index is multiplied in int, which can overflow, though the size is not".to_owned(),
        steps: vec![
            (wide.at.location, "the size has 64 bits".to_owned()),
            (narrow.location, "multiplied in int".to_owned()),
        ],
        fix: "Cast the first factor to R_xlen_t.".into(),
    };
    (!function.instructions().any(tests_for_overflow)).then(|| scope.routine(id).draft(narrow.location, text))
}

fn tests_for_overflow(one: &Instruction) -> bool {
    let is_large = |operand: &Operand| match *operand {
        Operand::Integer(value) => value as f64 >= LARGE,
        Operand::Float(bits) => (LARGE..1e19).contains(&f64::from_bits(bits)),
        _ => false,
    };
    match &one.operation {
        Operation::Compare { left, right, .. } => is_large(left) || is_large(right),
        Operation::Arithmetic { operator: Operator::Divide | Operator::DivideUnsigned, left, .. } => is_large(left),
        Operation::Pure { operands, .. } => one.kind == Kind::Integer(1) && operands.iter().any(is_large),
        _ => false,
    }
}

impl<'a> Sizes<'a> {
    fn size_arguments(&self, one: &'a Instruction) -> impl Iterator<Item = Operand> {
        let sizes = || {
            let (call, made) = (one.as_call()?, self.made_by(one)?);
            if let Some(TypeSource::Argument(at)) = made.types
                && call.arguments.get(at)?.value == Operand::Integer(LIST)
            {
                return None;
            }
            match (&made.source, made.length) {
                (Source::Fresh, Some(Extent::Argument(at))) => call.arguments.get(at..=at),
                (Source::Heap | Source::Memory, _) => Some(&call.arguments[..]),
                _ => None,
            }
        };
        sizes().into_iter().flatten().filter(|size| size.kind == Kind::Integer(64)).map(|size| size.value)
    }

    fn product_in(
        &self,
        size: Operand,
        allocation: &'a Instruction,
        variable: Option<&'a str>,
        depth: usize,
    ) -> Option<Product<'a>> {
        let at = self.definitions.of(size)?;
        let variable = variable.or(self.function.variable(at.result).filter(|_| at.kind == Kind::Integer(32)));
        let inner = |size| self.product_in(size, allocation, variable, depth.checked_sub(1)?);
        let own = || {
            let [left, right] = as_product(at)?;
            let factors = [self.factor(left, DEEPEST)?, self.factor(right, DEEPEST)?];
            let product = Product { at, left, factors, allocation, variable };
            self.grows_with_data(&product).then_some(product)
        };
        own().or_else(|| parts(at).find_map(inner))
    }

    /// Observations are counted by rows, or in pairs. Columns, and lengths that are squared, mostly count parameters.
    fn grows_with_data(&self, product: &Product) -> bool {
        let [a, b] = product.factors;
        let is_less_one = |factor| {
            let operation = self.definitions.operation(factor);
            matches!(
                operation,
                Some(Operation::Arithmetic { operator: Operator::Subtract, right: Operand::Integer(1), .. })
            )
        };
        let has = |axis| a.axis == axis || b.axis == axis;
        if a.object == b.object {
            let counts_pairs = as_product(product.at).is_some_and(|factors| factors.into_iter().any(is_less_one));
            return !has(Axis::Columns) && (counts_pairs || has(Axis::Rows));
        }
        has(Axis::Rows)
            || has(Axis::Length) && self.made_by(product.allocation).is_some_and(|made| made.source == Source::Fresh)
    }

    /// Whether a pointer is what `allocation` gives, or its data.
    fn leads_to(&self, pointer: Operand, allocation: &Instruction, depth: usize) -> bool {
        self.definitions.of(pointer).filter(|_| depth > 0).is_some_and(|one| {
            let inner = self.made_by(one).and_then(|made| match made.source {
                Source::Argument(at) | Source::Data(at) => one.as_call()?.arguments.get(at),
                _ => None,
            });
            one.result == allocation.result
                || inner.is_some_and(|inner| self.leads_to(inner.value, allocation, depth - 1))
        })
    }

    fn made_by(&self, one: &Instruction) -> Option<&'a Outcome> {
        let results = self.scope.results;
        Some(&results.api.row(&results.program.functions[one.as_call()?.callee.function()?].name)?.result)
    }

    fn factor(&self, value: Operand, depth: usize) -> Option<Factor<'a>> {
        let read = self.definitions.of(value)?;
        let Some(call) = read.as_call() else {
            return parts(read).find_map(|part| self.factor(part, depth.checked_sub(1)?));
        };
        let (axis, at) = match self.made_by(read)?.source {
            Source::LengthOf(at) => (Axis::Length, at),
            Source::RowsOf(at) => (Axis::Rows, at),
            Source::ColumnsOf(at) => (Axis::Columns, at),
            _ => return None,
        };
        Some(Factor { axis, object: call.arguments.get(at)?.value, read })
    }

    /// The reads of lengths that are compared with a constant limit.
    fn limited(&self) -> Vec<u32> {
        let limited = |one: &Instruction| match one.operation {
            Operation::Compare { left: Operand::Integer(SMALLEST_LIMIT..), right: value, .. }
            | Operation::Compare { left: value, right: Operand::Integer(SMALLEST_LIMIT..), .. } => {
                self.factor(value, 2)
            }
            _ => None,
        };
        self.function.instructions().filter_map(limited).map(|factor| factor.read.result).collect()
    }

    fn widened(&self, product: &Product) -> Option<Edit> {
        let span = self.scope.results.span(product.at.location).filter(|_| product.variable.is_none())?;
        let file = self.scope.package.source(&span).filter(|file| !file.spells(span.line, &["(", "int", ")", "("]))?;
        file.cast_factor(span.line, self.function.variable(product.left.register()?)?, "R_xlen_t")
    }
}

/// The operands with which a number grows.
fn parts(one: &Instruction) -> impl Iterator<Item = Operand> {
    let parts = match one.operation {
        Operation::Copy(value) | Operation::Truncate(value) | Operation::ZeroExtend { value, .. } => {
            [Some(value), None]
        }
        Operation::Arithmetic { operator: Operator::Add | Operator::Multiply, left, right, .. } => {
            [Some(left), Some(right)]
        }
        Operation::Arithmetic {
            operator: Operator::Subtract | Operator::Divide | Operator::DivideUnsigned | Operator::ShiftRight,
            left,
            right: Operand::Integer(_),
            ..
        } => [Some(left), None],
        _ => [None, None],
    };
    parts.into_iter().flatten()
}
