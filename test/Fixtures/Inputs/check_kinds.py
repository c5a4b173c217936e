"""check_kinds.py HEADER FILE...: fails if the files lack a Tag of the header."""

import re
import struct
import sys
from pathlib import Path

header, *files = map(Path, sys.argv[1:])
(tags,) = re.findall(r"enum class Tag .*?};", header.read_text(), re.DOTALL)
missing = {int(number): name for name, number in re.findall(r"(\w+) = (\d+)", tags)}
for file in files:
    data = file.read_bytes()
    offset, end = struct.unpack_from("<IQ", data, 12)
    while offset < end:
        size, kind = struct.unpack_from("<II", data, offset)
        missing.pop(kind, None)
        offset += size or 8
if missing:
    sys.exit(f"no file has a record of {', '.join(missing.values())}")
