"""Compares annotate's runs of a source's marked lines with the program's own counts."""

import json
import subprocess
import sys
from pathlib import Path

tool, source, counted = sys.argv[1:]
pairs = (line.split() for line in Path(counted).read_text().splitlines())
own = {int(line): int(count) for line, count in pairs}
runs: dict[int, int] = {}
for function in ("main", "leave", "choose", "tangle", "attempt", "finish"):
    command = [tool, "annotate", "--format=json", f"--function={function}", "."]
    if answer := subprocess.run(command, capture_output=True).stdout:
        runs |= {row["line"]: row.get("runs") for row in json.loads(answer)["lines"]}
lines = enumerate(Path(source).read_text().splitlines(), start=1)
marked = [number for number, text in lines if text.strip() == "HERE;"]
if len(own) < 10:
    sys.exit(f"the program counted only {own}")
if wrong := [n for n in marked if (runs.get(n) or 0) != own.get(n, 0)]:
    sys.exit("\n".join(f"line {n}: {runs.get(n)} for {own.get(n, 0)}" for n in wrong))
