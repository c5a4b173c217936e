"""Builds and tests one package with both compilers, in the sandbox.

sweep.py starts this in new namespaces, with a Request as JSON on standard input.
It prints a result for each level as JSON, and logs to standard error.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import sandbox
from outcome import Outcome, differences, passed_test

HOME = Path("/ppprofiler-sweep")
# Both compilers build at the same paths, which end up in the binaries.
SOURCE, LOCAL, BUILD = HOME / "source", HOME / "local", HOME / "build"
COMPILERS = HOME / "compilers"
PROFILES_PER_REPORT = 200


@dataclass
class Request:
    # The name of a source package, or the absolute path of an unpacked one.
    package: str
    levels: list[str]
    toolchain: str
    stock: str
    apt_sources: str
    scratch: str
    disk: str
    seconds: float


def fetch(request: Request) -> None:
    def run(*command: str | Path, check: bool = True) -> int:
        return subprocess.run(
            command,
            check=check,
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            timeout=request.seconds,
            env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"},
        ).returncode

    os.chdir(HOME)
    if LOCAL.exists():
        shutil.copytree(LOCAL, SOURCE, symlinks=True)
    else:
        # A list of its own, as apt refuses two entries whose options differ.
        Path("sources.list").write_text(request.apt_sources)
        Path("lists/partial").mkdir(parents=True)
        apt = ["apt-get", "-o", f"Dir::Etc::SourceList={HOME}/sources.list"]
        apt += ["-o", "Dir::Etc::SourceParts=-"]
        apt += ["-o", f"Dir::State::Lists={HOME}/lists"]
        run(*apt, "update")
        run(*apt, "source", "--download-only", "--only-source", request.package)
        run("dpkg-source", "--extract", *HOME.glob("*.dsc"), SOURCE)
    if run("dpkg-checkbuilddeps", "-B", SOURCE / "debian/control", check=False) != 0:
        only_needed = ("--arch-only", "--no-install-recommends")
        run("apt-get", "update", check=False)
        run("apt-get", "build-dep", "--yes", *only_needed, SOURCE)
        run("apt-get", "clean")


def install_compilers(directory: Path, flags: list[str]) -> None:
    """Under every name that a package may call, whether or not it heeds CC."""
    COMPILERS.mkdir(exist_ok=True)
    for driver, names in {"clang": ("cc", "gcc"), "clang++": ("c++", "g++")}.items():
        command = shlex.join([str(directory / driver), *flags])
        for name in (driver, *names, f"{os.uname().machine}-linux-gnu-{names[1]}"):
            (COMPILERS / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
            (COMPILERS / name).chmod(0o755)


def run_rules(seconds: float, outcome: Outcome) -> float:
    """Returns the time at which the tests began, or else the build."""
    environment = {
        "PATH": f"{COMPILERS}:/usr/sbin:/usr/bin:/sbin:/bin",
        "CC": "clang",
        "CXX": "clang++",
        "HOME": str(BUILD),
        "LC_ALL": "C.UTF-8",
        "DEB_BUILD_OPTIONS": f"parallel={len(os.sched_getaffinity(0))}",
        "PPPROFILER_FILE": str(BUILD / "%p.ppp"),
    }
    rules = ["dpkg-buildpackage", "--build=any", "--rules-target=build-arch"]
    began, is_testing = time.time(), False
    with subprocess.Popen(
        sandbox.as_builder(rules, seconds),
        cwd=BUILD / "tree",
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as process:
        for line in process.stdout or ():
            if not is_testing and "dh_auto_test" in line:
                # Files are stamped by a coarser clock, and we read the line late.
                began, is_testing = time.time() - 0.05, True
            sys.stderr.write(line)
            if name := passed_test(line):
                outcome.passed[name] += 1
    outcome.status = process.returncode
    if is_testing or outcome.passed:
        outcome.test_seconds = round(time.time() - began, 2)
    return began


def read_exports(outcome: Outcome) -> None:
    for library in (*BUILD.rglob("*.so"), *BUILD.rglob("*.so.*")):
        if library.is_file() and not library.is_symlink():
            command = ["nm", "--dynamic", "--defined-only", "-j", str(library)]
            names = subprocess.run(command, capture_output=True, errors="replace")
            path = str(library.relative_to(BUILD))
            outcome.exports |= {(path, name) for name in names.stdout.split()}


def read_profiles(since: float, seconds: float, outcome: Outcome) -> None:
    profiles = [path for path in BUILD.rglob("*.ppp") if path.stat().st_mtime >= since]
    outcome.profiles = len(profiles)
    for first in range(0, len(profiles), PROFILES_PER_REPORT):
        some = profiles[first:][:PROFILES_PER_REPORT]
        report = subprocess.run(
            [sandbox.TOOLCHAIN / "bin/ppprofiler", "report", *some],
            capture_output=True,
            errors="replace",
            timeout=seconds,
        )
        sys.stderr.write(report.stderr)
        if report.returncode != 0:
            outcome.profile_errors.append(report.stderr)


def build(request: Request, level: str | None) -> Outcome:
    """With our clang at a level, or with the stock one."""
    print(f"== Building with {level or 'stock clang'}", file=sys.stderr)
    if level:
        flags = ["-Xclang=-mllvm", f"-Xclang=-ppprofiler-default-level={level}"]
        install_compilers(sandbox.TOOLCHAIN / "bin", flags)
    else:
        install_compilers(Path(request.stock, "bin"), [])
    shutil.copytree(SOURCE, BUILD / "tree", symlinks=True)
    subprocess.run(["chown", "-R", f"{sandbox.BUILDER}:", BUILD], check=True)
    outcome = Outcome()
    tests_began = run_rules(request.seconds, outcome)
    read_exports(outcome)
    read_profiles(tests_began, request.seconds, outcome)
    shutil.rmtree(BUILD)
    return outcome


def judge(request: Request, stock: Outcome, level: str) -> dict[str, object]:
    if stock.status != 0:
        return {"verdict": "unusable", "details": ["it fails with stock clang"]}
    if stock.test_seconds is None:
        return {"verdict": "unusable", "details": ["it runs no tests"]}
    ours = build(request, level)
    # debhelper announces a test stage even if there is nothing in it.
    if ours.status == 0 and not stock.passed and not ours.profiles:
        return {"verdict": "unusable", "details": ["it shows no sign of a test"]}
    found, verdict = differences(stock, ours), "same"
    if found:
        stock_again = build(request, None)
        lasting = found & differences(stock_again, build(request, level))
        if lasting and stock_again.status == 0:
            found, verdict = lasting, "different"
        else:
            verdict = "flaky"
    return {
        "verdict": verdict,
        "details": sorted(found),
        "tests_passed": ours.passed.total(),
        "profiles": ours.profiles,
        "stock_test_seconds": stock.test_seconds,
        "test_seconds": ours.test_seconds,
    }


def main() -> None:
    request = Request(**json.load(sys.stdin))
    shared = {sandbox.TOOLCHAIN: Path(request.toolchain)}
    if Path(request.package).is_absolute():
        shared[LOCAL] = Path(request.package)
    os.umask(0o022)
    sandbox.enter(Path(request.scratch), request.disk, shared)
    HOME.mkdir(exist_ok=True)
    fetch(request)
    stock = build(request, None)
    json.dump(
        {each: judge(request, stock, each) for each in request.levels}, sys.stdout
    )


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.SubprocessError) as error:
        sys.exit(str(error))
