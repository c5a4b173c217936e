#!/usr/bin/env python3
"""layers.py [ROOT]: fails on an include that runs against the layers.

A file may include its own folder, folders of earlier layers, and the headers
that state a layout. Any other file of the project is out of bounds.
"""

import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Tree:
    # The lowest first. Each names its folders, which may not include each other;
    # "." is the tree's own. A file belongs to the deepest folder that is named.
    layers: tuple[str, ...]
    # The folders of other trees that it may include.
    layouts: tuple[str, ...] = ()


TREES = {
    "extension": Tree(
        layers=(
            "abi",
            "analysis",
            "targets",
            "libc",
            "plan",
            "probes",
            "passes",
            ".",
            "driver frontend plugin",
        ),
    ),
    "runtime": Tree(
        layers=(
            "layout include",
            "support",
            "arch",
            "os",
            "unwind",
            "core",
            "recorders/stream recorders/heap",
            "recorders/profile/paths",
            "recorders/profile/flat",
            "recorders/profile/time",
            "recorders/profile/threads",
            "recorders/profile recorders/trace recorders/csv",
            "entry",
            "link",
        ),
        layouts=("extension/abi",),
    ),
    "tools": Tree(
        layers=(
            "support",
            "model",
            "format",
            "estimate",
            "analysis",
            "compare",
            "views",
            "export html",
            "commands fuzz",
        ),
        layouts=("runtime/layout",),
    ),
}

# Where the build looks for an include, after the including file's folder.
INCLUDE_PATH = ("extension", "runtime", "runtime/include", "tools", ".")
SUFFIXES = {".c", ".cpp", ".def", ".h", ".inc", ".S"}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def includes_of(root: Path, source: Path) -> Iterator[tuple[int, Path]]:
    """The files of the project that a source includes, with the lines."""
    for number, line in enumerate((root / source).read_text().splitlines(), 1):
        if not (match := INCLUDE.match(line)):
            continue
        for folder in (str(source.parent), source.parts[0], *INCLUDE_PATH):
            header = Path(os.path.normpath(Path(folder, match[1])))
            if (root / header).is_file() and not header.is_absolute():
                yield number, header
                break


def problems_in(root: Path, name: str, tree: Tree) -> Iterator[str]:
    depths = {
        Path(name, folder): depth
        for depth, layer in enumerate(tree.layers)
        for folder in layer.split()
    }

    def folder_of(file: Path) -> Path | None:
        # The tree's own folder holds only the files that lie directly in it.
        above = (file.parent, *file.parents[:-2])
        return next((folder for folder in above if folder in depths), None)

    for path in sorted((root / name).rglob("*")):
        if path.suffix not in SUFFIXES:
            continue
        source = path.relative_to(root)
        if (own := folder_of(source)) is None:
            yield f"{source}: its folder is in no layer; add it to scripts/layers.py"
            continue
        for number, header in includes_of(root, source):
            other = folder_of(header)
            if other == own or (other and depths[other] < depths[own]):
                continue
            if not any(map(header.is_relative_to, tree.layouts)):
                yield f"{source}:{number}: {own} may not include {header}"


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent
    problems = [
        problem
        for name, tree in TREES.items()
        for problem in problems_in(root, name, tree)
    ]
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
