//! `%n` makes `printf` and its kin write through an argument, which their rows say that they only read.

use crate::api::{Api, Role};
use crate::program::{Call, Function, Operand, Operation, Program};

/// Sends each call whose format has `%n` to a twin of its callee that has no row.
pub fn set_aside_counting_calls(program: &mut Program, api: &Api) {
    for id in 0..program.functions.len() {
        let calls = program.functions[id].instructions().filter_map(|one| Some((one.result, one.as_call()?)));
        let counting: Vec<_> = calls.filter(|(_, call)| counts(program, api, call)).map(|call| call.0).collect();
        let mut blocks = std::mem::take(&mut program.functions[id].blocks);
        for instruction in blocks.iter_mut().flat_map(|block| &mut block.instructions) {
            if let Operation::Call(Call { callee: Operand::Function(callee), .. }) = &mut instruction.operation
                && counting.contains(&instruction.result)
            {
                let Function { name, source_name, result, never_returns, .. } = &program.functions[*callee];
                let twin = Function {
                    name: format!("{name}.counting"),
                    source_name: source_name.clone(),
                    result: *result,
                    never_returns: *never_returns,
                    ..Function::default()
                };
                *callee = program.functions.len();
                program.functions.push(twin);
            }
        }
        program.functions[id].blocks = blocks;
    }
}

fn counts(program: &Program, api: &Api, call: &Call) -> bool {
    let format = || {
        let callee = &program.functions[call.callee.function()?];
        let row = (callee.variadic && !callee.is_defined()).then(|| api.row(&callee.name))??;
        let only_reads = row.parameters.last().is_some_and(|rest| rest.role == Role::Memory && rest.writes.is_empty());
        program.text_at(call.arguments.get(row.parameters.len().checked_sub(2)?).filter(|_| only_reads)?.value)
    };
    format().is_some_and(|format| has_count(&format))
}

fn has_count(format: &str) -> bool {
    let is_modifier = |letter: char| letter.is_ascii_digit() || "-+ #'.*$hljztL".contains(letter);
    format.replace("%%", "").split('%').skip(1).any(|rest| rest.trim_start_matches(is_modifier).starts_with('n'))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_conversion_counts() {
        assert_eq!(["%n", "a%2$hhn", "%%n", "%d n", "%%%n"].map(super::has_count), [true, true, false, false, true]);
    }
}
