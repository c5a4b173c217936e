"""Reads each function's self time from the files that a profiler has just left."""

import json
import re
import struct
from collections.abc import Callable, Iterator
from pathlib import Path

import catalog
from agreement import canonical
from catalog import Program, Variant
from workshop import Workshop, output_of

Rows = Iterator[tuple[str, float]]


def _ours(shop: Workshop, _: Path) -> Rows:
    report = output_of([shop.tool, "report", "--format=json", shop.scratch])
    for function in json.loads(report)["functions"]:
        yield function["symbol"], function["self_ns"]


def _gprof(shop: Workshop, executable: Path) -> Rows:
    data = shop.scratch / "gmon.out"
    flat = output_of(["gprof", "--brief", "-p", "--no-demangle", executable, data])
    for row in map(str.split, flat.splitlines()):
        if len(row) >= 4 and row[0][0].isdigit():
            yield row[-1], float(row[2])


def _uftrace(shop: Workshop, _: Path) -> Rows:
    seconds = {"us": 1e-6, "ms": 1e-3, "s": 1.0, "m": 60.0}
    data = shop.scratch / "uftrace.data"
    report = output_of(["uftrace", "report", "-d", data, "-f", "self", "--demangle=no"])
    for time, unit, symbol in re.findall(r"([\d.]+) +(us|ms|s|m) +(\S+)", report):
        yield symbol, float(time) * seconds[unit]


def _xray_profiling(shop: Workshop, executable: Path) -> Rows:
    """llvm-xray has no reader for this mode's blocks of (path, calls, self time)."""
    tool = shop.stock / "llvm-xray"
    sleds = output_of([tool, "extract", "--symbolize", "--no-demangle", executable])
    symbols = dict(re.findall(r"id: (\d+),.* function-name: '?([^,']*)", sleds))
    data = next(shop.scratch.glob("xray-log.*")).read_bytes()
    file_header, block_header = 32, 16
    offset = file_header
    while offset < len(data):
        end = offset + struct.unpack_from("<I", data, offset)[0]
        offset += block_header
        while offset < end:
            (innermost,) = struct.unpack_from("<i", data, offset)
            while data[offset : offset + 4] != bytes(4):
                offset += 4
            _, ticks = struct.unpack_from("<QQ", data, offset + 4)
            offset += 20
            yield symbols[str(innermost)], ticks


READERS: dict[str, Callable[[Workshop, Path], Rows]] = {
    catalog.OURS.name: _ours,
    catalog.OURS_LIGHT.name: _ours,
    catalog.OURS_SOURCE.name: _ours,
    catalog.OURS_TRACE.name: _ours,
    catalog.GPROF.name: _gprof,
    catalog.UFTRACE.name: _uftrace,
    catalog.XRAY_PROFILING.name: _xray_profiling,
}


def read(shop: Workshop, program: Program, variant: Variant) -> dict[str, float]:
    executable = shop.binary(program, variant.build).path
    times: dict[str, float] = {}
    for symbol, time in READERS[variant.name](shop, executable):
        times[canonical(symbol)] = times.get(canonical(symbol), 0) + time
    return times
