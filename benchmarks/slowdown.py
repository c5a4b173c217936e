"""Measures how much slower than the plain build other variants of a program run."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import catalog
from catalog import PLAIN, Program, Variant
from rounds import Figure, interleave
from workshop import BenchmarkError, Run, Workshop

# Those that race beside the plain build. More would crowd each other out of the caches.
RIVALS = 3


@dataclass
class Row:
    program: Program
    variant: Variant
    slowdown: Figure
    peak_bytes: float
    file_bytes: float


def units_for(shop: Workshop, program: Program, seconds: float) -> int:
    """The work that takes the plain build at least that long, with a tenth to spare."""
    run = shop.run(program, PLAIN, catalog.UNITS)
    taken = min(run.seconds, run.cpu_seconds)
    return math.ceil(1.1 * catalog.UNITS * seconds / taken)


def _row(
    program: Program, variant: Variant, own: Sequence[Run], plain: Sequence[Run]
) -> Row:
    if any(run.output != plain[0].output for run in own):
        raise BenchmarkError(f"{program.name} prints another result in {variant.name}")

    def times(runs: Sequence[Run]) -> list[float]:
        by_wall = program.threaded or variant.slow
        return [run.seconds if by_wall else run.cpu_seconds for run in runs]

    return Row(
        program,
        variant,
        Figure.of_ratios(times(own), times(plain)),
        statistics.median(run.peak_bytes for run in own),
        statistics.median(run.file_bytes for run in own),
    )


def _runs(
    shop: Workshop, program: Program, group: Sequence[Variant], units: int, rounds: int
) -> list[Sequence[Run]]:
    """For each of the group, one run a round."""
    if program.threaded or group[-1].slow:
        jobs = {v.name: partial(shop.run, program, v, units) for v in group}
        return list(interleave(jobs, rounds).values())
    return list(zip(*(shop.race(program, group, units) for _ in range(rounds))))


def measure_rows(
    shop: Workshop,
    program: Program,
    variants: Sequence[Variant],
    units: int,
    rounds: int,
) -> list[Row]:
    """The plain build's row, and then each variant's. All or none are slow."""
    rows = []
    for first in range(0, len(variants), RIVALS):
        group = [PLAIN, *variants[first:][:RIVALS]]
        runs = _runs(shop, program, group, units, rounds)
        made = [_row(program, each, own, runs[0]) for each, own in zip(group, runs)]
        rows += made[1:] if first else made
    return rows


def mean_of(rows: Sequence[Row], name: str) -> float:
    own = [row.slowdown.median for row in rows if row.variant.name == name]
    return statistics.geometric_mean(own)
