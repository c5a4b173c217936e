"""Builds the programs, keeping objects whose inputs have not changed, and runs them."""

import hashlib
import os
import shutil
import subprocess
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from catalog import CACHE, SOURCES, Build, Program, Variant


class BenchmarkError(Exception):
    """A build or a run failed, or a program gave a wrong result."""


@dataclass(frozen=True)
class Binary:
    path: Path
    compile_seconds: float
    # The machine code of the program's own objects.
    code_bytes: int
    # All code and data that the executable loads, any runtime included.
    image_bytes: int


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    file_bytes: int
    output: str


def output_of(command: Sequence[str | Path], stdin: str = "") -> str:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True)
    if done.returncode != 0:
        words = " ".join(map(str, command))
        raise BenchmarkError(f"{words} exited with {done.returncode}:\n{done.stderr}")
    return done.stdout


def measure(
    command: Sequence[str | Path], directory: Path, variables: dict[str, str]
) -> Run:
    """Runs a command in a directory that is emptied first, and keeps what it writes."""
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("PPPROFILER_")}
    # A direct child of this process would report our peak memory as its own.
    timed = ["time", "--format=\n%M %U %S", *command]
    start = time.perf_counter()
    done = subprocess.run(
        timed, cwd=directory, env=inherited | variables, capture_output=True, text=True
    )
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        raise BenchmarkError(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    peak_kib, user, system = done.stderr.splitlines()[-1].split()
    files = [path.stat() for path in directory.rglob("*") if path.is_file()]
    written = sum(min(file.st_size, 512 * file.st_blocks) for file in files)
    cpu_seconds = float(user) + float(system)
    return Run(seconds, cpu_seconds, 1024 * int(peak_kib), written, done.stdout)


@contextmanager
def busy_core(rivals: int) -> Iterator[tuple[str, ...]]:
    """Gives the launcher of a core on which that many processes spin."""
    launcher = ("taskset", "--cpu-list", str(max(os.sched_getaffinity(0))))
    spin = [*launcher, "sh", "-c", "while :; do :; done"]
    spinning = [subprocess.Popen(spin) for _ in range(rivals)]
    try:
        yield launcher
    finally:
        for rival in spinning:
            rival.kill()
            rival.wait()


def _code_bytes(objects: Sequence[Path]) -> int:
    rows = [line.split() for line in output_of(["size", "-A", *objects]).splitlines()]
    return sum(int(row[1]) for row in rows if row and row[0].startswith(".text"))


def _image_bytes(executable: Path) -> int:
    text, data = output_of(["size", executable]).splitlines()[1].split()[:2]
    return int(text) + int(data)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


class Workshop:
    def __init__(
        self, toolchain: Path, stock: Path, work: Path, rebuild: bool, flags: list[str]
    ) -> None:
        self.tool = toolchain / "bin" / "ppprofiler"
        self.stock = stock
        self.work = work
        # Where the latest run left its files.
        self.scratch = work / "run"
        self._ours = toolchain / "bin"
        self._rebuild = rebuild
        self._our_flags = flags
        self._binaries: dict[tuple[str, Build], Binary] = {}

    def prepare(self, wanted: Iterable[tuple[Program, Build]]) -> None:
        """Builds in pairs, so that neighbours' compile times meet the same load."""
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda pair: self.binary(*pair), dict.fromkeys(wanted)))

    def binary(self, program: Program, build: Build) -> Binary:
        if (program.name, build) not in self._binaries:
            self._binaries[program.name, build] = self._build(program, build)
        return self._binaries[program.name, build]

    def run(self, program: Program, variant: Variant, *arguments: int) -> Run:
        command = self._command(program, variant, arguments)
        return measure(command, self.scratch, variant.environment)

    def race(
        self, program: Program, variants: Sequence[Variant], units: int
    ) -> list[Run]:
        """Runs the variants together on one core.

        They so meet the same drift of the machine's speed, and their processor
        times can be compared to 1%.
        """

        def run(variant: Variant) -> Run:
            with busy_core(rivals=0) as launcher, TemporaryDirectory() as directory:
                command = [*launcher, *self._command(program, variant, [units])]
                return measure(command, Path(directory), variant.environment)

        with ThreadPoolExecutor(len(variants)) as pool:
            return list(pool.map(run, variants))

    def _command(
        self, program: Program, variant: Variant, arguments: Sequence[int]
    ) -> list[str | Path]:
        executable = self.binary(program, variant.build).path
        words = [*map(str, arguments), *program.arguments]
        return [*variant.launcher, executable, *words]

    def _driver(self, build: Build, source: Path) -> Path:
        name = "clang++" if source.suffix == ".cpp" else "clang"
        return (self._ours if build.ours else self.stock) / name

    def _build(self, program: Program, build: Build) -> Binary:
        directory = self.work / program.name / build.name
        directory.mkdir(parents=True, exist_ok=True)
        flags = [*program.flags, *build.compile_flags]
        flags += self._our_flags if build.ours else []
        own = [self._compile(build, file, flags, directory) for file in program.sources]
        support = [self._compile(build, file, [], directory) for file in build.support]
        executable = directory / program.name
        linker = self._driver(build, program.sources[0])
        objects = [path for path, _ in own + support]
        output_of([linker, *objects, *build.link_flags, "-lm", "-o", executable])
        return Binary(
            executable,
            sum(seconds for _, seconds in own),
            _code_bytes(objects[: len(own)]),
            _image_bytes(executable),
        )

    def _compile(
        self, build: Build, source: Path, flags: list[str], directory: Path
    ) -> tuple[Path, float]:
        driver = self._driver(build, source)
        command = [str(driver), "-O2", *flags, "-c"]
        texts = [path.read_bytes() for path in (source, SOURCES / "Workload.h")]
        if not build.ours:
            # These outlast a build directory, and serve every checkout.
            directory = CACHE / "bench"
            directory.mkdir(parents=True, exist_ok=True)
        target = directory / f"{source.stem}-{_digest(command, texts)}.o"
        stamp = target.with_suffix(".stamp")
        version = str(driver.stat().st_mtime_ns)
        kept = stamp.read_text().split() if stamp.exists() and target.exists() else []
        if self._rebuild or kept[:1] != [version]:
            # clang gives the object its name only when it is whole.
            command += [str(source), "-o", str(target)]
            run = measure(command, self.work / "empty" / target.stem, {})
            kept = [version, str(run.cpu_seconds)]
            stamp.write_text(" ".join(kept))
        return target, float(kept[1])
