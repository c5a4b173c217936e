#!/usr/bin/env python3
"""write_profile.py TEXT OUT: makes a profile whose every figure is known.

It follows docs/file-format.md, and shares no code with the reader. TEXT has:

    process ./prog arg pid=7 wall=9ms   also: parent group start cpu end losses build
                                        host rank; summed=1 adds sites to their paths;
                                        killed=1 leaves out the time of its end
    thread worker tid=8 cpu=5ms         the first of a process is its main thread;
                                        also: overhead accounted
    main @main.c:3 calls=1 self=1ms     a call path; also: longest timed unit inlined
                                        unsampled samples
      parse calls=10 self=8ms           indented under its caller
      lex work=90 leaked=8              other metrics; uncounted=1 for old code
      site free @lex.c:4 count=2        of the path above, or `site loop`; also:
                                        library bytes work ns flags
      spot @lex.c:5 ns=2ms              time on a line of the path above; also: wait
                                        system faults call inside address
    sample address=4096 ns=1ms          in the module, as format 2 had them
    - overflow=1 calls=0                stands for callers that were lost
    - handover=1 calls=0                stands for the thread that handed work over
    at 5us enter parse                  or the events of a trace
    at 9us exit

Words are quoted as in a shell, and may hold Python's escapes.
"""

import re
import shlex
import struct
import sys
from pathlib import Path

PROCESS, MODULE, FUNCTION, THREAD, NODE, EDGE, TRACE_BLOCK = 1, 2, 3, 4, 5, 6, 10
ADDRESS, FIGURE, SITE, SITE_COUNT, TIME, LIBRARY_FUNCTION = 18, 20, 21, 22, 23, 24
SITE_ALLOCATES = 4
METRICS = (
    "cpu wait iterations librarycalls allocations allocated work peak leaked "
    "shortlived system faults"
)
ENDINGS = ["unknown", "exit", "_exit", "abort", "exec", "snapshot"]
UNITS = {"": 1, "ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9}
START_NS = 10**12
START_UNIX_NS = 1_700_000_000 * 10**9


def number(text: str) -> int:
    digits = text.rstrip("numsec")
    return round(float(digits) * UNITS[text[len(digits) :]])


def raw(word: str) -> bytes:
    return word.encode().decode("unicode_escape").encode("latin-1")


def record(
    tag: int, layout: str, *fields: object, spans: list[bytes] = [], later: bytes = b""
) -> bytes:
    body = struct.pack(f"<{layout}", *fields)
    offset = 8 + len(body) + 8 * len(spans) + len(later)
    for text in spans:
        body += struct.pack("<II", offset, len(text))
        offset += len(text)
    body += later + b"".join(spans)
    body += bytes(-len(body) % 8)
    return struct.pack("<II", 8 + len(body), tag) + body


class Line:
    def __init__(self, text: str) -> None:
        self.depth = (len(text) - len(text.lstrip())) // 2
        words = shlex.split(text) if "'" in text else text.split()
        pairs = [word for word in words if re.match(r"[a-z]+=", word)]
        self.options = dict(pair.split("=", 1) for pair in pairs)
        self.words = [word for word in words if word not in pairs]

    def __call__(self, key: str, default: int = 0) -> int:
        return number(self.options[key]) if key in self.options else default


class Process:
    def __init__(self, line: Line) -> None:
        self.line = line
        self.records: list[bytes] = []
        self.functions: dict[tuple[str, int], int] = {}
        self.ids = 1
        self.thread = 0
        self.path: list[int] = []
        self.owner = 0
        self.sites: list[tuple[int, int, int, str, str, int, Line]] = []
        self.events: dict[int, list[int]] = {}

    def add(self, tag: int, layout: str, *fields: object, spans: list[bytes]) -> int:
        self.ids += 1
        self.records.append(record(tag, f"I{layout}", self.ids, *fields, spans=spans))
        return self.ids

    def function(self, words: list[str], line: Line) -> int:
        key = (words[0], line("unit"))
        if key not in self.functions:
            file, _, row = "".join(words[1:]).lstrip("@").partition(":")
            flags = 2 * line("inlined") + 256 * line("uncounted")
            fields = 1, line("unit"), int(row or 0), flags
            spans = [raw(words[0]), raw(file)]
            self.functions[key] = self.add(FUNCTION, "IQII", *fields, spans=spans)
        return self.functions[key]

    def add_thread(self, line: Line) -> None:
        main_and_ended = 2 if self.thread else 3
        life = START_NS, START_NS + line("accounted")
        fields = line("tid", self.ids), 1, main_and_ended, *life, 0, 0
        times = line("cpu"), line("overhead"), raw(line.words[1])
        self.thread = self.add(THREAD, "IIIQQIIQQ16s", *fields, *times, spans=[])

    def add_node(self, line: Line) -> None:
        del self.path[line.depth :]
        parent = self.path[-1] if self.path else 0
        calls = line("calls", 1)
        flags = 2 * line("overflow") + 8 * line("handover")
        self.owner = self.function(line.words, line)
        place = self.thread, parent, self.owner, flags, 0
        # Time from before sampling began is the node's own, whatever it calls.
        own = 0 if line("samples") else line("self") - line("unsampled")
        times = line("timed", calls), line("self"), line("longest"), own
        self.path.append(self.add(NODE, "IIIIIQQQ16xQ", *place, *times, spans=[]))
        self.records.append(record(EDGE, "IIQ", parent, self.path[-1], calls))
        if line("samples"):
            seen = self.path[-1], self.path[-1], line("samples"), line("self")
            self.add(TIME, "II16xIQ56x", *seen, spans=[])
        for name in METRICS.split():
            if name in line.options:
                self.add_figure(self.path[-1], name, line(name))

    def add_figure(self, node: int, name: str, value: int) -> None:
        metric = 2 + METRICS.split().index(name)
        self.records.append(record(FIGURE, "IIQ8x", node, metric, value))

    def sum_site(self, node: int, kind: int, line: Line) -> None:
        allocates = bool(line("flags") & SITE_ALLOCATES)
        self.add_figure(node, "work", line("work"))
        self.add_figure(node, "iterations", line("count") * (kind == 2))
        self.add_figure(node, "librarycalls", line("count") * (kind == 1))
        self.add_figure(node, "allocations", line("count") * allocates)
        self.add_figure(node, "allocated", line("bytes") * allocates)

    def add_site(self, line: Line) -> None:
        _, name, place = line.words
        file, _, row = place.lstrip("@").partition(":")
        kind = 2 if name == "loop" else line("library")
        self.sites.append((self.path[-1], self.owner, kind, name, file, int(row), line))

    def add_spot(self, line: Line) -> None:
        """Its library function, if it has one, is in the process's only module."""
        file, _, row = line.words[1].lstrip("@").partition(":")
        library = 0
        if "inside" in line.options or "address" in line.options:
            name = [raw(line.options.get("inside", ""))]
            library = self.add(LIBRARY_FUNCTION, "IQ", 1, line("address"), spans=name)
        self.ids += 1
        fields = self.ids, self.owner, 3, 0, int(row), 0
        spans = [raw(file), raw(line.options.get("call", ""))]
        later = struct.pack("<I4x", library)
        self.records.append(record(SITE, "6I", *fields, spans=spans, later=later))
        figures = map(line, ("ns", "wait", "system", "faults"))
        place = self.path[-1], self.ids
        self.records.append(record(SITE_COUNT, "II24x4Q16x", *place, *figures))

    def finish_sites(self) -> None:
        """A site may name a function whose path comes after it."""
        for node, owner, kind, name, file, row, line in self.sites:
            callee = 0 if kind else self.functions[name, 0]
            spans = [raw(file), raw(name if kind == 1 else "")]
            fields = owner, kind, callee, row, line("flags")
            site = self.add(SITE, "5I", *fields, spans=spans)
            if self.line("summed"):
                self.sum_site(node, kind, line)
            figures = map(line, ("count", "bytes", "work", "ns"))
            self.records.append(record(SITE_COUNT, "II4Q", node, site, *figures))

    def add_event(self, line: Line) -> None:
        word = 2 << 62 | number(line.words[1])
        if line.words[2] == "enter":
            word += (self.function(line.words[3:], line) << 40) - (1 << 62)
        self.events.setdefault(self.thread, []).append(word)

    def finish(self) -> bytes:
        self.finish_sites()
        line = self.line
        ending = ENDINGS.index(line.options.get("end", "exit"))
        mode = 2 if self.events else 1
        who = line("pid", 100), line("parent", 1), line("group", 1)
        end = 0 if line("killed") else START_NS + line("wall")
        times = START_UNIX_NS + line("start"), START_NS, end
        fields = *who, mode, ending, line("losses"), *times, line("cpu")
        command = b"".join(raw(word) + b"\0" for word in line.words[1:])
        host = raw(line.options.get("host", "example"))
        build = [raw(line.words[1]), raw(line.options.get("build", "1"))]
        # Without a rank, the record is as short as the first release wrote it.
        rank = struct.pack("<I4x", line("rank") + 1) if "rank" in line.options else b""
        head = record(PROCESS, "6I4Q32x", *fields, spans=[host, command], later=rank)
        self.records.append(record(MODULE, "II", 1, 0, spans=build))
        for thread, events in self.events.items():
            block = thread, 56, 1, 0, START_NS, 1 << 32, 0, 0, *events
            self.records.append(record(TRACE_BLOCK, f"II4QII{len(events)}Q", *block))
        return head + b"".join(self.records)


def profile(text: str) -> bytes:
    processes: list[Process] = []
    for line in map(Line, filter(str.strip, text.splitlines())):
        if line.words[0] == "process":
            processes.append(Process(line))
        elif line.words[0] == "thread":
            processes[-1].add_thread(line)
        elif line.words[0] == "at":
            processes[-1].add_event(line)
        elif line.words[0] == "site":
            processes[-1].add_site(line)
        elif line.words[0] == "sample":
            sample = record(ADDRESS, "I4xQQ", 1, line("address"), line("ns"))
            processes[-1].records.append(sample)
        elif line.words[0] == "spot":
            processes[-1].add_spot(line)
        else:
            processes[-1].add_node(line)
    records = b"".join(process.finish() for process in processes)
    return b"\x89PPPROF\n" + struct.pack("<IIQ", 1, 24, 24 + len(records)) + records


if __name__ == "__main__":
    source = sys.stdin.read() if sys.argv[1] == "-" else Path(sys.argv[1]).read_text()
    Path(sys.argv[2]).write_bytes(profile(source))
