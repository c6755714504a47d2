"""python peer.py FILE.ll: llvmlite's CPU seconds to parse, to walk instructions, and to walk operands."""
import statistics
import sys
import time
from pathlib import Path
from typing import Callable

import llvmlite.binding as llvm


def median_cpu(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return statistics.median(once() for _ in range(5))


def walk(module: llvm.ModuleRef, operands: bool) -> None:
    for function in module.functions:
        for block in function.blocks:
            for instruction in block.instructions:
                if operands:
                    for operand in instruction.operands:
                        operand.value_kind
                else:
                    instruction.opcode


text = Path(sys.argv[1]).read_text()
parsed = llvm.parse_assembly(text)
print(*map(median_cpu, [lambda: llvm.parse_assembly(text), lambda: walk(parsed, False), lambda: walk(parsed, True)]))
