// One function, however many files include it.
__attribute__((noinline)) static inline int fromHeader(int Value) {
  __asm__ volatile("");
  return Value + 1;
}
