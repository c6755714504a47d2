//! A package's own copy of a BLAS, LAPACK or LINPACK routine. The loader may prefer the system's, so either may run.

use super::footprint::Footprint;
use super::pointer::{Node, NodeId, Pointer};
use crate::api::Api;
use crate::program::{Function, Kind};

/// A write stays sure only if both copies make it.
pub fn with_system_copy(mut own: Footprint, function: &Function, api: &Api) -> Footprint {
    let is_replaceable = function.external && function.name.ends_with('_');
    let Some(row) = api.row(&function.name).filter(|_| is_replaceable) else { return own };
    for position in (0..function.parameters.len()).filter(|at| function.parameters[*at].kind == Kind::Pointer) {
        let node = Node::Parameter(position);
        let mut is_written = false;
        for place in own.writes.iter_mut().filter(|place| own.nodes[place.node as usize] == node) {
            place.sure &= row.writes(position);
            is_written = true;
        }
        if row.writes(position) && !is_written {
            own.writes.push(Pointer { sure: false, ..Pointer::to(own.nodes.len() as NodeId) });
            own.nodes.push(node);
        }
    }
    own
}
