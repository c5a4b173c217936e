#!/usr/bin/env python3
"""Runs a command in each mode, in a new directory, and checks what it recorded.

Expectations are lines of the test file, or of the command's own output:

    EXPECT: calls leaf = 100        the calls of a function
    EXPECT: rows leaf = 0           how many rows have that name
    EXPECT: path main;*;leaf = 5..  the calls on the paths that match
    EXPECT: total leaf = 40..       milliseconds; `self` and `path-self` likewise
    EXPECT: total leaf = ..wall-90  a ceiling follows the time that the run took,
    EXPECT: total pool = ..4*wall   so that a busy machine cannot break it
    EXPECT: iterations leaf = 9     any other field of the JSON report
    EXPECT: site main>puts = 2      the calls at a caller's sites of a callee
    EXPECT: stitched main;leaf = 1  as `path`, with --stitch
    EXPECT: files = 1               also `warnings`, and `kb` of the largest file
    OPTIONAL: helper                paths are compared as if it had no row
    FULLY-SEEN: leaf                for --properties: see profile_properties.faults

Names have no parameter list, and `*` matches anything. `--label=X` adds the
lines that start with `EXPECT-X:`; the mode, as in `EXPECT-TRACE:`, is a label,
and so is the system, `LINUX` or `WINDOWS`.

A misspelt name would measure 0. So where a figure is 0, each name in it must
have a row, or stand in the code of the test file or of a `--source` file.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

import profile_properties

CSV_LINE = re.compile(r"(enter|exit)\|[^|]+\|\d+\|0x[0-9a-f]+")
# After a crash, and when a process ends while a thread asks Wine's server.
EMULATOR_LINE = re.compile(r"(qemu: uncaught|wine: Unhandled|wine client error).*\n?")


def bare(name: str) -> str:
    return re.sub(r"\([^()]*\)( const)?$", "", name)


class Recording:
    def __init__(self, tool: str, directory: Path, optional: set[str]) -> None:
        self.tool = tool
        self.directory = directory
        self.optional = optional
        self.files = list(directory.rglob("*.ppp"))

    def ask(self, *words: str) -> str:
        return subprocess.check_output([self.tool, *words, self.directory], text=True)

    def folded(self, metric: str, *options: str) -> Counter[str]:
        paths: Counter[str] = Counter()
        for line in self.ask(
            "export", "--format=folded", f"--metric={metric}", *options
        ).splitlines():
            path, _, value = line.rpartition(" ")
            names = list(map(bare, path.split(";")))
            if names[-1] not in self.optional:
                paths[";".join(n for n in names if n not in self.optional)] += int(
                    value
                )
        return paths

    @cached_property
    def paths(self) -> Counter[str]:
        return self.folded("calls")

    @cached_property
    def report(self) -> str:
        return self.ask("report", "--format=json")

    def column(self, field: str, pattern: str) -> list[int]:
        rows = json.loads(self.report)["functions"]
        for row in rows:
            if not 0 <= row["self_ns"] <= row["total_ns"]:
                sys.exit(f"impossible times: {row}")
        return [row[field] for row in rows if fnmatchcase(bare(row["name"]), pattern)]

    def measure(self, kind: str, pattern: str) -> float:
        def matching(paths: Counter[str]) -> int:
            if "*" not in pattern:
                return paths[pattern]
            return sum(n for path, n in paths.items() if fnmatchcase(path, pattern))

        match kind:
            case "calls":
                return sum(self.column("calls", pattern))
            case "rows":
                return len(self.column("calls", pattern))
            case "total" | "self":
                return sum(self.column(f"{kind}_ns", pattern)) / 1e6
            case "path":
                return matching(self.paths)
            case "stitched":
                return matching(self.folded("calls", "--stitch"))
            case "site":
                return sum(
                    int(site["calls"])
                    for site in json.loads(self.report)["sites"]
                    if fnmatchcase(f"{site['caller']}>{site['callee']}", pattern)
                )
            case "cpu" | "wait":
                return sum(self.column(f"self_{kind}_ns", pattern)) / 1e6
            case "path-self":
                return matching(self.folded("time")) / 1e6
            case "files":
                return len(self.files)
            case "warnings":
                return len(json.loads(self.report)["warnings"])
            case "kb":
                return max(file.stat().st_blocks for file in self.files) / 2
        if kind not in json.loads(self.report)["functions"][0]:
            sys.exit(f"unknown expectation: {kind}")
        return sum(self.column(kind, pattern))


def ceiling(text: str, wall_ms: float) -> float:
    if relative := re.fullmatch(r"(?:(\d+)\*)?wall(-\d+)?", text):
        return int(relative[1] or 1) * wall_ms + int(relative[2] or 0)
    return float(text or "inf")


def words_of_code(files: list[str]) -> set[str]:
    """The identifiers outside comments and expectations."""
    text = "\n".join(Path(file).read_text() for file in files)
    return set(re.findall(r"\w+", re.sub(r"(//|EXPECT[-A-Z]*:).*", "", text)))


def unknown_names(recording: Recording, pattern: str, code: set[str]) -> list[str]:
    def is_in_code(name: str) -> bool:
        parts = re.findall(r"[\w*]+", name)
        return all(any(fnmatchcase(word, part) for word in code) for part in parts)

    return [
        name
        for name in pattern.split(";")
        if not is_in_code(name) and not recording.column("calls", name)
    ]


def unmet(
    recording: Recording, text: str, labels: list[str], wall_ms: float, code: set[str]
) -> Iterator[str]:
    prefix = "|".join(["", *(f"-{label}" for label in labels)])
    expectations = re.findall(rf"(?m)^(?:// )?EXPECT(?:{prefix}): (.*)", text)
    if not expectations:
        yield "the test expects nothing"
    for expectation in expectations:
        subject, _, bounds = expectation.rpartition(" = ")
        kind, _, pattern = subject.partition(" ")
        low, high = bounds.split("..") if ".." in bounds else (bounds, bounds)
        actual = recording.measure(kind, pattern)
        if not float(low or 0) <= actual <= ceiling(high, wall_ms):
            yield f"expected {expectation}, found {actual}"
        if actual == 0:
            for name in unknown_names(recording, pattern, code):
                yield f"{expectation}: '{name}' is in neither the profile nor the code"


def faults(options: argparse.Namespace, mode: str, directory: Path) -> Iterator[str]:
    start = time.monotonic()
    done = subprocess.run(
        options.command,
        cwd=directory,
        env=os.environ | {"PPPROFILER_MODE": mode},
        capture_output=True,
        text=True,
        timeout=options.timeout,
    )
    wall_ms = 1000 * (time.monotonic() - start)
    status = done.returncode if done.returncode >= 0 else 128 - done.returncode
    if status != options.status:
        yield f"exit status {status}, not {options.status}\n{done.stderr}"
        return
    complaint = (
        "" if mode == "off" or not options.stderr else f".*(?:{options.stderr}).*\n"
    )
    if not re.fullmatch(complaint, EMULATOR_LINE.sub("", done.stderr)):
        yield f"standard error does not match {complaint!r}: {done.stderr!r}"
    text = Path(options.test).read_text() + done.stdout
    optional = set(re.findall("OPTIONAL: (.*)", text))
    recording = Recording(options.tool, directory, optional)
    if mode in ("profile", "trace"):
        code = words_of_code([options.test, *options.source])
        yield from unmet(recording, text, [mode.upper(), *options.label], wall_ms, code)
        if options.properties:
            fully_seen = re.findall(r"FULLY-SEEN: (\w+)", text)
            yield from profile_properties.faults(options.tool, directory, fully_seen)
    elif recording.files:
        yield "a profile was written"
    elif mode == "csv":
        lines = (directory / "ppprofile.csv").read_text().splitlines()
        if not lines or not all(map(CSV_LINE.fullmatch, lines)):
            yield "ppprofile.csv is empty or has a damaged line"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--tool", default="ppprofiler")
    parser.add_argument("--modes", default="profile,trace,csv,off")
    parser.add_argument("--label", action="append", default=[])
    parser.add_argument("--source", action="append", default=[], help="more code")
    parser.add_argument(
        "--properties", action="store_true", help="also check profile_properties.py"
    )
    parser.add_argument("--status", type=int, default=0, help="128 + N for signal N")
    parser.add_argument("--stderr", help="a pattern for the one line that is allowed")
    parser.add_argument("--timeout", type=float, default=120, help="for each run")
    parser.add_argument("test", help="the file with the expectations")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    failed = False
    for mode in options.modes.split(","):
        with tempfile.TemporaryDirectory() as directory:
            for fault in faults(options, mode, Path(directory)):
                print(f"{options.test}: {mode} mode: {fault}", file=sys.stderr)
                failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
