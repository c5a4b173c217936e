"""on_terminal.py COLUMNS COMMAND...: prints what it writes to such a terminal."""

import contextlib
import fcntl
import os
import struct
import subprocess
import sys
import termios

reader, terminal = os.openpty()
fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, int(sys.argv[1]), 0, 0))
environment = os.environ | {"TERM": "xterm", "COLUMNS": ""}
command = subprocess.Popen(
    sys.argv[2:], stdout=terminal, stderr=terminal, env=environment
)
os.close(terminal)
# Reading fails once the command has closed its end.
with contextlib.suppress(OSError):
    while chunk := os.read(reader, 65536):
        sys.stdout.buffer.write(chunk)
sys.exit(command.wait())
