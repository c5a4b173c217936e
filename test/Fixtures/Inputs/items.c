// The program that recorded version-3/items*, at -O2 and the light level, with
// the arguments 100 and 300. It leaves the records of a region with items.

#include <ppprofiler.h>
#include <stdlib.h>

static volatile int Sink;

__attribute__((noinline)) static void handle(int Steps) {
#pragma nounroll
  for (int Step = 0; Step < Steps; ++Step)
    Sink = Step % 3 ? Step : Sink;
}
static void (*volatile Handler)(int) = handle;

int main(int Count, char **Arguments) {
  int Steps = atoi(Arguments[Count - 1]);
  ppprofiler_region_begin("request");
  for (int Item = 0; Item < 50; ++Item)
    Handler(Steps);
  ppprofiler_region_items(50);
  ppprofiler_region_end();
}
