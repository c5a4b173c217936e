"""The main table: every profiler on every real program."""

import json
import statistics
import sys
from collections.abc import Sequence

import catalog
from catalog import OURS, PLAIN, Program, Variant
from rounds import Target, at_most, format_bytes, print_table
from slowdown import Row, mean_of, measure_rows, units_for
from workshop import Workshop, output_of

SLOW_ROUNDS = 3


def time_program(
    shop: Workshop,
    program: Program,
    variants: Sequence[Variant],
    seconds: float,
    rounds: int,
) -> list[Row]:
    print(f"Timing {program.name}", file=sys.stderr)
    fast = [variant for variant in variants if not variant.slow]
    rows = measure_rows(shop, program, fast, units_for(shop, program, seconds), rounds)
    slow = [variant for variant in variants if variant.slow]
    few = min(rounds, SLOW_ROUNDS)
    rows += measure_rows(shop, program, slow, catalog.SHORT_UNITS, few)[1:]
    return sorted(rows, key=lambda row: [PLAIN, *variants].index(row.variant))


def _build_ratios(shop: Workshop, row: Row) -> tuple[float, float, float]:
    own = shop.binary(row.program, row.variant.build)
    plain = shop.binary(row.program, PLAIN.build)
    return (
        own.code_bytes / plain.code_bytes,
        own.image_bytes / plain.image_bytes,
        own.compile_seconds / plain.compile_seconds,
    )


def print_rows(shop: Workshop, rows: Sequence[Row]) -> None:
    header = ["Program", "Profiler", "Slowdown", "Peak memory", "File"]
    header += ["Code", "Executable", "Compile time"]
    lines = [
        [
            row.program.name,
            row.variant.name,
            str(row.slowdown),
            format_bytes(row.peak_bytes),
            format_bytes(row.file_bytes),
            *(f"{ratio:.2f}" for ratio in _build_ratios(shop, row)),
        ]
        for row in rows
    ]
    for name in dict.fromkeys(row.variant.name for row in rows):
        own = [row for row in rows if row.variant.name == name]
        slowdown = mean_of(rows, name)
        columns = zip(*(_build_ratios(shop, row) for row in own))
        builds = [f"{statistics.geometric_mean(column):.2f}" for column in columns]
        if name != PLAIN.name:
            lines.append(["geometric mean", name, f"{slowdown:.2f}", "", "", *builds])
    print_table(header, lines)


def _default_targets(shop: Workshop, rows: Sequence[Row]) -> list[Target]:
    _, image, compiling = zip(*(_build_ratios(shop, row) for row in rows))
    targets = [
        at_most(
            "Compile time, geometric mean", statistics.geometric_mean(compiling), 1.25
        ),
        at_most("Executable, geometric mean", statistics.geometric_mean(image), 3),
    ]
    pairs = [
        [shop.run(row.program, OURS, n) for n in (catalog.UNITS, catalog.LONG_UNITS)]
        for row in rows
    ]
    memory = max(long.peak_bytes / short.peak_bytes for short, long in pairs)
    file = max(long.file_bytes / short.file_bytes for short, long in pairs)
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
    image = statistics.geometric_mean(_build_ratios(shop, row)[1] for row in rows)
    equal = sum(_counts_agree(shop, row.program) for row in rows)
    targets = [
        at_most("`level=light`: executable, geometric mean", image, 2.5),
        Target(
            "`level=light`: programs with the default's calls",
            str(len(rows)),
            str(equal),
            equal == len(rows),
        ),
    ]
    return targets


def targets_of(shop: Workshop, rows: Sequence[Row]) -> list[Target]:
    targets = []
    for what, variant, limit, worst in (
        ("`level=light`", catalog.OURS_LIGHT, 1.15, 1.25),
        ("`level=source`", catalog.OURS_SOURCE, 2.0, 5.0),
        ("`PPPROFILER_MODE=off`", catalog.OURS_OFF, 1.2, None),
        ("Default slowdown", OURS, 1.35, 1.6),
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
