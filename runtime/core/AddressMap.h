// Finds the place in a function's code that an address belongs to, from the
// labels that the compiler has left. Only functions that have been entered are
// known, and their labels are not read until a sample needs some.

#ifndef PPPROFILER_CORE_ADDRESSMAP_H
#define PPPROFILER_CORE_ADDRESSMAP_H

#include "Catalog.h"

namespace ppprofiler::rt {

/// For code that has no labels, such as a prologue.
inline constexpr uint32_t NoPlace = UINT32_MAX;

struct CodePoint {
  /// Null in code without probes.
  Code *Running = nullptr;
  uint32_t Place = NoPlace;
};

/// All zero bytes is an empty map.
class AddressMap {
public:
  /// For a layout in that module, whose function is running. Needs the
  /// ProcessLock.
  void note(Process &P, Code &Running, const abi::Layout &Layout, Module &Home);

  /// Address must be in running code, and Start that of its machine function,
  /// or zero if no table tells. Call it while Uninterrupted.
  CodePoint find(Process &P, uintptr_t Address, uintptr_t Start);

private:
  /// Another library may later lie where a layout did.
  struct CopyKey {
    const abi::Layout *Layout;
    uint64_t Load;
  };
  struct StretchKey {
    uintptr_t Number;
  };
  struct Copy;
  struct Run;
  struct Stretch;

  void index(Process &P, const Copy &Labelled);
  void addRun(Process &P, const Run &Added);

  Map<CopyKey, Copy> Copies;
  /// Those whose labels have yet to be indexed.
  Copy *Pending;
  Map<StretchKey, Stretch> Stretches;
};

} // namespace ppprofiler::rt

#endif
