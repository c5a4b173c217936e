"""How far the work of each function agrees with callgrind's instructions.

Callgrind runs the plain program. An instruction belongs to the innermost
function at its address, inlined or not, that has a row in our profile. The first
figure leaves libraries out on both sides. In the second, a call into a library
belongs, with all its instructions, to the place that makes it.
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


def _by_address(dump: str, executable: Path) -> tuple[Counter[str], Counter[str]]:
    """The program's own instructions, and those of the libraries that it calls."""
    own: Counter[str] = Counter()
    called: Counter[str] = Counter()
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
                (called if is_call else own)[address] += int(instructions)
            is_call, calls_own = False, is_own
    return own, called


def _instructions(shop: Workshop, program: Program) -> list[Counter[agreement.Stack]]:
    """Without and with libraries."""
    executable = shop.binary(program, catalog.DEBUG).path
    # Valgrind 3.19 cannot read clang's DWARF 5.
    stripped = executable.with_suffix(".stripped")
    output_of(["objcopy", "--strip-debug", executable, stripped])
    measure([*_CALLGRIND, stripped, str(_UNITS), *program.arguments], shop.scratch, {})
    own, called = _by_address((shop.scratch / "callgrind.out").read_text(), stripped)
    stacks: list[Counter[agreement.Stack]] = [Counter(), Counter()]
    for address, stack in agreement.symbolize(shop, executable, list(own)).items():
        stacks[0][stack] += own[address]
        stacks[1][stack] += own[address] + called[address]
    return stacks


def _work(shop: Workshop, program: Program) -> list[dict[str, float]]:
    """Without and with the weights of library calls."""
    shop.run(program, catalog.OURS, _UNITS)
    text = output_of([shop.tool, "report", "--format=json", shop.scratch])
    report = json.loads(text)
    work: Counter[str] = Counter()
    for function in report["functions"]:
        work[agreement.canonical(function["symbol"])] += function["self_work"]
    own = work.copy()
    for site in report["sites"]:
        if site["library"]:
            own[agreement.canonical(site["caller"])] -= site.get("work", 0)
    return [dict(own), dict(work)]


def against_callgrind(
    shop: Workshop, programs: Sequence[Program], explain: int
) -> list[Target]:
    rows = []
    scores = []
    for program in programs:
        work, all_work = _work(shop, program)
        stacks, all_stacks = _instructions(shop, program)
        scores.append(agreement.agreement(work, stacks))
        whole = agreement.agreement(all_work, all_stacks)
        ratio = sum(work.values()) / sum(agreement.attribute(stacks, work).values())
        rows.append([program.name, *(f"{x:.2f}" for x in (scores[-1], whole, ratio))])
        for symbol, ours, theirs in agreement.differences(work, stacks)[:explain]:
            print(f"{program.name}: {ours:6.1%} for {theirs:6.1%} in {symbol}")
    print_table(["Program", "Own code", "With libraries", "Work / instructions"], rows)
    worst = min(scores)
    return [Target("Agreement of work, worst", "≥ 0.92", f"{worst:.2f}", worst >= 0.92)]
