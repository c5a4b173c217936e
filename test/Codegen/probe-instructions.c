// The instructions that each kind of probe executes, as qemu counts them. In mode
// off a probe takes the path of a hot call at once, which under qemu's log no
// call would earn.
//
// REQUIRES: qemu
// RUN: count() { "$@" -O2 %s -o program && PPPROFILER_MODE=off QEMU_SINGLESTEP=1 \
// RUN:   QEMU_LOG=exec,nochain QEMU_LOG_FILENAME=$log ./program; }
// RUN: log=plain count %stock_clang && log=optimized count %clang && log=light count %clang %light
// RUN: %python %S/Inputs/count_instructions.py --most=50 plain optimized light
// RUN: rm plain optimized light

#include "TestProgram.h"

ROW static void knownLeaf(void) { EFFECT(); }
LEAF(leaf)
ROW void caller(void) { leaf(); }

static void (*volatile Pointer)(void) = leaf;
static volatile int Rounds = 20;

// What runs between the last two calls of a mark is counted under its name.
#define MEASURE(Name, Statement)                                               \
  NO_ROW ROW void mark_##Name(void) { EFFECT(); }                              \
  ROW void Name(void) {                                                        \
    for (int I = 0; I < Rounds; ++I) {                                         \
      mark_##Name();                                                           \
      Statement;                                                               \
    }                                                                          \
  }

MEASURE(loop, EFFECT())
MEASURE(static_leaf, knownLeaf())
MEASURE(external_leaf, leaf())
MEASURE(indirect_leaf, Pointer())
MEASURE(caller_and_leaf, caller())

int main(void) {
  loop();
  static_leaf();
  external_leaf();
  indirect_leaf();
  caller_and_leaf();
}
