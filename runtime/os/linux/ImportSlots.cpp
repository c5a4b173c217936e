#include "ImportSlots.h"

#include "Syscall.h"
#include "os/Memory.h"

#include <linux/futex.h>
#include <sys/mman.h>

namespace ppprofiler::rt {

arch::Binding arch::PPProfilerBindings[PPPROFILER_JUMPING_STUBS +
                                       PPPROFILER_BRACKETING_STUBS];

namespace os {

void LoadedModule::open(uintptr_t Bias, const Elf64_Phdr *ItsSegments,
                        size_t Count) {
  Segments = ItsSegments;
  SegmentCount = Count;
  const Elf64_Phdr *Dynamic = segment(PT_DYNAMIC);
  LinkedImage::open(Bias, Dynamic ? Bias + Dynamic->p_vaddr : 0);
}

const Elf64_Phdr *LoadedModule::segment(uint32_t Type,
                                        uintptr_t Address) const {
  for (size_t I = 0; I < SegmentCount; ++I)
    if (const Elf64_Phdr &Each = Segments[I];
        Each.p_type == Type &&
        (!Address || Address - startOf(Each) < Each.p_memsz))
      return &Each;
  return nullptr;
}

AddressRange LoadedModule::extentOf(uint32_t Flags) const {
  AddressRange Extent = {0, 0};
  for (size_t I = 0; I < SegmentCount; ++I)
    if (const Elf64_Phdr &Each = Segments[I];
        Each.p_type == PT_LOAD && !(Flags & ~Each.p_flags))
      Extent = {Extent.End ? Extent.Start : startOf(Each),
                startOf(Each) + Each.p_memsz};
  return Extent;
}

/// The kernel adds zero to the word, atomically, and wakes no thread that waits
/// on anything of the program's.
static bool isWritable(uintptr_t &Slot) {
  uint32_t Unused = 0;
  return trySys(SYS_futex, &Unused, FUTEX_WAKE_OP_PRIVATE, 0, 0, &Slot,
                FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) >= 0;
}

bool LoadedModule::isSealed() const {
  const Elf64_Phdr *Fixed = segment(PT_GNU_RELRO);
  return Fixed && !isWritable(*pointerAt<uintptr_t>(
                      alignDown(startOf(*Fixed), sizeof(uintptr_t))));
}

void SlotWriter::protect() {
  if (OpenPage)
    sys(SYS_mprotect, OpenPage, pageSize(), PROT_READ);
  OpenPage = 0;
}

bool SlotWriter::replace(uintptr_t &Slot, uintptr_t Old, uintptr_t New) {
  const Elf64_Phdr *Home = Module.segment(PT_LOAD, addressOf(&Slot));
  if (!Home || !(Home->p_flags & PF_W) || addressOf(&Slot) % sizeof(Slot))
    return false;
  uintptr_t Page = alignDown(addressOf(&Slot), pageSize());
  // The loader protects only the pages that end inside this segment.
  const Elf64_Phdr *Fixed = Module.segment(PT_GNU_RELRO);
  bool WasProtected =
      Fixed && Page >= alignDown(Module.startOf(*Fixed), pageSize()) &&
      Page < alignDown(Module.startOf(*Fixed) + Fixed->p_memsz, pageSize());
  // A module that patches its own slots may have changed the protection, in
  // either direction, and relies on what it has set.
  if (Page != OpenPage && Page != WritablePage) {
    if (isWritable(Slot)) {
      WritablePage = Page;
    } else {
      protect();
      if (!WasProtected ||
          trySys(SYS_mprotect, Page, pageSize(), PROT_READ | PROT_WRITE) != 0)
        return false;
      OpenPage = Page;
    }
  }
  return __atomic_compare_exchange_n(&Slot, &Old, New, false, __ATOMIC_RELEASE,
                                     __ATOMIC_RELAXED);
}

uintptr_t stubFor(Hook With, uintptr_t Target) {
  size_t First = With.Function ? 0 : PPPROFILER_JUMPING_STUBS;
  size_t Count =
      With.Function ? PPPROFILER_JUMPING_STUBS : PPPROFILER_BRACKETING_STUBS;
  for (size_t I = First; I < First + Count; ++I) {
    Binding &Each = arch::PPProfilerBindings[I];
    if (!Each.Target)
      Each = {With.Function, Target, With.Tag};
    if (Each.Target == Target && Each.Function == With.Function &&
        Each.Tag == With.Tag)
      return addressOf(arch::PPProfilerStubs[I]);
  }
  return 0;
}

bool isStub(uintptr_t Address) {
  return (Address - addressOf(arch::PPProfilerStubs)) / PPPROFILER_STUB_SIZE <
         PPPROFILER_JUMPING_STUBS + PPPROFILER_BRACKETING_STUBS;
}

uintptr_t behindStub(uintptr_t Address) {
  if (!isStub(Address))
    return Address;
  return arch::PPProfilerBindings[(Address - addressOf(arch::PPProfilerStubs)) /
                                  PPPROFILER_STUB_SIZE]
      .Target;
}

} // namespace os
} // namespace ppprofiler::rt
