// A program's own function may have the name of a library call that can block.
//
// RUN: %clang -O2 -DOTHER -c %s -o other.o && %clang -O2 %s other.o -o %t
// RUN: %check --modes=profile,trace,off %s %t
//
// EXPECT: calls accept = 500001

void accept(int Left);
void reject(int Left);

#ifdef OTHER
void accept(int Left) {
  if (Left)
    reject(Left - 1);
}
#else
__attribute__((noinline)) void reject(int Left) { accept(Left - 1); }

int main(void) { accept(1000000); }
#endif
