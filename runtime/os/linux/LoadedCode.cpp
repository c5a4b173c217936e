// dl_iterate_phdr takes the loader's lock, and _dl_find_object is only in new
// versions of glibc. So this reads the list that the loader keeps for
// debuggers.

#include "os/LoadedCode.h"

#include "Internal.h"
#include "Syscall.h"
#include "os/Image.h"

#include <link.h>
#include <signal.h>
#include <sys/uio.h>

namespace ppprofiler::rt::os {
namespace {

/// The start of r_debug. Next is there from version 2 on.
struct DebuggerInterface {
  int Version;
  uintptr_t FirstImage;
  uintptr_t Unused[3];
  uintptr_t NextNamespace;
};

/// The public part of link_map.
struct ImageLink {
  uintptr_t Bias;
  uintptr_t Name;
  uintptr_t Dynamic;
  uintptr_t Next;
};

} // namespace

static constexpr uintptr_t LeastPageSize = 4096;
/// Linkers put the build id right after the program headers.
static constexpr size_t FingerprintedBytes = 1024;
/// A list that is being changed may seem to have no end.
static constexpr unsigned MaxImages = 8192;
static constexpr unsigned MaxNamespaces = 16;

static LoadedCode Program;
static LoadedCode Vdso;
/// Where the loader has put the address of its DebuggerInterface, if anywhere.
static const Elf64_Addr *InterfacePointer;

/// The kernel says if it cannot read a set of signals to hold.
static bool isReadable(uintptr_t Page) {
  uint64_t Mask = 0;
  if (!Page ||
      trySys(SYS_rt_sigprocmask, SIG_BLOCK, Page, &Mask, sizeof(Mask)) != 0)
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

template <typename T> static bool readObject(T &To, uintptr_t From) {
  return readMemory(&To, From, sizeof(T));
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

/// Empty if the headers cannot be read.
static LoadedCode describe(uintptr_t Bias, uintptr_t Headers, size_t Count,
                           bool IsPermanent) {
  LoadedCode Code = {{UINTPTR_MAX, 0}, 0, {0, 0}, 1};
  // Only a second pass knows the index when it meets the segments.
  for (unsigned Pass = 0; Pass <= unsigned{IsPermanent}; ++Pass) {
    for (size_t I = 0; I < Count; ++I) {
      Elf64_Phdr Segment;
      if (!readObject(Segment, Headers + I * sizeof(Segment)))
        return {};
      AddressRange Range = {Bias + Segment.p_vaddr,
                            Bias + Segment.p_vaddr + Segment.p_memsz};
      if (Segment.p_type == PT_GNU_EH_FRAME)
        Code.FrameIndex = Range.Start;
      if (Segment.p_type != PT_LOAD)
        continue;
      Code.Range = {min(Code.Range.Start, Range.Start),
                    max(Code.Range.End, Range.End)};
      if (Pass == 1 && Range.contains(Code.FrameIndex))
        Code.Permanent = Range;
    }
  }
  return Code.Range.End ? Code : LoadedCode();
}

/// A shared library is linked at address zero, so its bias is where it starts.
static LoadedCode describeLibrary(uintptr_t Bias, bool IsPermanent) {
  Elf64_Ehdr Header;
  if (!readObject(Header, Bias) ||
      !Bytes(reinterpret_cast<char *>(Header.e_ident), EI_NIDENT)
           .startsWith(ELFMAG) ||
      Header.e_phentsize != sizeof(Elf64_Phdr))
    return {};
  return describe(Bias, Bias + Header.e_phoff, Header.e_phnum, IsPermanent);
}

void prepareToFindCode() {
  uintptr_t Headers = auxiliaryValue(AT_PHDR);
  const auto *Segments = pointerAt<const Elf64_Phdr>(Headers);
  size_t Count = auxiliaryValue(AT_PHNUM);
  uintptr_t Bias = programBias(Segments, Count);
  Program = describe(Bias, Headers, Count, /*IsPermanent=*/true);
  Vdso = describeLibrary(auxiliaryValue(AT_SYSINFO_EHDR), /*IsPermanent=*/true);
  for (size_t I = 0; I < Count; ++I)
    if (Segments[I].p_type == PT_DYNAMIC)
      for (const auto *Entry =
               pointerAt<const Elf64_Dyn>(Bias + Segments[I].p_vaddr);
           Entry->d_tag != DT_NULL; ++Entry)
        if (Entry->d_tag == DT_DEBUG)
          InterfacePointer = &Entry->d_un.d_ptr;
}

template <typename Visitor> static void forEachImage(Visitor Visit) {
  uintptr_t Namespace = InterfacePointer ? *InterfacePointer : 0;
  for (unsigned I = 0; Namespace && I < MaxNamespaces; ++I) {
    DebuggerInterface Loader;
    if (!readObject(Loader, Namespace))
      break;
    ImageLink Link = {0, 0, 0, Loader.FirstImage};
    for (unsigned J = 0;
         J < MaxImages && Link.Next && readObject(Link, Link.Next); ++J)
      Visit(Link.Bias);
    Namespace = Loader.Version >= 2 ? Loader.NextNamespace : 0;
  }
}

uint64_t fingerprintOfImages() {
  uint64_t Hash = 0;
  forEachImage([&](uintptr_t Start) { Hash = mixed(Hash, Start); });
  return Hash | 1;
}

/// From the last image that starts at or below Address to the next one.
static AddressRange startsAround(uintptr_t Address) {
  AddressRange Around = {0, UINTPTR_MAX};
  auto Add = [&](uintptr_t Start) {
    if (Start <= Address)
      Around.Start = max(Around.Start, Start);
    else
      Around.End = min(Around.End, Start);
  };
  Add(Program.Range.Start);
  Add(Vdso.Range.Start);
  forEachImage(Add);
  return Around;
}

LoadedCode findLoadedCode(uintptr_t Address) {
  if (Program.Range.contains(Address))
    return Program;
  if (Vdso.Range.contains(Address))
    return Vdso;
  AddressRange Around = startsAround(Address);
  uint64_t Fingerprint = fingerprintAt(Around.Start);
  LoadedCode Code = describeLibrary(Around.Start, /*IsPermanent=*/false);
  if (Code.Range.contains(Address) && Code.Range.Start == Around.Start) {
    Code.Fingerprint = Fingerprint;
    return Code;
  }
  uintptr_t Below =
      Around.Start == Program.Range.Start ? Program.Range.End : Code.Range.End;
  return {{min(max(Around.Start, Below), Address), Around.End}, 0, {0, 0}, 0};
}

bool isStillLoaded(const LoadedCode &Code) {
  return Code.Range.Start == Program.Range.Start ||
         Code.Range.Start == Vdso.Range.Start ||
         fingerprintAt(Code.Range.Start) == Code.Fingerprint;
}

} // namespace ppprofiler::rt::os
