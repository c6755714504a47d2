//! Tests of an object's class. Two tests of the same class have the same answer.

use crate::access::{Access, AccessPath, Aspect, Name};
use crate::domain::{Definition, Key, Linear, ObjectId, OriginKind, Range, State};
use crate::engine::Interpreter;
use crate::engine::instruction::INHERITANCE;
use crate::summary::Part;
use crate::types::{NIL, TypeSet};

impl Interpreter<'_> {
    pub(in crate::engine) fn has_class(&mut self, state: &mut State, id: ObjectId, name: &Name) -> Linear {
        if let Some(known) = self.known_class_test(state, id, name) {
            return known;
        }
        let class = self.child(state, id, Key::attribute("class"), false, self.origin(OriginKind::Load));
        let address = self.address(state, class);
        self.inheritance(address, name)
    }

    pub(in crate::engine) fn known_class_test(&mut self, state: &State, id: ObjectId, name: &Name) -> Option<Linear> {
        if let Some(path) = self.unchanged_input(state, id) {
            let class = path.then(Access::Attribute("class".into())).then(Access::Field(name.clone()));
            let has_class = self.ledger.symbols.input(&class, Aspect::Number);
            return Some(self.lies_in(state, &has_class, Range::point(0).complement()));
        }
        // An S4 object also inherits from classes that only R code knows, so all attributes must be known.
        let is_known = state.object(id).all_attributes || self.types(state, id) == TypeSet::of(&[NIL]);
        let part = is_known.then(|| Part::of(&self.ledger.symbols, state, &id.into()));
        if let Some(class) = part.and_then(|part| part.shape()?.class()) {
            return Some(i64::from(class.contains(name)).into());
        }
        let class = state.object(id).slot(&Key::attribute("class"))?.object()?;
        Some(self.inheritance(state.object(class).address.clone()?, name))
    }

    /// The answer stays the same for as long as the attribute, at `address`, does.
    fn inheritance(&mut self, address: Linear, name: &Name) -> Linear {
        let operands = [address].into_iter().chain(name.bytes().map(|byte| i64::from(byte).into()));
        self.ledger.symbols.define(Definition::Function(INHERITANCE, operands.collect()), Range::boolean())
    }
}

/// The class for which an input stands as a test of a parameter.
pub(in crate::engine) fn tested_class(path: &AccessPath) -> Option<&Name> {
    if let [Access::Attribute(_), Access::Field(name)] = &path.steps[..] { Some(name) } else { None }
}
