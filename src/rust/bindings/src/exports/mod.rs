//! The functions that R calls, in one file for each topic of `R/`.
//!
//! A file ends in an `export!` list, and has a `mod` line and a `use` line here.

pub mod analysis;
pub mod attributes;
pub mod blind_spots;
pub mod builder;
pub mod constants;
pub mod control_flow;
pub mod data_frame;
pub mod data_layout;
pub mod debug_info;
pub mod documents;
pub mod dominators;
pub mod evaluator;
pub mod findings;
pub mod graph;
pub mod instruction;
pub mod jit;
pub mod link;
pub mod loops;
pub mod metadata;
pub mod module;
pub mod must_execute;
pub mod optimize;
pub mod package;
pub mod read;
pub mod scops;
pub mod signatures;
pub mod stack;
pub mod subsetting;
pub mod target;
pub mod types;
pub mod value;

extendr_api::extendr_module! {
    mod Rllvm;
    use analysis;
    use attributes;
    use blind_spots;
    use builder;
    use constants;
    use control_flow;
    use data_frame;
    use data_layout;
    use debug_info;
    use documents;
    use dominators;
    use evaluator;
    use findings;
    use graph;
    use instruction;
    use jit;
    use link;
    use loops;
    use metadata;
    use module;
    use must_execute;
    use optimize;
    use read;
    use scops;
    use signatures;
    use stack;
    use subsetting;
    use target;
    use types;
    use value;
}
