"""blind.py SERVER: past the size cap, spans and intervals still have paths."""

import sys

from operating import MS, run, server

PATH = "main;lateCaller;lateCallee;evict"


def time_on_path(*words: str) -> int:
    lines = run("export", "--format=folded", "--metric=cpu", *words).splitlines()
    return sum(int(line.split()[-1]) for line in lines if line.startswith(PATH + " "))


with server(sys.argv[1], PPPROFILER_MAX_SIZE="256K") as live:
    while "size cap" not in run("report", live.path):
        live.ask("wander 200")
    before = live.now()
    live.ask("late 0")
    live.end()

assert time_on_path(live.path) < 20 * MS
assert time_on_path(f"--from={before}ns", live.path) > 100 * MS
assert "size cap" not in run("report", f"--from={before}ns", live.path)
run("watch", "--every=1h", "-o", sys.argv[1] + "-parts", live.path)
assert time_on_path(sys.argv[1] + "-parts") > 100 * MS
