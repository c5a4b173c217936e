// A plugin with a constructor, a destructor and an exception. NAME is the name
// of its function.

#include "TestProgram.h"

namespace {

ROW void fail() { throw 1; }
__attribute__((constructor)) ROW void loaded() { EFFECT(); }
__attribute__((destructor)) ROW void unloaded() { EFFECT(); }

ROW void NAME(void (*Callback)()) {
  try {
    fail();
  } catch (int) {
    Callback();
  }
}

} // namespace

extern "C" ROW void entry(void (*Callback)()) { NAME(Callback); }
