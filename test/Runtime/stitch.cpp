// With --stitch, handed-over work is below the path that started it, even where
// two paths start the same work. Without it, nothing moves.
//
// Who starts a thread is not recorded on Windows.
// UNSUPPORTED: target-windows
// REQUIRES: route-relink
// No OpenMP library is installed for another target.
// RUN: %if !emulator %{ flags=-fopenmp labels=--label=OPENMP %}
// RUN: for level in -O0 -O2; do %clangxx $level $flags %s -o %t && %check --modes=profile $labels %s %t || exit; done
//
// EXPECT: stitched main;early;spawn;*;inThread = 200
// EXPECT: stitched main;late;spawn;*;inThread = 300
// EXPECT: stitched main;late;*;inAsync;*;nested = 1
// EXPECT-OPENMP: stitched main;early;parallel;*;cell = 4
// EXPECT-OPENMP: stitched main;late;parallel;*;cell = 8
// EXPECT-OPENMP: stitched main;tasks;*;divide = 2047
// EXPECT: path main;*;inThread = 0
// EXPECT: path main;*;cell = 3
// EXPECT-OPENMP: calls cell = 12
// EXPECT: kb = ..4000

#include "TestProgram.h"

#include <future>
#include <thread>

LEAF(inThread)
LEAF(nested)
LEAF(cell)

ROW void spawn() {
  std::thread([] {
    inThread();
    EFFECT();
  }).join();
}

ROW void inAsync() {
  std::thread([] {
    nested();
    EFFECT();
  }).join();
}

ROW void parallel() {
#pragma omp parallel num_threads(4)
  cell();
}

ROW void early() {
  for (int I = 0; I < 200; ++I)
    spawn();
  parallel();
}

ROW void late() {
  for (int I = 0; I < 300; ++I)
    spawn();
  std::async(std::launch::async, inAsync).get();
  parallel();
  parallel();
}

ROW void divide(int Depth) {
  if (!Depth)
    return;
#pragma omp task
  divide(Depth - 1);
#pragma omp task
  divide(Depth - 1);
}

ROW void tasks() {
#pragma omp parallel num_threads(4)
#pragma omp single nowait
  divide(10);
}

int main() {
  early();
  late();
  tasks();
}
