"""Builds Debian source packages with stock clang and with ours, and compares them.

Exits with 1 if a package differs or could not be tried. A package that has a result
is not tried again: delete its file to repeat it.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

from trial import Request

HERE = Path(__file__).resolve().parent
DEFAULT_LEVEL = "optimized"
DETAILS_SHOWN = 5

Results = dict[str, dict[str, Any]]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./build.sh sweep", description=__doc__)
    add = parser.add_argument
    add("list", nargs="?", type=Path, default=HERE / "packages.txt")
    add("--results", type=Path, help="default: sweep/ in the build directory")
    add("--minutes", type=float, default=20, help="for each build (default: 20)")
    add("--disk", default="3G", help="for each package, in memory (default: 3G)")
    for name in ("--toolchain", "--stock", "--apt-sources"):
        add(name, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.minutes > 0:
        parser.error("--minutes must be above 0")
    if not re.fullmatch(r"[1-9]\d*[KMG]", options.disk):
        parser.error("--disk must be a size such as 500M or 3G")
    options.results = options.results or Path(options.toolchain, "sweep")
    return options


def read_list(path: Path) -> dict[str, list[str]]:
    """Maps each package to its levels."""
    packages = {}
    for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
        if not (words := line.partition("#")[0].split()):
            continue
        package = words[0]
        if "/" in package and (path.parent / package / "debian/control").exists():
            package = str((path.parent / package).resolve())
        elif not re.fullmatch(r"[a-z0-9][a-z0-9+.-]+", package):
            raise ValueError(
                f"{path}:{number}: '{package}' is neither the name of a source "
                "package nor the path of an unpacked one"
            )
        packages[package] = list(dict.fromkeys([DEFAULT_LEVEL, *words[1:]]))
    if not packages:
        raise ValueError(f"{path} names no package")
    return packages


def run_trial(
    options: argparse.Namespace, package: str, levels: list[str], log: Path
) -> Results:
    """Empty if the package could not be tried."""
    namespaces = ["unshare", "--mount", "--pid", "--kill-child"]
    with tempfile.TemporaryDirectory() as scratch, log.open("w") as output:
        request = Request(
            package=package,
            levels=levels,
            toolchain=str(Path(options.toolchain).resolve()),
            stock=options.stock,
            apt_sources=options.apt_sources + "\n",
            scratch=scratch,
            disk=options.disk,
            seconds=options.minutes * 60,
        )
        trial = subprocess.run(
            ["setpriv", "--pdeathsig=KILL", *namespaces]
            + [sys.executable, "-B", str(HERE / "trial.py")],
            input=json.dumps(asdict(request)),
            stdout=subprocess.PIPE,
            stderr=output,
            text=True,
        )
    return dict(json.loads(trial.stdout)) if trial.returncode == 0 else {}


def results_of(options: argparse.Namespace, package: str, levels: list[str]) -> Results:
    name = Path(package).name
    saved, log = options.results / f"{name}.json", options.results / f"{name}.log"
    results: Results = json.loads(saved.read_text()) if saved.exists() else {}
    if missing := [level for level in levels if level not in results]:
        results |= run_trial(options, package, missing, log)
        if results:
            # A result gets its name only when whole.
            partial = saved.with_suffix(".partial")
            partial.write_text(json.dumps(results, indent=2) + "\n")
            partial.replace(saved)
    untried = {"verdict": "untried", "details": [f"see {log}"]}
    return {level: results.get(level, untried) for level in levels}


def main() -> int:
    options = parse_options()
    packages = read_list(options.list)
    if os.geteuid() != 0:
        raise PermissionError("it needs root, to mount a copy of the system")
    options.results.mkdir(parents=True, exist_ok=True)
    verdicts: Counter[str] = Counter()
    for package, levels in packages.items():
        for level, result in results_of(options, package, levels).items():
            verdicts[result["verdict"]] += 1
            print(f"{Path(package).name} ({level}): {result['verdict']}", flush=True)
            for detail in result["details"][:DETAILS_SHOWN]:
                print(f"  {detail}", flush=True)
    print(", ".join(f"{count} {name}" for name, count in sorted(verdicts.items())))
    return 1 if verdicts["different"] or verdicts["untried"] else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, ValueError) as error:
        print(f"sweep: error: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
