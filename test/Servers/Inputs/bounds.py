"""bounds.py SERVER: the history stays within its bound, and says what it has lost."""

import os
import re
import subprocess
import sys

from operating import MS, TOOL, figures, run, server, until

# The history takes at most an eighth of what the file may have.
LIMIT_KB = 1024


def is_start_gone() -> bool:
    words = [TOOL, "report", "--from=0", "live.ppp"]
    return subprocess.run(words, capture_output=True).returncode != 0


with server("bash", "-c", f"ulimit -f {LIMIT_KB}; exec {sys.argv[1]}") as live:
    live.ask("doze 16")
    until(is_start_gone)
    blocks, full = os.stat(live.path).st_blocks, live.now()
    until(lambda: live.now() > full + 1000 * MS)
    assert os.stat(live.path).st_blocks <= blocks * 1.5
    live.end()

error = run("report", "--from=0", live.path, status=2)
found = re.search(
    r"no longer kept; its history holds the last .* (--from=\S+s)\.", error
)
assert found, error
assert figures("total_ns", found[1], live.path)["doze"] > 16 * 100 * MS
