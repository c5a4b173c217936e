#!/usr/bin/env python3
"""compare_counts.py REPORT.json COUNTS.proftext: our calls against clang's counters."""

import json
import re
import sys
from collections import Counter
from pathlib import Path


def canonical(symbol: str) -> str:
    """Clang puts a static function's file before its name."""
    return re.split("[:;]", symbol)[-1]


def clang_counts(text: str) -> Counter[str]:
    """A record is a name, a hash, a number of counters, and first the entry count."""
    counts: Counter[str] = Counter()
    for record in text.split("\n\n"):
        fields = [line for line in record.splitlines() if line[:1] not in "#:"]
        if fields:
            counts[canonical(fields[0])] += int(fields[3])
    return counts


def main() -> int:
    ours: Counter[str] = Counter()
    for row in json.loads(Path(sys.argv[1]).read_text())["functions"]:
        ours[row["symbol"]] += row["calls"]
    theirs = clang_counts(Path(sys.argv[2]).read_text())
    # Clang does not count implicit members, so only its functions are compared.
    different = [symbol for symbol in theirs if ours[symbol] != theirs[symbol]]
    for symbol in different:
        print(f"{symbol}: {ours[symbol]} calls, but clang counts {theirs[symbol]}")
    called = sum(map(bool, theirs.values()))
    print(f"{called} functions, {theirs.total()} calls, {len(different)} differences")
    return int(bool(different))


if __name__ == "__main__":
    sys.exit(main())
