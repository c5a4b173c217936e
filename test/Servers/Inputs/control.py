"""control.py SERVER: a process acts on requests, and control says if it has not."""

import os
import signal
import sys

from operating import control, figures, run, server


with server(sys.argv[1]) as live:
    pid = str(live.process.pid)
    live.ask("answer 10")
    control(live, "stop", live.path)
    live.ask("answer 200")
    control(live, "start", pid)
    live.ask("answer 3000")
    assert figures("calls", live.path)["answer"] == 3010
    control(live, "reset", ".")
    live.ask("answer 7")
    assert figures("calls", live.path)["answer"] == 7

    # A request waits for a process that does not run.
    live.process.send_signal(signal.SIGSTOP)
    os.waitpid(live.process.pid, os.WUNTRACED)
    error = run("control", "reset", "--timeout=50ms", live.path, status=2)
    assert "has not acted on 'reset' within 50" in error, error
    assert figures("calls", live.path)["answer"] == 7
    live.process.send_signal(signal.SIGCONT)
    live.ask("answer 0")
    assert figures("calls", live.path)["answer"] == 0

    # One that makes no system call acts in a sample.
    live.ask("forever 0")
    run("control", "stop", "--timeout=2min", pid)
    stopped = figures("calls", live.path)["answer"], live.now()
    assert (figures("calls", live.path)["answer"], live.now()) == stopped
    run("control", "start", "--timeout=2min", pid)
    assert live.now() > stopped[1]

for error, *words in (
    ("no running process", "stop", live.path),
    ("needs one of start, stop", "halt", live.path),
    ("writes no profile", "stop", str(os.getpid())),
):
    assert error in run("control", *words, status=2), words
with server(sys.argv[1], PPPROFILER_MODE="trace") as live:
    assert "profile mode" in run("control", "stop", live.path, status=2)
