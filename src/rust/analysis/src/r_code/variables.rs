//! The local variables at one point of an R function.

use super::value::Value;
use crate::package::Freshness;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// A variable that is not listed may be anything. The default is a point that is never reached.
#[derive(Clone, Default, PartialEq)]
pub struct Variables<'a>(Option<Rc<FxHashMap<&'a str, Value<'a>>>>);

impl<'a> Variables<'a> {
    pub fn unknown() -> Self {
        Self(Some(Rc::default()))
    }

    pub fn is_reached(&self) -> bool {
        self.0.is_some()
    }

    pub fn get(&self, name: &str) -> Option<&Value<'a>> {
        self.0.as_ref()?.get(name)
    }

    pub fn set(&mut self, name: &'a str, value: Value<'a>) {
        match &mut self.0 {
            Some(known) if !value.types.is_empty() => {
                Rc::make_mut(known).insert(name, Value { holders: Vec::new(), is_constant: false, ..value });
            }
            _ => self.0 = None,
        }
    }

    pub fn forget(&mut self, name: &str) {
        if let Some(known) = self.0.as_mut().filter(|known| known.contains_key(name)) {
            Rc::make_mut(known).remove(name);
        }
    }

    pub fn forget_all(&mut self) {
        self.0 = self.0.as_ref().map(|_| Rc::default());
    }

    pub fn limit(&mut self, name: &'a str, freshness: Freshness) {
        if let Some(value) = self.get(name).filter(|value| value.freshness > freshness) {
            self.set(name, value.clone().at_most(freshness));
        }
    }

    pub fn join(&mut self, other: &Self) {
        match (&mut self.0, &other.0) {
            (Some(own), Some(others)) if !Rc::ptr_eq(own, others) => {
                let both = own.iter().filter_map(|(name, value)| Some((*name, value.clone().join(others.get(name)?))));
                *own = Rc::new(both.collect());
            }
            (None, _) => self.clone_from(other),
            _ => {}
        }
    }
}
