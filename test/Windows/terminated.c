// Counts outlive TerminateProcess from another process, and the report says
// that the run was cut short. The parent here has no probes.
//
// RUN: for flags in -O0 -O2; do \
// RUN:   %clang $flags %s -o %t && %check --modes=profile,trace %s %t || exit; done
// RUN: %clang -O2 %light %s -o %t && %check --modes=profile %s %t
// RUN: %t && %ppprofiler report | grep 'cut short'
//
// EXPECT: path child;tick = 20000
// EXPECT: path worker;tick = 10000
// EXPECT-PROFILE: iterations child = 20000
// EXPECT-PROFILE: total child = 20..wall
// EXPECT: files = 1
// EXPECT: warnings = 1

#include "TestProgram.h"

LEAF(tick)

ROW void *worker(void *Unused) {
  for (int I = 0; I < 10000; ++I)
    tick();
  return NULL;
}

ROW void child(HANDLE Ready) {
  for (int I = 0; I < 20000; ++I)
    tick();
  pthread_join(startThread(worker, NULL), NULL);
  // Long enough for the sampler to start on a busy machine.
  Sleep(500);
  SignalObjectAndWait(Ready, GetCurrentProcess(), INFINITE, FALSE);
}

NO_ROW int main(int Argc, char **Argv) {
  if (Argc > 1) {
    child((HANDLE)atoll(Argv[1]));
    return 1;
  }
  SECURITY_ATTRIBUTES Inherited = {sizeof Inherited, NULL, TRUE};
  HANDLE Ready = CreateEventA(&Inherited, FALSE, FALSE, NULL);
  char Command[32] = "child ";
  _i64toa((intptr_t)Ready, Command + strlen(Command), 10);
  STARTUPINFOA How = {sizeof How};
  PROCESS_INFORMATION Child;
  REQUIRE(CreateProcessA(Argv[0], Command, NULL, NULL, TRUE, 0, NULL, NULL,
                         &How, &Child));
  REQUIRE(WaitForSingleObject(Ready, 60000) == WAIT_OBJECT_0);
  REQUIRE(TerminateProcess(Child.hProcess, 9));
  return (int)WaitForSingleObject(Child.hProcess, INFINITE);
}
