#include "HeapHooks.h"

#include "Instance.h"
#include "Prepare.h"
#include "os/Imports.h"
#include "os/Memory.h"
#include "recorders/heap/Heap.h"

namespace ppprofiler::rt {

namespace {

struct ThreadsBlocks {
  /// The last that it allocated, and how many it has.
  uintptr_t Latest;
  uint64_t Allocations;
  bool IsCounting;
};

/// Keeps a signal handler that allocates from waiting for its own thread.
class Counting {
public:
  Counting();
  ~Counting();
  explicit operator bool() const { return Entered; }

private:
  bool Entered;
};

} // namespace

/// In pages that are zeroed in a forked child. Null unless it is followed.
static Heap *Blocks;
static __thread ThreadsBlocks Own __attribute__((tls_model("initial-exec")));

Counting::Counting() : Entered(!Own.IsCounting && TheProcess.IsOn) {
  Own.IsCounting |= Entered;
  signalFence();
}

Counting::~Counting() {
  signalFence();
  Own.IsCounting &= !Entered;
}

static format::HeapRecord *currentOwner(Process &P) {
  Counting Guard;
  if (!Guard || P.Clock.isStopped())
    return nullptr;
  Thread *Self = knownThread();
  if (!Self)
    Self = prepare(P, [] { return nullptr; });
  format::HeapRecord *Owner = Self ? P.Mode->heapRecord(*Self) : nullptr;
  if (!Owner)
    P.recording().noteLoss(format::LossHeapBlocks);
  return Owner;
}

/// One allocation may be made of another, as operator new is of malloc. Only
/// the outer one counts.
template <typename Allocator>
static void *allocate(uint64_t Size, Allocator Call) {
  Process &P = TheProcess;
  // An allocator with probes moves the thread's position.
  format::HeapRecord *Owner = currentOwner(P);
  uint64_t Before = Own.Allocations;
  void *Block = Call();
  Counting Guard;
  if (!Guard || !Block || !Owner)
    return Block;
  if (Own.Allocations != Before)
    Blocks->forget(P.recording(), Own.Latest);
  Blocks->add(P.recording(), {addressOf(Block), Size, Owner});
  Own.Latest = addressOf(Block);
  ++Own.Allocations;
  return Block;
}

static LiveBlock remove(void *Block) {
  Counting Guard;
  return Guard && Block
             ? Blocks->remove(TheProcess.recording(), addressOf(Block),
                              addressOf(Block) == Own.Latest)
             : LiveBlock();
}

template <typename Allocator>
static void *reallocate(void *Old, uint64_t Size, Allocator Call) {
  bool WasLatest = addressOf(Old) == Own.Latest;
  LiveBlock Removed = remove(Old);
  void *New = allocate(Size, Call);
  if (Counting Guard; Guard && !New && Size && Removed.Owner)
    Blocks->putBack(TheProcess.recording(), Removed, WasLatest);
  return New;
}

// Every one of these functions takes up to three words in registers, so a hook
// passes on three, whatever the function needs.
using Word = uintptr_t;
using os::Binding;

static uint64_t product(uint64_t A, uint64_t B) {
  uint64_t Result = 0;
  return __builtin_mul_overflow(A, B, &Result) ? UINT64_MAX : Result;
}

static auto original(Word A, Word B, Word C, const Binding &Called) {
  return [=, &Called] { return pointerAt<void>(Called.passOn(A, B, C)); };
}

static Word sizeFirst(Word A, Word B, Word C, const Binding &Called) {
  return addressOf(allocate(A, original(A, B, C, Called)));
}

static Word sizeSecond(Word A, Word B, Word C, const Binding &Called) {
  return addressOf(allocate(B, original(A, B, C, Called)));
}

static Word sizeProduct(Word A, Word B, Word C, const Binding &Called) {
  return addressOf(allocate(product(A, B), original(A, B, C, Called)));
}

static Word intoPointer(Word A, Word B, Word C, const Binding &Called) {
  Word Error = 0;
  allocate(C, [&] {
    Error = Called.passOn(A, B, C);
    return static_cast<int>(Error) ? nullptr : *pointerAt<void *>(A);
  });
  return Error;
}

static Word resizes(Word A, Word B, Word C, const Binding &Called) {
  return addressOf(
      reallocate(pointerAt<void>(A), B, original(A, B, C, Called)));
}

static Word resizesArray(Word A, Word B, Word C, const Binding &Called) {
  return addressOf(
      reallocate(pointerAt<void>(A), product(B, C), original(A, B, C, Called)));
}

static Word frees(Word A, Word B, Word C, const Binding &Called) {
  remove(pointerAt<void>(A));
  return Called.passOn(A, B, C);
}

static constexpr struct {
  const char *Symbol;
  Binding::Handler Function;
} Hooks[] = {
    {"malloc", sizeFirst},
    {"valloc", sizeFirst},
    {"pvalloc", sizeFirst},
    {"_Znwm", sizeFirst},
    {"_Znam", sizeFirst},
    {"_ZnwmRKSt9nothrow_t", sizeFirst},
    {"_ZnamRKSt9nothrow_t", sizeFirst},
    {"_ZnwmSt11align_val_t", sizeFirst},
    {"_ZnamSt11align_val_t", sizeFirst},
    {"_ZnwmSt11align_val_tRKSt9nothrow_t", sizeFirst},
    {"_ZnamSt11align_val_tRKSt9nothrow_t", sizeFirst},
    {"memalign", sizeSecond},
    {"aligned_alloc", sizeSecond},
    {"posix_memalign", intoPointer},
    {"calloc", sizeProduct},
    {"realloc", resizes},
    {"reallocarray", resizesArray},
    {"free", frees},
    {"_ZdlPv", frees},
    {"_ZdaPv", frees},
    {"_ZdlPvm", frees},
    {"_ZdaPvm", frees},
    {"_ZdlPvSt11align_val_t", frees},
    {"_ZdaPvSt11align_val_t", frees},
    {"_ZdlPvmSt11align_val_t", frees},
    {"_ZdaPvmSt11align_val_t", frees},
};

/// A block may be freed through a pointer to free, so pointers are taken too.
static os::Hook hookFor(const char *Symbol) {
  Bytes Name = Symbol;
  for (const auto &Each : Hooks)
    if (*Each.Symbol == *Symbol && Name == Each.Symbol)
      return {os::Hook::Reach::CallsAndPointers, Each.Function};
  return {};
}

static void noteLoss(Process &P, format::Loss What) {
  P.FirstLosses |= What;
  P.recording().noteLoss(What);
}

void followHeap(Process &P) {
  void *Page = os::mapPages(os::pageSize());
  if (os::hasSanitizersAllocator() || !Page ||
      !os::wipeOnFork(Page, os::pageSize()) ||
      !os::addHooks(hookFor, /*MayTakePointers=*/true)) {
    noteLoss(P, format::LossHeap);
    return;
  }
  Blocks = static_cast<Heap *>(Page);
  P.FirstFlags |= format::ProcessHasHeap;
  for (const auto &Each : Hooks)
    if (!os::redirectProgramsCalls(Each.Symbol, hookFor(Each.Symbol)))
      noteMissedAllocations(P);
}

void noteMissedAllocations(Process &P) { noteLoss(P, format::LossHeapBlocks); }

void resetHeap(Process &P) {
  if (Counting Guard; Guard && Blocks && P.recording().Generation)
    Blocks->reset(P.recording());
}

} // namespace ppprofiler::rt
