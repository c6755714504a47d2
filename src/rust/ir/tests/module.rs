//! Handles, edits and copies.

use rllvm_ir::core::value::Instruction;
use rllvm_ir::{ErrorKind, Module};

fn module() -> Module {
    let text = "define i32 @f(i32 %x) { %p = alloca i32 store i32 %x, ptr %p
                %v = load i32, ptr %p ret i32 %v }";
    Module::parse(text, "test").unwrap()
}

fn instructions(module: &Module) -> Vec<Instruction<'_>> {
    module.functions().flat_map(|f| f.instructions()).collect()
}

#[test]
fn a_handle_dies_exactly_when_a_pass_deletes_its_value() {
    let module = module();
    let handles: Vec<_> = instructions(&module).iter().map(|i| i.handle()).collect();
    module.run_passes("mem2reg").unwrap();
    // SAFETY: the handles came from this module.
    let live = handles.iter().map(|&h| unsafe { module.resolve(h) }.is_some());
    assert_eq!(live.collect::<Vec<_>>(), [false, false, false, true]);
    assert_eq!(instructions(&module)[0].handle(), handles[3]);
}

#[test]
fn a_cached_result_lasts_until_the_next_edit() {
    let module = module();
    assert_eq!(*module.cached(|| Ok(1)).unwrap(), 1);
    assert_eq!(*module.cached(|| Ok(2)).unwrap(), 1);
    module.mark_edited();
    assert_eq!(*module.cached(|| Ok(3)).unwrap(), 3);
}

#[test]
fn a_scratch_copy_leaves_its_original_alone() {
    let module = module();
    let copy = module.scratch_copy().unwrap();
    copy.run_passes("mem2reg").unwrap();
    assert_eq!((instructions(&module).len(), instructions(&copy).len()), (4, 1));
    assert_eq!(copy.run_passes("no-such-pass").unwrap_err().kind, ErrorKind::Pass);
}
