//! Lists that states share until one of them makes a change.

use std::rc::Rc;

pub(super) const SPARE: usize = 8;

/// `Rc::make_mut()`, except that a copy can grow a little without being copied again.
#[inline]
pub(super) fn with_room<T: Clone>(list: &mut Rc<Vec<T>>) -> &mut Vec<T> {
    if Rc::strong_count(list) > 1 {
        *list = Rc::new(roomy(list.len(), list.iter().cloned()));
    }
    Rc::make_mut(list)
}

/// A list of at most `most` items, with room for a few more.
pub(super) fn roomy<T>(most: usize, items: impl Iterator<Item = T>) -> Vec<T> {
    let mut list = Vec::with_capacity(most + SPARE);
    list.extend(items);
    list
}
