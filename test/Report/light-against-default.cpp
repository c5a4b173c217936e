// The light level keeps counts and times on different paths. Views and the gate
// still bring them together.
//
// RUN: %clangxx -O2 %s -o default && PPPROFILER_FILE=default.ppp ./default more
// RUN: %clangxx -O2 -mllvm -ppprofiler-level=light %s -o light && PPPROFILER_FILE=light.ppp ./light more
// RUN: PPPROFILER_FILE=less.ppp ./light
//
// RUN: %ppprofiler diff default.ppp light.ppp --fail-on 'work>10%,calls>10%'
// RUN: %ppprofiler diff light.ppp default.ppp --fail-on 'work>10%,calls>10%'
// RUN: %exits 1 %ppprofiler diff less.ppp default.ppp --fail-on 'work>10%'
//
// RUN: env COLUMNS=200 %ppprofiler diff less.ppp light.ppp | FileCheck --check-prefix=CAUSE %s
// CAUSE:      main -> fill: 0 -> 100 calls
// CAUSE-NEXT: calls and +{{[0-9.]+ m?s}} including callees
//
// RUN: %ppprofiler callers --function=memcmp light.ppp | FileCheck %s

#include <map>
#include <string>

static volatile unsigned Sink;

__attribute__((noinline)) void fill() {
  std::map<std::string, int> Seen;
  std::string Key(4000, 'k');
  for (int I = 0; I < 2000; ++I) {
    Key.back() = static_cast<char>(I);
    // CHECK: ~{{[0-9.]+ m?s}} {{.*}} fill {{.*}}.cpp:[[#@LINE+1]]
    Sink = ++Seen[Key];
  }
}

__attribute__((noinline)) void step() { Sink = Sink + 1; }

__attribute__((noinline)) void walk() {
  for (int I = 0; I < 100000; ++I)
    step();
}

int main(int Count, char **) {
  walk();
  for (int I = 0; Count > 1 && I < 100; ++I)
    fill();
}
