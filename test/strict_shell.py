"""A test format for lit, in which any command that fails ends the test.

lit's own joins the RUN lines with `&&`. That turns `set -e` off, so of a loop or a
function only the last command would count.
"""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

# lit has no type annotations.
from lit import Test, TestRunner  # type: ignore[import]
from lit.formats.base import FileBasedTest  # type: ignore[import]


def script_of(lines: list[str]) -> str:
    script = ["set -ex -o pipefail", "shopt -s inherit_errexit"]
    for line in lines:
        ((place, command),) = re.findall(TestRunner.kPdbgRegex, line)
        # `set -e` overlooks a failure on the left of `&&`.
        script += [f": {shlex.quote(place)}", command, "[[ $? == 0 ]]"]
    return "\n".join(script) + "\n"


class StrictShell(FileBasedTest):  # type: ignore[misc]
    def execute(self, test: Test.Test, lit_config: object) -> Test.Result:
        if test.config.unsupported:
            return Test.Result(Test.UNSUPPORTED, "Test is unsupported")
        lines = TestRunner.parseIntegratedTestScript(test)
        if isinstance(lines, Test.Result):
            return lines
        outputs, base = TestRunner.getTempPaths(test)
        lines = TestRunner.applySubstitutions(
            lines,
            TestRunner.getDefaultSubstitutions(test, outputs, base),
            dict.fromkeys(test.config.available_features, True),
            recursion_limit=test.config.recursiveExpansionLimit,
        )
        # Programs leave profiles where they run, so each test gets an empty directory.
        directory, script = Path(f"{base}.tmp.cwd"), Path(f"{base}.script")
        if directory.exists():
            shutil.rmtree(directory)
        directory.mkdir(parents=True)
        script.write_text(script_of(lines), "utf-8")
        run = subprocess.run(
            ["bash", script],
            cwd=directory,
            env=test.config.environment,
            input="",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
        code = Test.FAIL if run.returncode else Test.PASS
        return Test.Result(code, f"{run.stdout}Exit status: {run.returncode}\n")
