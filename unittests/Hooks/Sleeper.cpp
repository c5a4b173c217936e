// A library without probes, for dlopen.

#include <unistd.h>

extern "C" __attribute__((visibility("default"))) int nap() {
  return usleep(1);
}
