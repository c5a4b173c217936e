// What the reader takes from a binary that is at hand, and only from one with
// the build id of the run. The profile's "12" is 0x3132.
//
// RUN: %stock_clang -O1 -g -Wl,--build-id=0x3132 %s -o program
// RUN: address=$(llvm-nm --radix=d program | awk '$3 == "hidden" { print $1 + 0 }')
// RUN: echo -e "process ./program build=12\nthread program\nmain @%s:37 self=9ms work=1\n" \
// RUN:   "spot @%s:37 address=$address ns=8ms\n" \
// RUN:   "hidden @%s:35 self=5ms\nsample address=$address ns=5ms" | %write_profile - run.ppp
//
// The name of a library function that has no dynamic symbol.
// RUN: %ppprofiler tree run.ppp | grep -F '[hidden]'
// The lines of the samples in a profile of format 2.
// RUN: %ppprofiler annotate --function=hidden --trust-source run.ppp | FileCheck %s
//
// Both from a separate debug file.
// RUN: llvm-objcopy --only-keep-debug program program.debug
// RUN: llvm-objcopy --strip-all --add-gnu-debuglink=program.debug program
// RUN: %ppprofiler tree run.ppp | grep -F '[hidden]'
// RUN: %ppprofiler annotate --function=hidden --trust-source run.ppp | FileCheck %s
//
// RUN: rm program.debug
// RUN: %ppprofiler tree run.ppp | FileCheck %s --check-prefix=UNNAMED
// UNNAMED: [program+0x{{[0-9a-f]+}}]
// RUN: %ppprofiler annotate --function=hidden run.ppp | FileCheck %s --check-prefix=BARE
// BARE: has no line tables
//
// RUN: %stock_clang -O1 -g -Wl,--build-id=0x3133 %s -o program
// RUN: %ppprofiler tree run.ppp | FileCheck %s --check-prefix=UNNAMED
// RUN: %ppprofiler annotate --function=hidden run.ppp | FileCheck %s --check-prefix=REBUILT
// REBUILT: Lines show only the time of the calls they make: ./program is gone

static volatile int Sink;

// CHECK: ~5.00 ms [[#@LINE+1]] __attribute__
__attribute__((noinline)) static void hidden(void) { Sink = 1; }

int main(void) { hidden(); }
