//! R's random number generator, whose state C code must load from `.Random.seed` and save there again.

use super::Lattice;
use crate::program::Location;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Generator {
    pub phase: Phase,
    /// A draw that some path has made since the state was last loaded or saved.
    pub unsaved_draw: Option<Location>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    /// The function has neither loaded nor saved the state.
    #[default]
    Given,
    Loaded,
    Saved,
    /// A guard has loaded it, and will save it.
    Guarded,
    Unknown,
}

/// What is right or wrong according to the state of the generator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GeneratorUse {
    Draw,
    Load,
    /// R code of the user's choice runs, and loads the state if it draws.
    Evaluate,
}

impl Generator {
    pub fn in_phase(phase: Phase) -> Self {
        Self { phase, unsaved_draw: None }
    }

    pub fn drawn_at(draw: Location) -> Self {
        Self { phase: Phase::Given, unsaved_draw: Some(draw) }
    }

    /// The state after a call that would leave `Phase::Given` as `callee`.
    pub fn then(self, callee: Self) -> Self {
        match (self.phase, callee.phase) {
            (Phase::Guarded, _) | (Phase::Unknown, Phase::Given) => self,
            // Saving leaves the state loaded.
            (Phase::Saved, Phase::Given) if callee.unsaved_draw.is_some() => Self { phase: Phase::Loaded, ..callee },
            (_, Phase::Given) => Self { unsaved_draw: self.unsaved_draw.or(callee.unsaved_draw), ..self },
            _ => callee,
        }
    }
}

impl Lattice for Generator {
    fn join(&self, other: &Self) -> Self {
        match self.phase == other.phase {
            true => Self { unsaved_draw: self.unsaved_draw.into_iter().chain(other.unsaved_draw).min(), ..*self },
            false => Self::in_phase(Phase::Unknown),
        }
    }

    fn within(&self, other: &Self) -> bool {
        self.join(other) == *other
    }
}
