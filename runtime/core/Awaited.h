// Tells in one load that no thread waits for a lock, which is all that most
// calls that lock, unlock or signal need to know. Locks share its cells.

#ifndef PPPROFILER_CORE_AWAITED_H
#define PPPROFILER_CORE_AWAITED_H

#include <stddef.h>
#include <stdint.h>

namespace ppprofiler::rt {

/// All zero bytes says that nothing was ever awaited.
class AwaitedFilter {
public:
  static constexpr unsigned IndexBits = 10;
  static constexpr size_t CellCount = size_t{1} << IndexBits;

  static size_t indexOf(uintptr_t Lock) {
    return Lock * 0x9e3779b97f4a7c15 >> (64 - IndexBits);
  }

  bool mayBeAwaited(uintptr_t Lock) const { return cellOf(Lock) >= OneWaiter; }
  bool mayHaveBeenAwaited(uintptr_t Lock) const { return cellOf(Lock) != 0; }

  void addWaiter(uintptr_t Lock) {
    if (!__atomic_fetch_add(&Cells[indexOf(Lock)], OneWaiter, __ATOMIC_SEQ_CST))
      __atomic_fetch_or(&Cells[indexOf(Lock)], EverAwaited, __ATOMIC_RELAXED);
  }
  void removeWaiter(uintptr_t Lock) {
    __atomic_fetch_sub(&Cells[indexOf(Lock)], OneWaiter, __ATOMIC_RELAXED);
  }

private:
  static constexpr uint32_t EverAwaited = 1;
  static constexpr uint32_t OneWaiter = 2;

  uint32_t cellOf(uintptr_t Lock) const {
    return __atomic_load_n(&Cells[indexOf(Lock)], __ATOMIC_RELAXED);
  }

  uint32_t Cells[CellCount];
};

extern AwaitedFilter Awaited __attribute__((visibility("hidden")));

} // namespace ppprofiler::rt

#endif
