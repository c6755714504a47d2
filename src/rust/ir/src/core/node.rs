//! A module or a value, as a place in the tree of module, function, block and instruction.

use std::borrow::Cow;

use crate::core::value::{Argument, Block, Function, Instruction, class};
use crate::llvm_sys::LLVMTypeKind;
use crate::llvm_sys::core::*;
use crate::{Module, Value};

#[derive(Clone, Copy)]
pub enum Node<'m> {
    Module(&'m Module),
    Value(Value<'m>),
}

impl<'m> Node<'m> {
    /// The module itself, or the module that the value belongs to.
    pub fn module(self) -> &'m Module {
        match self {
            Node::Module(module) => module,
            Node::Value(value) => value.module(),
        }
    }

    pub fn cast<K: crate::core::value::Class>(self) -> Option<Value<'m, K>> {
        match self {
            Node::Module(_) => None,
            Node::Value(value) => value.cast(),
        }
    }

    pub fn name(self) -> Cow<'m, str> {
        match self {
            Node::Module(module) => module.name(),
            Node::Value(value) => value.name(),
        }
    }

    pub fn text(self) -> String {
        match self {
            Node::Module(module) => module.text(),
            Node::Value(value) => value.text(),
        }
    }

    /// What directly encloses it. Modules and plain constants have no parent.
    pub fn parent(self) -> Option<Self> {
        if self.cast::<class::GlobalValue>().is_some() {
            return Some(Node::Module(self.module()));
        }
        let block = self.cast().and_then(Instruction::block).map(Value::any);
        let function = self.cast().and_then(Block::function).or(self.cast().map(Argument::function));
        block.or(function.map(Value::any)).map(Node::Value)
    }

    /// The nearest value of class `K` that it is, or is inside.
    pub fn enclosing<K: crate::core::value::Class>(self) -> Option<Value<'m, K>> {
        std::iter::successors(Some(self), |node| node.parent()).find_map(Self::cast)
    }

    /// What it holds when seen as a list: symbols, parameters, instructions or operands.
    pub fn elements(self) -> Box<dyn Iterator<Item = Value<'m>> + 'm> {
        let Node::Value(value) = self else {
            return Box::new(self.module().symbols().map(Value::any));
        };
        if let Some(block) = value.cast::<class::Block>() {
            Box::new(block.instructions().map(Value::any))
        } else if let Some(function) = value.cast::<class::Function>() {
            Box::new(function.parameters().map(Value::any))
        } else {
            Box::new(value.operands())
        }
    }

    /// The element called `name`. Inside a function, `%x` means `x`, and `%3` the value printed so.
    pub fn element_named(self, name: &str) -> Option<Value<'m>> {
        if let Node::Module(module) = self {
            return module.symbol(name).map(Value::any);
        }
        let bare = name.strip_prefix('%').unwrap_or(name);
        let named = self.elements().find(|element| !bare.is_empty() && element.name() == bare);
        named.or_else(|| {
            let number = name.strip_prefix('%')?.parse().ok()?;
            let numbered = numbered_values(self.enclosing()?).nth(number)?;
            self.elements().find(|&element| element == numbered)
        })
    }

    /// The blocks of a module or function, or a block alone. `None` for anything else.
    pub fn blocks(self) -> Option<Vec<Block<'m>>> {
        if let Node::Module(module) = self {
            return Some(module.functions().flat_map(Function::blocks).collect());
        }
        let of_function = self.cast().map(|function: Function| function.blocks().collect());
        of_function.or_else(|| Some(vec![self.cast()?]))
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Node::Module(a), Node::Module(b)) => std::ptr::eq(*a, *b),
            (Node::Value(a), Node::Value(b)) => a == b,
            _ => false,
        }
    }
}

/// The values that textual IR calls `%0`, `%1` and so on.
fn numbered_values(function: Function<'_>) -> impl Iterator<Item = Value<'_>> {
    // SAFETY: every value has a type.
    let is_void = |value: Value| unsafe { LLVMGetTypeKind(LLVMTypeOf(value.raw())) == LLVMTypeKind::LLVMVoidTypeKind };
    let body =
        function.blocks().flat_map(|block| std::iter::once(block.any()).chain(block.instructions().map(Value::any)));
    let values = function.parameters().map(Value::any).chain(body);
    values.filter(move |&value| value.name().is_empty() && !is_void(value))
}
