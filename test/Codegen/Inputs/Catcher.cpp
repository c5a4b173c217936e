// Built without instrumentation: it stops what Body throws, then calls Then.

void catchThen(void (*Body)(), void (*Then)()) {
  try {
    Body();
  } catch (int) {
    if (Then)
      Then();
  }
}
