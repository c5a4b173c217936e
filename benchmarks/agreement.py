"""How far a profiler's self times agree with perf's on the plain program.

Agreement is the sum over functions of the smaller of the two shares. A perf
sample belongs to the innermost function on its stack, inlined or not, that has
a row in the other profile. So time in a library or the kernel goes to the caller.
"""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Container, Mapping
from pathlib import Path

import catalog
from catalog import Build, Program, Variant
from workshop import BenchmarkError, Workshop, output_of

# Symbols, innermost first.
Stack = tuple[str, ...]

_RECORD_STACKS = (*catalog.PERF_RECORD, "-F", "1999", "--call-graph", "dwarf,2048")


def canonical(symbol: str) -> str:
    """Complete and base constructors or destructors are often aliases."""
    return re.sub(r"([CD])1(?=[EIB])", r"\g<1>2", symbol.split(".")[0])


def _file_offset_bias(executable: Path) -> int:
    """perf prints file offsets, and the symbolizer takes addresses."""
    headers = output_of(["readelf", "--wide", "--segments", executable])
    code = re.search(r"LOAD +(\w+) (\w+) .* R E", headers)
    if not code:
        raise BenchmarkError(f"{executable} has no code segment")
    return int(code[2], 16) - int(code[1], 16)


def symbolize(
    shop: Workshop, executable: Path, addresses: list[str]
) -> dict[str, Stack]:
    """The function at each address, after those that are inlined there."""
    symbolizer = shop.stock / "llvm-symbolizer"
    answers = output_of(
        [symbolizer, f"--obj={executable}", "--no-demangle", "--output-style=JSON"],
        "\n".join(addresses),
    )
    return {
        address: tuple(canonical(s["FunctionName"]) for s in json.loads(line)["Symbol"])
        for address, line in zip(addresses, answers.splitlines())
    }


def _record_stacks(
    shop: Workshop, program: Program, build: Build, units: int
) -> list[Stack]:
    executable = shop.binary(program, build).path
    shop.run(program, Variant("perf", build, launcher=_RECORD_STACKS), units)
    data = shop.scratch / "perf.data"
    script = output_of(["perf", "script", "-i", data, "-F", "ip,dso", "--no-inline"])
    bias = _file_offset_bias(executable)
    frame = re.compile(rf"(\w+) \({re.escape(str(executable))}\)")
    samples = [
        [hex(int(offset, 16) + bias) for offset in frame.findall(sample)]
        for sample in script.split("\n\n")
    ]
    addresses = sorted({address for sample in samples for address in sample})
    symbols = symbolize(shop, executable, addresses)
    stacks = [tuple(s for a in sample for s in symbols[a]) for sample in samples]
    if sum(map(bool, stacks)) < 0.9 * len(stacks):
        raise BenchmarkError(f"perf unwound under 90% of {program.name}'s samples")
    return stacks


def perf_stacks(
    shop: Workshop, program: Program, build: Build, units: int
) -> Counter[Stack]:
    """One recording of the plain program, kept for as long as the binary is."""
    executable = shop.binary(program, build).path
    digest = hashlib.sha256(executable.read_bytes()).hexdigest()[:16]
    kept = executable.with_name(f"{digest}.{units}.json")
    if not kept.exists():
        kept.write_text(
            json.dumps(
                Counter(_record_stacks(shop, program, build, units)).most_common()
            )
        )
    return Counter({tuple(stack): n for stack, n in json.loads(kept.read_text())})


def attribute(stacks: Mapping[Stack, int], rows: Container[str]) -> dict[str, float]:
    times: dict[str, float] = {}
    for stack, samples in stacks.items():
        if owner := next((symbol for symbol in stack if symbol in rows), None):
            times[owner] = times.get(owner, 0) + samples
    return times


def shares(times: Mapping[str, float]) -> dict[str, float]:
    total = sum(times.values()) or 1
    return {symbol: time / total for symbol, time in times.items()}


def agreement(times: Mapping[str, float], stacks: Mapping[Stack, int]) -> float:
    truth = shares(attribute(stacks, times))
    return sum(min(share, truth.get(s, 0)) for s, share in shares(times).items())


def differences(
    times: Mapping[str, float], stacks: Mapping[Stack, int]
) -> list[tuple[str, float, float]]:
    """Each function's share here and in perf, the widest gap first."""
    truth = shares(attribute(stacks, times))
    pairs = [(s, share, truth.get(s, 0)) for s, share in shares(times).items()]
    return sorted(pairs, key=lambda pair: -abs(pair[1] - pair[2]))
