#!/usr/bin/env python3
"""Prints what each call of probe-instructions.c adds to the first build's, from
qemu's logs, which have a line for each instruction that ends in its function."""

import argparse
import sys
from itertools import groupby
from pathlib import Path


def instructions(log: Path) -> dict[str, int]:
    """Of the last round of each loop, without those of the empty loop."""
    last_seen: dict[str, int] = {}
    rounds: dict[str, int] = {}
    executed = 0
    names = (line.split()[-1] for line in log.read_text().splitlines())
    for name, run in groupby(names):
        if name.startswith("mark_"):
            rounds[name.removeprefix("mark_")] = executed - last_seen.get(name, 0)
            last_seen[name] = executed
        executed += len(list(run))
    empty = rounds.pop("loop")
    return {name: count - empty for name, count in rounds.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--most", type=int, required=True, help="that a call may add")
    parser.add_argument("plain", type=Path)
    parser.add_argument("logs", type=Path, nargs="+")
    options = parser.parse_args()
    plain = instructions(options.plain)
    added = {
        f"{log.name} {name}": count - plain[name]
        for log in options.logs
        for name, count in instructions(log).items()
    }
    for name, count in added.items():
        print(f"{name}: {count}")
    return int(not added or not all(0 < n <= options.most for n in added.values()))


if __name__ == "__main__":
    sys.exit(main())
