#include "MappingHooks.h"

#include "HeapAccess.h"
#include "Instance.h"
#include "LibcCalls.h"
#include "arch/Processor.h"
#include "os/Memory.h"

#include <sys/mman.h>
#include <sys/syscall.h>

namespace ppprofiler::rt {

using Word = uintptr_t;

namespace {

/// A call of one of the four functions, or of syscall in its place.
struct MappingCall {
  explicit MappingCall(const arch::OpenCall &Call);

  /// The pages that its first two arguments name; none if the kernel will
  /// refuse those.
  os::AddressRange pages() const {
    Word End = alignUp(Arguments[0] + Arguments[1], os::pageSize());
    bool IsValid = Arguments[0] % os::pageSize() == 0 && End > Arguments[0];
    return {Arguments[0], IsValid ? End : Arguments[0]};
  }

  /// Unlisted for any other call.
  LibcCall What;
  const Word *Arguments;
};

} // namespace

/// What the thread's mremap is moving. Its Address is zero if that is unknown.
static __thread struct {
  uintptr_t Address;
  HeapOwner *Owner;
} Moving __attribute__((tls_model("initial-exec")));

static LibcCall likeFunction(int Number) {
  switch (Number) {
  case SYS_mmap:
    return LibcCall::Maps;
  case SYS_munmap:
    return LibcCall::Unmaps;
  case SYS_mremap:
    return LibcCall::Remaps;
  case SYS_mprotect:
    return LibcCall::Protects;
  default:
    return LibcCall::Unlisted;
  }
}

MappingCall::MappingCall(const arch::OpenCall &Call)
    : What(static_cast<LibcCall>(Call.Called->Tag)), Arguments(Call.Registers) {
  if (What == LibcCall::Syscall)
    What = likeFunction(static_cast<int>(*Arguments++));
  if (What < LibcCall::Maps || What > LibcCall::Protects ||
      !(TheProcess.FirstFlags & format::ProcessHasHeap))
    What = LibcCall::Unlisted;
}

// Pages are given up before the call, as they may be another thread's after it.
bool beforeMapping(const arch::OpenCall &Call) {
  MappingCall Own(Call);
  if (Own.What != LibcCall::Unmaps && Own.What != LibcCall::Remaps)
    return Own.What != LibcCall::Unlisted;
  HeapAccess Blocks;
  if (!Blocks)
    return false;
  LiveBlock First = Blocks->unmap(TheProcess.recording(), Own.pages());
  Moving = {First.Address, First.Owner};
  return Own.What == LibcCall::Remaps;
}

static void afterRemapping(const HeapAccess &Blocks, const MappingCall &Own,
                           Word Result) {
  Recording &Now = TheProcess.recording();
  if (!Moving.Address)
    return;
  if (pointerAt<void>(Result) == MAP_FAILED) {
    os::AddressRange Old = Own.pages();
    Blocks->map(Now, {Old.Start, Old.End - Old.Start, Moving.Owner},
                /*IsNew=*/false);
    return;
  }
  Blocks->map(Now, {Result, alignUp(Own.Arguments[2], os::pageSize()),
                    Moving.Owner ? Blocks.owner(BlockKind::Mapped) : nullptr});
}

void afterMapping(const arch::OpenCall &Call) {
  MappingCall Own(Call);
  if (Own.What == LibcCall::Unlisted || Own.What == LibcCall::Unmaps)
    return;
  HeapAccess Blocks;
  if (!Blocks)
    return;
  if (Own.What == LibcCall::Remaps)
    return afterRemapping(Blocks, Own, Call.Result);
  Recording &Now = TheProcess.recording();
  bool IsForAllocator =
      isAllocatorsOwnCall(arch::withoutSignature(Call.returnAddress()));
  auto Protection = static_cast<int>(Own.Arguments[2]);
  auto Owner = [&] {
    return Protection & PROT_WRITE ? Blocks.owner(BlockKind::Mapped) : nullptr;
  };
  if (Own.What == LibcCall::Protects) {
    // What has become read-only is still there.
    if (static_cast<int>(Call.Result) == 0 && !IsForAllocator &&
        (Protection == PROT_NONE || (Protection & PROT_WRITE)))
      Blocks->commit(Now, Own.pages(), Owner());
    return;
  }
  if (pointerAt<void>(Call.Result) == MAP_FAILED)
    return;
  uint64_t Size = alignUp(Own.Arguments[1], os::pageSize());
  if ((Own.Arguments[3] & MAP_ANONYMOUS) && !IsForAllocator)
    Blocks->map(Now, {Call.Result, Size, Owner()});
  else
    Blocks->unmap(Now, {Call.Result, Call.Result + Size});
}

} // namespace ppprofiler::rt
