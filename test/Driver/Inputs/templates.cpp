// A little of everything that a level of `off` has to leave alone.

#include <stddef.h>

struct Guard {
  Guard();
  virtual ~Guard();
};

template <typename T> T twice(T Value) { return Value + Value; }

__attribute__((no_instrument_function)) int guarded(int (*Callback)(int)) {
  Guard Local;
  try {
    return Callback(twice(2));
  } catch (int Code) {
    return [Code] { return twice(Code); }();
  }
}

void multiply(float (&C)[256][256], const float (&A)[256][256],
              const float (&B)[256][256]) {
  for (size_t I = 0; I < 256; I++)
    for (size_t J = 0; J < 256; J++)
      for (size_t K = 0; K < 256; K++)
        C[I][J] += A[I][K] * B[K][J];
}

Guard Global;
