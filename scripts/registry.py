"""Adds PPProfiler to an LLVM source tree's pass registry, or takes it out.

The passes become the component LLVMPPProfiler. Every line added to one of
LLVM's files ends in a mark, so undoing restores the file exactly.
"""

import argparse
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

EXTENSION = Path(__file__).resolve().parent.parent / "extension"
COMPONENT = Path("lib/Transforms/PPProfiler")
MARK = "added by PPProfiler"

PASSES = {
    "ppprofiler": (
        "MODULE_PASS",
        "InstrumentPass(ppprofiler::InstrumentPass::Use::Alone)",
    ),
    "ppprofiler-simplify": ("FUNCTION_PASS", "SimplifyPass()"),
    "ppprofiler-lower": ("MODULE_PASS", "LowerPass()"),
}

# Plugin.cpp needs LLVMPasses, which is about to depend on this component.
NOT_PASSES = {"Plugin.cpp", "Plugin.h", "frontend", "plugin"}

COMPONENT_CMAKE = f"""\
# This directory was {MARK}, whose registry command replaces it.
include(Sources.cmake)
list(REMOVE_ITEM PPPROFILER_PASS_SOURCES Plugin.cpp)
include_directories(.)
add_llvm_component_library(LLVMPPProfiler ${{PPPROFILER_PASS_SOURCES}}
  DEPENDS intrinsics_gen
  LINK_COMPONENTS Analysis Core Demangle InstCombine ScalarOpts Support
    TargetParser TransformUtils)
"""


class RegistryError(Exception):
    """Why the tree is left as it is."""


@dataclass(frozen=True)
class Insertion:
    file: str
    line: str
    before: str

    def apply(self, lines: list[str]) -> None:
        comment = "#" if self.file.endswith(".txt") else "//"
        for index, line in enumerate(lines):
            if line.strip() == self.before:
                lines.insert(index, f"{self.line} {comment} {MARK}\n")
                return
        raise RegistryError(f"llvm/{self.file} has no line '{self.before}'")


INSERTIONS = [
    Insertion(
        "lib/Transforms/CMakeLists.txt",
        "add_subdirectory(PPProfiler)",
        before="add_subdirectory(Scalar)",
    ),
    Insertion("lib/Passes/CMakeLists.txt", "  PPProfiler", before="Scalar"),
    Insertion(
        "lib/Passes/PassBuilder.cpp",
        '#include "../Transforms/PPProfiler/passes/Passes.h"',
        before="using namespace llvm;",
    ),
    *(
        Insertion(
            "lib/Passes/PassRegistry.def",
            f'{macro}("{name}", ppprofiler::{constructor})',
            before=f"#undef {macro}",
        )
        for name, (macro, constructor) in PASSES.items()
    ),
]


def edited_files(llvm: Path, undo: bool) -> dict[Path, bytes]:
    """What LLVM's own files should hold. Nothing is written until all is known."""
    files: dict[Path, list[str]] = {}
    for insertion in INSERTIONS:
        path = llvm / insertion.file
        if path not in files:
            if not path.is_file():
                raise RegistryError(f"{path} is missing: not an llvm-project tree")
            lines = path.read_bytes().decode().splitlines(keepends=True)
            files[path] = [line for line in lines if not line.rstrip().endswith(MARK)]
        if not undo:
            insertion.apply(files[path])
    return {path: "".join(lines).encode() for path, lines in files.items()}


def component_files(component: Path) -> dict[Path, bytes]:
    files = {component / "CMakeLists.txt": COMPONENT_CMAKE.encode()}
    for pattern in ("*.cpp", "*.h", "*.def", "Sources.cmake"):
        for source in EXTENSION.rglob(pattern):
            relative = source.relative_to(EXTENSION)
            if relative.parts[0] not in NOT_PASSES:
                files[component / relative] = source.read_bytes()
    return files


def is_ours(component: Path) -> bool:
    cmake = component / "CMakeLists.txt"
    return cmake.is_file() and MARK in cmake.read_text()


def write_if_changed(path: Path, content: bytes) -> None:
    """An unchanged file keeps its time, so a second run causes no rebuild."""
    if path.exists() and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f"{path.name}.new")
    temporary.write_bytes(content)
    temporary.replace(path)


def update(llvm: Path, undo: bool) -> None:
    component = llvm / COMPONENT
    if component.exists() and not is_ours(component):
        raise RegistryError(f"{component} was not made by this command; move it away")
    files = edited_files(llvm, undo)
    if not undo:
        files |= component_files(component)
        # LLVM refuses a source file that its CMakeLists.txt does not list.
        for stale in set(component.glob("*.cpp")) - files.keys():
            stale.unlink()
    for path, content in files.items():
        write_if_changed(path, content)
    if undo and component.exists():
        shutil.rmtree(component)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--undo", action="store_true")
    parser.add_argument("llvm_project", type=Path)
    arguments = parser.parse_args()
    try:
        update(arguments.llvm_project / "llvm", arguments.undo)
    except (RegistryError, OSError, UnicodeError) as error:
        print(f"registry: error: {error}", file=sys.stderr)
        return 2
    state = "is not" if arguments.undo else "is"
    print(f"PPProfiler {state} in the pass registry of {arguments.llvm_project}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
