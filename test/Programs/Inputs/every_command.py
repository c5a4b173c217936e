#!/usr/bin/env python3
"""Runs every command of ppprofiler on the profiles of the benchmark's programs.

Each program is profiled at each level. Commands and options come from --help, so a
new one runs too, or this script says what it needs to know about it.
"""

import argparse
import itertools
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import catalog
import profile_properties

LEVELS = (catalog.DEFAULT, catalog.LIGHT, catalog.SOURCE_LEVEL)
# A value for each placeholder of --help; NAME depends on the profile.
VALUES = {
    "COUNT,TIME": "10,1ms",
    "DIR": str(catalog.SOURCES),
    "K": "1.5",
    "N": "3",
    "PERCENT": "0",
    "PROFILE": "<PROFILE>",
    "RULES": "work>1000000%",
    "THREAD": "all",
    "TIME": "1ms",
}
# Subject.command gives these.
GIVEN = {"--base", "--count", "--function", "--interval", "--new", "--sizes", "-o"}
# These take processes or commands and no profile, so they have tests of their own.
WITHOUT_PROFILE = {"compare", "control", "watch"}
# What a command may refuse with status 2: patterns of its words and of its error.
REFUSALS = (
    ("^annotate --group=(class|file)", "takes no --group"),
    ("^diff --sort=(per-call|longest)", "diff sorts by"),
    ("^report --by=rank", "no MPI or Slurm launcher"),
    ("^slowest --metric=(?!time)", "supports only --metric=time"),
    ("^growth --(last|from|to)=", "a span of a run has only times"),
    ("^heap --(last|from|to)=", "no size of the heap in that span"),
    ("^top --(last|from|to)=", "top shows the present"),
    ("^top --metric=peak", "the heap was largest before"),
    # A run that the timer has sampled lacks these.
    ("--metric=(system|faults)", "has no metric"),
    # The trace has lost its start, and a millisecond may lack the function.
    ("^slowest --(last|from|to)=", "no longer kept|matches nothing|no call"),
    ("^(annotate|callers) --(last|from|to)=", "matches nothing"),
    # Code of the light level leaves no events in a trace.
    ("^slowest .*-light/trace", "matches nothing"),
)
# Every path of a larger profile, in full, is gigabytes of text.
MOST_BYTES_TO_COMPARE = 4 << 20


@dataclass(frozen=True)
class Subject:
    """The profiles of one program at one level."""

    directory: Path
    # The symbols of the function with the most work of its own, and of another.
    busiest: str
    other: str

    def command(self, name: str, option: str) -> list[str]:
        """All the words of a command, with one option or with none."""
        one, two, trace, live = (
            str(self.directory / f"{run}.ppp") for run in ("1", "2", "trace", "live")
        )
        function = f"--function={self.busiest}"
        is_timeline = re.match("--(format=chrome|min-duration)", option)
        timeline = [trace] if "--format" in option else ["--format=chrome", trace]
        forms = {"--libraries": "folded", "--match=<PROFILE>": "llvm-sample"}
        form = forms.get(option, "pprof")
        tree = [one] if "--format" in option else [f"--format={form}", one]
        gate = [f"--fail-on={VALUES['RULES']}"] if "--min-delta" in option else []
        needs = {
            "annotate": [function, one],
            "callers": [function, one],
            "clean": [one] if option == "--dry-run" else ["--dry-run", one],
            "diff": [*gate, one, two],
            "export": timeline if is_timeline else tree,
            "growth": ["--sizes=1,2", one, two],
            "html": ["-o", "-", one],
            "merge": ["-o", "-", one, two],
            "slowest": [function, trace],
            "snapshot": ["-o", "-", live],
            "top": ["--count=1", "--interval=1ms", live],
        }
        named = self.other if option.startswith("--hide") else self.busiest
        chosen = (
            [option.replace("<NAME>", named).replace("<PROFILE>", two)]
            if option
            else []
        )
        return [name, *chosen, *needs.get(name, [one])]


def options_of(tool: str, command: str) -> list[list[str]]:
    """For each option, its spellings: one for each value that --help lists."""
    text = subprocess.check_output([tool, command, "--help"], text=True)
    own = text.partition("Generic Options:")[0]
    options = []
    for name, value, rest in re.findall(
        r"(?m)^  (-[-\w]+)(?:[= ]<(.*?)>)?.*\n((?:    =.*\n)*)", own
    ):
        if name in GIVEN:
            continue
        if listed := re.findall(r"(?m)^    =(\S+)", rest):
            options.append([f"{name}={each}" for each in listed])
        elif value and value != "NAME" and value not in VALUES:
            sys.exit(f"{command} {name}: add a value for <{value}> to VALUES")
        else:
            options.append([f"{name}={VALUES.get(value, '<NAME>')}" if value else name])
    return options


def build(
    bin: Path, work: Path, program: catalog.Program, level: catalog.Build
) -> Path:
    directory = work / f"{program.name}-{level.name}"
    directory.mkdir(exist_ok=True)
    compiler = bin / ("clang++" if program.sources[0].suffix == ".cpp" else "clang")
    flags = ["-O1", "-w", "-gline-tables-only", *program.flags, *level.compile_flags]
    output = directory / program.name
    subprocess.run(
        [compiler, *flags, *program.sources, "-lm", "-o", output], check=True
    )
    return output


@contextmanager
def profiled(tool: str, program: catalog.Program, binary: Path) -> Iterator[Subject]:
    """Writes the profiles. One process stays alive, stopped, for top and snapshot."""
    directory = binary.parent

    def start(name: str, units: int, **variables: str) -> subprocess.Popen[bytes]:
        variables["PPPROFILER_FILE"] = str(directory / f"{name}.ppp")
        command = [str(binary), str(units), *program.arguments]
        return subprocess.Popen(
            command, env=os.environ | variables, stdout=subprocess.DEVNULL
        )

    heap = partial(start, PPPROFILER_HEAP="on")
    trace = partial(start, PPPROFILER_MODE="trace", PPPROFILER_TRACE_SIZE="1M")
    for run, name, units in ((heap, "1", 1), (heap, "2", 2), (trace, "trace", 1)):
        if status := run(name, units).wait():
            sys.exit(f"{binary} exited with {status} in the run '{name}'")

    def rows(name: str) -> list[str]:
        words = ["report", "--format=json", "--metric=work", f"{directory}/{name}.ppp"]
        done = subprocess.run([tool, *words], capture_output=True)
        functions = json.loads(done.stdout)["functions"] if not done.returncode else []
        return [row["symbol"] for row in functions]

    busiest, other = rows("1")[:2]
    live = heap("live", 1000 * catalog.LONG_UNITS)
    try:
        while True:
            time.sleep(0.02)
            live.send_signal(signal.SIGSTOP)
            if {busiest, other} <= set(rows("live")):
                break
            if live.poll() is not None:
                sys.exit(f"{binary} ended before its profile could be read")
            live.send_signal(signal.SIGCONT)
        yield Subject(directory, busiest, other)
    finally:
        live.kill()
        live.wait()


def fault_of(tool: str, words: list[str]) -> str:
    done = subprocess.run([tool, *words], capture_output=True)
    line, said = shlex.join(words), done.stderr.decode(errors="replace")
    is_verdict = done.returncode == 1 and re.search("--check|--fail-on", line)
    if (done.returncode == 0 or is_verdict) and done.stdout:
        if "--format=json" in words:
            json.loads(done.stdout)
        return ""
    if done.returncode == 2 and any(
        re.search(command, line) and re.search(error, said)
        for command, error in REFUSALS
    ):
        return ""
    return f"{line}: status {done.returncode}, {len(done.stdout)} bytes\n{said}"


def commands(tool: str, subjects: list[Subject], every: int) -> Iterator[list[str]]:
    text = subprocess.check_output([tool, "--help"], text=True)
    for name in re.findall(r"(?m)^  (\w+) +- ", text):
        if name in WITHOUT_PROFILE:
            continue
        yield from (subject.command(name, "") for subject in subjects)
        for number, spellings in enumerate(options_of(tool, name)):
            chosen = subjects[number % every :: every]
            # Each profile gets the option, and each value gets a profile.
            for index in range(max(len(chosen), len(spellings))):
                subject = chosen[index % len(chosen)]
                yield subject.command(name, spellings[index % len(spellings)])
    for base, new in itertools.combinations(subjects, 2):
        yield ["diff", f"{base.directory}/1.ppp", f"{new.directory}/2.ppp"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help="the toolchain's bin/")
    parser.add_argument("--programs", nargs="+", help="default: all")
    parser.add_argument(
        "--every", type=int, default=1, help="give each option to every Nth profile"
    )
    options = parser.parse_args()
    tool = str(options.bin / "ppprofiler")
    programs = [
        program
        for program in catalog.PROGRAMS
        if not options.programs or program.name in options.programs
    ]
    pairs = list(itertools.product(programs, LEVELS))
    with ThreadPoolExecutor(os.cpu_count()) as pool, ExitStack() as running:
        binaries = pool.map(lambda pair: build(options.bin, Path.cwd(), *pair), pairs)
        subjects = [
            running.enter_context(profiled(tool, program, binary))
            for (program, _), binary in zip(pairs, binaries)
        ]
        lines = list(commands(tool, subjects, options.every))
        faults = list(filter(None, pool.map(partial(fault_of, tool), lines)))
        paths = [own.directory / "1.ppp" for own in subjects]
        for found in pool.map(
            lambda path: list(profile_properties.faults(tool, path)),
            [path for path in paths if path.stat().st_size < MOST_BYTES_TO_COMPARE],
        ):
            faults += found
    print(*faults, sep="\n")
    print(f"{len(lines)} commands on {len(subjects)} builds, {len(faults)} faults")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
