"""check_manual.py ROOT BIN: the manual's examples and links are true.

docs/contributing.md says what is checked in each kind of code block.
"""

import math
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# Times and shares, with their marks, and the dash that stands for no time.
MEASURED = re.compile(r"[~>]?\b[0-9.]+ ?(?:[num]?s\b|%)|~0\b|(?<= )-(?= )")
# Work, sizes and exponents move a little with the compiler and the C++ library.
LARGE_NUMBER = re.compile(r"(\d+(?:[,.]\d+)+|\d+(?= [kMG]B))")
TOLERANCE = 0.05


def parts_of(line: str) -> list[str]:
    """Text at the even indices, and large numbers at the odd ones."""
    return LARGE_NUMBER.split(" ".join(MEASURED.sub("", line).split()))


def matches(shown: str, printed: str) -> bool:
    ours, theirs = parts_of(shown), parts_of(printed)
    return ours[::2] == theirs[::2] and all(
        math.isclose(
            float(a.replace(",", "")), float(b.replace(",", "")), rel_tol=TOLERANCE
        )
        for a, b in zip(ours[1::2], theirs[1::2])
    )


def check_session(block: str, directory: Path) -> Iterator[str]:
    for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, *shown = step.splitlines()
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=directory,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        if done.returncode:
            yield f"'{command}' exits with {done.returncode}:\n{done.stdout}"
            return
        rest = iter(done.stdout.splitlines())
        for line in shown:
            if line not in ("", "...") and not any(matches(line, p) for p in rest):
                yield f"'{command}' does not print\n{line}\nbut\n{done.stdout}"
                break


def check_headings(block: str, source: str) -> Iterator[str]:
    for line in block.splitlines():
        cells = re.split(r"  +", line.strip())
        if len(cells) > 2 and not re.search(r"\d", line):
            for cell in cells:
                if not re.search(f'" *{re.escape(cell)}"', source):
                    yield f"no view has the heading '{cell}'"


def anchors_of(page: Path) -> set[str]:
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    return {
        re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
        for title in re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    }


def check_page(page: Path, examples: Path, source: str) -> Iterator[str]:
    text = page.read_text(encoding="utf-8")
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", BLOCK.sub("", text)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            yield f"the link to {link} is broken"
    directory = Path(page.stem)
    for language, block in BLOCK.findall(text):
        if language == "console":
            if not directory.exists():
                shutil.copytree(examples, directory)
            yield from check_session(block, directory)
        elif language == "text":
            yield from check_headings(block, source)


def main() -> None:
    root, programs = map(Path, sys.argv[1:])
    os.environ["PATH"] = f"{programs}{os.pathsep}{os.environ['PATH']}"
    os.environ.update(COLUMNS="160", LINES="40", LC_ALL="C.UTF-8")
    source = "".join(
        file.read_text(encoding="utf-8") for file in root.glob("tools/views/*.cpp")
    )
    problems = [
        f"{page.relative_to(root)}: {problem}"
        for page in sorted([*root.glob("*.md"), *root.glob("docs/*.md")])
        for problem in check_page(page, root / "docs" / "examples", source)
    ]
    if problems:
        sys.exit("\n".join(problems))


main()
