// The standard library's functions are folded into their callers, so their
// sites have no row as a callee. Runs that differ in such sites are compared
// like any others.
//
// DEFINE: %{flags} =
// DEFINE: %{compare} = \
// DEFINE:   %clangxx %{flags} %s -o prog && \
// DEFINE:   env PPPROFILER_FILE=base.ppp ./prog 1000 && env PPPROFILER_FILE=new.ppp ./prog 3000 && \
// DEFINE:   %exits 1 %ppprofiler diff base.ppp new.ppp --fail-on 'work>10%%' | FileCheck %s
//
// REDEFINE: %{flags} = -O0
// RUN: %{compare}
// REDEFINE: %{flags} = -O2
// RUN: %{compare}
// REDEFINE: %{flags} = -O2 -mllvm -ppprofiler-level=light
// RUN: %{compare}
//
// CHECK:     Where work grew
// CHECK-DAG:   order, diff-of-containers.cpp:
// CHECK-DAG:   index, diff-of-containers.cpp:
// CHECK:     Gate work>10%: fail

#include <algorithm>
#include <cstdlib>
#include <map>
#include <vector>

__attribute__((noinline)) bool precedes(int Left, int Right) {
  __asm__ volatile("" ::: "memory");
  return Left < Right;
}

__attribute__((noinline)) int order(int Count) {
  std::vector<int> Values(Count);
  for (int Index = 0; Index < Count; ++Index)
    Values[Index] = Index * 613 % 997;
  std::sort(Values.begin(), Values.end(), precedes);
  return Values.front();
}

__attribute__((noinline)) size_t index(int Count) {
  std::map<int, int, bool (*)(int, int)> Places(precedes);
  for (int Index = 0; Index < Count; ++Index)
    Places[Index * 613 % 10007] = Index;
  return Places.size();
}

int main(int, char **Arguments) {
  int Count = std::atoi(Arguments[1]);
  return order(Count) != 0 || index(Count) != size_t(Count);
}
