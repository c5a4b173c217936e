// A parameter that loses its & comes first in a diff of real builds, and fails
// the gate, although every line has moved.
//
// DEFINE: %{flags} =
// DEFINE: %{compare} = \
// DEFINE:   %clangxx %{flags} %s -o prog && env PPPROFILER_FILE=base.ppp ./prog && \
// DEFINE:   %clangxx %{flags} -DCHANGED %s -o prog && env PPPROFILER_FILE=new.ppp ./prog && \
// DEFINE:   %exits 1 %ppprofiler diff --base base.ppp --new new.ppp --fail-on 'calls>10%%' | FileCheck %s
//
// REDEFINE: %{flags} = -O0
// RUN: %{compare}
// REDEFINE: %{flags} = -O2
// RUN: %{compare}
//
// CHECK:      Why calls changed
// CHECK-NEXT:   visit -> Document(const Document&): 0 -> 500 calls
// CHECK-NEXT:     including callees; the caller is at lost-reference.cpp:1
// CHECK-EMPTY:
// CHECK:      Gate calls>10%: fail

#include <string>
#include <vector>

#ifdef CHANGED
#line 1000
using Parameter = struct Document;
#else
using Parameter = const struct Document &;
#endif

struct Document {
  std::string Title;
  std::vector<std::string> Lines;
};

__attribute__((noinline)) size_t measure(Parameter Text) {
  size_t Size = Text.Title.size();
  for (const std::string &Line : Text.Lines)
    Size += Line.size();
  __asm__ volatile("" ::: "memory");
  return Size;
}

__attribute__((noinline)) size_t visit(const Document &Text) {
  size_t Sum = 0;
  for (int Round = 0; Round < 500; ++Round)
    Sum += measure(Text);
  return Sum;
}

int main() {
  Document Text{"A title that is too long to be stored inline", {"one", "two"}};
  return visit(Text) == 0;
}
