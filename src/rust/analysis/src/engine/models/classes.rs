//! Objects of a class, and tests of one.

use super::class_names::{is_basic, types_by_spelling};
use crate::access::{Access, Aspect};
use crate::domain::{Key, Linear, Object, ObjectId, Origin, Pointer, Range, Rooting, State};
use crate::engine::Interpreter;
use crate::summary::Part;
use crate::types::{NIL, TypeSet};

impl Interpreter<'_> {
    /// The type is that of the class's prototype, which the package's R code gives.
    pub(super) fn new_object(&mut self, state: &mut State, definition: ObjectId, origin: Origin) -> ObjectId {
        let context = self.context;
        let named = state.object(definition).text().and_then(|name| context.classes.get(&**name).copied());
        let types = named.or_else(|| types_by_spelling(context, &self.callers, self.site)).unwrap_or(TypeSet::OBJECT);
        let mut object = Object { rooting: Rooting::Unrooted, ..Object::new(self.kind_among(types), origin) };
        if let Some(name) = state.object(definition).text().filter(|name| !is_basic(name)).cloned() {
            let class = self.strings(state, Some(vec![name]), origin);
            state.object_mut(class).all_attributes = false;
            object.set_slot(Key::attribute("class"), class.into());
        }
        state.add(object)
    }

    pub(super) fn inherits(&mut self, state: &State, id: ObjectId, name: &Pointer) -> Option<Linear> {
        let name = self.text(state, name)?;
        if let Some(path) = self.unchanged_input(state, id) {
            let class = path.then(Access::Attribute("class".into())).then(Access::Field(name));
            let has_class = self.ledger.symbols.input(&class, Aspect::Number);
            return Some(self.lies_in(state, &has_class, Range::point(0).complement()));
        }
        // An S4 object also inherits from classes that only R code knows, so all attributes must be known.
        let part = Part::of(&self.ledger.symbols, state, &id.into());
        let class =
            part.shape().filter(|shape| shape.all_attributes || shape.types() == TypeSet::of(&[NIL]))?.class()?;
        Some(i64::from(class.contains(&name)).into())
    }
}
