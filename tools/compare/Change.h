// One figure on both sides of a comparison.

#ifndef PPPROFILER_TOOLS_COMPARE_CHANGE_H
#define PPPROFILER_TOOLS_COMPARE_CHANGE_H

#include "compare/Runs.h"

namespace ppprofiler {

struct Change : BaseAndNew<uint64_t> {
  bool grew() const { return New > Base; }
  uint64_t size() const { return grew() ? New - Base : Base - New; }
  uint64_t rise() const { return lessOrZero(New, Base); }
  uint64_t drop() const { return lessOrZero(Base, New); }
  Change &operator+=(const Change &Other) {
    Base += Other.Base;
    New += Other.New;
    return *this;
  }
};

inline uint64_t meanOf(uint64_t Sum, size_t Count) {
  assert(Count && "each side has a run");
  return (Sum + Count / 2) / Count;
}

} // namespace ppprofiler

#endif
