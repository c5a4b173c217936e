// The timer serves when it is asked for, and when the process has no room for
// the signals of perf events. A debugger never stops for a sample.
//
// Neither Windows nor qemu has perf events.
// UNSUPPORTED: emulator
// RUN: %clang -O2 %s -o %t
// DEFINE: %{is_timer} = %ppprofiler report --format=json *.ppp | grep '"sampler": *"timer"'; rm *.ppp
// RUN: PPPROFILER_SAMPLING=timer %t; %{is_timer}
// RUN: (ulimit -i 1100; %t); %{is_timer}
//
// RUN: %clang -O2 %s -static -o static
// RUN: %if gdb %{ gdb -batch -ex run ./static | grep 'exited normally' %}

#include "TestProgram.h"

ROW void step(void) {
  for (int I = 0; I < 300; ++I)
    EFFECT();
}

int main(void) {
  for (int I = 0; I < 1000000; ++I)
    step();
}
