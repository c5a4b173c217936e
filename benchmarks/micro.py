"""The cost of a call, of a trace event, of a process and of large reports."""

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import catalog
from catalog import CALLS, NOTHING, OURS, OURS_TRACE, PATHS, PLAIN, Variant
from rounds import Figure, Target, at_most, format_bytes, interleave, print_table
from workshop import BenchmarkError, Workshop, measure, output_of

RDTSC = replace(PLAIN, name="bare rdtsc loop", slow=True)
TRACE_PEERS = (catalog.UFTRACE, catalog.XRAY_FDR)


def _nanoseconds_a_call(shop: Workshop, variant: Variant, threads: int) -> float:
    """Two runs of different lengths, so that starting and ending cancel out."""
    calls = 10**8
    if variant.slow:
        calls = 4_000_000
    elif variant in (catalog.GPROF, catalog.PGO_ATOMIC):
        calls = 20_000_000
    short = shop.run(CALLS, variant, calls // 10, threads)
    long = shop.run(CALLS, variant, calls + calls // 10, threads)
    if int(long.output) - int(short.output) != calls * threads:
        raise BenchmarkError(f"calls prints a wrong result in {variant.name}")
    return 1e9 * (long.seconds - short.seconds) / calls


def _trace_targets(shop: Workshop, costs: dict[str, list[float]]) -> list[Target]:
    def event(variant: Variant) -> list[float]:
        pairs = zip(costs[variant.name], costs[PLAIN.name])
        return [(call - plain) / 2 for call, plain in pairs]

    bases = [(RDTSC.name, costs[RDTSC.name], 1.5)]
    bases += [(p.name, event(p), 0.33) for p in TRACE_PEERS if p.name in costs]
    targets = []
    for name, base, limit in bases:
        ratio = Figure.of_ratios(event(OURS_TRACE), base).median
        targets.append(at_most(f"A trace event against {name}", ratio, limit))
    calls = 4_000_000
    variables = OURS_TRACE.environment | {"PPPROFILER_TRACE_SIZE": "all"}
    whole = shop.run(CALLS, replace(OURS_TRACE, environment=variables), calls, 1)
    size = whole.file_bytes / (2 * calls)
    return [*targets, at_most("A trace event's size", size, 12, " bytes")]


def call_cost(shop: Workshop, variants: Sequence[Variant], rounds: int) -> list[Target]:
    cost = partial(_nanoseconds_a_call, shop)
    jobs = {v.name: partial(cost, v, 1) for v in (PLAIN, *variants)}
    shared = (OURS, catalog.OURS_LIGHT, catalog.PGO, catalog.PGO_ATOMIC)
    for variant in (PLAIN, *(v for v in shared if v in variants)):
        jobs[f"{variant.name}, two threads"] = partial(cost, variant, 2)
    if OURS_TRACE in variants:
        jobs[RDTSC.name] = partial(cost, RDTSC, 0)
    costs = interleave(jobs, rounds)
    rows = [[name, str(Figure.of(values))] for name, values in costs.items()]
    print_table(["Profiler", "ns a call"], rows)
    targets = _trace_targets(shop, costs) if OURS_TRACE in variants else []
    for variant in (v for v in (OURS, catalog.OURS_LIGHT) if v in variants):
        # Two hardware threads of one core slow the plain program down as well.
        ours, plain = (
            Figure.of_ratios(costs[f"{v.name}, two threads"], costs[v.name]).median
            for v in (variant, PLAIN)
        )
        what = f"A call on two threads against one, {variant.name}"
        targets.append(at_most(what, ours / plain, 1.1))
    return targets


def _milliseconds_a_process(executable: Path, directory: Path) -> float:
    processes = 100
    variables = {"PPPROFILER_FILE": f"{directory}/%p.ppp"}
    start = time.perf_counter()
    for _ in range(processes):
        if os.waitpid(os.posix_spawn(executable, (executable,), variables), 0)[1]:
            raise BenchmarkError(f"{executable} failed")
    seconds = time.perf_counter() - start
    for profile in directory.glob("*.ppp"):
        profile.unlink()
    return 1e3 * seconds / processes


def process_cost(shop: Workshop, rounds: int) -> list[Target]:
    directory = shop.work / NOTHING.name
    jobs = {
        v.name: partial(
            _milliseconds_a_process, shop.binary(NOTHING, v.build).path, directory
        )
        for v in (PLAIN, OURS)
    }
    costs = interleave(jobs, 3 * rounds)
    rows = [[name, str(Figure.of(values))] for name, values in costs.items()]
    print_table(["Build", "ms a process"], rows)
    extra = Figure.of([ours - plain for plain, ours in zip(*costs.values())])
    return [at_most("A process that does nothing, more by", extra.median, 0.3, " ms")]


def report_cost(shop: Workshop) -> list[Target]:
    roomy = replace(OURS, environment={"PPPROFILER_MAX_SIZE": "1G"})
    seconds, peaks, rows = [], [], []
    for depth in (18, 20):
        recorded = shop.run(PATHS, roomy, depth)
        export = ("export", "--format=folded", "--metric=calls")
        paths = output_of([shop.tool, *export, shop.scratch]).count("\n")
        if paths < 2**depth - 1:
            raise BenchmarkError(f"the profile kept only {paths} of {2**depth} paths")
        command: list[str | Path] = [shop.tool, "report", shop.scratch]
        runs = [measure(command, shop.work / "empty", {}) for _ in range(3)]
        seconds.append(Figure.of([run.seconds for run in runs]))
        peaks.append(max(run.peak_bytes for run in runs))
        sizes = map(format_bytes, (recorded.file_bytes, peaks[-1]))
        rows.append([f"{paths:,}", str(seconds[-1]), *sizes])
    print_table(["Call paths", "`report`, s", "File", "Peak memory"], rows)
    growth = seconds[1].median / seconds[0].median
    return [
        at_most("`report` on a million paths: time", seconds[1].median, 2, " s"),
        at_most("`report` on a million paths: memory", peaks[1] / 1e6, 500, " MB"),
        at_most("`report` on four times the paths: time", growth, 5),
    ]


def many_profiles_cost(shop: Workshop) -> list[Target]:
    """`report` on processes of 512 paths each, on one core and on all."""
    program = shop.binary(PATHS, OURS.build).path
    cores = sorted(os.sched_getaffinity(0))
    one_core = ["taskset", "--cpu-list", str(cores[0])]
    seconds, peaks, gains, rows = [], [], [], []
    with tempfile.TemporaryDirectory(dir=shop.work) as directory:
        written = 0
        for count in (1_000, 10_000):
            for index in range(written, count):
                variables = {"PPPROFILER_FILE": f"{directory}/{index}.ppp"}
                subprocess.run(
                    [program, "9"], env=variables, stdout=subprocess.DEVNULL, check=True
                )
            written = count
            command: list[str | Path] = [shop.tool, "report", directory]
            jobs = {
                name: partial(measure, words, shop.work / "empty", {})
                for name, words in (("one", [*one_core, *command]), ("all", command))
            }
            runs = interleave(jobs, 3)
            if f"and {count - 1:,} more processes" not in runs["all"][0].output:
                raise BenchmarkError(f"the report lacks some of {count} processes")
            one, every = ([run.seconds for run in runs[name]] for name in jobs)
            seconds.append(Figure.of(every))
            gains.append(Figure.of_ratios(every, one).median)
            peaks.append(max(run.peak_bytes for run in runs["all"]))
            figures = Figure.of(one), seconds[-1], format_bytes(peaks[-1])
            rows.append([f"{count:,}", *map(str, figures)])
    header = ["Profiles", "One core, s", f"{len(cores)} cores, s", "Peak memory"]
    print_table(header, rows)
    growth = seconds[1].median / seconds[0].median
    kilobytes = (peaks[1] - peaks[0]) / 9_000 / 1e3
    return [
        at_most("`report` on ten times the profiles: time", growth, 12),
        at_most("`report` on one more profile: memory", kilobytes, 2, " kB"),
        at_most("`report` on all cores against one", gains[1], 0.7),
    ]
