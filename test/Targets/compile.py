"""compile.py EMULATOR COMPILER ARGUMENT...: compiles for a cross target.

A program that this links goes, under its own name, into the directory `real`
beside it. A script that starts it in the emulator is left in its place.
"""

import os
import shlex
import subprocess
import sys
from pathlib import Path

MAKES_NO_PROGRAM = {"-###", "-E", "-S", "-c", "-fsyntax-only", "-r", "-shared"}


def leave_launcher(emulator: str, output: Path) -> None:
    # For Windows, the linker adds a suffix to a name that has none.
    for linked in (output.with_name(f"{output.name}.exe"), output):
        if linked.is_file() and os.access(linked, os.X_OK):
            real = linked.absolute().parent / "real" / linked.name
            real.parent.mkdir(exist_ok=True)
            linked.replace(real)
            command = f"{emulator} {shlex.quote(str(real))}"
            output.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
            output.chmod(0o755)
            return


def main() -> int:
    emulator, *command = sys.argv[1:]
    status = subprocess.call(command)
    if status == 0 and MAKES_NO_PROGRAM.isdisjoint(command):
        output = command[command.index("-o") + 1] if "-o" in command else "a.out"
        leave_launcher(emulator, Path(output))
    return status


if __name__ == "__main__":
    sys.exit(main())
