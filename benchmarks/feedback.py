"""What the compiler gains from our profiles, beside its own instrumentation.

Each program is trained on one input and measured on another.
"""

import hashlib
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import catalog
from catalog import Build, Program, Variant
from rounds import Target, at_most, print_table
from slowdown import Row, mean_of, measure_rows, units_for
from workshop import Workshop, output_of

# What stock clang needs to match a sample profile, as docs/feedback.md gives it.
STOCK_FED = Build(
    "stock-fed",
    compile_flags=("-fdebug-info-for-profiling", "-fsample-profile-use-profi"),
)
# A stale source has one more line after this many statements.
STATEMENTS_PER_CHANGE = 20


def _train(shop: Workshop, program: Program, build: Build) -> Path:
    """Gives a profile whose name changes with its bytes, so that objects do too."""
    executable = shop.binary(program, build).path
    training = replace(program, arguments=program.training or program.arguments)
    shop.run(training, Variant("", build, {"BENCH_SEED": "2"}), catalog.SHORT_UNITS)
    made = executable.with_name("new.prof")
    if build.ours:
        output_of(
            [shop.tool, "export", "--format=llvm-sample", "-o", made, shop.scratch]
        )
    else:
        output_of([shop.stock / "llvm-profdata", "merge", "-o", made, shop.scratch])
    digest = hashlib.sha256(made.read_bytes()).hexdigest()[:16]
    return made.rename(made.with_stem(digest))


def _fed(name: str, build: Build, profile: Path) -> Variant:
    flags = (*build.compile_flags, f"-fprofile-sample-use={profile}")
    return Variant(name, replace(build, name=name, compile_flags=flags))


def _variants(shop: Workshop, program: Program) -> list[Variant]:
    own = _train(shop, program, catalog.COUNTED)
    light = _train(shop, program, catalog.LIGHT)
    return [
        Variant("stock-pgo", Build("pgo", compile_flags=(f"-fprofile-use={own}",))),
        _fed("stock-fed", STOCK_FED, light),
        _fed("light-fed", catalog.LIGHT, light),
        _fed("ours-fed", catalog.DEFAULT, _train(shop, program, catalog.DEFAULT)),
    ]


def _print(rows: Sequence[Row]) -> None:
    programs = list(dict.fromkeys(row.program.name for row in rows))
    names = list(dict.fromkeys(row.variant.name for row in rows))[1:]
    lines = [
        [name]
        + [str(row.slowdown) for row in rows if row.variant.name == name]
        + [f"{mean_of(rows, name):.2f}"]
        for name in names
    ]
    print_table(["Build", *programs, "Mean"], lines)


def gains(
    shop: Workshop, programs: Sequence[Program], seconds: float, rounds: int
) -> list[Target]:
    rows = []
    for program in programs:
        print(f"Feeding {program.name} back", file=sys.stderr)
        variants = _variants(shop, program)
        shop.prepare((program, variant.build) for variant in variants)
        units = units_for(shop, program, seconds)
        rows += measure_rows(shop, program, variants, units, rounds)
    _print(rows)
    behind = mean_of(rows, "stock-fed") - mean_of(rows, "stock-pgo")
    worst = max(row.slowdown.median for row in rows if row.variant.name == "light-fed")
    return [
        at_most("Stock clang, fed: behind its own profile", behind, 0.02, ""),
        at_most("`level=light`, fed: geometric mean", mean_of(rows, "light-fed"), 0.98),
        at_most("`level=light`, fed: worst", worst, 1.05),
        at_most("Default, fed: geometric mean", mean_of(rows, "ours-fed"), 1.15),
    ]


def _changed(shop: Workshop, program: Program) -> Program:
    """The same program, with the lines within its last source's functions moved."""
    source = program.sources[-1]
    lines = source.read_bytes().splitlines(keepends=True)
    ends = [index for index, line in enumerate(lines) if line.endswith(b";\n")]
    for index in ends[::STATEMENTS_PER_CHANGE]:
        lines[index] += b"\n"
    copy = shop.work / program.name / source.name
    copy.write_bytes(b"".join(lines))
    return replace(
        program,
        name=f"{program.name}-changed",
        sources=(*program.sources[:-1], copy),
        flags=(*program.flags, f"-I{source.parent}"),
    )


def stability(
    shop: Workshop, programs: Sequence[Program], seconds: float, rounds: int
) -> list[Target]:
    """Three rounds of feedback, and the first one's profile for a changed source."""
    rows = []
    stale = []
    for program in programs:
        print(f"Feeding {program.name} back three times", file=sys.stderr)
        first = profile = _train(shop, program, catalog.LIGHT)
        variants = []
        for number in range(1, 4):
            variants.append(_fed(f"round-{number}", catalog.LIGHT, profile))
            profile = _train(shop, program, variants[-1].build)
        units = units_for(shop, program, seconds)
        rows += measure_rows(shop, program, variants, units, rounds)
        # The other programs have most of their code in headers.
        if program.name in ("duktape", "sqlite"):
            fed = [_fed("stock-stale", STOCK_FED, first)]
            stale += measure_rows(shop, _changed(shop, program), fed, units, rounds)
    _print(rows)
    later = max(mean_of(rows, f"round-{number}") for number in (2, 3))
    loss = later - mean_of(rows, "round-1")
    targets = [at_most("Later rounds: behind the first", loss, 0.02, "")]
    if stale:
        _print(stale)
        worst = max(row.slowdown.median for row in stale)
        targets.append(at_most("Stock clang, fed a stale profile: worst", worst, 1.02))
    return targets
