//! How many bytes of call frame are open at the edges of each machine block. A frame may open in one block and close
//! in another, as around the loop that copies a large argument.

use super::{CallFrame, MachineBlock};

/// The size of the open call frame. A call without stack arguments opens one of 0 bytes.
type Open = Option<i64>;

#[derive(Clone, Copy, Debug, Default)]
pub struct Adjustment {
    pub reachable: bool,
    pub entry: Open,
    pub exit: Open,
}

#[derive(Debug)]
pub struct Problem {
    pub block: usize,
    /// "unpaired" or "conflicting".
    pub kind: &'static str,
    pub message: String,
}

fn describe(open: Open) -> String {
    open.map_or("no call frame".into(), |bytes| format!("a call frame of {bytes} bytes"))
}

/// The state on leaving `block`.
fn pass_through(block: &MachineBlock, mut open: Open, mut unpaired: impl FnMut(String)) -> Open {
    for &step in &block.call_frames {
        let (verb, bytes, before, after) = match step {
            CallFrame::Open(bytes) => ("opens", bytes, None, Some(open.unwrap_or(0) + bytes)),
            CallFrame::Close(bytes) => ("closes", bytes, Some(bytes), open.map(|o| o - bytes).filter(|&o| o > 0)),
        };
        if open != before {
            unpaired(format!("{verb} {} with {} open", describe(Some(bytes)), describe(open)));
        }
        open = after;
    }
    if block.returns && open.is_some() {
        unpaired(format!("returns with {} open", describe(open)));
    }
    open
}

/// Depth first from the entry: a block starts from the exit of the block that led to it, an unreachable one from zero.
pub fn adjustments(blocks: &[MachineBlock]) -> (Vec<Adjustment>, Vec<Problem>) {
    let mut states = vec![Adjustment::default(); blocks.len()];
    let mut problems = Vec::new();
    let visit = |block: usize, reachable, entry, problems: &mut Vec<Problem>| {
        let unpaired = |message| problems.push(Problem { block, kind: "unpaired", message });
        Adjustment { reachable, entry, exit: pass_through(&blocks[block], entry, unpaired) }
    };

    let mut pending = Vec::from_iter(blocks.first().map(|_| (0, None)));
    while let Some((block, entry)) = pending.pop() {
        let state = &mut states[block];
        if !state.reachable {
            *state = visit(block, true, entry, &mut problems);
            pending.extend(blocks[block].successors.iter().rev().map(|&next| (next, state.exit)));
        } else if state.entry != entry {
            let message = format!("is entered both with {} and with {} open", describe(state.entry), describe(entry));
            problems.push(Problem { block, kind: "conflicting", message });
        }
    }
    for (block, state) in states.iter_mut().enumerate().filter(|(_, state)| !state.reachable) {
        *state = visit(block, false, None, &mut problems);
    }
    (states, problems)
}

#[cfg(test)]
mod tests {
    use super::CallFrame::{Close, Open};
    use super::*;

    fn block(call_frames: &[CallFrame], successors: &[usize]) -> MachineBlock {
        let (call_frames, successors) = (call_frames.to_vec(), successors.to_vec());
        MachineBlock { returns: successors.is_empty(), call_frames, successors, ..MachineBlock::default() }
    }

    fn problems(blocks: &[MachineBlock]) -> Vec<(usize, &'static str)> {
        adjustments(blocks).1.iter().map(|problem| (problem.block, problem.kind)).collect()
    }

    #[test]
    fn a_frame_follows_edges_and_skips_unreachable_blocks() {
        let blocks = [block(&[Open(8)], &[3]), block(&[], &[2]), block(&[Close(8)], &[]), block(&[], &[3, 2])];
        let states: Vec<_> = adjustments(&blocks).0.iter().map(|s| (s.reachable, s.entry, s.exit)).collect();
        assert_eq!(
            states,
            [(true, None, Some(8)), (false, None, None), (true, Some(8), None), (true, Some(8), Some(8))]
        );
        assert_eq!(problems(&blocks), []);
    }

    #[test]
    fn unpaired_frames_are_reported() {
        for steps in [&[Open(0)][..], &[Close(0)], &[Open(4), Close(8)], &[Open(4), Open(4), Close(8)]] {
            assert_eq!(problems(&[block(steps, &[])]), [(0, "unpaired")], "{steps:?}");
        }
    }

    #[test]
    fn predecessors_must_agree() {
        let blocks = [block(&[], &[1, 2]), block(&[Open(8)], &[2]), block(&[Close(8)], &[])];
        assert_eq!(problems(&blocks), [(2, "conflicting")]);
    }
}
