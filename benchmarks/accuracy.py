"""How true the times of one ordinary run are, and what its samples cost."""

import statistics
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import agreement
import catalog
import self_times
from agreement import Stack
from catalog import OURS, OURS_LIGHT, Program, Variant
from rounds import Target, at_most, print_table
from workshop import Workshop, busy_core, output_of

LEVELS = (OURS, OURS_LIGHT)


@dataclass
class Score:
    """Each is the median over runs, which are never added up."""

    quiet: float
    # One run of perf itself, over the same rows.
    perf: float
    # Where perf's top function ranks here, from 1.
    top_rank: float
    # Against the build in which perf cannot see a function that has jumped on.
    with_jumps: float
    busy: float | None = None
    timer: float | None = None


def _with(variant: Variant, sampling: str) -> Variant:
    return replace(variant, environment={"PPPROFILER_SAMPLING": sampling})


def _times(shop: Workshop, program: Program, variant: Variant) -> dict[str, float]:
    units = catalog.SHORT_UNITS if variant.slow else catalog.SECOND_UNITS
    shop.run(program, variant, units)
    return self_times.read(shop, program, variant)


def _top_rank(times: Mapping[str, float], truth: Mapping[Stack, int]) -> int:
    shares = agreement.attribute(truth, times)
    top = times[max(shares, key=shares.__getitem__)]
    return 1 + sum(time > top for time in times.values())


def _explain(title: str, gaps: list[tuple[str, float, float]]) -> None:
    names = output_of(["c++filt", "--no-params"], "\n".join(gap[0] for gap in gaps))
    rows = [
        [name[-90:], f"{ours:.1%}", f"{perf:.1%}"]
        for name, (_, ours, perf) in zip(names.splitlines(), gaps)
    ]
    print_table([title, "Ours", "perf"], rows)


def _score(
    shop: Workshop, program: Program, variant: Variant, rounds: int, explain: int
) -> Score:
    framed = catalog.DEBUG_NO_JUMPS
    truth = agreement.perf_stacks(shop, program, framed, catalog.LONG_UNITS)
    jumping = agreement.perf_stacks(shop, program, catalog.DEBUG, catalog.LONG_UNITS)
    once = agreement.perf_stacks(shop, program, framed, catalog.SECOND_UNITS)

    def runs(of: Variant) -> list[dict[str, float]]:
        return [_times(shop, program, of) for _ in range(rounds)]

    def median(all_times: list[dict[str, float]], of: Mapping[Stack, int]) -> float:
        return statistics.median(agreement.agreement(t, of) for t in all_times)

    quiet = runs(variant)
    if explain:
        gaps = agreement.differences(quiet[0], truth)
        _explain(f"{program.name}, {variant.name}", gaps[:explain])
    # A row that perf's one run did not see must still take its samples of the truth.
    perfs = dict.fromkeys(quiet[0], 0.0) | agreement.attribute(once, quiet[0])
    score = Score(
        median(quiet, truth),
        agreement.agreement(perfs, truth),
        statistics.median(_top_rank(times, truth) for times in quiet),
        median(quiet, jumping),
    )
    if variant in LEVELS:
        score.timer = median(runs(_with(variant, "timer")), truth)
        with busy_core(rivals=2) as launcher:
            score.busy = median(runs(replace(variant, launcher=launcher)), truth)
    return score


def against_perf(
    shop: Workshop,
    programs: Sequence[Program],
    variants: Sequence[Variant],
    rounds: int,
    explain: int,
) -> list[Target]:
    scores = {}
    for program in programs:
        print(f"Comparing {program.name} with perf", file=sys.stderr)
        for variant in variants:
            if variant.name in self_times.READERS:
                key = program.name, variant.name
                scores[key] = _score(shop, program, variant, rounds, explain)

    def cell(figure: float | None) -> str:
        return "-" if figure is None else f"{figure:.2f}"

    header = ["Program", "Profiler", "Agreement", "perf's own", "Busy core", "Timer"]
    print_table(
        [*header, "Rank of perf's top", "With jumps"],
        [
            [*key, *map(cell, (s.quiet, s.perf, s.busy, s.timer))]
            + [f"{s.top_rank:g}", cell(s.with_jumps)]
            for key, s in scores.items()
        ],
    )
    targets = []
    for level in LEVELS:
        if own := [s for (_, name), s in scores.items() if name == level.name]:
            quiet = max(s.perf - s.quiet for s in own)
            busy = max(s.perf - (s.busy or 0) for s in own)
            rank = max(s.top_rank for s in own)
            targets += [
                at_most(f"{level.name}: agreement below perf's", quiet, 0.05, ""),
                at_most(f"{level.name}: the same on a busy core", busy, 0.08, ""),
                at_most(f"{level.name}: rank of perf's top function", rank, 3, ""),
            ]
    return targets


def sampling_cost(
    shop: Workshop, programs: Sequence[Program], rounds: int
) -> list[Target]:
    """A long run is measured on one program, in one round."""
    rows = []
    targets = []
    for what, units, these, times, limit in (
        ("a second", catalog.SECOND_UNITS, programs, rounds, 0.05),
        ("a minute", catalog.MINUTE_UNITS, programs[:1], 1, 0.01),
    ):
        for level in LEVELS:
            pair = _with(level, "off"), level
            costs = []
            for program in these:
                races = [shop.race(program, pair, units) for _ in range(times)]
                costs.append(
                    statistics.median(b.cpu_seconds / a.cpu_seconds for a, b in races)
                )
            mean = statistics.geometric_mean(costs) - 1
            rows.append([level.name, what, f"{mean:.3f}", f"{max(costs) - 1:.3f}"])
            targets.append(at_most(f"{level.name}: sampling, {what}", mean, limit, ""))
    print_table(["Profiler", "Run", "Sampling adds", "At most"], rows)
    return targets
