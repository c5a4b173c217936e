// diff names the flags and the libraries that differ, and keeps no value of a
// macro. A lambda in front of the others changes their numbers, and no verdict.
//
// RUN: library() { echo "int answer(void) { return $1; }" \
// RUN:   | %stock_clang -xc - -shared -fPIC -Wl,--build-id=0x$1$1$1$1 -o libanswer.so; }
// RUN: record() { %clangxx "${@:2}" %s -L. -lanswer -Wl,-rpath,$PWD -o prog && \
// RUN:   PPPROFILER_FILE=$1.ppp ./prog; }
// RUN: library 11 && record base -O1 && record added -O1 -DADDED=hunter2
// RUN: not grep -a hunter2 added.ppp
// RUN: %ppprofiler diff base.ppp added.ppp --fail-on 'work>10%' > view && not grep 'builds differ' view
// RUN: %ppprofiler diff added.ppp base.ppp --fail-on 'work>10%'
// RUN: library 22 && record other -O2 -ffast-math
// RUN: %ppprofiler diff base.ppp other.ppp | FileCheck %s
// CHECK:      The builds differ
// CHECK-NEXT: prog: -O1 -> -O2 -ffast-math
// CHECK-NEXT: libanswer.so: build id 11111111 -> 22222222
//
// Its total of calls is the report's, which has the standard library's too.
// RUN: record plain -O0
// RUN: calls=$(%ppprofiler report plain.ppp | grep -o '[0-9,]* calls, wall' | cut -d' ' -f1)
// RUN: %ppprofiler diff plain.ppp plain.ppp --format=markdown | grep "^calls $calls -> $calls,"

#include <map>

extern "C" int answer();
volatile int Size = 1000, Sink;

static void count(int Times) {
  for (int I = 0; I < Times; ++I)
    Sink = I;
}

int main() {
#ifdef ADDED
  [] { count(Size / 100); }();
#endif
  [] { count(Size * 1000); }();
  [] { count(Size * 10); }();
  std::map<int, int> Squares;
  for (int I = 0; I < answer(); ++I)
    Squares[I] = I * I;
}
