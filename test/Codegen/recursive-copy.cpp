// A copy constructor that is inlined into its own callees keeps all its calls.
//
// RUN: for flags in -O2 '-O2 %light'; do \
// RUN:   %clangxx $flags %s -o %t && %check --modes=profile %s %t || exit; done
// EXPECT: calls Tree::Tree = 1001

#include "TestProgram.h"

#include <map>

struct Tree {
  std::map<int, Tree> *Children = nullptr;

  Tree() = default;
  Tree(const Tree &Other) { copyChildren(Other); }

  ROW void copyChildren(const Tree &Other) {
    if (Other.Children)
      Children = new std::map<int, Tree>(*Other.Children);
  }
};

int main() {
  static Tree Original;
  Original.Children = new std::map<int, Tree>;
  for (int Key = 0; Key < 1000; ++Key)
    (*Original.Children)[Key];
  static Tree Copy(Original);
  REQUIRE(Copy.Children->size() == 1000);
}
