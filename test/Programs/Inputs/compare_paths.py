#!/usr/bin/env python3
"""compare_paths.py FOLDED FOLDED: the calls on each path of two profiles."""

import sys
from collections import Counter
from pathlib import Path


def calls_by_path(file: str) -> Counter[str]:
    calls: Counter[str] = Counter()
    for line in Path(file).read_text().splitlines():
        path, _, count = line.rpartition(" ")
        # A C library's headers define inline functions of their own.
        if not any(
            name.startswith("_") or name == "printf" for name in path.split(";")
        ):
            calls[path] += int(count)
    return calls


def main() -> int:
    first, second = map(calls_by_path, sys.argv[1:])
    different = sorted(path for path in first | second if first[path] != second[path])
    for path in different:
        print(f"{path}: {first[path]} calls against {second[path]}", file=sys.stderr)
    print(f"{len(first)} paths, {first.total()} calls, {len(different)} differences")
    return int(bool(different))


if __name__ == "__main__":
    sys.exit(main())
