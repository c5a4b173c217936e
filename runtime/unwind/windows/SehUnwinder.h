// Walks a stack by the .pdata and .xdata of x86-64 Windows, as Microsoft's "x64
// exception handling" defines them. Unlike RtlVirtualUnwind, it survives a
// stack that the tables do not describe. Its interface is that of Unwinder.

#ifndef PPPROFILER_UNWIND_WINDOWS_SEHUNWINDER_H
#define PPPROFILER_UNWIND_WINDOWS_SEHUNWINDER_H

#include "unwind/Unwinder.h"

namespace ppprofiler::rt::unwind {

/// All zero bytes is a new one.
class SehUnwinder {
public:
  void begin(const arch::Registers &Innermost);
  bool next(Frame &Found);
  bool isCut() const { return State != Progress::Finished; }
  static uintptr_t ownStackEnd() { return 0; }
  const KnownRegisters &registers() const { return Given; }
  bool resumeAfterCut();
  template <typename T> bool read(T &To, uintptr_t From) {
    return Memory.read(To, From);
  }

private:
  enum class Progress : uint8_t { Cut, Walking, Finished };

  uintptr_t imageAt(uintptr_t Address);
  /// By its number in the tables.
  uintptr_t &value(unsigned Register);
  uintptr_t &stackPointer();
  bool restore(unsigned Register, uintptr_t Slot);
  bool pop(unsigned Register);
  bool popReturnAddress();
  bool isReturnAddress(uintptr_t Word);
  bool finishEpilogue(os::AddressRange Function, bool &IsInside);
  bool undoPrologue(uintptr_t Table, uintptr_t Done, uintptr_t &Chained);

  Progress State;
  /// The frame was interrupted, so the program counter is no return address.
  bool IsInterrupted;
  arch::Registers Now;
  /// A bit for each of Now's values that is more than a guess.
  uint64_t Known;
  uintptr_t ReturnSlot;
  KnownRegisters Given;
  /// What is left to search for a return address. Its End is zero until the
  /// walk has been resumed.
  os::AddressRange Unsearched;
  /// In the frame at which the walk was first cut.
  uintptr_t FramePointerAtCut;
  /// Those that this walk has met.
  os::AddressRange Images[8];
  unsigned ImageCount;
  PageCache Memory;
};

} // namespace ppprofiler::rt::unwind

#endif
