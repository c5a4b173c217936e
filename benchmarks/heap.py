"""Following the heap, beside heaptrack."""

import json
import re
from dataclasses import replace
from functools import partial

import catalog
from catalog import BLOCKS, OURS, PLAIN, Variant
from rounds import Figure, Target, at_most, interleave, print_table
from workshop import BenchmarkError, Workshop, output_of

FOLLOWED = replace(OURS, name="ours-heap", environment={"PPPROFILER_HEAP": "on"})
HEAPTRACK = Variant("heaptrack", catalog.STOCK, launcher=("heaptrack", "-o", "heap"))


def _our_totals(shop: Workshop) -> list[float]:
    shop.run(BLOCKS, FOLLOWED, catalog.UNITS)
    report = output_of([shop.tool, "report", "--format=json", shop.scratch])
    rows = json.loads(report)["functions"]
    fields = ("allocations", "peak_bytes", "leaked_bytes")
    return [sum(row[field] for row in rows) for field in fields]


def _heaptracks_totals(shop: Workshop) -> list[float]:
    shop.run(BLOCKS, HEAPTRACK, catalog.UNITS)
    summary = output_of(["heaptrack_print", next(shop.scratch.glob("heap.*"))])
    totals = []
    for label in (
        "calls to allocation functions",
        "peak heap memory consumption",
        "total memory leaked",
    ):
        found = re.search(rf"(?m)^{label}: ([\d.]+)([KMG]?)", summary)
        if not found:
            raise BenchmarkError(f"heaptrack_print gave no '{label}'")
        totals.append(float(found[1]) * 1000 ** " KMG".index(found[2] or " "))
    return totals


def heap_cost(shop: Workshop, rounds: int) -> list[Target]:
    jobs = {
        variant.name: partial(shop.run, BLOCKS, variant, catalog.UNITS)
        for variant in (PLAIN, FOLLOWED, HEAPTRACK)
    }
    plain, ours, theirs = (
        [run.seconds for run in runs] for runs in interleave(jobs, rounds).values()
    )
    totals = _our_totals(shop), _heaptracks_totals(shop)
    lines = [
        [name, str(Figure.of_ratios(seconds, plain)), *(f"{n:,.0f}" for n in figures)]
        for name, seconds, figures in zip(list(jobs)[1:], (ours, theirs), totals)
    ]
    print_table(["Profiler", "Slowdown", "Allocations", "Peak", "Leaked"], lines)
    added = Figure.of([(a - p) / (b - p) for p, a, b in zip(plain, ours, theirs)])
    gap = max(abs(own / other - 1) for own, other in zip(*totals))
    return [
        at_most("The heap: added time against heaptrack's", added.median, 0.5),
        at_most("The heap: totals against heaptrack's, off by", 100 * gap, 1, "%"),
    ]
