"""Writes a random C or C++ program on Inputs/SelfCounting.h, which a seed fixes."""

import random
from dataclasses import dataclass

ATTRIBUTES = {
    "Outlined": "__attribute__((noinline))",
    "Plain": "",
    "Inlined": "__attribute__((always_inline))",
    "OptedOut": "NO_ROW",
}


@dataclass(frozen=True)
class Function:
    number: int
    # A key of ATTRIBUTES.
    kind: str
    # Recursion and tail calls may be collapsed, so paths through them are open.
    collapses: bool

    @property
    def name(self) -> str:
        return f"f{self.number}"

    @property
    def form(self) -> str:
        """Whether its calls stay calls, or may be inlined or turned into a loop."""
        return "called" if self.kind == "Outlined" and not self.collapses else "inlined"


class Generator:
    def __init__(self, seed: int, is_cxx: bool) -> None:
        self.is_cxx = is_cxx
        self.random = random.Random(seed)
        kinds = ["Outlined"] * 4 + ["Plain"] * 3 + ["Inlined", "OptedOut"]
        collapsing = self.random.choice([0, 0.2, 0.6])
        self.functions = []
        self.calls: set[tuple[Function, Function]] = set()
        for number in range(self.random.randint(8, 24)):
            kind = self.random.choice(kinds) if number else "Outlined"
            collapses = (
                kind in ("Outlined", "Plain") and self.random.random() < collapsing
            )
            self.functions.append(Function(number, kind, collapses))

    def call(self, caller: Function) -> str:
        """Only functions that collapse may call backwards, and only each other."""
        callees = self.functions[caller.number + 1 :][:8]
        earlier = [f for f in self.functions[: caller.number + 1] if f.collapses]
        if caller.collapses and self.random.random() < 0.4:
            callees = earlier
        if not callees:
            return "roll(9)"
        callee = self.random.choice(callees)
        self.calls.add((caller, callee))
        if self.random.random() < 0.15:
            return f"opaque({callee.name})(Here)"
        return f"{callee.name}(Here)"

    def statement(self, function: Function, depth: int, may_jump: bool) -> str:
        """A jump must not skip a destructor or leave a handler."""

        def block(jumps: bool = may_jump) -> str:
            return self.block(function, depth + 1, jumps)

        pick = self.random.randint
        kinds = ["call"] * 5 + ["throw", "jump", "return"]
        if depth < 2:
            kinds += ["if", "loop", "loop", "try", "try", "guard", "setjmp", "thread"]
        if not self.is_cxx:
            kinds = [kind for kind in kinds if kind not in ("throw", "try", "guard")]
        match self.random.choice(kinds):
            case "throw":
                return f"if (!roll({pick(4, 20)})) throw Error<{pick(0, 2)}>();"
            case "jump" if may_jump:
                chance = f"!roll({pick(3, 12)})"
                return f"if (Here.Target && {chance}) longjmp(*Here.Target, 1);"
            case "return" if function.collapses:
                return f"if (!roll(3)) return {self.call(function)};"
            case "if":
                return f"if (roll(2)) {{ {block()} }} else {{ {block()} }}"
            case "loop":
                return f"for (int I = roll({pick(2, 7)}); I > 0; --I) {{ {block()} }}"
            case "try":
                caught = self.random.choice(["...", f"Error<{pick(0, 2)}>"])
                again = "if (roll(2)) throw;" if pick(0, 1) else ""
                handler = f"{self.without_jumps(block(False))} {again}"
                return f"try {{ {block()} }} catch ({caught}) {{ {handler} }}"
            case "guard":
                guard = f"Guard<f{len(self.functions)}> Local{{Here}};"
                return self.without_jumps(f"{guard} {block(False)}")
            case "setjmp" if function.kind != "Inlined":
                inner = f"Place Here = Outer; Here.Target = &Target; {block(True)}"
                landing = f"if (!setjmp(Target)) {{ {inner} }}"
                return f"{{ const Place Outer = Here; jmp_buf Target; {landing} }}"
            case "thread":
                return "if (!roll(100)) spawn(f0);"
        return f"{self.call(function)};"

    @staticmethod
    def without_jumps(body: str) -> str:
        shadow = "const Place Outer = Here; Place Here = Outer; Here.Target = nullptr;"
        return f"{{ {shadow} {body} }}"

    def block(self, function: Function, depth: int, may_jump: bool) -> str:
        count = self.random.randint(1, 4 - depth)
        return "\n  ".join(
            self.statement(function, depth, may_jump) for _ in range(count)
        )

    def definition(self, function: Function) -> str:
        inlinable = function.kind != "Outlined"
        facts = f"{function.number}, {int(inlinable)}, {int(function.collapses)}"
        arrive = "Caller" if function.kind == "OptedOut" else f"arrive(Caller, {facts})"
        end = (
            f"return {self.call(function)};"
            if function.collapses
            else "return roll(5);"
        )
        return (
            f"static int {function.name}(Place Caller) {{\n"
            f"  const Place Here = {arrive};\n"
            f"  if (isSpent()) return 0;\n"
            f"  {self.block(function, 0, True)}\n  {end}\n}}\n"
        )

    def lacking_sites(self) -> set[Function]:
        """The functions with calls that no call site counts."""
        # Code has no probes where it is inlined into code without them.
        unseen = {f for f in self.functions if f.kind == "OptedOut"}
        for _ in self.functions:
            unseen |= {b for a, b in self.calls if a in unseen and b.kind != "Outlined"}
        lacking = {callee for caller, callee in self.calls if caller in unseen}
        # At the level source, recursion that becomes a loop is entered in the loop.
        looping = {callee for caller, callee in self.calls if caller == callee}
        return {self.functions[0], *lacking, *looping}

    def program(self) -> str:
        declarations = [
            f"{ATTRIBUTES[f.kind]} static int {f.name}(Place Caller);"
            for f in self.functions
        ]
        load = f"{self.random.randint(1, 4)}, {self.random.choice([100, 3000])}"
        # The function that a Guard's destructor calls.
        last = len(self.functions)
        declarations.append(
            f"ROW static void f{last}(Place Owner) NOEXCEPT "
            f"{{ arrive(Owner, {last}, false, false); }}"
        )
        run = f"runThreads(f0, {load}); printCounts({last + 1});"
        main = f"NO_ROW int main() {{ {run} }}"
        definitions = [self.definition(function) for function in self.functions]
        lacking = self.lacking_sites()
        seen = [f"// FULLY-SEEN: {f.name}" for f in self.functions if f not in lacking]
        return "\n".join(
            ['#include "SelfCounting.h"', *declarations, *definitions, main, *seen, ""]
        )


def generate(seed: int, is_cxx: bool) -> str:
    return Generator(seed, is_cxx).program()
