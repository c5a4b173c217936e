#!/usr/bin/env python3
"""Builds random programs that count their own calls, and checks their profiles.

Every third seed gives a C program, and the others C++. A profile must have the
program's counts, and the properties of test/Inputs/profile_properties.py.
"""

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
# Only at level=source has optimised code rows for trivial inlined functions.
BUILDS = (
    ("optimized", "-O0"),
    ("optimized", "-O2", "-DSOME_ROWS_FOLD"),
    ("source", "-O2"),
    ("light", "-O0", "-DPATHS_ARE_SAMPLED"),
    ("light", "-O2", "-DPATHS_ARE_SAMPLED", "-DSOME_ROWS_FOLD"),
)
LEVELS = sorted({level for level, *_ in BUILDS})


def passes(compiler: Path, check: list[str], levels: list[str], seed: int) -> bool:
    directory = Path(tempfile.mkdtemp(prefix=f"random-{seed}-"))
    is_cxx = seed % 3 != 0
    program = directory / "program"
    source = program.with_suffix(".cpp" if is_cxx else ".c")
    source.write_text(generate(seed, is_cxx))
    includes = [f"-I{TESTS / folder}" for folder in ("Inputs", "Stress/Inputs")]
    variables = os.environ | {"PPPROFILER_TRACE_SIZE": "all"}
    for level, *flags in BUILDS:
        if level not in levels:
            continue
        flags += ["-Werror", "-mllvm", f"-ppprofiler-level={level}"]
        flags += [] if is_cxx else ["-x", "c", "-std=gnu23"]
        build = [str(compiler), *flags, *includes, str(source), "-o", str(program)]
        modes = "profile" if level == "light" else "profile,trace"
        run = [*check, f"--modes={modes}", str(source), str(program)]
        for command in (build, run):
            if subprocess.run(command, env=variables).returncode != 0:
                print(f"seed {seed} fails: {' '.join(build)}", flush=True)
                return False
    shutil.rmtree(directory)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help="the toolchain's bin/")
    parser.add_argument("--compiler", type=Path, help="default: BIN/clang++")
    parser.add_argument("--level", choices=LEVELS, help="default: all")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=10, help="how many programs")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--timeout", default="120", help="seconds for each run")
    options = parser.parse_args()
    tools = options.bin.resolve()
    compiler = options.compiler or tools / "clang++"
    levels = [options.level] if options.level else LEVELS
    check = [
        sys.executable,
        str(TESTS / "Inputs" / "check_profile.py"),
        f"--tool={tools / 'ppprofiler'}",
        "--properties",
        f"--timeout={options.timeout}",
    ]
    test = partial(passes, compiler, check, levels)
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    with ThreadPoolExecutor(options.jobs) as pool:
        passed = sum(pool.map(test, seeds))
    print(f"{passed} of {len(seeds)} random programs match their profiles")
    return int(passed != len(seeds))


if __name__ == "__main__":
    sys.exit(main())
