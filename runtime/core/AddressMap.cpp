#include "AddressMap.h"

#include "Locks.h"
#include "Thread.h"
#include "os/LoadedCode.h"

namespace ppprofiler::rt {

/// Labels are indexed by stretches of code of this many bytes.
static constexpr uintptr_t StretchSize = 512;

/// A layout as one loaded module holds it.
struct AddressMap::Copy : CopyKey {
  Code *Running;
  const Module *Home;
  Copy *NextPending;

  /// Otherwise its memory may be gone.
  bool isLoaded() const { return Home->IsAttached && Home->Load == Load; }
  uint32_t placeOf(const abi::Label &Any) const {
    return Any.Mark - static_cast<uint32_t>(Running->Hash);
  }
};

/// Labels that follow each other, and lie in one stretch.
struct AddressMap::Run {
  const Copy *Owner;
  const abi::Label *First;
  const abi::Label *End;
  Run *Next;
};

struct AddressMap::Stretch : StretchKey {
  Run *Runs;
};

static uintptr_t codeOf(const abi::Label &Any) {
  return addressOf(&Any.Address) + Any.Address;
}

/// For the word below one that is. A layout may be the first thing in its
/// segment.
static bool isReadable(const abi::Label &Any) {
  constexpr uintptr_t LeastPageSize = 4096;
  char First = 0;
  return addressOf(&Any + 1) % LeastPageSize != 0 ||
         os::readMemory(&First, addressOf(&Any), sizeof(First));
}

void AddressMap::note(Process &P, Code &Running, const abi::Layout &Layout,
                      Module &Home) {
  CopyKey Key = {&Layout, Home.Load};
  if (!Layout.PlaceCount || Copies.find(Key))
    return;
  if (Copy *Added = Copies.add({Key, &Running, &Home, Pending}, P))
    __atomic_store_n(&Pending, Added, __ATOMIC_RELEASE);
}

void AddressMap::addRun(Process &P, const Run &Added) {
  Stretch *Holder =
      Stretches.findOrAdd({codeOf(*Added.First) / StretchSize}, P);
  Run *Kept = Holder ? P.Memory.make<Run>() : nullptr;
  if (!Kept)
    return;
  *Kept = Added;
  // No two loaded modules share a stretch, so the stale runs come together.
  Kept->Next =
      Holder->Runs && Holder->Runs->Owner->isLoaded() ? Holder->Runs : nullptr;
  __atomic_store_n(&Holder->Runs, Kept, __ATOMIC_RELEASE);
}

void AddressMap::index(Process &P, const Copy &Labelled) {
  const Module &Home = *Labelled.Home;
  auto IsLabel = [&](const abi::Label *Any) {
    return isReadable(*Any) &&
           Labelled.placeOf(*Any) < Labelled.Layout->PlaceCount &&
           codeOf(*Any) >= Home.Start && codeOf(*Any) < Home.End;
  };
  const auto *End = reinterpret_cast<const abi::Label *>(Labelled.Layout);
  while (IsLabel(End - 1)) {
    const abi::Label *First = End - 1;
    while (IsLabel(First - 1) &&
           codeOf(First[-1]) / StretchSize == codeOf(*First) / StretchSize)
      --First;
    addRun(P, {&Labelled, First, End, nullptr});
    End = First;
  }
}

CodePoint AddressMap::find(Process &P, uintptr_t Address, uintptr_t Start) {
  PPPROFILER_ASSERT(Local.IsChanging && Start <= Address);
  if (__atomic_load_n(&Pending, __ATOMIC_ACQUIRE)) {
    ProcessLock Lock(P);
    for (Copy *Each = Pending; Each; Each = Each->NextPending)
      if (Each->isLoaded())
        index(P, *Each);
    __atomic_store_n(&Pending, nullptr, __ATOMIC_RELEASE);
  }
  // With no table, nothing says where the function with the last label ends.
  uintptr_t Floor = Start ? Start : lessOrZero(Address, StretchSize);
  CodePoint Found = {Start ? codeAt(P.Known, Start) : nullptr};
  uintptr_t Nearest = 0;
  for (uintptr_t Number = Address / StretchSize + 1;
       !Nearest && Number-- > Floor / StretchSize;) {
    const Stretch *Holder = Stretches.find({Number});
    for (const Run *Each =
             Holder ? __atomic_load_n(&Holder->Runs, __ATOMIC_ACQUIRE)
                    : nullptr;
         Each && Each->Owner->isLoaded(); Each = Each->Next) {
      // Of labels at one address the last holds, as the others have no code.
      for (const abi::Label *Label = Each->First; Label != Each->End; ++Label) {
        if (codeOf(*Label) < max(Floor, Nearest) || codeOf(*Label) > Address)
          continue;
        Nearest = codeOf(*Label);
        Found = {Each->Owner->Running, Each->Owner->placeOf(*Label)};
      }
    }
  }
  return Found;
}

} // namespace ppprofiler::rt
