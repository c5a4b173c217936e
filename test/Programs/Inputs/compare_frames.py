#!/usr/bin/env python3
"""compare_frames.py STOCK.su OURS.su BYTES: fails if a frame has grown by more."""

import sys
from pathlib import Path


def frames(path: str) -> dict[str, int]:
    rows = (line.split("\t") for line in Path(path).read_text().splitlines())
    return {row[0].rpartition(":")[2]: int(row[1]) for row in rows}


def main() -> int:
    stock, ours = frames(sys.argv[1]), frames(sys.argv[2])
    growth = sorted((ours[name] - stock[name], name) for name in stock.keys() & ours)
    most = int(sys.argv[3])
    too_large = [f"{name} grows by {n} bytes" for n, name in growth if n > most]
    print(
        *too_large, f"{len(growth)} frames, grown by at most {growth[-1][0]}", sep="\n"
    )
    return int(bool(too_large))


if __name__ == "__main__":
    sys.exit(main())
