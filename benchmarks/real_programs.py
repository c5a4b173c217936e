"""The main table: every profiler on every real program."""

import json
import statistics
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import agreement
import catalog
import self_times
from catalog import OURS, PLAIN, Program, Variant
from rounds import Figure, Target, at_most, format_bytes, interleave, print_table
from workshop import BenchmarkError, Run, Workshop, output_of

SLOW_ROUNDS = 3


@dataclass
class Row:
    program: Program
    variant: Variant
    slowdown: Figure
    peak_bytes: float
    file_bytes: float
    agreement: float | None = None
    agreement_without_jumps: float | None = None
    long_run: Run | None = None


def _time_group(
    shop: Workshop, program: Program, group: Sequence[Variant], units: int, rounds: int
) -> list[Row]:
    group = [PLAIN, *group]
    jobs = {v.name: partial(shop.run, program, v, units) for v in group}
    runs = interleave(jobs, rounds)
    plain = runs[PLAIN.name]
    rows = []
    for variant in group:
        own = runs[variant.name]
        if any(run.output != plain[0].output for run in own):
            raise BenchmarkError(
                f"{program.name} prints another result in {variant.name}"
            )
        seconds = [run.seconds for run in own]
        slowdown = Figure.of_ratios(seconds, [run.seconds for run in plain])
        peak = statistics.median(run.peak_bytes for run in own)
        written = statistics.median(run.file_bytes for run in own)
        rows.append(Row(program, variant, slowdown, peak, written))
    return rows


def time_program(
    shop: Workshop, program: Program, variants: Sequence[Variant], rounds: int
) -> list[Row]:
    print(f"Timing {program.name}", file=sys.stderr)
    fast = [variant for variant in variants if not variant.slow]
    rows = _time_group(shop, program, fast, catalog.UNITS, rounds)
    if slow := [variant for variant in variants if variant.slow]:
        few = min(rounds, SLOW_ROUNDS)
        rows += _time_group(shop, program, slow, catalog.SHORT_UNITS, few)[1:]
    return sorted(rows, key=lambda row: [PLAIN, *variants].index(row.variant))


def _explain(program: Program, gaps: list[tuple[str, float, float]]) -> None:
    names = output_of(["c++filt", "--no-params"], "\n".join(gap[0] for gap in gaps))
    rows = [
        [name[-90:], f"{ours:.1%}", f"{perf:.1%}"]
        for name, (_, ours, perf) in zip(names.splitlines(), gaps)
    ]
    print_table([program.name, "Ours", "perf"], rows)


def add_agreement(shop: Workshop, rows: Sequence[Row], explain: int) -> None:
    """Fills in the rows of one program, each from one more run."""
    program = rows[0].program
    print(f"Comparing {program.name} with perf", file=sys.stderr)
    stacks = agreement.perf_stacks(shop, program)
    our_rows: dict[str, float] = {}
    for row in rows:
        if row.variant.name in self_times.READERS:
            units = catalog.SHORT_UNITS if row.variant.slow else catalog.LONG_UNITS
            row.long_run = shop.run(program, row.variant, units)
            times = self_times.read(shop, program, row.variant)
            row.agreement = agreement.agreement(times, stacks)
            if row.variant == OURS:
                our_rows = times
                framed = agreement.perf_stacks(shop, program, catalog.DEBUG_NO_JUMPS)
                row.agreement_without_jumps = agreement.agreement(times, framed)
                if explain:
                    _explain(program, agreement.differences(times, stacks)[:explain])
        elif row.variant == catalog.PERF:
            # perf against itself, over our rows: the most that anyone can score.
            again = agreement.perf_stacks(shop, program, take=1)
            symbols = our_rows or {stack[0] for stack in again if stack}
            times = agreement.attribute(again, symbols)
            row.agreement = agreement.agreement(times, stacks)


def _build_ratios(shop: Workshop, row: Row) -> tuple[float, float, float]:
    own = shop.binary(row.program, row.variant.build)
    plain = shop.binary(row.program, PLAIN.build)
    return (
        own.code_bytes / plain.code_bytes,
        own.image_bytes / plain.image_bytes,
        own.compile_seconds / plain.compile_seconds,
    )


def _agreement_cell(row: Row) -> str:
    if row.agreement is None:
        return "-"
    if row.agreement_without_jumps is None:
        return f"{row.agreement:.2f}"
    return f"{row.agreement:.2f} ({row.agreement_without_jumps:.2f})"


def print_rows(shop: Workshop, rows: Sequence[Row]) -> None:
    header = ["Program", "Profiler", "Slowdown", "Peak memory", "File"]
    header += ["Code", "Executable", "Compile time", "Agreement"]
    lines = [
        [
            row.program.name,
            row.variant.name,
            str(row.slowdown),
            format_bytes(row.peak_bytes),
            format_bytes(row.file_bytes),
            *(f"{ratio:.2f}" for ratio in _build_ratios(shop, row)),
            _agreement_cell(row),
        ]
        for row in rows
    ]
    for name in dict.fromkeys(row.variant.name for row in rows):
        own = [row for row in rows if row.variant.name == name]
        slowdown = statistics.geometric_mean(row.slowdown.median for row in own)
        columns = zip(*(_build_ratios(shop, row) for row in own))
        builds = [f"{statistics.geometric_mean(column):.2f}" for column in columns]
        if name != PLAIN.name:
            lines.append(
                ["geometric mean", name, f"{slowdown:.2f}", "", "", *builds, ""]
            )
    print_table(header, lines)


def _default_targets(shop: Workshop, rows: Sequence[Row]) -> list[Target]:
    code, _, compiling = zip(*(_build_ratios(shop, row) for row in rows))
    targets = [
        at_most(
            "Compile time, geometric mean", statistics.geometric_mean(compiling), 1.25
        ),
        at_most("Code size, geometric mean", statistics.geometric_mean(code), 1.4),
    ]
    if scores := [row.agreement for row in rows if row.agreement is not None]:
        worst = min(scores)
        targets.append(
            Target("Agreement, worst", "≥ 0.88", f"{worst:.2f}", worst >= 0.88)
        )
    if pairs := [(row, row.long_run) for row in rows if row.long_run]:
        memory = max(run.peak_bytes / row.peak_bytes for row, run in pairs)
        file = max(run.file_bytes / row.file_bytes for row, run in pairs)
        targets.append(at_most("Ten times as long: memory, worst", memory, 1.1))
        targets.append(at_most("Ten times as long: file, worst", file, 1.1))
    return targets


def _calls(shop: Workshop, program: Program, variant: Variant) -> dict[str, int]:
    shop.run(program, variant, catalog.SHORT_UNITS)
    report = output_of([shop.tool, "report", "--format=json", shop.scratch])
    rows = json.loads(report)["functions"]
    return {row["symbol"]: row["calls"] for row in rows if row["calls"]}


def _counts_agree(shop: Workshop, program: Program) -> bool:
    """Leaves out what differs between runs of one build, as a queue's retries do."""
    light = _calls(shop, program, catalog.OURS_LIGHT)
    first, *others = (_calls(shop, program, OURS) for _ in range(6))
    differing = [
        symbol
        for symbol in light.keys() | first.keys()
        if all(run.get(symbol) == first.get(symbol) for run in others)
        and light.get(symbol) != first.get(symbol)
    ]
    for symbol in differing:
        print(f"{program.name}: the levels' calls of {symbol} differ", file=sys.stderr)
    return not differing


def _light_targets(shop: Workshop, rows: Sequence[Row]) -> list[Target]:
    code = statistics.geometric_mean(_build_ratios(shop, row)[0] for row in rows)
    equal = sum(_counts_agree(shop, row.program) for row in rows)
    targets = [
        at_most("`level=light`: code size, geometric mean", code, 1.2),
        Target(
            "`level=light`: programs with the default's calls",
            str(len(rows)),
            str(equal),
            equal == len(rows),
        ),
    ]
    if scores := [row.agreement for row in rows if row.agreement is not None]:
        worst = min(scores)
        what = "`level=light`: agreement, worst"
        targets.append(Target(what, "≥ 0.85", f"{worst:.2f}", worst >= 0.85))
    return targets


def targets_of(shop: Workshop, rows: Sequence[Row]) -> list[Target]:
    targets = []
    for what, variant, limit, worst in (
        ("`level=light`", catalog.OURS_LIGHT, 1.08, 1.25),
        ("`level=source`", catalog.OURS_SOURCE, 2.0, 5.0),
        ("`PPPROFILER_MODE=off`", catalog.OURS_OFF, 1.12, None),
        ("Default slowdown", OURS, 1.25, 1.6),
    ):
        if medians := [row.slowdown.median for row in rows if row.variant == variant]:
            mean = statistics.geometric_mean(medians)
            targets.append(at_most(f"{what}, geometric mean", mean, limit))
            if worst:
                targets.append(at_most(f"{what}, worst", max(medians), worst))
    if ours := [row for row in rows if row.variant == OURS]:
        targets += _default_targets(shop, ours)
    if light := [row for row in rows if row.variant == catalog.OURS_LIGHT]:
        targets += _light_targets(shop, light)
    return targets
