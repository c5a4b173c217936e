"""What must hold of any profile, as seen through the ppprofiler command.

The JSON report must be consistent, and every other view must agree with it. Each
function in PROPERTIES yields a sentence for each contradiction that it finds.
"""

import csv
import gzip
import json
import os
import re
import subprocess
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

Row = dict[str, Any]
UNITS = {"": 1, "ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9}
# Every row with its full name, and every thread.
WHOLE = ("--expand", "--thread=all", "--min-percent=0")
# The views of one function are asked about this many of the most called.
FUNCTIONS_ASKED = 2


class Profile:
    def __init__(self, tool: str, path: Path, fully_seen: set[str]) -> None:
        self.tool = tool
        self.path = path
        self.fully_seen = fully_seen
        self.report = json.loads(self.ask("report", "--format=json"))
        self.functions: list[Row] = self.report["functions"]
        self.threads: list[Row] = [
            thread for own in self.report["processes"] for thread in own["threads"]
        ]
        # Views for people cut long names, and add to those that look alike.
        names = Counter(row["name"] for row in self.functions)
        self.plain = {name for name, n in names.items() if n == 1 and len(name) < 100}
        rows = [
            row for row in self.functions if row["name"] in self.plain and row["symbol"]
        ]
        self.most_called = sorted(rows, key=lambda row: -int(row["calls"]))[
            :FUNCTIONS_ASKED
        ]

    def output(self, *words: str) -> bytes:
        # The locale chooses the characters that a tree is drawn with.
        variables = os.environ | {"COLUMNS": "2000", "LC_ALL": "C.UTF-8"}
        return subprocess.check_output([self.tool, *words, self.path], env=variables)

    def ask(self, *words: str) -> str:
        return self.output(*words).decode()

    def differences(
        self, view: str, field: str, shown: Mapping[str, int], names: Iterable[str] = ()
    ) -> Iterator[str]:
        """Compares a figure for each name, or for some, with the JSON report's."""
        wanted = sums((row["name"], row.get(field, 0)) for row in self.functions)
        for name in sorted(names or {*wanted, *shown}):
            if shown.get(name, 0) != wanted[name]:
                found = shown.get(name, 0)
                yield f"{view}: {field} of {name} is {found}, not {wanted[name]}"


def sums(pairs: Iterable[tuple[str, int]]) -> Counter[str]:
    totals: Counter[str] = Counter()
    for name, value in pairs:
        totals[name] += value
    return totals


def number(text: str) -> int:
    """A count or a time as the views print it; times become nanoseconds."""
    digits, _, unit = text.lstrip("~>").replace(",", "").partition(" ")
    return round(float(digits or 0) * UNITS[unit])


def adds_up(shown: Iterable[tuple[str, int]], exact_ns: int) -> bool:
    """Takes printed times, each with the calls of its row.

    A time has three digits. An estimate may have fewer, and one under 0.2 ns a call
    is printed as ~0.
    """
    total, slack = 0, 0.01 * exact_ns + 1
    for text, calls in shown:
        total += number(text)
        if text == "~0":
            slack += 0.2 * calls
        elif text.startswith("~"):
            digits = str(number(text))
            slack += 10 ** (len(digits) - len(digits.rstrip("0"))) / 2
    return abs(total - exact_ns) <= slack


def shows_figures(row: Row, calls: str, total: str, own: str) -> bool:
    return (
        number(calls) == row["calls"]
        and adds_up([(total, row["calls"])], row["total_ns"])
        and adds_up([(own, row["calls"])], row["self_ns"])
    )


def table(text: str, heading: str) -> list[dict[str, str]]:
    """The rows of the table that has this heading. Figures end where theirs do."""
    lines = text.splitlines()
    for start, line in enumerate(lines):
        columns = list(re.finditer(r"\S+(?: \S+)*", line))
        if heading in (column[0] for column in columns):
            break
    else:
        return []
    rows = []
    for line in lines[start + 1 :]:
        if not re.match(r" *[~>]?[\d<]", line):
            break
        row: dict[str, str] = {}
        left = 0
        for column in columns:
            if column[0] == heading:
                name = line[left:].lstrip(" │├└*").partition("  ")[0]
                rows.append(row | {heading: name})
                break
            row[column[0]], left = line[left : column.end()].strip(), column.end()
    return rows


def times_fit_into_lives(profile: Profile) -> Iterator[str]:
    for process in profile.report["processes"]:
        for thread in process["threads"]:
            away = thread.get("runnable_ns", 0) + thread.get("blocked_ns", 0)
            if max(thread["total_ns"], away) > process["wall_ns"]:
                yield f"{thread} outlasts its process's {process['wall_ns']} ns"
            if "blocked_ns" in thread and thread["total_ns"] > thread["cpu_ns"] + away:
                yield f"{thread} has more time than it ran and waited"


def functions_add_up_to_threads(profile: Profile) -> Iterator[str]:
    whole = sum(thread["total_ns"] for thread in profile.threads)
    if (own := sum(row["self_ns"] for row in profile.functions)) != whole:
        yield f"the functions have {own} ns, and the threads {whole}"
    for row in profile.functions:
        if not 0 <= row["self_ns"] <= row["total_ns"] <= whole:
            yield f"impossible times among threads of {whole} ns: {row}"
        if "self_cpu_ns" in row:
            if row["self_cpu_ns"] + row["self_wait_ns"] != row["self_ns"]:
                yield f"running and waiting do not add up to the time: {row}"


def sites_add_up_to_calls(profile: Profile) -> Iterator[str]:
    if "sites" not in profile.report:
        return
    sites = profile.report["sites"]
    at_sites = sums((s["callee"], s["calls"]) for s in sites if not s["library"])
    calls = sums((row["symbol"], row["calls"]) for row in profile.functions)
    for row in profile.functions:
        found, wanted = at_sites[row["symbol"]], calls[row["symbol"]]
        is_fully_seen = row["name"].partition("(")[0] in profile.fully_seen
        if found > wanted or (is_fully_seen and found < wanted):
            yield f"{row['name']} has {wanted} calls, and its call sites {found}"


def sites_add_up_to_counts(profile: Profile) -> Iterator[str]:
    sites, loops = profile.report.get("sites", []), profile.report.get("loops", [])
    for field, listed in {
        "library_calls": sums((s["caller"], s["calls"]) for s in sites if s["library"]),
        "iterations": sums((loop["function"], loop["iterations"]) for loop in loops),
    }.items():
        own = sums((row["symbol"], row.get(field, 0)) for row in profile.functions)
        for symbol in (own - listed) + (listed - own):
            yield f"{symbol} has {own[symbol]} {field}, and its lines {listed[symbol]}"


def report_agrees(profile: Profile) -> Iterator[str]:
    rows = table(profile.ask("report", *WHOLE, "--limit=1000000"), "function")
    shown = {row["function"]: row for row in rows}
    for row in profile.functions:
        if row["name"] in profile.plain:
            own = shown.get(row["name"])
            if not own or not shows_figures(
                row, own["calls"], own["total"], own["self"]
            ):
                yield f"report shows {own} for {row}"
    lines = list(csv.DictReader(profile.ask("report", "--format=csv").splitlines()))
    for field in ("calls", "self_ns", "total_ns"):
        column = sums((line["name"], int(line[field])) for line in lines)
        yield from profile.differences("CSV", field, column)


def tree_agrees(profile: Profile) -> Iterator[str]:
    rows = table(profile.ask("tree", *WHOLE, "--metric=calls"), "function")
    calls = sums((row["function"], number(row["calls"])) for row in rows)
    yield from profile.differences("tree", "calls", calls, profile.plain)


def heading_differences(view: str, text: str, row: Row) -> Iterator[str]:
    time = r"(~?[\d.]+(?: [num]?s)?)"
    found = re.search(rf"([\d,]+) calls?[,;] (?:total|time) {time}.*?self {time}", text)
    if not found or not shows_figures(row, *found.groups()):
        yield f"{view} begins with {text.splitlines()[:2]} for {row}"


def callers_agree(profile: Profile) -> Iterator[str]:
    for row in profile.most_called:
        function = f"--function={row['symbol']}"
        text = profile.ask("callers", function, *WHOLE, "--limit=1000000")
        yield from heading_differences("callers", text, row)
        callers, callees = table(text, "called by"), table(text, "calls to")
        if (calls := sum(number(own["calls"]) for own in callers)) != row["calls"]:
            yield f"callers: the callers make {calls} calls of {row}"
        for side, rows, ns in (
            ("callers", callers, row["total_ns"]),
            ("callees", callees, row["total_ns"] - row["self_ns"]),
        ):
            if not adds_up(((own["time"], number(own["calls"])) for own in rows), ns):
                yield f"callers: the times of the {side} are not {ns} ns: {rows}"


def annotate_agrees(profile: Profile) -> Iterator[str]:
    if "loops" not in profile.report:
        return
    for row in profile.most_called:
        text = profile.ask("annotate", f"--function={row['symbol']}", *WHOLE)
        yield from heading_differences("annotate", text, row)
        work = f"work {row['total_work']:,}, self {row['self_work']:,}"
        if work not in text.replace("~", ""):
            yield f"annotate begins with {text.splitlines()[:2]} for {row}"


def threads_agree(profile: Profile) -> Iterator[str]:
    rows = table(profile.ask("threads", *WHOLE, "--limit=1000000"), "thread")
    for column, field in (("running", "cpu_ns"), ("blocked", "blocked_ns")):
        shown = [(row.get(column, "").strip("-?"), 0) for row in rows]
        exact = sum(thread.get(field, 0) for thread in profile.threads)
        if not adds_up(shown, exact):
            yield f"threads: the times under '{column}' are not {exact} ns: {shown}"


def folded_export_agrees(profile: Profile) -> Iterator[str]:
    for metric, field in (("calls", "calls"), ("time", "self_ns")):
        text = profile.ask("export", "--format=folded", f"--metric={metric}")
        lines = (line.rpartition(";")[2].rpartition(" ") for line in text.splitlines())
        leaves = sums((name, int(value)) for name, _, value in lines)
        yield from profile.differences("folded", field, leaves)


def speedscope_export_agrees(profile: Profile) -> Iterator[str]:
    file = json.loads(profile.ask("export", "--format=speedscope"))
    frames, whole = file["shared"]["frames"], file["profiles"][0]
    pairs = zip(whole["samples"], whole["weights"], strict=True)
    leaves = sums((frames[stack[-1]]["name"], ns) for stack, ns in pairs)
    yield from profile.differences("speedscope", "self_ns", leaves)


def callgrind_export_agrees(profile: Profile) -> Iterator[str]:
    names: dict[str, str] = {}
    own_ns: Counter[str] = Counter()
    function, is_call = "", False
    for line in profile.ask("export", "--format=callgrind").splitlines():
        if found := re.fullmatch(r"(c?)fn=\((\d+)\) ?(.*)", line):
            name = names.setdefault(found[2], found[3])
            function = function if found[1] else name
        elif line[:1].isdigit() and not is_call:
            own_ns[function] += int(line.split()[1])
        is_call = line.startswith("calls=")
    yield from profile.differences("callgrind", "self_ns", own_ns)


def varints(data: Iterator[int]) -> Iterator[int]:
    value = shift = 0
    for byte in data:
        value, shift = value | (byte & 0x7F) << shift, shift + 7
        if byte < 0x80:
            yield value
            value = shift = 0


def fields(message: bytes, wanted: int) -> list[Any]:
    """The values of one field of a protocol buffer of numbers and byte strings."""
    data = iter(message)
    numbers, values = varints(data), []
    for key, value in zip(numbers, numbers):
        text = bytes(islice(data, value)) if key & 7 else None
        if key >> 3 == wanted:
            values.append(value if text is None else text)
    return values


def pprof_export_agrees(profile: Profile) -> Iterator[str]:
    """The numbers of the fields are those of pprof's profile.proto."""
    file = gzip.decompress(profile.output("export", "--format=pprof"))
    texts = [text.decode() for text in fields(file, 6)]
    names = {fields(own, 1)[0]: texts[fields(own, 2)[0]] for own in fields(file, 5)}
    places = {
        fields(place, 1)[0]: names[fields(fields(place, 4)[0], 1)[0]]
        for place in fields(file, 4)
    }
    kinds = [texts[fields(kind, 1)[0]] for kind in fields(file, 1)]
    samples = [
        (places[next(varints(iter(fields(own, 1)[0])))], fields(own, 2)[0])
        for own in fields(file, 2)
    ]
    for kind, field in (("calls", "calls"), ("wall", "self_ns")):
        column = kinds.index(kind)
        leaves = sums((name, [*varints(iter(own))][column]) for name, own in samples)
        yield from profile.differences("pprof", field, leaves)


PROPERTIES: tuple[Callable[[Profile], Iterator[str]], ...] = (
    times_fit_into_lives,
    functions_add_up_to_threads,
    sites_add_up_to_calls,
    sites_add_up_to_counts,
    report_agrees,
    tree_agrees,
    callers_agree,
    annotate_agrees,
    threads_agree,
    folded_export_agrees,
    speedscope_export_agrees,
    callgrind_export_agrees,
    pprof_export_agrees,
)


def faults(tool: str, path: Path, fully_seen: Iterable[str] = ()) -> Iterator[str]:
    """`fully_seen` has the functions that only code with probes calls, so that a site
    counts each call.
    """
    profile = Profile(tool, path, set(fully_seen))
    for check in PROPERTIES:
        yield from (f"{path}: {check.__name__}: {fault}" for fault in check(profile))
