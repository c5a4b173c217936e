#!/usr/bin/env python3
"""Measures PPProfiler against the plain build and other profilers.

docs/benchmarks.md describes the method.
"""

import argparse
import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

import accuracy
import catalog
import feedback
import heap
import micro
import page
import real_programs
import servers
import windows
import work
from catalog import Build, Program, Variant
from rounds import Target, print_table
from workshop import BenchmarkError, Workshop

SECTIONS = (
    "programs feedback stability agreement sampling work heap calls process report"
    " many page servers windows"
).split()


def _add_filter(
    parser: argparse.ArgumentParser, flag: str, names: Sequence[str]
) -> None:
    def choose(text: str) -> list[str]:
        if unknown := [name for name in text.split(",") if name not in names]:
            raise argparse.ArgumentTypeError(
                f"{unknown[0]} is none of {', '.join(names)}"
            )
        return text.split(",")

    text = f"some of {', '.join(names)} (default: all)"
    parser.add_argument(flag, type=choose, default=names, metavar="A,B", help=text)


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    _add_filter(parser, "--sections", SECTIONS)
    _add_filter(parser, "--programs", [program.name for program in catalog.PROGRAMS])
    _add_filter(parser, "--variants", [variant.name for variant in catalog.VARIANTS])
    add("--rounds", type=int, default=5, help="runs of each variant (default: 5)")
    add("--seconds", type=float, default=4, help="of a plain run (default: 4)")
    build = Path(__file__).resolve().parents[1] / "build"
    add("--toolchain", type=Path, default=build, help="holds bin/ (default: build)")
    add("--stock", default="clang-19", help="the plain compiler (default: clang-19)")
    add("--work", type=Path, help="for builds and runs (default: TOOLCHAIN/bench)")
    add("--flags", type=shlex.split, default=[], help="more flags for our builds")
    add("--rebuild", action="store_true", help="compile everything afresh")
    add("--build-only", action="store_true", help="build the programs and stop")
    add("--explain", type=int, default=0, metavar="N", help="list the N widest gaps")
    add("--check", action="store_true", help="exit with 1 if a target is missed")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    return options


def _builds(
    sections: Sequence[str], programs: Sequence[Program], variants: Sequence[Variant]
) -> list[tuple[Program, Build]]:
    builds = [catalog.STOCK, *(variant.build for variant in variants)]
    needs: dict[str, tuple[Sequence[Program], Sequence[Build]]] = {
        "programs": (programs, builds),
        "feedback": (programs, [catalog.STOCK, catalog.DEFAULT, catalog.LIGHT]),
        "stability": (programs, [catalog.STOCK, catalog.LIGHT]),
        "agreement": (programs, [*builds[1:], catalog.DEBUG, catalog.DEBUG_NO_JUMPS]),
        "sampling": (programs, [catalog.DEFAULT, catalog.LIGHT]),
        "heap": ([catalog.BLOCKS], [catalog.STOCK, catalog.DEFAULT]),
        "work": (programs, [catalog.DEBUG, catalog.DEFAULT]),
        "calls": ([catalog.CALLS], builds),
        "process": ([catalog.NOTHING], [catalog.STOCK, catalog.DEFAULT]),
        "report": ([catalog.PATHS], [catalog.DEFAULT]),
        "many": ([catalog.PATHS], [catalog.DEFAULT]),
        "page": ([catalog.PATHS], [catalog.DEFAULT]),
        "servers": ([], []),
        "windows": ([], []),
    }
    return [(p, b) for name in sections for p in needs[name][0] for b in needs[name][1]]


def _print_hardware() -> None:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(
        f"{os.cpu_count()} cores of {model[1] if model else 'an unknown processor'}\n"
    )


def _run(shop: Workshop, options: argparse.Namespace) -> list[Target]:
    programs = [p for p in catalog.PROGRAMS if p.name in options.programs]
    variants = [v for v in catalog.VARIANTS if v.name in options.variants]
    print("Building", file=sys.stderr)
    shop.prepare(_builds(options.sections, programs, variants))
    targets: list[Target] = []
    if options.build_only:
        return targets
    _print_hardware()
    length = options.seconds, options.rounds
    if "programs" in options.sections:
        rows = []
        for program in programs:
            rows += real_programs.time_program(shop, program, variants, *length)
        real_programs.print_rows(shop, rows)
        targets += real_programs.targets_of(shop, rows)
    if "feedback" in options.sections:
        targets += feedback.gains(shop, programs, *length)
    if "stability" in options.sections:
        targets += feedback.stability(shop, programs, *length)
    if "agreement" in options.sections:
        targets += accuracy.against_perf(
            shop, programs, variants, options.rounds, options.explain
        )
    if "sampling" in options.sections:
        targets += accuracy.sampling_cost(shop, programs, options.rounds)
    if "heap" in options.sections:
        targets += heap.heap_cost(shop, options.rounds)
    if "work" in options.sections:
        targets += work.against_callgrind(shop, programs, options.explain)
    if "calls" in options.sections:
        targets += micro.call_cost(shop, variants, options.rounds)
    if "process" in options.sections:
        targets += micro.process_cost(shop, options.rounds)
    if "report" in options.sections:
        targets += micro.report_cost(shop)
    if "many" in options.sections:
        targets += micro.many_profiles_cost(shop)
    if "page" in options.sections:
        targets += page.page_cost(shop, options.rounds)
    if "servers" in options.sections:
        targets += servers.server_cost(shop)
    if "windows" in options.sections:
        windows.under_wine(shop, programs, options.rounds)
    return targets


def main() -> int:
    options = _parse_options()
    toolchain = options.toolchain.resolve()
    directory = (options.work or toolchain / "bench").resolve()
    try:
        stock = shutil.which(options.stock)
        if not stock:
            raise BenchmarkError(f"{options.stock} is not installed")
        stock_bin = Path(stock).resolve().parent
        shop = Workshop(toolchain, stock_bin, directory, options.rebuild, options.flags)
        targets = _run(shop, options)
    except (BenchmarkError, OSError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 2
    finally:
        shutil.rmtree(directory / "run", ignore_errors=True)
    if targets:
        rows = [[t.what, t.goal, t.measured, "yes" if t.met else "no"] for t in targets]
        print_table(["Target", "Goal", "Measured", "Met"], rows)
    return int(options.check and not all(target.met for target in targets))


if __name__ == "__main__":
    sys.exit(main())
