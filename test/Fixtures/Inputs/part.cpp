// A part of a program, which calls back, throws and begins a region. NAME tells
// the copies of several releases apart.

#include <initializer_list>
#include <ppprofiler.h>

#define ROW __attribute__((noinline, disable_tail_calls))
#define JOIN(Name, Suffix) Name##Suffix
#define OWN(Name, Suffix) JOIN(Name, Suffix)

extern "C" {

ROW void OWN(NAME, Leaf)() { __asm__ volatile(""); }
ROW void OWN(NAME, Fails)() { throw 1; }

ROW void NAME(void (*Visit)()) {
  ppprofiler::Region Phase("phase");
  for (int I = 0; I < 100000; ++I) {
    OWN(NAME, Leaf)();
    Visit();
  }
  OWN(NAME, Fails)();
}

#ifdef WITH_MAIN
void other(void (*)());

ROW void visit() { OWN(NAME, Leaf)(); }

int main() {
  for (auto *Part : {NAME, other}) {
    try {
      Part(visit);
    } catch (int) {
      visit();
    }
  }
}
#endif
}
