"""spans.py SERVER: a span has the time of its phase, and nothing of the others."""

import gzip
import sys

from operating import MS, figures, report, run, server

with server(sys.argv[1]) as live:
    live.ask("warm 200")
    warmed = live.now()
    live.ask("nap 300")
    napped = live.now()
    live.ask("evict 200")
    first, last = (f"--to={warmed}ns",), (f"--from={napped}ns",)
    middle = (f"--from={warmed}ns", f"--to={napped}ns")

    def check(path: str) -> None:
        for span, ran, absent in (
            (first, "warmUp", "evict"),
            (last, "evict", "warmUp"),
        ):
            cpu = figures("self_cpu_ns", *span, path)
            assert 100 * MS < cpu[ran] < 260 * MS, (span, cpu)
            assert absent not in cpu and "nap" not in cpu, (span, cpu)
        waits = figures("total_wait_ns", *middle, path)
        assert 290 * MS < waits["nap"] <= napped - warmed, waits
        assert waits["main"] <= napped - warmed + MS, waits

    check(live.path)
    # It has been waiting for input, in a call that has not ended.
    idle = live.now()
    while live.now() < idle + 100 * MS:
        pass
    assert figures("total_ns", "--last=50ms", live.path)["evict"] == 0
    assert 45 * MS < sum(figures("self_wait_ns", "--last=50ms", live.path).values())
    live.process.kill()
    live.process.wait()
    check(live.path)

# A span that cuts a wait has its part of it.
half = figures(
    "total_ns", f"--from={warmed}ns", f"--to={napped - 150 * MS}ns", live.path
)
assert 140 * MS < half["nap"] <= napped - warmed - 150 * MS, half

whole = report(live.path)["processes"][0]
spanned = report(*middle, live.path)
process = spanned["processes"][0]
assert process["wall_ns"] == napped - warmed and process["span_from_ns"] == warmed
assert process["start_unix_ns"] == whole["start_unix_ns"] + warmed
for row in spanned["functions"]:
    assert not {"calls", "self_work", "longest_ns"} & row.keys(), row

for words in (
    ["report"],
    ["report", "--format=csv"],
    ["tree"],
    ["callers", "--function=main"],
    ["annotate", "--function=evict"],
    ["export", "--format=folded"],
    ["export", "--format=callgrind"],
):
    text = run(*words, *last, live.path)
    assert "evict" in text and "warmUp" not in text, (words, text)
    assert " 0 calls" not in text and not text.startswith("0 calls"), (words, text)
run("export", "--format=pprof", "-o", "span.pb.gz", *last, live.path)
assert b"calls" not in gzip.open("span.pb.gz").read().replace(b"(unknown callers)", b"")

run("merge", "-o", "span.ppp", *last, live.path)
assert figures("self_ns", "span.ppp") == figures("self_ns", *last, live.path)
assert "calls" not in report("span.ppp")["functions"][0]

for error, *words in (
    ("a span of a run has only times", "--last=1s", "--metric=calls", live.path),
    ("no process ran in that span", "--from=1d", live.path),
    ("--to must be later", "--from=2ms", "--to=1ms", live.path),
    ("cannot be given with --last", "--last=1s", "--from=1s", live.path),
    ("is not a time", "--last=5", live.path),
    ("has no history", "--last=1s", "span.ppp"),
):
    assert error in run("report", *words, status=2), words
