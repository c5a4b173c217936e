"""What `watch` costs, and how long the history lasts, for a large busy server."""

import json
import os
import struct
import subprocess
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import catalog
from catalog import Program
from rounds import Target, at_most, print_table
from workshop import BenchmarkError, Workshop, output_of

FUNCTIONS = 20_000
BUSY_CORES = 16
SECONDS = 60
# The history is denser in the first half minute.
SETTLED_SECONDS = 35
# docs/file-format.md and docs/servers.md give these.
FILE_HEADER_BYTES = 24
HISTORY_TAG = 50
HISTORY_BYTES = 12e6


def _program(shop: Workshop) -> Program:
    """programs/server.c, with a generated file of handlers."""
    names = [f"handle{number}" for number in range(FUNCTIONS)]
    bodies = [
        f"unsigned {name}(unsigned X) {{ return X % 7 ? X * 5 + {number} : X + 1; }}"
        for number, name in enumerate(names)
    ]
    table = [
        f"unsigned (*const Handlers[])(unsigned) = {{{', '.join(names)}}};",
        f"const unsigned HandlerCount = {FUNCTIONS};",
    ]
    shop.work.mkdir(parents=True, exist_ok=True)
    source = shop.work / "handlers.c"
    source.write_text("\n".join([*bodies, *table, ""]))
    return replace(catalog.SERVER, sources=(*catalog.SERVER.sources, source))


def _history_bytes(profile: Path) -> int:
    """Those of its entries, and of their records' headers."""
    content = profile.read_bytes()
    at, total = FILE_HEADER_BYTES, 0
    while at < len(content):
        size, tag = struct.unpack_from("<II", content, at)
        total += size if tag == HISTORY_TAG else 0
        at += size or 8
    return total


def _progress(shop: Workshop, profile: Path) -> tuple[int, float]:
    """The history's bytes so far, and the process's seconds on a core."""
    size = _history_bytes(profile)
    report = json.loads(output_of([shop.tool, "report", "--format=json", profile]))
    return size, report["processes"][0]["cpu_ns"] / 1e9


def server_cost(shop: Workshop) -> list[Target]:
    executable = shop.binary(_program(shop), catalog.LIGHT).path
    with TemporaryDirectory() as directory:
        profile = Path(directory, "server.ppp")
        variables = {"PPPROFILER_FILE": str(profile)}
        with subprocess.Popen([executable, str(SECONDS)], env=variables) as server:
            while not profile.exists() and server.poll() is None:
                time.sleep(0.1)
            words = ["watch", "--every=10s", "-o", f"{directory}/parts", str(profile)]
            watch = subprocess.Popen([str(shop.tool), *words])
            time.sleep(SETTLED_SECONDS)
            early_bytes, early_seconds = _progress(shop, profile)
            _, status, usage = os.wait4(watch.pid, 0)
        if status or server.returncode:
            raise BenchmarkError("the server or `watch` has failed")
        all_bytes, all_seconds = _progress(shop, profile)
    rate = (all_bytes - early_bytes) / (all_seconds - early_seconds)
    percent = 100 * (usage.ru_utime + usage.ru_stime) / SECONDS
    minutes = HISTORY_BYTES / (rate * BUSY_CORES) / 60
    print_table(
        ["`watch`, of a core", "History of a busy thread, a second"],
        [[f"{percent:.2f}%", f"{rate:,.0f} bytes"]],
    )
    return [
        at_most("`watch` every 10 s: share of a core", percent, 1, "%"),
        Target(
            "History of 16 busy cores", "≥ 5 min", f"{minutes:.1f} min", minutes >= 5
        ),
    ]
