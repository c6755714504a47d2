//! LLVM's own analyses. All of them need a valid module.

pub mod call_graph;
pub mod dominators;
pub mod evaluator;
pub mod flow_graph;
pub mod loops;
pub mod must_execute;
pub mod scops;
pub mod stack;
