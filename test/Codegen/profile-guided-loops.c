// An endless loop of C has metadata only for the sake of its lines. That must not
// change the hash that a profile of stock clang has.
//
// REQUIRES: compiler-rt
// UNSUPPORTED: emulator
// RUN: %stock_clang -O2 -fprofile-generate=raw %s -o trained && ./trained
// RUN: llvm-profdata merge raw -o stock.profdata
// RUN: %clang -O2 -Werror -fprofile-use=stock.profdata %s -o guided && ./guided

static volatile int Next;

__attribute__((noinline)) int skip(void) {
  for (;;) {
    if (Next++ > 20)
      return 0;
    do {
      if (Next == 100)
        return 1;
    } while (Next++ % 3);
  }
}

int main(void) { return skip(); }
