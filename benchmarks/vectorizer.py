#!/usr/bin/env python3
"""Lists the loops that stock clang vectorises and ours does not, by their remarks."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import catalog

# A loop is known by its place in the source, or by its function if it has none.
REMARK = re.compile(
    r"^Name: +Vectorized\n(?:DebugLoc: +\{ (.*?) \}\n)?Function: +([^\n]*)",
    re.MULTILINE | re.DOTALL,
)


@dataclass(frozen=True)
class Input:
    source: Path
    flags: tuple[str, ...] = ()
    # LLVM's tests include files that are invalid, or for another target.
    may_fail: bool = False


def _vectorised(command: Sequence[str], given: Input) -> Counter[str]:
    with tempfile.TemporaryDirectory() as directory:
        record = Path(directory) / "remarks.yaml"
        options = [
            *("-w", "-c", "-emit-llvm", "-o", os.devnull, "-fno-crash-diagnostics"),
            f"-foptimization-record-file={record}",
            "-foptimization-record-passes=loop-vectorize",
        ]
        words = [*command, *given.flags, *options, str(given.source)]
        subprocess.run(words, check=True, capture_output=True, text=True)
        found = REMARK.findall(record.read_text(errors="replace"))
    return Counter(" ".join(place.split()) or function for place, function in found)


def _compare(options: argparse.Namespace, given: Input) -> tuple[int, Counter[str]]:
    """How many loops stock clang vectorises, and those of them that are lost."""
    try:
        stock = _vectorised([options.stock, *options.flag], given)
    except subprocess.CalledProcessError:
        if not given.may_fail:
            raise
        return 0, Counter()
    if not stock:
        return 0, Counter()
    level = f"-ppprofiler-level={options.level}"
    ours = _vectorised([options.clang, *options.flag, "-mllvm", level], given)
    return stock.total(), stock - ours


def _inputs(options: argparse.Namespace) -> list[Input]:
    inputs = [
        Input(source, program.flags)
        for program in (catalog.PROGRAMS if options.programs else ())
        for source in program.sources
    ]
    for path in options.paths:
        if path.is_dir():
            files = sorted(path.rglob("*.ll"))[:: options.stride]
            inputs += [Input(file, may_fail=True) for file in files]
        else:
            inputs.append(Input(path))
    return inputs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("paths", nargs="*", type=Path, help="source files, and directories of IR")
    add("--clang", required=True, help="our compiler")
    add("--stock", default="clang-19", help="the plain compiler")
    add("--level", default="optimized", help="the level of our compiler")
    add("--flag", action="append", default=["-O2"], help="one more for both compilers")
    add("--programs", action="store_true", help="also the benchmark's programs")
    add("--stride", type=int, default=1, help="take every n-th file of a directory")
    add("--jobs", type=int, default=os.cpu_count(), help="files at a time")
    options = parser.parse_args()

    inputs = _inputs(options)
    loops = losses = 0
    try:
        with ThreadPoolExecutor(options.jobs) as pool:
            results = pool.map(lambda given: _compare(options, given), inputs)
            for given, (count, lost) in zip(inputs, results):
                loops += count
                losses += lost.total()
                for loop, copies in lost.items():
                    print(f"LOST: {given.source}: {loop} ({copies}x)", flush=True)
    except subprocess.CalledProcessError as failure:
        sys.exit(f"{' '.join(failure.cmd)} failed:\n{failure.stderr}")
    print(f"{loops} loops vectorised by stock clang, of which {losses} lost")
    return 0 if loops and not losses else 1


if __name__ == "__main__":
    sys.exit(main())
