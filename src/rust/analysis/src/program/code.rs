//! Functions, blocks, instructions and globals.

use super::symbols::Declaration;

/// Calls through a constant table with more cells than this go to unknown code.
const LARGEST_TABLE: usize = 64;

/// The tags of `Operation::Pure` that take a field from an aggregate, and that put one in. The operands are the
/// aggregate, any value to put in, and the position of the field.
pub const EXTRACT_FIELD: u32 = 53;
pub const INSERT_FIELD: u32 = 54;
/// The tags of C's `==` and `!=` on floating-point numbers.
pub const FLOATS_EQUAL: u32 = 171;
pub const FLOATS_DIFFER: u32 = 1835;

/// Numbers a function's parameters, then its phis and instructions.
pub type Register = u32;
pub type BlockId = usize;
pub type FunctionId = usize;
pub type GlobalId = usize;

#[derive(Debug, Default)]
pub struct Program {
    pub functions: Vec<Function>,
    pub globals: Vec<Global>,
    pub files: Vec<String>,
    pub declarations: Vec<Declaration>,
    pub pointer_size: i64,
    /// It has all the code of its library, so nothing else stores in its globals.
    pub is_whole: bool,
}

/// A place in the source. Line 0 means that it is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

/// What a register holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Void,
    Integer(u32),
    Float,
    Pointer,
    /// Vectors and aggregates, which may hide pointers.
    Other,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    /// The symbol.
    pub name: String,
    /// The name as the source spells it: demangled, and without the suffix that linking may add.
    pub source_name: String,
    pub external: bool,
    pub variadic: bool,
    pub location: Location,
    pub parameters: Vec<Parameter>,
    /// How many of the last parameters are not in the source: the lengths of Fortran's strings.
    pub hidden_parameters: usize,
    pub result: Kind,
    pub declared_result: Option<Declared>,
    /// Empty for a declaration.
    pub blocks: Vec<Block>,
    pub register_count: usize,
    /// The source variable that a register is assigned to, sorted by register.
    pub variables: Vec<(Register, String)>,
    /// LLVM promises that it writes no memory that the program can see.
    pub only_reads: bool,
    pub never_returns: bool,
    pub returns_twice: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Parameter {
    pub name: Option<String>,
    pub kind: Kind,
    pub declared: Option<Declared>,
}

/// A C type from debug info, without typedefs: `double **` is `double` and 2.
/// A Fortran type is given as the C type that matches it, apart from `logical` and `character`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Declared {
    pub base: String,
    pub pointers: u32,
    /// `base` itself is `const`.
    pub is_const: bool,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub phis: Vec<Phi>,
    pub instructions: Vec<Instruction>,
    /// The results of the instructions that were left out. Each is a new unknown whenever the block is entered.
    pub omitted: Vec<Register>,
    pub terminator: Terminator,
    /// Where the terminator is.
    pub location: Location,
    /// The compiler made it for all `return` statements to jump to.
    pub is_epilogue: bool,
    /// The compiler made it for all ways out of a scope to pass through.
    pub is_cleanup: bool,
}

#[derive(Clone, Debug)]
pub struct Phi {
    pub result: Register,
    pub kind: Kind,
    /// Sorted by block.
    pub incoming: Vec<(BlockId, Operand)>,
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub result: Register,
    pub kind: Kind,
    pub operation: Operation,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(Register),
    /// Sign-extended, except that `true` is 1.
    Integer(i64),
    /// The bits of a floating-point constant.
    Float(u64),
    Null,
    Undefined,
    /// An address, in bytes from the start of a global.
    Global(GlobalId, i64),
    Function(FunctionId),
    Unknown,
}

#[derive(Clone, Debug)]
pub enum Operation {
    /// Memory on the stack. `size` is 0 unless it is an array.
    Local {
        count: Operand,
        size: i64,
    },
    Load {
        address: Operand,
        size: i64,
        volatile: bool,
    },
    Store {
        address: Operand,
        value: Operand,
        kind: Kind,
        size: i64,
    },
    /// `base`, plus `bytes`, plus each index times its stride.
    Offset {
        base: Operand,
        bytes: i64,
        indices: Vec<(Operand, i64)>,
    },
    Arithmetic {
        operator: Operator,
        left: Operand,
        right: Operand,
        wraps: bool,
    },
    Compare {
        predicate: Predicate,
        left: Operand,
        right: Operand,
        kind: Kind,
    },
    /// Keeps the value: sign extension, a pointer cast, `freeze`.
    Copy(Operand),
    ZeroExtend {
        value: Operand,
        from: u32,
    },
    Truncate(Operand),
    Select {
        condition: Operand,
        yes: Operand,
        no: Operand,
    },
    Call(Call),
    /// A function of its operands that is not modelled. Equal tags compute the same function.
    Pure {
        tag: u32,
        operands: Vec<Operand>,
    },
    /// Anything else: it may keep, or write through, its operands.
    Opaque(Vec<Operand>),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Operand,
    pub arguments: Vec<Argument>,
    /// Where a C++ exception goes.
    pub unwind: Option<BlockId>,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub value: Operand,
    pub kind: Kind,
    /// The calls written inside this argument. C leaves open when they run, relative to other arguments.
    pub nested_calls: Vec<Register>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    DivideUnsigned,
    RemainderUnsigned,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    And,
    Or,
    Xor,
    Maximum,
    Minimum,
    /// Of the left operand.
    Absolute,
}

/// The other orderings are written by swapping the operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Predicate {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Below,
    BelowOrEqual,
}

#[derive(Clone, Debug)]
pub enum Terminator {
    Jump(BlockId),
    Branch {
        condition: Operand,
        yes: BlockId,
        no: BlockId,
    },
    Switch {
        value: Operand,
        cases: Vec<(i64, BlockId)>,
        default: BlockId,
    },
    /// Goes to any of these, as a computed `goto` does.
    Any(Vec<BlockId>),
    Return(Option<Operand>),
    Unreachable,
}

#[derive(Debug, Default)]
pub struct Global {
    pub name: String,
    pub constant: bool,
    pub external: bool,
    /// It can change, and another constant or global holds its address, which operands may not show.
    pub is_in_constant: bool,
    pub location: Location,
    /// `None` for a declaration.
    pub contents: Option<Contents>,
}

/// The first value of a global, as far as it is of interest.
#[derive(Debug, Default)]
pub struct Contents {
    pub size: i64,
    /// The bytes, when the whole global is an array of them.
    pub bytes: Option<Vec<u8>>,
    /// Offset, size and value of each integer or pointer, sorted by offset.
    pub cells: Vec<(i64, i64, Operand)>,
}

impl Program {
    /// The C string at a constant address.
    pub fn text_at(&self, address: Operand) -> Option<String> {
        let Operand::Global(global, offset) = address else { return None };
        let bytes = self.globals[global].contents.as_ref()?.bytes.as_ref()?;
        let text = std::ffi::CStr::from_bytes_until_nul(bytes.get(usize::try_from(offset).ok()?..)?);
        Some(text.ok()?.to_string_lossy().into_owned())
    }

    /// The cells of a global, if it is a constant table of functions.
    pub fn function_table(&self, id: GlobalId) -> &[(i64, i64, Operand)] {
        let global = &self.globals[id];
        let cells = global.contents.as_ref().filter(|_| global.constant).map_or(&[][..], |contents| &contents.cells);
        if cells.len() <= LARGEST_TABLE && cells.iter().any(|cell| cell.2.function().is_some()) { cells } else { &[] }
    }

    pub fn file_of(&self, location: Location) -> Option<&str> {
        (location.line > 0).then(|| self.files[location.file as usize].as_str())
    }
}

impl Contents {
    pub fn cell(&self, offset: i64, size: i64) -> Option<Operand> {
        if let (Some(bytes), 1) = (&self.bytes, size) {
            let byte = *bytes.get(usize::try_from(offset).ok()?)?;
            return Some(Operand::Integer(i64::from(byte as i8)));
        }
        let found = self.cells.binary_search_by_key(&offset, |cell| cell.0).ok()?;
        (self.cells[found].1 == size).then_some(self.cells[found].2)
    }
}

impl Declared {
    pub fn is_sexp(&self) -> bool {
        self.base == "SEXPREC" && self.pointers == 1
    }
}

impl Function {
    pub fn is_defined(&self) -> bool {
        !self.blocks.is_empty()
    }

    /// The parameters that the source lists, and R passes.
    pub fn visible_parameters(&self) -> &[Parameter] {
        &self.parameters[..self.parameters.len() - self.hidden_parameters]
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    /// The functions that it calls by name, in the order of the calls.
    pub fn callees(&self) -> impl Iterator<Item = FunctionId> {
        self.instructions().filter_map(|one| one.as_call()?.callee.function())
    }

    /// A search. The engine has an index, in `Flow`.
    pub fn instruction(&self, register: Register) -> Option<&Instruction> {
        self.blocks.iter().find_map(|block| {
            let found = block.instructions.binary_search_by_key(&register, |one| one.result).ok()?;
            Some(&block.instructions[found])
        })
    }

    pub fn variable(&self, register: Register) -> Option<&str> {
        let found = self.variables.binary_search_by_key(&register, |variable| variable.0).ok()?;
        Some(&self.variables[found].1)
    }
}

impl Block {
    /// The place of its first statement.
    pub fn start(&self) -> Location {
        self.instructions.iter().map(|one| one.location).find(|at| at.line > 0).unwrap_or(self.location)
    }

    /// Whether it does nothing but branch on, or hand on, a truth value that its predecessors chose.
    pub fn tests_own_phi(&self) -> bool {
        self.instructions.is_empty() && self.phis.iter().any(|phi| phi.kind == Kind::Integer(1))
    }

    pub fn successors(&self) -> Vec<BlockId> {
        let mut targets = match &self.terminator {
            Terminator::Jump(target) => vec![*target],
            Terminator::Branch { yes, no, .. } => vec![*yes, *no],
            Terminator::Switch { cases, default, .. } => cases.iter().map(|case| case.1).chain([*default]).collect(),
            Terminator::Any(targets) => targets.clone(),
            Terminator::Return(_) | Terminator::Unreachable => Vec::new(),
        };
        targets.extend(self.instructions.last().and_then(|last| last.as_call()?.unwind));
        targets.sort_unstable();
        targets.dedup();
        targets
    }
}

impl Phi {
    pub fn from(&self, block: BlockId) -> Operand {
        let found = self.incoming.binary_search_by_key(&block, |edge| edge.0);
        found.map_or(Operand::Unknown, |at| self.incoming[at].1)
    }
}

impl Terminator {
    pub fn operand(&self) -> Option<Operand> {
        match self {
            Self::Branch { condition: value, .. } | Self::Switch { value, .. } => Some(*value),
            Self::Return(value) => *value,
            _ => None,
        }
    }
}

impl Operand {
    pub fn register(self) -> Option<Register> {
        if let Self::Register(register) = self { Some(register) } else { None }
    }

    pub fn function(self) -> Option<FunctionId> {
        if let Self::Function(function) = self { Some(function) } else { None }
    }
}

impl Instruction {
    pub fn as_call(&self) -> Option<&Call> {
        if let Operation::Call(call) = &self.operation { Some(call) } else { None }
    }

    pub fn for_each_operand(&self, mut visit: impl FnMut(Operand)) {
        match &self.operation {
            Operation::Local { count: value, .. }
            | Operation::Load { address: value, .. }
            | Operation::Copy(value)
            | Operation::Truncate(value)
            | Operation::ZeroExtend { value, .. } => visit(*value),
            Operation::Store { address: left, value: right, .. }
            | Operation::Arithmetic { left, right, .. }
            | Operation::Compare { left, right, .. } => [*left, *right].into_iter().for_each(visit),
            Operation::Offset { base, indices, .. } => {
                visit(*base);
                indices.iter().for_each(|index| visit(index.0));
            }
            Operation::Select { condition, yes, no } => [*condition, *yes, *no].into_iter().for_each(visit),
            Operation::Call(call) => {
                visit(call.callee);
                call.arguments.iter().for_each(|argument| visit(argument.value));
            }
            Operation::Pure { operands, .. } | Operation::Opaque(operands) => {
                operands.iter().copied().for_each(visit);
            }
        }
    }
}
