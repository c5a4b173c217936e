// Our cleanup pads are passed by when the link has left the unwinder out.
//
// gold does not link for Windows.
// UNSUPPORTED: target-windows
// REQUIRES: gold
// RUN: %clang -O2 -fexceptions -fuse-ld=gold -no-pie %s -o %t && %check %s %t
//
// EXPECT: path worker;leave = 1

#include "TestProgram.h"

static void (*volatile ExitThread)(void *) = pthread_exit;

ROW void leave(void) { ExitThread(NULL); }

ROW void *worker(void *Unused) {
  leave();
  return NULL;
}

int main(void) { return pthread_join(startThread(worker, NULL), NULL); }
