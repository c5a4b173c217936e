// A line's most-run block is chosen once all its callers are added up, so both
// levels give the same runs.
//
// RUN: for level in optimized light; do rm -f *.ppp; \
// RUN:   %clang -O0 -mllvm -ppprofiler-level=$level %s -o %t; %t; \
// RUN:   %ppprofiler annotate --function=spin | FileCheck %s; done

static int spin(int Rounds) {
  // CHECK: 101 {{.*}}[[#@LINE+1]] for
  for (;;) {
    if (Rounds-- == 0)
      return 0;
  }
}

static void often(void) {
  for (int I = 0; I < 100; ++I)
    spin(0);
}

int main(void) {
  often();
  return spin(70);
}
