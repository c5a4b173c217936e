"""The lit suite's configuration. docs/contributing.md lists what tests can use."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent))
from strict_shell import StrictShell  # noqa: E402

if "site" not in lit_config.params:
    lit_config.fatal("run the tests with build/bin/ppprofiler-lit")
lit_config.load_config(config, lit_config.params["site"])

route = lit_config.params.get("route", config.route)
build = Path(config.build_dir)
stock = Path(config.stock_llvm)
tests = Path(__file__).resolve().parent
target = lit_config.params.get("target", config.host_target)
is_cross = target != config.host_target
variant = f"{route}-{target}" if is_cross else route
output = build / "test-output" / variant

# lit does not quote %s and %t, so a test could write or remove other files.
for path in (tests, build):
    if special := re.search(r"[^\w@%+=:,./~-]", str(path)):
        lit_config.fatal(f"the tests cannot run in '{path}': it has a '{special[0]}'")

config.name = f"PPProfiler-{variant}"
config.suffixes = [".c", ".cpp", ".ll", ".test"]
config.excludes = ["Corpus.cpp", "Inputs", "Targets"]
config.test_source_root = str(tests)
config.test_exec_root = str(output)
config.test_format = StrictShell()
config.environment["PATH"] = f"{stock / 'bin'}{os.pathsep}{os.environ['PATH']}"
# What build.sh goes by, for the tests that run it.
for name in (
    "HOME",
    "XDG_CACHE_HOME",
    "LLVM_CONFIG",
    "PPPROFILER_SKIP_PACKAGES",
    "OLD_GLIBC_SYSROOT",
    "NODE_EXTRA_CA_CERTS",
):
    if name in os.environ:
        config.environment[name] = os.environ[name]
config.environment["LC_ALL"] = "C"
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"


def tool(name: str, plugin_flag: str) -> Path:
    """The tool under test, as one word that can also be given as CC."""
    if route != "plugin":
        return build / "bin" / name
    wrapper = output / "bin" / name
    wrapper.parent.mkdir(parents=True, exist_ok=True)
    command = shlex.join([str(stock / "bin" / name), plugin_flag])
    script = f'#!/bin/sh\nexec {command} "$@"\n'
    if not wrapper.exists() or wrapper.read_text() != script:
        wrapper.write_text(script)
        wrapper.chmod(0o755)
    return wrapper


plugin = build / "lib" / "PPProfiler.so"
config_flag = f"--config={build / 'lib' / 'ppprofiler.cfg'}"
# A name comes before any that is a prefix of it.
substitutions = {
    "%clangxx": tool("clang++", config_flag),
    "%clang": tool("clang", config_flag),
    "%opt": tool("opt", f"--load-pass-plugin={plugin}"),
    "%ppprofiler": build / "bin" / "ppprofiler",
    "%stock_clangxx": stock / "bin" / "clang++",
    "%stock_clang": stock / "bin" / "clang",
    "%stock_opt": stock / "bin" / "opt",
    "%stock_llvm": stock,
    "%preload": "LD_PRELOAD",
    "%plugin": plugin,
    "%python": sys.executable,
    "%root": tests.parent,
    "%build": build,
    "%llvm_source": config.llvm_source,
}
config.substitutions += [
    (name, shlex.quote(str(path))) for name, path in substitutions.items()
]

config.substitutions[:0] = [
    ("%cross_triples", config.cross_triples.replace(";", " ")),
    ("%sample", shlex.quote(str(tests / "Driver/Inputs/sample"))),
    (
        "%check_sample",
        shlex.join(
            [
                str(tests / "Driver/Inputs/check-sample.sh"),
                str(substitutions["%ppprofiler"]),
            ]
        ),
    ),
]
# For tests that run build.sh on the build directory itself.
lit_config.parallelism_groups["build-directory"] = 1


def may_unshare(*command: str) -> bool:
    """Containers often forbid namespaces and mounts."""
    return subprocess.run(["unshare", *command], capture_output=True).returncode == 0


# A clang built from source has only the parts that were built with it.
llvm = build if route == "source" else stock
search_path = config.environment["PATH"]
features = {
    f"route-{route}": True,
    f"llvm-{config.llvm_major}": True,
    "long": "long" in lit_config.params or "PPPROFILER_LONG_TESTS" in os.environ,
    "checked": config.checked,
    "old-glibc": "OLD_GLIBC_SYSROOT" in os.environ,
    "root": os.geteuid() == 0,
    f"target-{target}": True,
    "emulator": is_cross,
    "compiler-rt": not is_cross
    and any(llvm.glob("lib/clang/*/lib/*/libclang_rt.profile*.a")),
    "gold-plugin": (llvm / "lib" / "LLVMgold.so").exists(),
    "namespaces": may_unshare(
        "--map-root-user", "--pid", "--fork", "--mount-proc", "true"
    ),
    "overlay": may_unshare("--map-root-user", "--mount", "true")
    and "overlay" in Path("/proc/filesystems").read_text(),
    "polly": route != "source",
    "lld": (stock / "bin" / "ld.lld").exists(),
    "gold": shutil.which("ld.gold", path=search_path),
}
for program in (
    "autoconf",
    "ccache",
    "distcc",
    "dpkg",
    "gdb",
    "go",
    "mold",
    "musl-gcc",
    "patchelf",
    "valgrind",
):
    features[program] = shutil.which(program, path=search_path)
for name in config.llvm_targets:
    features[f"{name.lower()}-registered-target"] = True
for name in filter(None, [config.host_target, *config.cross_targets]):
    features[f"runtime-{name}"] = True
config.available_features |= {name for name, present in features.items() if present}

if config.checked:
    # These test build.sh and the packages, which are made from the ordinary build.
    config.excludes += ["Build", "Install"]
if config.checked and not features["long"]:
    # Their time goes on a browser, on other people's headers and linkers, on reading
    # millions of events, or on programs of the kind that every-command.test has.
    programs = {file.name for file in (tests / "Programs").glob("*.test")}
    config.excludes += ["page.test", "frameworks.test", "Driver", "ring.c"]
    config.excludes += ["manual.test", "vectorised-helpers.c"]
    config.excludes += programs - {"every-command.test"}
if route != config.route and "quick" in lit_config.params and not features["long"]:
    # These test the runtime, which the build's own route has just run.
    config.excludes += ["Programs", "Runtime", "Stress", "Trace"]
    # These compile one file in many ways, and no route changes the result.
    config.excludes += ["tail-calls.c", "vectorised-helpers.c"]

if is_cross:
    config.target = target
    lit_config.load_config(config, str(tests / "Targets" / "cross.cfg"))
