"""Starts Wine, for the benchmark and for the tests."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def variables(prefix: Path) -> dict[str, str]:
    """The environment of a program that runs in the Wine whose files are in prefix."""
    return {
        # Wine takes the encoding of file names from this.
        "LC_ALL": "C.UTF-8",
        "WINEDEBUG": "-all",
        # No downloads, no entries in the user's menus, and no dialogue after a crash.
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
        "WINEPREFIX": str(prefix),
    }


@contextmanager
def running(prefix: Path) -> Iterator[None]:
    """Keeps Wine's server and services running.

    Otherwise the first program would start them, and they would keep its pipes open.
    """

    def quietly(*command: str) -> None:
        subprocess.run(
            command,
            env=os.environ | variables(prefix),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    prefix.mkdir(parents=True, exist_ok=True)
    quietly("wineserver", "--persistent")
    try:
        quietly("wine", "cmd", "/c", "exit")
        yield
    finally:
        quietly("wineserver", "--kill")
