// A trivial function in a loop does not keep the loop from being vectorised.
//
// RUN: %clang -O2 -S -emit-llvm %s -o - | FileCheck %s
// CHECK: fmul <4 x float>

static float scaled(float Value) { return Value * 3; }

void scaleAll(float *Values, int Count) {
  for (int I = 0; I < Count; ++I)
    Values[I] = scaled(Values[I]);
}
