"""Runs clang-tidy on every C and C++ file of the checkout. Usage: tidy.py BUILD_DIR

Nearly all of clang-tidy's time goes on LLVM's headers, so the files that are
compiled with the same flags are checked as one unit. The files of a target whose
runtime is not built are left out, as its headers are missing.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# For the programs that tests and benchmarks compile, which CMake never sees.
PROGRAM_FLAGS = (
    "-Wno-everything",
    f"-I{ROOT}/runtime/include",
    f"-I{ROOT}/runtime",
    f"-I{ROOT}/test/Inputs",
    f"-I{ROOT}/tools",
    "-isystem/usr/share/duktape",
    "-isystem/usr/lib/llvm-19/include",
)

WINDOWS_PROGRAM_FLAGS = ("--target=x86_64-w64-mingw32", "-fms-extensions")

Flags = tuple[str, ...]
Unit = tuple[Flags, list[Path]]


def sources() -> list[Path]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output([*command, "*.c", "*.cpp"], cwd=ROOT, text=True)
    return [ROOT / name for name in names.split("\0") if name]


def compile_flags(build: Path) -> dict[Path, list[Flags]]:
    """A file of the runtime has flags for each target that is built."""
    flags = defaultdict(list)
    for project in (build, *build.glob("runtimes/*/")):
        if not (commands := project / "compile_commands.json").exists():
            continue
        entries = {entry["file"]: entry for entry in json.loads(commands.read_text())}
        for file, entry in entries.items():
            words = shlex.split(entry["command"])
            flags[Path(file)].append(tuple(words[1 : words.index("-o")]))
    return flags


def units(build: Path) -> list[Unit]:
    built = compile_flags(build)
    together: dict[Flags, list[Path]] = defaultdict(list)
    programs: list[Unit] = []
    for source in sources():
        if source in built:
            # Many of clang's names are also LLVM's.
            is_apart = "using namespace clang" in source.read_text()
            for flags in built[source]:
                if is_apart:
                    programs.append((flags, [source]))
                else:
                    together[flags].append(source)
            continue
        standard = "-std=gnu17" if source.suffix == ".c" else "-std=gnu++20"
        flags = (standard, *PROGRAM_FLAGS)
        if source.is_relative_to(ROOT / "test/Windows"):
            if (build / "runtimes/windows").is_dir():
                programs.append((flags + WINDOWS_PROGRAM_FLAGS, [source]))
        elif not source.is_relative_to(ROOT / "runtime"):
            programs.append((flags, [source]))
    return [*together.items(), *programs]


def tidy(source: Path, flags: Flags, *options: str) -> str:
    """The findings; empty if there are none."""
    command = ["clang-tidy-19", "--quiet", *options, str(source), "--", *flags]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode == 0:
        return ""
    return result.stdout or f"{source}: status {result.returncode}\n{result.stderr}"


def check(flags: Flags, files: list[Path]) -> str:
    if len(files) == 1:
        return tidy(files[0], flags)
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        unit.writelines(f'#include "{file}" // NOLINT\n' for file in files)
        unit.flush()
        findings = tidy(Path(unit.name), flags, f"--config-file={ROOT}/.clang-tidy")
    # Two files may use one name for different things.
    if "[clang-diagnostic-error]" in findings:
        half = len(files) // 2
        return check(flags, files[:half]) + check(flags, files[half:])
    return findings


def main() -> int:
    work = units(Path(sys.argv[1]))
    failed = False
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for findings in pool.map(lambda unit: check(*unit), work):
            print(findings, end="", flush=True)
            failed |= bool(findings)
    checked = {file for _, files in work for file in files}
    print(f"clang-tidy checked {len(checked)} files")
    return failed


if __name__ == "__main__":
    sys.exit(main())
