"""What the benchmark runs: its programs, their builds and the profilers."""

import os
import sysconfig
from dataclasses import dataclass, field
from pathlib import Path

SOURCES = Path(__file__).resolve().parent / "programs"
DUKTAPE = Path("/usr/share/duktape")
# scripts/sources.sh unpacks source packages here.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ppprofiler"

# Units of work in a run of about 0.4 s, and in one of a profiler that is slow.
UNITS = 20
SHORT_UNITS = 4
LONG_UNITS = 10 * UNITS
SECOND_UNITS = 50
MINUTE_UNITS = 60 * SECOND_UNITS


@dataclass(frozen=True)
class Program:
    name: str
    sources: tuple[Path, ...]
    flags: tuple[str, ...] = ()
    # These follow the units of work on the command line.
    arguments: tuple[str, ...] = ()
    # These take their place in a run that trains the compiler, if there are any.
    training: tuple[str, ...] = ()
    # Its threads need cores of their own, so it is measured by the wall clock.
    threaded: bool = False


@dataclass(frozen=True)
class Build:
    name: str
    ours: bool = False
    compile_flags: tuple[str, ...] = ()
    link_flags: tuple[str, ...] = ()
    # Linked in, but part of neither the compile time nor the code size.
    support: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Variant:
    name: str
    build: Build
    environment: dict[str, str] = field(default_factory=dict)
    launcher: tuple[str, ...] = ()
    # Too slow for a whole run: it does less work, and in fewer rounds.
    slow: bool = False


PROGRAMS = (
    Program(
        "duktape",
        (SOURCES / "interpreter.c", DUKTAPE / "duktape.c"),
        (f"-I{DUKTAPE}",),
        (str(SOURCES / "interpreter.js"),),
    ),
    Program("json", (SOURCES / "json.cpp",)),
    Program("stb", (SOURCES / "images.c",)),
    Program("spirit", (SOURCES / "parser.cpp",)),
    Program("threads", (SOURCES / "threads.cpp",), threaded=True),
    Program(
        "sqlite",
        (SOURCES / "database.c", CACHE / "sqlite3/sqlite3.c"),
        tuple(f"-DSQLITE_OMIT_{part}" for part in ("JSON", "LOAD_EXTENSION", "WAL")),
    ),
    Program(
        "tcc",
        (SOURCES / "compiler.c", CACHE / "tcc/libtcc.c"),
        (f'-DCONFIG_TRIPLET="{sysconfig.get_config_var("MULTIARCH")}"',),
        (str(CACHE / "tcc/libtcc.c"), str(CACHE / "tcc")),
        (str(DUKTAPE / "duktape.c"), str(CACHE / "tcc")),
    ),
)
CALLS = Program("calls", (SOURCES / "calls.c",))
NOTHING = Program("nothing", (SOURCES / "nothing.c",))
PATHS = Program("paths", (SOURCES / "paths.cpp",))
BLOCKS = Program("blocks", (SOURCES / "blocks.cpp",))
SERVER = Program("server", (SOURCES / "server.c",))

STOCK = Build("stock")
DEBUG = Build("debug", compile_flags=("-g",))
# A function that jumps into a library has no frame there for perf to find.
DEBUG_NO_JUMPS = Build("no-jumps", compile_flags=("-g", "-fno-optimize-sibling-calls"))
DEFAULT = Build("default", ours=True)
SOURCE_LEVEL = Build("source", True, ("-mllvm", "-ppprofiler-level=source"))
LIGHT = Build("light", True, ("-mllvm", "-ppprofiler-level=light"))
COUNTED = Build("counted", False, ("-fprofile-generate",), ("-fprofile-generate",))
COUNTED_ATOMICALLY = Build(
    "counted-atomically",
    False,
    (*COUNTED.compile_flags, "-fprofile-update=atomic"),
    COUNTED.link_flags,
)
MCOUNT = Build("mcount", False, ("-pg",), ("-pg",))
SLEDS = Build(
    "sleds",
    False,
    ("-fxray-instrument", "-fxray-instruction-threshold=1"),
    ("-fxray-instrument", "-fxray-modes=xray-fdr,xray-profiling", "-lstdc++"),
    (SOURCES / "StartXRay.cpp",),
)


def _xray(name: str, mode: str, *options: str) -> Variant:
    environment = {"BENCH_XRAY_MODE": mode, "BENCH_XRAY_CONFIG": ":".join(options)}
    return Variant(name, SLEDS, environment, slow=True)


PLAIN = Variant("plain", STOCK)
OURS = Variant("ours", DEFAULT)
OURS_SOURCE = Variant("ours-source", SOURCE_LEVEL)
OURS_LIGHT = Variant("ours-light", LIGHT)
PGO = Variant("pgo", COUNTED)
PGO_ATOMIC = Variant("pgo-atomic", COUNTED_ATOMICALLY)
OURS_OFF = Variant("ours-off", DEFAULT, {"PPPROFILER_MODE": "off"})
OURS_TRACE = Variant("ours-trace", DEFAULT, {"PPPROFILER_MODE": "trace"}, slow=True)
GPROF = Variant("gprof", MCOUNT)
UFTRACE = Variant(
    "uftrace",
    MCOUNT,
    launcher=("uftrace", "record", "--no-libcall", "--no-event"),
    slow=True,
)
XRAY_UNPATCHED = Variant("xray-unpatched", SLEDS)
XRAY_PROFILING = _xray(
    "xray-profiling",
    "xray-profiling",
    "per_thread_allocator_max=1073741824",
    "global_allocator_max=1073741824",
    "buffers_max=8",
)
XRAY_FDR = _xray(
    "xray-fdr",
    "xray-fdr",
    "func_duration_threshold_us=0",
    "buffer_size=1048576",
    "buffer_max=64",
)
PERF_RECORD = tuple(
    "perf record -q -N -B --no-bpf-event -e cpu-clock -o perf.data".split()
)
PERF = Variant("perf", STOCK, launcher=PERF_RECORD)

VARIANTS = (
    OURS,
    OURS_LIGHT,
    OURS_SOURCE,
    OURS_OFF,
    OURS_TRACE,
    PGO,
    PGO_ATOMIC,
    GPROF,
    UFTRACE,
    XRAY_UNPATCHED,
    XRAY_PROFILING,
    XRAY_FDR,
    PERF,
)
