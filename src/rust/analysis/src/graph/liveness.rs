//! Which registers still matter at each point, so that states hold nothing else.

use crate::program::{BlockId, Function, Operand, Register};
use smallvec::SmallVec;

#[derive(Debug)]
pub struct Liveness {
    /// For each block, the sorted registers that are live once its phis are assigned.
    on_entry: Vec<Vec<Register>>,
    /// For each instruction, the registers that are dead after it.
    dying: Vec<SmallVec<[Register; 2]>>,
}

impl Liveness {
    pub fn new(function: &Function, predecessors: &[Vec<BlockId>]) -> Self {
        let mut home = vec![None; function.register_count];
        let mut is_phi = vec![false; function.register_count];
        let mut users: Vec<Vec<BlockId>> = vec![Vec::new(); function.register_count];
        // A phi uses its operand at the end of the block that it comes from.
        let mut used_at_end: Vec<Vec<Register>> = vec![Vec::new(); function.blocks.len()];
        for (id, block) in function.blocks.iter().enumerate() {
            for phi in &block.phis {
                (home[phi.result as usize], is_phi[phi.result as usize]) = (Some(id), true);
                phi.incoming.iter().for_each(|(from, value)| used_at_end[*from].extend(value.register()));
            }
            block.omitted.iter().for_each(|register| home[*register as usize] = Some(id));
            used_at_end[id].extend(block.terminator.operand().and_then(Operand::register));
            for instruction in &block.instructions {
                home[instruction.result as usize] = Some(id);
                instruction.for_each_operand(|operand| {
                    operand.register().into_iter().for_each(|used| users[used as usize].push(id))
                });
            }
        }
        for (id, registers) in used_at_end.iter().enumerate() {
            registers.iter().for_each(|register| users[*register as usize].push(id));
        }

        let mut on_entry: Vec<Vec<Register>> = vec![Vec::new(); function.blocks.len()];
        for (register, mut waiting) in (0..).zip(users) {
            while let Some(block) = waiting.pop() {
                let is_home = home[register as usize] == Some(block);
                if on_entry[block].last() != Some(&register) && (!is_home || is_phi[register as usize]) {
                    on_entry[block].push(register);
                    waiting.extend(predecessors[block].iter().filter(|_| !is_home));
                }
            }
        }

        let mut dying = vec![SmallVec::new(); function.register_count];
        let mut live_in = vec![usize::MAX; function.register_count];
        for (id, block) in function.blocks.iter().enumerate() {
            let successors = block.successors();
            let later = successors.iter().flat_map(|next| &on_entry[*next]);
            later.chain(&used_at_end[id]).for_each(|register| live_in[*register as usize] = id);
            for instruction in block.instructions.iter().rev() {
                let mut note = |register: Register| {
                    if std::mem::replace(&mut live_in[register as usize], id) != id {
                        dying[instruction.result as usize].push(register);
                    }
                };
                note(instruction.result);
                instruction.for_each_operand(|operand| operand.register().into_iter().for_each(&mut note));
            }
        }
        Self { on_entry, dying }
    }

    /// Sorted.
    pub fn on_entry(&self, block: BlockId) -> &[Register] {
        &self.on_entry[block]
    }

    pub fn is_live(&self, block: BlockId, register: Register) -> bool {
        self.on_entry[block].binary_search(&register).is_ok()
    }

    pub fn dying_after(&self, instruction: Register) -> &[Register] {
        &self.dying[instruction as usize]
    }
}
