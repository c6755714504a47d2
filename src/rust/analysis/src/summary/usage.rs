//! What a function does with one of its inputs.

use super::Condition;
use crate::access::Name;
use crate::api::Writes;
use crate::domain::Origin;
use crate::program::Register;
use crate::types::TypeSet;
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Usage {
    /// The variable in which the function keeps it, or what it reads from it.
    pub variable: Option<Register>,
    /// The types with which the function can return.
    pub accepts: Option<TypeSet>,
    pub used_as: TypeSet,
    /// The types that it is tested for.
    pub tested: TypeSet,
    pub least_length: i64,
    pub fields: Vec<Name>,
    pub slots: Vec<Name>,
    pub writes: Writes,
    /// Some write is not doubtful.
    pub is_surely_written: bool,
    /// What holds at every write.
    pub written_when: Condition,
    /// Some write has no reference check before it.
    pub is_written_unasked: bool,
    /// Some path asks whether it is shared.
    pub sharing_tested: bool,
    /// Some path makes a copy of it.
    pub is_copied: bool,
    pub protected: bool,
    /// It may be given to `free()`.
    pub freed: bool,
    pub used_after_collection: bool,
    /// The calls that test or demand its type.
    pub evidence: BTreeSet<Origin>,
}

impl Usage {
    pub fn note_write(&mut self, writes: Writes, is_knowing: bool, when: &Condition) {
        if self.writes.is_empty() {
            self.written_when.clone_from(when);
        } else {
            self.written_when.weaken(when);
        }
        let is_sure = !writes.is_empty() && !writes.contains(Writes::DOUBTFUL);
        self.writes |= writes - Writes::DOUBTFUL;
        self.is_surely_written |= is_sure;
        self.is_written_unasked |= !is_knowing && is_sure;
    }

    /// Its writes, as one.
    pub fn as_write(&self) -> Writes {
        if self.is_surely_written { self.writes } else { self.writes | Writes::DOUBTFUL }
    }
}

pub fn add_name(names: &mut Vec<Name>, name: &Name) {
    if !names.contains(name) {
        names.push(name.clone());
    }
}
