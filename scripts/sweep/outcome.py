"""What one build of a package came to, and how two such builds differ."""

import re
from collections import Counter
from dataclasses import dataclass, field

# The lines by which test runners report a pass. The group is the test's name.
PASSES = [
    re.compile(pattern)
    for pattern in (
        r"PASS(?:ED)?:\s+(.+)",  # Automake
        r"\d+/\d+ Test +#\d+: (.+?) \.* +Passed .*",  # CTest
        r"\d+/\d+ (.+?) +OK +[\d.]+s.*",  # Meson
        r"\[ +OK \] (\S+).*",  # GoogleTest, cmocka
        r"(ok \d+)(?!.*# (?i:skip)).*",  # TAP
        r"(\S+\.t) \.+ ok.*",  # prove
        r"(.+) \.\.\. ok",  # Python's unittest
        r"(\S+) PASSED.*",  # pytest
        r"(\d+: .+?) +ok",  # Autotest
    )
]
COLOUR = re.compile(r"\x1b\[[0-9;]*m")


@dataclass
class Outcome:
    # Of debian/rules, which fails if a test does.
    status: int = 0
    passed: Counter[str] = field(default_factory=Counter)
    # None if no test stage was seen.
    test_seconds: float | None = None
    # Pairs of a library and a name that it exports.
    exports: set[tuple[str, str]] = field(default_factory=set)
    profiles: int = 0
    profile_errors: list[str] = field(default_factory=list)


def passed_test(line: str) -> str | None:
    plain = COLOUR.sub("", line).strip()
    matches = (pattern.fullmatch(plain) for pattern in PASSES)
    return next((match[1] for match in matches if match), None)


def differences(stock: Outcome, ours: Outcome) -> set[str]:
    """Each is worded alike on every run, so that two runs can be compared."""
    found = {f"passes only with stock: {name}" for name in stock.passed - ours.passed}
    found |= {f"passes only with ours: {name}" for name in ours.passed - stock.passed}
    if ours.status != 0:
        return found | {"the build or its tests failed, or ran out of time"}
    found |= {f"{lib} lacks {name}" for lib, name in stock.exports - ours.exports}
    found |= {f"{lib} adds {name}" for lib, name in ours.exports - stock.exports}
    if ours.profiles == 0:
        found.add("the tests wrote no profile")
    if ours.profile_errors:
        found.add("a profile cannot be read")
    return found
