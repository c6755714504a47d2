//! What a path has acquired, and must release.

use super::ObjectId;
use crate::program::Location;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Resource {
    pub acquired: Location,
    pub object: ObjectId,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Resources(Vec<Resource>);

impl Resources {
    pub fn acquire(&mut self, acquired: Location, object: ObjectId) {
        self.0.push(Resource { acquired, object });
    }

    /// It is released, or someone else may now release it.
    pub fn forget(&mut self, object: ObjectId) {
        self.0.retain(|held| held.object != object);
    }

    pub fn holds(&self, object: ObjectId) -> bool {
        self.0.iter().any(|held| held.object == object)
    }

    pub fn held(&self) -> impl Iterator<Item = &Resource> {
        self.0.iter()
    }
}

impl FromIterator<Resource> for Resources {
    fn from_iter<I: IntoIterator<Item = Resource>>(held: I) -> Self {
        Self(held.into_iter().collect())
    }
}
