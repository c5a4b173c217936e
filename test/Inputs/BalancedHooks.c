// A runtime of the user's own, which fails the program unless every exit
// matches the innermost open entry and main is the last to end.

#include "TestProgram.h"

enum { MaxDepth = 4096 };

static _Thread_local const char *Open[MaxDepth];
static _Thread_local int Depth;
static int MainEnded;

void __ppp_enter(const char *Name) {
  REQUIRE(Depth < MaxDepth);
  Open[Depth++] = Name;
}

void __ppp_exit(const char *Name) {
  REQUIRE(Depth > 0 && same(Open[--Depth], Name));
  if (same(Name, "main"))
    MainEnded = 1;
}

__attribute__((destructor)) static void checkEnd(void) {
  REQUIRE(MainEnded && Depth == 0);
}
