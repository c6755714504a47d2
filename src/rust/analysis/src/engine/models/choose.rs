//! Runs the model that a row names.

use crate::api::{Model, Writes};
use crate::domain::{Label, Origin, Range, State, Value};
use crate::engine::Interpreter;
use crate::engine::arguments::{Arguments, number_at, object_at, pointer_at};
use crate::program::Kind;
use crate::types::TypeSet;

impl Interpreter<'_> {
    /// `None` leaves the call to the rest of its row. `Some(None)` leaves only the result to it.
    pub(in crate::engine) fn apply_model(
        &mut self,
        state: &mut State,
        model: Model,
        arguments: &Arguments,
        origin: Origin,
    ) -> Option<Option<Value>> {
        let (first, number) = (object_at(arguments, 0), |position| number_at(arguments, position));
        match model {
            Model::Protect => self.protect(state, first?),
            Model::Unprotect => self.unprotect(state, number(0)?),
            Model::UnprotectPointer => self.unprotect_pointer(state, first?),
            Model::Reprotect => self.reprotect(state, first?, number(1)?),
            Model::ProtectWithIndex => {
                let position = state.depth.clone();
                self.protect(state, first?);
                self.store(state, pointer_at(arguments, 1)?, Some(position.into()), Kind::Integer(32), 4);
            }
            Model::Coerce => return Some(Some(self.coerce(state, first?, number(1)?, origin).into())),
            Model::Resize => return Some(Some(self.resize(state, first?, number(1)?, origin).into())),
            Model::Named => return Some(Some(self.named(state, number(0)?, pointer_at(arguments, 1)?, origin).into())),
            Model::ClassDefinition => {
                let name = self.text(state, pointer_at(arguments, 0)?)?;
                let definition = self.add_unknown(state, TypeSet::OBJECT, origin.kind);
                state.object_mut(definition).label = Label::Text(name);
                return Some(Some(definition.into()));
            }
            Model::NewObject => return Some(Some(self.new_object(state, first?, origin).into())),
            Model::SetType => self.reshape(state, first?, number(1)?, Writes::TYPE),
            Model::SetLength => self.reshape(state, first?, number(1)?, Writes::LENGTH),
            Model::ResizeInPlace => self.reshape(state, first?, number(1)?, Writes::LENGTH | Writes::CONTENTS),
            Model::ReferenceCheck => {
                let id = first?;
                self.record(state, id, |usage| usage.sharing_tested = true);
                state.may_aliases(id).into_iter().chain([id]).for_each(|id| state.object_mut(id).sharing_tested = true);
            }
            Model::CopyMemory => {
                self.copy_memory(state, pointer_at(arguments, 0)?, pointer_at(arguments, 1)?, number(2)?)
            }
            Model::SetMemory => self.clear_memory(state, pointer_at(arguments, 0)?, number(2)?),
            Model::CompareText => {
                return self.compare_text(
                    state,
                    [pointer_at(arguments, 0)?, pointer_at(arguments, 1)?],
                    arguments.len(),
                );
            }
            Model::Inherits => {
                let name = self.text(state, pointer_at(arguments, 1)?)?;
                return Some(Some(self.has_class(state, first?, &name).into()));
            }
            Model::Wrapper(model) => return self.apply_wrapper(state, model, arguments, origin),
            Model::FindClass => {
                let count = self.count_of_texts(state, pointer_at(arguments, 1)?)?;
                return Some(Some(self.ledger.symbols.unknown(Range::between(-1, count - 1)).into()));
            }
            Model::AsText | Model::SetAttributes | Model::Register | Model::Evaluate | Model::TryEvaluate => {
                return None;
            }
        }
        Some(None)
    }
}
