"""How fast the HTML page opens and answers, at and past its size limits."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

from catalog import OURS, OURS_TRACE, PATHS
from rounds import Figure, Target, at_most, format_bytes, print_table
from workshop import BenchmarkError, Workshop, measure

ROOMY = {"PPPROFILER_MAX_SIZE": "1G", "PPPROFILER_TRACE_SIZE": "all"}
# The first is just within the page's limits, and the second four times as large.
DEPTHS = (19, 21)


def _use_page(shop: Workshop, page: Path, rounds: int) -> dict[str, Figure]:
    """The milliseconds of each step of page.cjs."""
    modules = shop.tool.parents[1] / "npm" / "node_modules"
    script = Path(__file__).with_suffix(".cjs")
    command: list[str | Path] = ["node", script, page, str(rounds)]
    run = measure(command, shop.work / "empty", {"NODE_PATH": str(modules)})
    return {step: Figure.of(times) for step, times in json.loads(run.output).items()}


def page_cost(shop: Workshop, rounds: int) -> list[Target]:
    if not shutil.which("node"):
        raise BenchmarkError("the page's benchmark needs node and Chromium")
    page = shop.work / PATHS.name / "page.html"
    rows, targets = [], []
    for variant, noun, each in ((OURS, "paths", 1), (OURS_TRACE, "events", 2)):
        openings = []
        for depth in DEPTHS:
            roomy = replace(variant, environment=variant.environment | ROOMY)
            shop.run(PATHS, roomy, depth)
            command: list[str | Path] = [shop.tool, "html", "-o", page, shop.scratch]
            written = measure(command, shop.work / "empty", {})
            steps = _use_page(shop, page, rounds)
            opening, redraw = steps.pop("open"), steps.pop("redraw")
            slowest = max(steps, key=lambda step: steps[step].median)
            size = f"{each * 2**depth:,} {noun}"
            rows.append(
                [
                    size,
                    f"{written.seconds:.2f}",
                    format_bytes(page.stat().st_size),
                    str(opening),
                    str(redraw),
                    f"{steps[slowest]} ({slowest})",
                ]
            )
            openings.append(opening.median / 1000)
            if depth == DEPTHS[0]:
                what = f"The page of {size}"
                targets.append(at_most(f"{what}: opening", openings[0], 2, " s"))
                targets.append(at_most(f"{what}: a redraw", redraw.median, 33, " ms"))
        what = f"The page of four times the {noun}: opening"
        targets.append(at_most(what, openings[1] / openings[0], 2))
    header = ["Profile", "`html`, s", "Page", "Opening, ms", "A redraw, ms"]
    print_table([*header, "Slowest action, ms"], rows)
    return targets
