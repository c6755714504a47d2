//! R's C API as data, and the abstract interpreter that reads programs with it.

#![forbid(unsafe_code)]

pub mod api;
mod domain;
mod effects;
mod fault;
mod formats;
mod graph;
mod interpret;
mod path;
pub mod program;
pub mod report;
mod shape;
pub mod source;
mod stop;
pub mod types;
mod world;
mod wrappers;

use api::Api;
use program::Program;

/// What has been learnt of one program. Each report is a view of this.
pub struct Analysis {
    program: Program,
    effects: Vec<effects::Effects>,
    summaries: Vec<interpret::Summary>,
    registered: Vec<report::Entry>,
}

impl Analysis {
    /// `None` if `keep_going`, which is asked every few milliseconds, says to stop.
    pub fn new(mut program: Program, api: &Api, keep_going: &dyn Fn() -> bool) -> Option<Self> {
        let api = &wrappers::unwrap(&mut program, api);
        formats::set_aside_counting_calls(&mut program, api);
        let stop = stop::Stop::new(keep_going);
        let world = world::World::new(&program, api, &stop)?;
        let registered = report::registered(&program, &world.rows);
        let (effects, summaries) = (world.effects, world.summaries);
        Some(Self { program, effects, summaries, registered })
    }
}
