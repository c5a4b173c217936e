// Three functions that call each other, below a main thread that only allocates
// and waits.

#include "TestProgram.h"

static void *volatile Kept;
static volatile unsigned Sink;

ROW static void sum(int Depth);

ROW static void atom(int Depth) {
  for (int I = 0; I < 30; ++I)
    Sink += I;
  if (Depth > 0)
    sum(Depth - 1);
  else
    free(Kept = malloc(24));
}

ROW static void product(int Depth) {
  atom(Depth);
  if (Depth > 1)
    product(Depth - 2);
}

ROW static void sum(int Depth) {
  product(Depth);
  atom(Depth - 2);
}

ROW static void parse(void) {
  sum(3);
  product(2);
}

ROW static void *work(void *Unused) {
  callForMs(parse, 100);
  return Unused;
}

int main(void) {
  Kept = malloc(50000000);
  pthread_join(startThread(work, NULL), NULL);
}
