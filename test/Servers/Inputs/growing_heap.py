"""growing_heap.py SERVER: control switches the heap on, and heap finds the leak."""

import sys
from pathlib import Path

from operating import TOOL, control, figures, run, server, started, until

PARTS = sys.argv[1] + "-parts"


def growing(*words: str) -> str:
    """The table of the paths that keep growing."""
    return run("heap", *words).partition("keeps growing")[2].partition("\n\n")[0]


with server(sys.argv[1]) as live:
    live.ask("doze 2")
    live.ask("remember 500")
    assert "heap-on" in run("heap", "--last=1s", live.path, status=2)
    control(live, "heap-on", live.path)
    # This block is from before, and unknown.
    live.ask("forget 1")
    live.ask("cache 100")
    for _ in range(30):
        for line in ("cache 30", "churn 10", "remember 10", "nap 25"):
            live.ask(line)
    held = figures("leaked_bytes", live.path)
    assert (held["remember"], held["fillCache"], held["churn"]) == (300_000, 100_000, 0)
    table = growing(live.path)
    assert "remember" in table and "fillCache" not in table, run("heap", live.path)
    assert "only the blocks allocated after" in run("heap", live.path)
    assert "when first seen in the span" in run("heap", "--last=1h", live.path)
    assert "remember" in growing("--last=1h", live.path)

    control(live, "heap-off", live.path)
    live.ask("forget 1")
    live.ask("remember 50")
    assert figures("leaked_bytes", live.path)["remember"] == 299_000

    control(live, "heap-on", live.path)
    with started(TOOL, "watch", "--every=50ms", "-o", PARTS, live.path) as watch:
        until(lambda: len(list(Path(PARTS).glob("*.ppp"))) >= 3)
        live.ask("remember 1")
        live.end()
        assert watch.wait() == 0

# What each interval holds is a state, which their sum has once.
for field in ("leaked_bytes", "peak_bytes", "allocations"):
    summed, whole = (figures(field, side)["remember"] for side in (PARTS, live.path))
    assert summed == whole > 0, (field, summed, whole)

# One that makes no system call acts in a sample.
with server(sys.argv[1]) as live:
    live.ask("forever 0")
    run("control", "heap-on", "--timeout=2min", live.path)
    assert "Heap:" in run("heap", live.path)
