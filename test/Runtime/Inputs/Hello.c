// Three calls. With an argument, it says so and waits for a line first.

#include "TestProgram.h"

LEAF(tick)

int main(int Argc, char **Argv) {
  tick();
  if (Argc > 1) {
    puts("waiting");
    fflush(stdout);
    getchar();
  }
  tick();
}
