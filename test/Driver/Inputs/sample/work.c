static volatile int Factor = 3;

__attribute__((noinline)) static int scale(int Value) { return Value * Factor; }

int work(int Value) { return scale(Value) + Factor; }
