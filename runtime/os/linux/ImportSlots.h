// The slots of a module's global offset table, and the stubs that go there.

#ifndef PPPROFILER_OS_LINUX_IMPORTSLOTS_H
#define PPPROFILER_OS_LINUX_IMPORTSLOTS_H

#include "LinkedImage.h"
#include "os/Imports.h"

namespace ppprofiler::rt::os {

struct LoadedModule : LinkedImage {
  void open(uintptr_t Bias, const Elf64_Phdr *Segments, size_t Count);

  /// The first of that type, or the one around Address; null if none.
  const Elf64_Phdr *segment(uint32_t Type, uintptr_t Address = 0) const;
  uintptr_t startOf(const Elf64_Phdr &Segment) const {
    return bias() + Segment.p_vaddr;
  }
  /// From the first to the last of the loaded segments that have those flags.
  AddressRange extentOf(uint32_t Flags) const;

  /// Whether the loader has protected its slots, which it does once it has
  /// relocated the module. False if it has none to protect.
  bool isSealed() const;

  const Elf64_Phdr *Segments;
  size_t SegmentCount;
};

/// Changes slots of one module, even those that the loader has protected.
class SlotWriter {
public:
  explicit SlotWriter(const LoadedModule &Module) : Module(Module) {}
  ~SlotWriter() { protect(); }
  SlotWriter(const SlotWriter &) = delete;
  SlotWriter &operator=(const SlotWriter &) = delete;

  /// False if the slot cannot be written, or no longer holds Old.
  bool replace(uintptr_t &Slot, uintptr_t Old, uintptr_t New);

private:
  void protect();

  const LoadedModule &Module;
  /// The page that it has made writable; or zero.
  uintptr_t OpenPage = 0;
  /// The last page that was writable already; or zero.
  uintptr_t WritablePage = 0;
};

/// The stub that leads through With to Target; zero if none is left. One thread
/// calls it at a time.
uintptr_t stubFor(Hook With, uintptr_t Target);
bool isStub(uintptr_t Address);
/// The definition that a stub leads to; any other address as it is.
uintptr_t behindStub(uintptr_t Address);

} // namespace ppprofiler::rt::os

#endif
