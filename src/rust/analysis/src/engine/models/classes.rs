//! Objects of a class.

use super::class_names::{is_basic, types_by_spelling};
use crate::domain::{Key, Object, ObjectId, Origin, Rooting, State};
use crate::engine::Interpreter;
use crate::types::TypeSet;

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
}
