#!/usr/bin/env python3
"""Builds random C++ programs that count their own calls, and checks their profiles."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from program_generator import generate

TESTS = Path(__file__).resolve().parents[1]
SOURCE_LEVEL = ("-mllvm", "-ppprofiler-level=source")
# At the default level, optimised code has no rows for trivial inlined functions.
BUILDS = (
    ("-O0",),
    ("-O2", "-DSOME_ROWS_FOLD"),
    ("-O2", *SOURCE_LEVEL),
)


def passes(compiler: Path, tool: Path, seed: int) -> bool:
    directory = Path(tempfile.mkdtemp(prefix=f"random-{seed}-"))
    source, program = directory / "program.cpp", directory / "program"
    source.write_text(generate(seed))
    includes = [f"-I{TESTS / folder}" for folder in ("Inputs", "Stress/Inputs")]
    check = [
        sys.executable,
        str(TESTS / "Inputs" / "check_profile.py"),
        f"--tool={tool}",
    ]
    check += ["--modes=profile,trace", str(source), str(program)]
    variables = os.environ | {"PPPROFILER_TRACE_SIZE": "all"}
    for flags in BUILDS:
        build = [str(compiler), *flags, *includes, str(source), "-o", str(program)]
        for command in (build, check):
            if subprocess.run(command, env=variables).returncode != 0:
                print(f"seed {seed} fails: {' '.join(build)}", flush=True)
                return False
    shutil.rmtree(directory)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help="the toolchain's bin/")
    parser.add_argument("--compiler", type=Path, help="default: BIN/clang++")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=10, help="how many programs")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    tools = options.bin.resolve()
    test = partial(passes, options.compiler or tools / "clang++", tools / "ppprofiler")
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    with ThreadPoolExecutor(options.jobs) as pool:
        passed = sum(pool.map(test, seeds))
    print(f"{passed} of {len(seeds)} random programs match their profiles")
    return int(passed != len(seeds))


if __name__ == "__main__":
    sys.exit(main())
