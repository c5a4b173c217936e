"""What `watch` costs, and how long the history lasts, for a large busy server."""

import resource
import struct
import subprocess
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import catalog
from catalog import Program
from rounds import Target, at_most, format_bytes, print_table
from workshop import Workshop, output_of

FUNCTIONS = 20_000
THREADS = 16
SECONDS = 40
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
        if not size:
            break
        total += size if tag == HISTORY_TAG else 0
        at += size
    return total


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def server_cost(shop: Workshop) -> list[Target]:
    executable = shop.binary(_program(shop), catalog.LIGHT).path
    with TemporaryDirectory() as directory:
        profile = Path(directory, "server.ppp")
        command = [str(executable), str(SECONDS), str(THREADS)]
        with subprocess.Popen(command, env={"PPPROFILER_FILE": str(profile)}) as server:
            while not profile.exists() and server.poll() is None:
                time.sleep(0.1)
            before = _children_seconds()
            intervals = Path(directory, "intervals")
            output_of([shop.tool, "watch", "--every=10s", "-o", intervals, profile])
            after_watch = _children_seconds()
        server_seconds = _children_seconds() - after_watch
        rate = _history_bytes(profile) / server_seconds
    percent = 100 * (after_watch - before) / SECONDS
    minutes = HISTORY_BYTES / (rate * THREADS) / 60
    print_table(
        ["`watch`, of a core", "History of a busy thread, a second"],
        [[f"{percent:.2f}%", format_bytes(rate)]],
    )
    return [
        at_most("`watch` every 10 s: share of a core", percent, 1, "%"),
        Target(
            "History of 16 busy cores", "≥ 5 min", f"{minutes:.1f} min", minutes >= 5
        ),
    ]
