"""Runs clang-tidy on every C and C++ file of the checkout. Usage: tidy.py BUILD_DIR"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent

# For the programs that tests and benchmarks compile, which CMake never sees.
PROGRAM_FLAGS = [
    "-Iruntime/include",
    "-Itools",
    "-Iruntime",
    "-Itest/Inputs",
    "-isystem/usr/share/duktape",
    "-isystem/usr/lib/llvm-19/include",
]


def sources() -> list[Path]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output([*command, "*.c", "*.cpp"], cwd=ROOT, text=True)
    return [ROOT / name for name in names.split("\0") if name]


def program_entry(source: Path) -> dict[str, Any]:
    compiler = ["clang"] if source.suffix == ".c" else ["clang++", "-std=c++20"]
    arguments = [*compiler, *PROGRAM_FLAGS, f"-I{source.parent}", "-c", str(source)]
    return {"directory": str(ROOT), "file": str(source), "arguments": arguments}


def write_database(build: Path, files: list[Path]) -> Path:
    """One command a file: clang-tidy would check it once for each that it has."""
    built = json.loads((build / "compile_commands.json").read_text())
    entries = {entry["file"]: entry for entry in built}
    database = build / "tidy" / "compile_commands.json"
    database.parent.mkdir(exist_ok=True)
    chosen = [entries.get(str(file)) or program_entry(file) for file in files]
    database.write_text(json.dumps(chosen))
    return database.parent


def check(database: Path, source: Path) -> bool:
    command = ["clang-tidy-19", "--quiet", f"-p={database}", str(source)]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    files = sources()
    database = write_database(Path(sys.argv[1]), files)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = sum(pool.map(lambda file: check(database, file), files))
    print(f"clang-tidy: {passed} of {len(files)} files are clean")
    return passed != len(files)


if __name__ == "__main__":
    sys.exit(main())
