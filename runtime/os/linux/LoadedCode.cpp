#include "os/LoadedCode.h"

#include "ImageList.h"
#include "Syscall.h"
#include "arch/Processor.h"
#include "os/Thread.h"

#include <signal.h>
#include <sys/uio.h>

namespace ppprofiler::rt::os {

static constexpr uintptr_t LeastPageSize = 4096;
/// Linkers put the build id right after the program headers.
static constexpr size_t FingerprintedBytes = 1024;

/// Linux reads a set of signals before it looks at what to do with them.
static Result offerAsSignals(uintptr_t Address) {
  constexpr int NoSuchAction = -1;
  return trySys(SYS_rt_sigprocmask, NoSuchAction, Address, 0, sizeof(uint64_t));
}

bool isReadable(uintptr_t Page) {
  // Emulators may check in the other order, and Valgrind complains.
  static enum { Untried, Works, Fails } Offering;
  if (Offering == Untried)
    Offering =
        !arch::isUnderValgrind() && offerAsSignals(sizeof(Page)) == -EFAULT
            ? Works
            : Fails;
  if (!Page || Offering == Works)
    return Page && offerAsSignals(Page) == -EINVAL;
  uint64_t Mask = 0;
  if (trySys(SYS_rt_sigprocmask, SIG_BLOCK, Page, &Mask, sizeof(Mask)) != 0)
    return false;
  trySys(SYS_rt_sigprocmask, SIG_SETMASK, &Mask, 0, sizeof(Mask));
  return true;
}

/// For a kernel, sandbox or emulator without process_vm_readv.
static bool readAfterAsking(void *To, uintptr_t From, size_t Size) {
  for (uintptr_t Page = alignDown(From, LeastPageSize); Page < From + Size;
       Page += LeastPageSize)
    if (!isReadable(Page))
      return false;
  copyBytes(To, pointerAt<const void>(From), Size);
  return true;
}

bool readMemory(void *To, uintptr_t From, size_t Size) {
  static bool IsRefused;
  if (From + Size < From)
    return false;
  if (!IsRefused) {
    iovec Here = {To, Size};
    iovec There = {pointerAt<void>(From), Size};
    // The process's own id names the first thread, which may have ended.
    Result Read = trySys(SYS_process_vm_readv, trySys(SYS_gettid), &Here, 1,
                         &There, 1, 0);
    if (Read >= 0 || Read == -EFAULT || Read == -ENOMEM)
      return Read == static_cast<Result>(Size);
    IsRefused = true;
  }
  return readAfterAsking(To, From, Size);
}

static uint64_t mixed(uint64_t Hash, uint64_t Word) {
  return ((Hash << 5 | Hash >> 59) ^ Word) * 0x9e3779b97f4a7c15;
}

static uint64_t fingerprintAt(uintptr_t Start) {
  uint64_t Words[FingerprintedBytes / sizeof(uint64_t)];
  if (!readObject(Words, Start))
    return 0;
  uint64_t Hash = 0;
  for (uint64_t Word : Words)
    Hash = mixed(Hash, Word);
  return Hash | 1;
}

uint64_t fingerprintOfImages() {
  uint64_t Hash = 0;
  ListedImage Each;
  for (ImageCursor List; List.next(Each);)
    Hash = mixed(Hash, Each.Dynamic);
  return Hash | 1;
}

LoadedCode findLoadedCode(uintptr_t Address) {
  MappedImage Image;
  if (!findImage(Address, Image))
    return {Image.Range, 0, {0, 0}, 0};
  if (Image.IsPermanent)
    return {Image.Range, Image.FrameIndex, Image.Tables, 1};
  return {
      Image.Range, Image.FrameIndex, {0, 0}, fingerprintAt(Image.Range.Start)};
}

bool isStillLoaded(const LoadedCode &Code) {
  return Code.Permanent.End ||
         fingerprintAt(Code.Range.Start) == Code.Fingerprint;
}

// Both libcs put a thread's own variables at the top of its stack. The first
// thread has them elsewhere, and has what the kernel passed to the program.
AddressRange OwnStack::above(uintptr_t StackPointer) {
  /// In bytes. It bounds the work for a stack that only lies nearby.
  constexpr uintptr_t LongestStep = 8 << 20;
  if (Thread != arch::threadPointer()) {
    Thread = arch::threadPointer();
    uintptr_t Top = threadId() == processId() ? topOfFirstStack() : Thread;
    Top = alignUp(Top, LeastPageSize);
    Known = {Top, Top};
    // Valgrind would report each word that the program has not written.
    Floor = arch::isUnderValgrind() ? UINTPTR_MAX : 0;
  }
  uintptr_t Lowest = alignDown(StackPointer, LeastPageSize);
  if (Lowest > Floor && Known.Start - Lowest <= LongestStep) {
    uintptr_t Page = Lowest;
    while (Page < Known.Start && isReadable(Page))
      Page += LeastPageSize;
    if (Page < Known.Start)
      Floor = Page;
    else
      Known.Start = Lowest;
  }
  return Known.contains(Lowest) ? AddressRange{Lowest, Known.End}
                                : AddressRange{0, 0};
}

} // namespace ppprofiler::rt::os
