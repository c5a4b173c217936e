"""What each part of the probe costs, found by taking the parts away one by one."""

import statistics
from collections.abc import Sequence

import catalog
from catalog import PLAIN, Build, Program, Variant
from real_programs import time_program
from rounds import print_table
from workshop import Workshop


def _without(name: str, *parts: str) -> Variant:
    flags = ("-mllvm", f"-ppprofiler-omit={','.join(parts)}")
    return Variant(name, Build("-".join(("without", *parts)), True, flags))


# Without waits, counters or pads, the profile is wrong.
VARIANTS = (
    catalog.OURS,
    _without("no shortcuts", "hints", "handed-slots", "jumps"),
    _without("no waits", "waits"),
    _without("no counters", "counters"),
    _without("no counters, no cleanup pads", "counters", "pads"),
    catalog.OURS_OFF,
)


def part_costs(shop: Workshop, programs: Sequence[Program], rounds: int) -> None:
    timed = [time_program(shop, program, VARIANTS, rounds)[1:] for program in programs]
    lines = []
    for variant, rows in zip(VARIANTS, zip(*timed)):
        slowdowns = [row.slowdown.median for row in rows]
        code = statistics.geometric_mean(
            shop.binary(program, variant.build).code_bytes
            / shop.binary(program, PLAIN.build).code_bytes
            for program in programs
        )
        figures = (*slowdowns, statistics.geometric_mean(slowdowns), code)
        lines.append([variant.name, *(f"{figure:.2f}" for figure in figures)])
    print_table(["Probe", *(p.name for p in programs), "Mean", "Code"], lines)
