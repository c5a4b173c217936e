#!/usr/bin/env python3
"""write_many.py TEXT DIR COUNT: processes that each add a function to TEXT."""

import sys
from pathlib import Path

from write_profile import profile

text = Path(sys.argv[1]).read_text()
for index in range(int(sys.argv[3])):
    own = text.replace("pid=100", f"pid={1000 + index}")
    own = own.replace("tid=102", f"tid={1000 + index}") + f"  own{index} self=1\n"
    Path(sys.argv[2], f"{index:03}.ppp").write_bytes(profile(own))
