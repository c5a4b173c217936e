"""How far the work of each function agrees with callgrind's instructions.

Callgrind runs the plain program. An instruction belongs to the innermost
function at its address, inlined or not, that has a row in our profile. A call
into a library belongs, with all its instructions, to the place that makes it.
"""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import agreement
import catalog
from catalog import Program
from rounds import Target, print_table
from workshop import Workshop, measure, output_of

_UNITS = 2
_CALLGRIND = (
    "valgrind --tool=callgrind --callgrind-out-file=callgrind.out"
    " --dump-instr=yes --dump-line=no --compress-pos=no --compress-strings=no"
).split()


def _by_address(dump: str, executable: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    is_own = calls_own = is_call = False
    for line in dump.splitlines():
        key, _, value = line.partition("=")
        if key == "ob":
            is_own = calls_own = value == str(executable)
        elif key == "cob":
            calls_own = value == str(executable)
        elif key == "calls":
            is_call = True
        elif line.startswith("0x"):
            address, instructions = line.split()
            if is_own and not (is_call and calls_own):
                counts[address] += int(instructions)
            is_call, calls_own = False, is_own
    return counts


def _instructions(shop: Workshop, program: Program) -> Counter[agreement.Stack]:
    executable = shop.binary(program, catalog.DEBUG).path
    # Valgrind 3.19 cannot read clang's DWARF 5.
    stripped = executable.with_suffix(".stripped")
    output_of(["objcopy", "--strip-debug", executable, stripped])
    measure([*_CALLGRIND, stripped, str(_UNITS), *program.arguments], shop.scratch, {})
    counts = _by_address((shop.scratch / "callgrind.out").read_text(), stripped)
    stacks: Counter[agreement.Stack] = Counter()
    for address, stack in agreement.symbolize(shop, executable, list(counts)).items():
        stacks[stack] += counts[address]
    return stacks


def _work(shop: Workshop, program: Program) -> dict[str, float]:
    shop.run(program, catalog.OURS, _UNITS)
    report = output_of([shop.tool, "report", "--format=json", shop.scratch])
    work: Counter[str] = Counter()
    for function in json.loads(report)["functions"]:
        work[agreement.canonical(function["symbol"])] += function["self_work"]
    return dict(work)


def against_callgrind(
    shop: Workshop, programs: Sequence[Program], explain: int
) -> list[Target]:
    rows = []
    scores = []
    for program in programs:
        work, stacks = _work(shop, program), _instructions(shop, program)
        scores.append(agreement.agreement(work, stacks))
        ratio = sum(work.values()) / sum(agreement.attribute(stacks, work).values())
        rows.append([program.name, f"{scores[-1]:.2f}", f"{ratio:.2f}"])
        for symbol, ours, theirs in agreement.differences(work, stacks)[:explain]:
            print(f"{program.name}: {ours:6.1%} for {theirs:6.1%} in {symbol}")
    print_table(["Program", "Agreement with callgrind", "Work / instructions"], rows)
    worst = min(scores)
    return [Target("Agreement of work, worst", "≥ 0.92", f"{worst:.2f}", worst >= 0.92)]
