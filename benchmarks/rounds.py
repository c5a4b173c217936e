"""Interleaved runs, and the statistics and tables made from them."""

import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

Key = TypeVar("Key")
Result = TypeVar("Result")


def interleave(
    jobs: Mapping[Key, Callable[[], Result]], rounds: int
) -> dict[Key, list[Result]]:
    """Runs each job once a round. Every other round goes backwards, to cancel drift."""
    results: dict[Key, list[Result]] = {key: [] for key in jobs}
    for number in range(rounds):
        for key in list(jobs)[:: -1 if number % 2 else 1]:
            results[key].append(jobs[key]())
    return results


@dataclass(frozen=True)
class Figure:
    median: float
    # Half the distance between the quartiles.
    spread: float

    @staticmethod
    def of(values: Sequence[float]) -> "Figure":
        if len(values) == 1:
            return Figure(values[0], 0)
        low, median, high = statistics.quantiles(values, method="inclusive")
        return Figure(median, (high - low) / 2)

    @staticmethod
    def of_ratios(values: Sequence[float], bases: Sequence[float]) -> "Figure":
        return Figure.of([value / base for value, base in zip(values, bases)])

    def __str__(self) -> str:
        digits = 2 if self.median < 10 else 1
        return f"{self.median:.{digits}f} ±{self.spread:.{digits}f}"


@dataclass(frozen=True)
class Target:
    what: str
    goal: str
    measured: str
    met: bool


def at_most(what: str, measured: float, limit: float, unit: str = "x") -> Target:
    return Target(
        what, f"≤ {limit:g}{unit}", f"{measured:.2f}{unit}", measured <= limit
    )


def format_bytes(count: float) -> str:
    if count >= 1e6:
        return f"{count / 1e6:.1f} MB"
    return f"{count / 1e3:.0f} kB" if count else "-"


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Prints aligned Markdown, which reads well in a terminal too."""
    widths = [max(map(len, column)) for column in zip(header, *rows)]
    for row in (header, ["-" * width for width in widths], *rows):
        print("|", " | ".join(map(str.ljust, row, widths)), "|")
    print(flush=True)
