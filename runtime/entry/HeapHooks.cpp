#include "HeapHooks.h"

#include "AllocatorCalls.h"
#include "HeapAccess.h"
#include "Instance.h"
#include "LibcCalls.h"
#include "Prepare.h"
#include "arch/Processor.h"
#include "os/Imports.h"
#include "os/Memory.h"
#include "os/Process.h"
#include "recorders/heap/LibraryBuffers.h"

namespace ppprofiler::rt {

// Every function that is hooked here takes up to three words in registers, so a
// hook passes on three, whatever the function needs.
using Word = uintptr_t;
using os::Binding;

#define ALWAYS_INLINE __attribute__((always_inline)) inline

namespace {

struct ThreadsBlocks {
  /// The last that it allocated, and how many it has.
  uintptr_t Latest;
  uint64_t Allocations;
  /// Inside a hooked call that allocates: its size plus one. Else zero, unless
  /// that call has thrown.
  uint64_t Allocating;
  /// Inside a hooked call that frees: its block. Else zero.
  uintptr_t Freeing;
  /// A function of the program's that has jumped to its hook, until the hook
  /// has called it.
  const abi::OwnAllocator *Entering;
  bool IsCounting;
};

} // namespace

/// In pages that are zeroed in a forked child. Null unless it is followed.
static Heap *TheHeap;
/// No new block is followed.
static bool IsSwitchedOff;
static __thread ThreadsBlocks Own __attribute__((tls_model("initial-exec")));

/// A symbol of glibc's, of the C++ runtime's, and of libc++'s, which is apart
/// from its runtime.
static constexpr char SymbolsOfLibraries[][28] = {
    "gnu_get_libc_version", "__cxa_allocate_exception",
    "_ZNSt3__18ios_base4InitC1Ev"};
static constexpr size_t LibraryCount =
    sizeof(SymbolsOfLibraries) / sizeof(*SymbolsOfLibraries);
static os::LoadedLibrary StandardLibraries[LibraryCount];
/// The library that the program's malloc is in.
static os::AddressRange Allocator;

HeapAccess::HeapAccess()
    : Entered(!Own.IsCounting && TheProcess.IsOn ? TheHeap : nullptr) {
  if (Entered)
    Own.IsCounting = true;
  signalFence();
}

HeapAccess::~HeapAccess() {
  signalFence();
  if (Entered)
    Own.IsCounting = false;
}

__attribute__((noinline)) static Thread *startRecordingThread(Process &P) {
  return prepare(P, [] { return nullptr; });
}

HeapOwner *HeapAccess::owner(BlockKind Kind, const Frame *Asking) const {
  Process &P = TheProcess;
  if (!Entered || IsSwitchedOff || P.Clock.isStopped())
    return nullptr;
  Thread *Self = knownThread();
  if (!Self)
    Self = startRecordingThread(P);
  HeapOwner *Owner = Self ? P.Mode->heapOwner(*Self, Kind, Asking) : nullptr;
  if (!Owner)
    P.recording().noteLoss(format::LossHeapBlocks);
  return Owner;
}

bool isAllocatorsOwnCall(uintptr_t ReturnAddress) {
  return Own.Allocating || Own.Freeing || Allocator.contains(ReturnAddress);
}

/// It is inlined into a hook, whose caller it looks at.
ALWAYS_INLINE static BlockKind kindByCaller() {
  uintptr_t Caller =
      arch::withoutSignature(addressOf(__builtin_return_address(0)));
  for (const os::LoadedLibrary &Each : StandardLibraries)
    if (Each.Whole.contains(Caller))
      return BlockKind::AllocatedByLibrary;
  return BlockKind::Allocated;
}

/// One allocation may be made of another, as operator new is of malloc. Only
/// the outer one counts.
template <typename Function>
ALWAYS_INLINE static Word allocate(uint64_t Size, Function Call) {
  if (Own.Allocating == Size + 1)
    return Call();
  // An allocator with probes moves the thread's position.
  HeapOwner *Owner = HeapAccess().owner(kindByCaller());
  uint64_t Before = Own.Allocations;
  Own.Allocating = Size + 1;
  Word Block = Call();
  Own.Allocating = 0;
  HeapAccess Blocks;
  if (!Blocks || !Block || !Owner)
    return Block;
  if (Own.Allocations != Before)
    Blocks->forget(TheProcess.recording(), Own.Latest);
  Blocks->add(TheProcess.recording(), {Block, Size, Owner});
  Own.Latest = Block;
  ++Own.Allocations;
  return Block;
}

ALWAYS_INLINE static LiveBlock remove(Word Block) {
  HeapAccess Blocks;
  return Blocks && Block && (!IsSwitchedOff || Blocks->liveBytes())
             ? Blocks->remove(TheProcess.recording(), Block,
                              Block == Own.Latest)
             : LiveBlock();
}

template <typename Function>
ALWAYS_INLINE static Word reallocate(Word Old, uint64_t Size, Function Call) {
  bool WasLatest = Old == Own.Latest;
  LiveBlock Removed = remove(Old);
  Word New = allocate(Size, Call);
  if (HeapAccess Blocks; Blocks && !New && Size && Removed.Owner)
    Blocks->putBack(TheProcess.recording(), Removed, WasLatest);
  return New;
}

static uint64_t product(uint64_t A, uint64_t B) {
  uint64_t Result = 0;
  return __builtin_mul_overflow(A, B, &Result) ? UINT64_MAX : Result;
}

static auto original(Word A, Word B, Word C, const Binding &Called) {
  return [=, &Called] { return Called.passOn(A, B, C); };
}

static Word sizeFirst(Word A, Word B, Word C, const Binding &Called) {
  return allocate(A, original(A, B, C, Called));
}

static Word sizeSecond(Word A, Word B, Word C, const Binding &Called) {
  return allocate(B, original(A, B, C, Called));
}

static Word sizeProduct(Word A, Word B, Word C, const Binding &Called) {
  return allocate(product(A, B), original(A, B, C, Called));
}

static Word intoPointer(Word A, Word B, Word C, const Binding &Called) {
  Word Error = 0;
  allocate(C, [&] {
    Error = Called.passOn(A, B, C);
    return static_cast<int>(Error) ? 0 : *pointerAt<Word>(A);
  });
  return Error;
}

static Word resizes(Word A, Word B, Word C, const Binding &Called) {
  return reallocate(A, B, original(A, B, C, Called));
}

static Word resizesArray(Word A, Word B, Word C, const Binding &Called) {
  return reallocate(A, product(B, C), original(A, B, C, Called));
}

static Word frees(Word A, Word B, Word C, const Binding &Called) {
  if (A == Own.Freeing)
    return Called.passOn(A, B, C);
  remove(A);
  Own.Freeing = A;
  Word Result = Called.passOn(A, B, C);
  Own.Freeing = 0;
  return Result;
}

/// A block may be freed through a pointer to free, so pointers are taken too.
static os::Hook hookFor(const char *Symbol) {
  using Reach = os::Hook::Reach;
  AllocatorFunction Found = findAllocatorFunction(Symbol);
  Reach Takes =
      Found.IsExtension ? Reach::OfAllocator : Reach::CallsAndPointers;
  auto Bracketed = [&](LibcCall Treatment) {
    return os::Hook{Takes, nullptr, static_cast<uint8_t>(Treatment)};
  };
  switch (Found.Does) {
  case AllocatorCall::Unlisted:
    break;
  case AllocatorCall::SizeFirst:
    return {Takes, sizeFirst};
  case AllocatorCall::SizeSecond:
    return {Takes, sizeSecond};
  case AllocatorCall::SizeProduct:
    return {Takes, sizeProduct};
  case AllocatorCall::IntoPointer:
    return {Takes, intoPointer};
  case AllocatorCall::Resizes:
    return {Takes, resizes};
  case AllocatorCall::ResizesArray:
    return {Takes, resizesArray};
  case AllocatorCall::Frees:
    return {Takes, frees, 0, /*HasResult=*/false};
  case AllocatorCall::Maps:
    return Bracketed(LibcCall::Maps);
  case AllocatorCall::Unmaps:
    return Bracketed(LibcCall::Unmaps);
  case AllocatorCall::Remaps:
    return Bracketed(LibcCall::Remaps);
  case AllocatorCall::Protects:
    return Bracketed(LibcCall::Protects);
  }
  return {};
}

/// Each hook calls its function exactly once.
static int takesCall(const abi::OwnAllocator *Called) {
  Own.Entering = Own.Entering == Called ? nullptr : Called;
  return Own.Entering != nullptr;
}

static void noteLoss(Process &P, format::Loss What) {
  P.FirstLosses |= What;
  P.recording().noteLoss(What);
}

/// Pages for an empty heap; null if there can be none.
static Heap *makeHeap() {
  size_t Size = alignUp(sizeof(Heap), os::pageSize());
  void *Pages = os::hasSanitizersAllocator() ? nullptr : os::mapPages(Size);
  if (!Pages || os::wipeOnFork(Pages, Size))
    return static_cast<Heap *>(Pages);
  os::unmapPages(Pages, Size);
  return nullptr;
}

/// Call it once the hooks have been added.
static void beginFollowing(Process &P, Heap &Empty, bool MayChangeCode) {
  for (size_t I = 0; I < LibraryCount; ++I)
    StandardLibraries[I] = os::libraryThatDefines(SymbolsOfLibraries[I]);
  Allocator = os::libraryThatDefines("malloc").Whole;
  if (!os::hookProgramsAllocator(hookFor, allocatorSymbol, takesCall,
                                 MayChangeCode))
    noteMissedAllocations(P);
  P.HeapBytes = &Empty.liveBytes();
  P.FirstFlags |= format::ProcessHasHeap;
  __atomic_store_n(&TheHeap, &Empty, __ATOMIC_RELEASE);
}

void followHeap(Process &P) {
  Heap *Empty = makeHeap();
  if (Empty && os::addHooks(hookFor, /*MayTakePointers=*/true, allocatorSymbol))
    beginFollowing(P, *Empty, /*MayChangeCode=*/true);
  else
    noteLoss(P, format::LossHeap);
}

bool switchHeapOn(Process &P) {
  if (!TheHeap) {
    Heap *Empty =
        os::isSandboxed() || !os::canHookLate() ? nullptr : makeHeap();
    if (!Empty)
      return false;
    // No block is followed before every call that could free it is hooked.
    if (!os::hookLate(hookFor, allocatorSymbol))
      noteMissedAllocations(P);
    beginFollowing(P, *Empty, /*MayChangeCode=*/os::isOnlyThread());
  }
  ProcessLock Lock(P);
  format::ProcessRecord &Record = *P.recording().Record;
  if (!(Record.Flags & format::ProcessHasHeap))
    Record.HeapSinceNs = P.Clock.now();
  Record.HeapUntilNs = 0;
  Record.Flags |= format::ProcessHasHeap;
  P.FirstFlags |= format::ProcessHasHeap;
  IsSwitchedOff = false;
  return true;
}

void switchHeapOff(Process &P) {
  if (!TheHeap || IsSwitchedOff)
    return;
  IsSwitchedOff = true;
  P.FirstFlags &= ~format::ProcessHasHeap;
  P.recording().Record->HeapUntilNs = P.Clock.now();
}

bool isChangingHeap() { return Own.IsCounting; }

void noteMissedAllocations(Process &P) { noteLoss(P, format::LossHeapBlocks); }

void resetHeap(Process &P) {
  if (HeapAccess Blocks; Blocks && P.recording().Generation)
    Blocks->reset(P.recording());
}

void notePoolBlock(Process &P, const abi::PoolBlock &Block, bool IsAllocated,
                   const Frame &Asking) {
  HeapAccess Blocks;
  if (!Blocks || !Block.Address)
    return;
  if (!IsAllocated)
    Blocks->removePooled(
        P.recording(),
        {Block.Address, Block.Address + max<uint64_t>(Block.Size, 1)});
  else if (HeapOwner *Owner = Blocks.owner(BlockKind::Allocated, &Asking))
    Blocks->addPooled(P.recording(), {Block.Address, Block.Size, Owner});
}

void excuseLibraryBuffers(Process &P) {
  HeapAccess Blocks;
  if (!Blocks || !P.recording().Generation || !P.isRecordingProcess())
    return;
  for (const os::LoadedLibrary &Each : StandardLibraries)
    if (Each.Variables.End)
      removeLibraryBuffers(*Blocks, P.recording(), Each.Variables);
}

} // namespace ppprofiler::rt
