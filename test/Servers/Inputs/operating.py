"""What the tests of servers share: server.c as a process, and the command."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

TOOL = os.environ["PPPROFILER"]
MS = 1_000_000


def run(*words: str, status: int = 0) -> str:
    """Gives the output, or with another status than 0 the error."""
    done = subprocess.run([TOOL, *words], capture_output=True, text=True)
    assert done.returncode == status, (words, done.returncode, done.stderr)
    return done.stderr if status else done.stdout


def report(*words: str) -> Any:
    return json.loads(run("report", "--format=json", *words))


def figures(field: str, *words: str) -> dict[str, int]:
    """By function. One that has no row has 0."""
    found = Zeros()
    for row in report(*words)["functions"]:
        found[row["name"]] += row[field]
    return found


class Zeros(dict[str, int]):
    def __missing__(self, key: str) -> int:
        return 0


def until(holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


@contextmanager
def started(*words: str, **options: Any) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(words, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


class Server:
    def __init__(self, process: "subprocess.Popen[str]", path: str) -> None:
        self.process, self.path = process, path

    def ask(self, line: str) -> None:
        assert self.process.stdin and self.process.stdout
        print(line, file=self.process.stdin, flush=True)
        assert self.process.stdout.readline() == "done\n"

    def now(self) -> int:
        """How long it has run."""
        return int(report(self.path)["processes"][0]["wall_ns"])

    def end(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()
        assert self.process.wait() == 0


@contextmanager
def server(*command: str, path: str = "live.ppp", **variables: str) -> Iterator[Server]:
    environment = os.environ | {"PPPROFILER_FILE": path} | variables
    pipe = subprocess.PIPE
    with started(*command, env=environment, stdin=pipe, stdout=pipe) as process:
        running = Server(process, path)
        running.ask("answer 0")
        yield running


def control(live: Server, *words: str) -> None:
    """The server is idle between its requests, so it gets empty ones."""
    with started(TOOL, "control", "--timeout=2min", *words) as command:
        while command.poll() is None:
            live.ask("answer 0")
        assert command.returncode == 0
