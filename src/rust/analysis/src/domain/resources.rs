//! What a path has acquired, and must release.

use super::{Generator, ObjectId};
use crate::program::Location;

/// Tells a block of memory, or a file, from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Acquisition {
    /// The call that gave it to the function that holds it.
    pub received: Location,
    /// The call of the allocator, which may be inside a helper.
    pub made: Location,
    pub is_file: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Resource {
    pub acquired: Acquisition,
    pub object: ObjectId,
    /// How many helpers, interpreted in place, have yet to hand it to their callers.
    pub depth: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Resources {
    pub(super) held: Vec<Resource>,
    /// What every path has acquired, and then released or given away.
    pub(super) settled: Vec<Acquisition>,
    /// The parameters that every path has released, unless they are null.
    pub released_parameters: Vec<usize>,
    pub generator: Generator,
    /// The statement that has begun to leave a scope, until its cleanup is over.
    pub leaving: Option<Location>,
}

impl Resources {
    pub fn acquire(&mut self, resource: Resource) {
        self.held.push(resource);
    }

    /// It is released, or someone else may now release it.
    pub fn settle(&mut self, object: ObjectId) -> Option<Acquisition> {
        let acquired = self.of(object)?.acquired;
        self.held.retain(|held| held.object != object);
        self.settled.extend((!self.settled.contains(&acquired)).then_some(acquired));
        Some(acquired)
    }

    /// Changes what is held, and drops that for which `keep` is false.
    pub fn revise(&mut self, keep: impl FnMut(&mut Resource) -> bool) {
        self.held.retain_mut(keep);
    }

    pub fn of(&self, object: ObjectId) -> Option<&Resource> {
        self.held().find(|held| held.object == object)
    }

    pub fn holds(&self, object: ObjectId) -> bool {
        self.of(object).is_some()
    }

    pub fn held(&self) -> impl Iterator<Item = &Resource> {
        self.held.iter()
    }

    pub fn has_acquired(&self, acquired: Acquisition) -> bool {
        self.settled.contains(&acquired) || self.held().any(|held| held.acquired == acquired)
    }
}
