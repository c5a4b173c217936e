// A hot thread forks. The child is sampled in its own right, starts a thread
// and forks again, and all three share one PPPROFILER_FILE without harm.
//
// Windows has no fork.
// UNSUPPORTED: target-windows
// RUN: %clang -O2 %s -o %t
// RUN: env PPPROFILER_FILE=all.ppp PPPROFILER_TRACE_SIZE=all %check --modes=profile,trace %s %t
//
// EXPECT: files = 3
// EXPECT: path helper = 1
// EXPECT: path forker;child;grandchild = 1
// EXPECT-PROFILE: total childWork = 5..

#include "TestProgram.h"

LEAF(parentWork)
LEAF(grandchild)

ROW void childWork(void) {
  for (int I = 0; I < 300; ++I)
    EFFECT();
}

ROW void *helper(void *Unused) { return NULL; }

ROW void child(void) {
  printf("EXPECT: calls childWork = %ld\n", callForMs(childWork, 80));
  fflush(stdout);
  pthread_join(startThread(helper, NULL), NULL);
  pid_t Next = fork();
  if (Next == 0)
    grandchild();
  else
    awaitSuccess(Next);
}

ROW void *forker(void *Unused) {
  long Calls = callForMs(parentWork, 30);
  pid_t Child = fork();
  if (Child == 0) {
    child();
    return NULL;
  }
  awaitSuccess(Child);
  printf("EXPECT: calls parentWork = %ld\n", Calls);
  return NULL;
}

int main(void) { return pthread_join(startThread(forker, NULL), NULL); }
