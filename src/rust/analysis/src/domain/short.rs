//! A list that never changes and seldom has more than two items.
//!
//! States are copied and compared all the time, and are mostly made of these. A `SmallVec` does both an item at a time,
//! or with a call of `memcpy()`.

use smallvec::SmallVec;
use std::cmp::Ordering;
use std::rc::Rc;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Short<T>(Items<T>);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Items<T> {
    /// Unused places hold the default, so that equal lists are equal throughout.
    Few(u8, [T; 2]),
    Many(Rc<[T]>),
}

impl<T: Copy + Default> Short<T> {
    #[inline]
    pub fn one(item: T) -> Self {
        Self(Items::Few(1, [item, T::default()]))
    }

    #[inline]
    pub fn first_or_default(&self) -> T {
        match &self.0 {
            Items::Few(_, items) => items[0],
            Items::Many(items) => items[0],
        }
    }
}

impl<T: Copy + Default> Default for Short<T> {
    #[inline]
    fn default() -> Self {
        Self(Items::Few(0, Default::default()))
    }
}

impl<T: Copy + Default> From<&[T]> for Short<T> {
    #[inline]
    fn from(items: &[T]) -> Self {
        match *items {
            [] => Self::default(),
            [only] => Self::one(only),
            [first, second] => Self(Items::Few(2, [first, second])),
            _ => Self(Items::Many(items.into())),
        }
    }
}

impl<T: Copy + Default> FromIterator<T> for Short<T> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut items = items.into_iter();
        let Some(first) = items.next() else { return Self::default() };
        let Some(second) = items.next() else { return Self::one(first) };
        let Some(third) = items.next() else { return Self(Items::Few(2, [first, second])) };
        let all: SmallVec<[T; 16]> = [first, second, third].into_iter().chain(items).collect();
        Self::from(&all[..])
    }
}

impl<T> std::ops::Deref for Short<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match &self.0 {
            Items::Few(length, items) => &items[..usize::from(*length).min(2)],
            Items::Many(items) => items,
        }
    }
}

impl<'a, T> IntoIterator for &'a Short<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: Ord> Ord for Short<T> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Items::Few(1.., [a, _]), Items::Few(1.., [b, _])) if a != b => a.cmp(b),
            _ => self[..].cmp(&other[..]),
        }
    }
}

impl<T: Ord> PartialOrd for Short<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: std::fmt::Debug> std::fmt::Debug for Short<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self[..].fmt(out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_compare_as_their_items_do_however_they_were_made() {
        let lists: [&[i32]; 7] = [&[], &[-1], &[0], &[0, -1], &[0, 0], &[0, 0, 0], &[1]];
        for a in lists {
            let collected: Short<i32> = a.iter().copied().collect();
            assert_eq!(&collected[..], a);
            for b in lists {
                assert_eq!((collected == b.into(), collected.cmp(&b.into())), (a == b, a.cmp(b)));
            }
        }
    }
}
