// A busy server: `server SECONDS` calls all of a table of handlers, which
// servers.py generates.

#include <stdlib.h>
#include <time.h>

extern unsigned (*const Handlers[])(unsigned);
extern const unsigned HandlerCount;

int main(int Argc, char **Argv) {
  time_t End = time(NULL) + (Argc > 1 ? atoi(Argv[1]) : 0);
  for (unsigned Value = 1; time(NULL) < End;)
    for (unsigned I = 0; I < HandlerCount; ++I)
      Value = Handlers[I](Value);
}
