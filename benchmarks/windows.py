"""The slowdown of programs for Windows, under Wine."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import catalog
import wine
from catalog import Program, Variant
from rounds import Figure, interleave, print_table
from workshop import BenchmarkError, Workshop

PORTABLE = ("duktape", "stb")
TARGET = "--target=x86_64-w64-mingw32"


def _for_windows(variant: Variant, variables: dict[str, str]) -> Variant:
    build = replace(
        variant.build,
        compile_flags=(*variant.build.compile_flags, TARGET, "-idirafter/usr/include"),
        link_flags=(*variant.build.link_flags, TARGET),
    )
    return Variant(variant.name, build, variables, launcher=("wine",))


def _slowdowns(
    shop: Workshop, program: Program, variants: Sequence[Variant], rounds: int
) -> list[str]:
    # The difference of two lengths leaves out Wine's start.
    lengths = (1, 1 + 2 * catalog.UNITS)
    jobs = {
        (variant.name, units): partial(shop.run, program, variant, units)
        for variant in variants
        for units in lengths
    }
    runs = list(interleave(jobs, rounds).values())
    if len({run.output for long in runs[1::2] for run in long}) != 1:
        raise BenchmarkError(f"the builds of {program.name} print different things")
    plain, *others = (
        [b.seconds - a.seconds for a, b in zip(short, long)]
        for short, long in zip(runs[::2], runs[1::2])
    )
    return [str(Figure.of_ratios(seconds, plain)) for seconds in others]


def under_wine(shop: Workshop, programs: Sequence[Program], rounds: int) -> None:
    if not (shop.tool.parents[1] / "lib/ppprofiler/x86_64-w64-mingw32").is_dir():
        print("No figures for Windows: they need --targets=windows.\n")
        return
    prefix = shop.work / "wine"
    variants = [
        _for_windows(variant, wine.variables(prefix))
        for variant in (catalog.PLAIN, catalog.OURS, catalog.OURS_LIGHT)
    ]
    with wine.running(prefix):
        lines = [
            [
                p.name,
                *_slowdowns(shop, replace(p, name=f"{p.name}.exe"), variants, rounds),
            ]
            for p in programs
            if p.name in PORTABLE
        ]
    print_table(["Under Wine", *(variant.name for variant in variants[1:])], lines)
