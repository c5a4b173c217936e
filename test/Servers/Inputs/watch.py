"""watch.py SERVER: intervals add up, whatever happens to watch and its command."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from operating import TOOL, figures, report, run, server, started, until

# No shell may take either name for anything but text.
PARTS = Path(sys.argv[1] + " parts;$(touch broken)")
PROGRAM = shutil.copy(sys.argv[1], "./it's $(touch broken)")
SENT = Path("sent")
SEND = """test -e accept && test -s {} && test -s "{}" && echo '{}' >> sent"""
WATCH = [TOOL, "watch", "--every=50ms", "-o", str(PARTS), f"--exec={SEND}"]


def intervals() -> list[Path]:
    return sorted(PARTS.glob("*.ppp"))


def await_intervals(more: int) -> None:
    wanted = len(intervals()) + more
    until(lambda: len(intervals()) >= wanted)


for stale in (SENT, Path("accept")):
    stale.unlink(missing_ok=True)
shutil.rmtree("profiles", ignore_errors=True)
os.mkdir("profiles")
with server(PROGRAM, path="profiles/first.ppp") as first:
    first.ask("answer 1000")
    # The command fails, and watch is killed at whatever point it has reached.
    for _ in range(3):
        with started(*WATCH, "--keep=1ms", "profiles", stderr=subprocess.DEVNULL):
            first.ask("request 500")
            first.ask("evict 30")
            await_intervals(2)
            first.ask("answer 1000")
    assert not SENT.exists()

    Path("accept").touch()
    with started(*WATCH, "profiles"):
        await_intervals(1)
        refusal = run("watch", "--every=1s", "-o", str(PARTS), "profiles", status=2)
        assert "another 'ppprofiler watch'" in refusal
        with server(PROGRAM, path="profiles/second.ppp") as second:
            second.ask("answer 70")
            second.end()
        until(lambda: any(f".{second.process.pid}." in str(p) for p in intervals()))
    first.ask("answer 5")
    first.end()
subprocess.run([*WATCH, first.path, second.path], check=True)

assert not Path("broken").exists()
assert set(SENT.read_text().splitlines()) == {str(path) for path in intervals()}
calls = figures("calls", str(PARTS))
assert calls["answer"] == 4075 and calls["request"] == 1500, calls
whole = figures("calls", "profiles")
assert {name: n for name, n in calls.items() if n} == {
    n: c for n, c in whole.items() if c
}
assert (
    figures("iterations", str(PARTS))["answer"]
    == figures("iterations", "profiles")["answer"]
)
summed, once = report(str(PARTS)), report("profiles")
assert not summed["warnings"], summed["warnings"]
for field in ("wall_ns", "samples"):
    sums = [sum(own[field] for own in side["processes"]) for side in (summed, once)]
    assert sums[0] == sums[1], (field, sums)
times = [figures("total_ns", side)["evict"] for side in (str(PARTS), "profiles")]
assert 0.5 < times[0] / times[1] < 2, times

# Nothing is written twice.
before = intervals()
subprocess.run([*WATCH, first.path, second.path], check=True)
assert intervals() == before

# A store learns each interval's start and length from its export.
own = str([path for path in before if f".{first.process.pid}." in str(path)][1])
process = report(own)["processes"][0]
assert process["start_unix_ns"] > report(first.path)["processes"][0]["start_unix_ns"]
run("export", "--format=pprof", "-o", "one.pb.gz", own)
raw = subprocess.check_output(
    ["go", "tool", "pprof", "-raw", "one.pb.gz"],
    text=True,
    env=os.environ | {"TZ": "UTC"},
)
# Not every interval has these, and pprof adds up only like exports.
assert "wall/" in raw and "system/" not in raw and "faults/" not in raw, raw
seconds, ns = divmod(process["start_unix_ns"], 10**9)
start = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(seconds))
assert f"Time: {start}" + f".{ns:09}".rstrip("0").rstrip(".") + " " in raw, raw
length = re.search(r"Duration: ([\d.]{1,3})", raw)
digits = length[1].replace(".", "") if length else "none"
assert str(process["wall_ns"]).startswith(digits.rstrip("0")), (raw, process)

# --keep removes only what watch wrote.
shutil.copy(first.path, PARTS / before[0].name.replace("Z.ppp", "Z.mine.ppp"))
run("watch", "--every=1s", "--keep=1ms", "-o", str(PARTS), first.path)
assert [path.name.endswith(".mine.ppp") for path in intervals()] == [True]

run("snapshot", "-o", "copy.ppp", first.path)
for error, *words in (
    ("--exec needs {}", "--every=1s", "--exec=true", first.path),
    ("--every must be", "--every=0", first.path),
    ("no process to watch", "--every=1s", "copy.ppp"),
):
    assert error in run("watch", "-o", "unused", *words, status=2), words
assert "not succeeded for 1 file" in run(
    "watch",
    "--every=1s",
    "-o",
    sys.argv[1] + "-failing",
    "--exec=! : {}",
    first.path,
    status=2,
)
