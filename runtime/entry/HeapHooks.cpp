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

// A name, a symbol and the kind of its hook.
#define PPPROFILER_HOOKS(X)                                                    \
  X(Malloc, "malloc", sizeFirst)                                               \
  X(Valloc, "valloc", sizeFirst)                                               \
  X(Pvalloc, "pvalloc", sizeFirst)                                             \
  X(New, "_Znwm", sizeFirst)                                                   \
  X(NewArray, "_Znam", sizeFirst)                                              \
  X(TryNew, "_ZnwmRKSt9nothrow_t", sizeFirst)                                  \
  X(TryNewArray, "_ZnamRKSt9nothrow_t", sizeFirst)                             \
  X(AlignedNew, "_ZnwmSt11align_val_t", sizeFirst)                             \
  X(AlignedNewArray, "_ZnamSt11align_val_t", sizeFirst)                        \
  X(TryAlignedNew, "_ZnwmSt11align_val_tRKSt9nothrow_t", sizeFirst)            \
  X(TryAlignedNewArray, "_ZnamSt11align_val_tRKSt9nothrow_t", sizeFirst)       \
  X(Memalign, "memalign", sizeSecond)                                          \
  X(AlignedAlloc, "aligned_alloc", sizeSecond)                                 \
  X(PosixMemalign, "posix_memalign", intoPointer)                              \
  X(Calloc, "calloc", sizeProduct)                                             \
  X(Realloc, "realloc", resizes)                                               \
  X(Reallocarray, "reallocarray", resizesArray)                                \
  X(Free, "free", frees)                                                       \
  X(Delete, "_ZdlPv", frees)                                                   \
  X(DeleteArray, "_ZdaPv", frees)                                              \
  X(SizedDelete, "_ZdlPvm", frees)                                             \
  X(SizedDeleteArray, "_ZdaPvm", frees)                                        \
  X(AlignedDelete, "_ZdlPvSt11align_val_t", frees)                             \
  X(AlignedDeleteArray, "_ZdaPvSt11align_val_t", frees)                        \
  X(SizedAlignedDelete, "_ZdlPvmSt11align_val_t", frees)                       \
  X(SizedAlignedDeleteArray, "_ZdaPvmSt11align_val_t", frees)                  \
  X(Dlsym, "dlsym", looksUp)

enum Hooked {
#define PPPROFILER_NAME(Name, Symbol, Kind) Name,
  PPPROFILER_HOOKS(PPPROFILER_NAME) HookCount
};

static os::Redirection Table[HookCount];
static constexpr os::Redirections All = {Table, HookCount};

// Every one of these functions takes up to three words in registers, so a hook
// passes on three, whatever the function needs.
using Word = uintptr_t;

template <Hooked Which> static void *original(Word A, Word B, Word C) {
  return reinterpret_cast<void *(*)(Word, Word, Word)>(Table[Which].Original)(
      A, B, C);
}

static uint64_t product(uint64_t A, uint64_t B) {
  uint64_t Result = 0;
  return __builtin_mul_overflow(A, B, &Result) ? UINT64_MAX : Result;
}

template <Hooked Which> static void *sizeFirst(Word A, Word B, Word C) {
  return allocate(A, [=] { return original<Which>(A, B, C); });
}

template <Hooked Which> static void *sizeSecond(Word A, Word B, Word C) {
  return allocate(B, [=] { return original<Which>(A, B, C); });
}

template <Hooked Which> static void *sizeProduct(Word A, Word B, Word C) {
  return allocate(product(A, B), [=] { return original<Which>(A, B, C); });
}

template <Hooked Which> static int intoPointer(Word A, Word B, Word C) {
  int Error = 0;
  allocate(C, [&] {
    Error = static_cast<int>(addressOf(original<Which>(A, B, C)));
    return Error ? nullptr : *pointerAt<void *>(A);
  });
  return Error;
}

template <Hooked Which> static void *resizes(Word A, Word B, Word C) {
  return reallocate(pointerAt<void>(A), B,
                    [=] { return original<Which>(A, B, C); });
}

template <Hooked Which> static void *resizesArray(Word A, Word B, Word C) {
  return reallocate(pointerAt<void>(A), product(B, C),
                    [=] { return original<Which>(A, B, C); });
}

template <Hooked Which> static void *frees(Word A, Word B, Word C) {
  remove(pointerAt<void>(A));
  return original<Which>(A, B, C);
}

// A hook of dlopen would change whose search path it uses. But a library that
// is loaded is asked for a symbol next, and this hook can end in a jump, which
// keeps the caller that RTLD_NEXT goes by.
template <Hooked Which> static void *looksUp(Word A, Word B, Word C) {
  followNewModules(TheProcess);
  return original<Which>(A, B, C);
}

static void noteLoss(Process &P, format::Loss What) {
  P.FirstLosses |= What;
  P.recording().noteLoss(What);
}

void followHeap(Process &P) {
// NOLINTBEGIN(bugprone-macro-parentheses): Kind is a template.
#define PPPROFILER_ENTRY(Name, Symbol, Kind)                                   \
  Table[Name] = {Symbol, reinterpret_cast<void *>(&Kind<Name>), nullptr};
  // NOLINTEND(bugprone-macro-parentheses)
  PPPROFILER_HOOKS(PPPROFILER_ENTRY)

  void *Page = os::mapPages(os::pageSize());
  if (os::hasSanitizersAllocator() || !os::findOriginals(All) || !Page ||
      !os::wipeOnFork(Page, os::pageSize())) {
    noteLoss(P, format::LossHeap);
    return;
  }
  Blocks = static_cast<Heap *>(Page);
  P.FirstFlags |= format::ProcessHasHeap;
  if (!os::redirectProgramsCalls(All))
    noteLoss(P, format::LossHeapBlocks);
  followNewModules(P);
}

void followNewModules(Process &P) {
  if (Blocks && !os::redirectImports(All))
    noteLoss(P, format::LossHeapBlocks);
}

void resetHeap(Process &P) {
  if (Counting Guard; Guard && Blocks && P.recording().Generation)
    Blocks->reset(P.recording());
}

} // namespace ppprofiler::rt
