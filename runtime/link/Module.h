// The part of the runtime that belongs to one executable or shared library.

#ifndef PPPROFILER_LINK_MODULE_H
#define PPPROFILER_LINK_MODULE_H

#include "abi/Attach.h"
#include "entry/RuntimeNote.h"
#include "os/linux/ElfNotes.h"

#include <gnu/libc-version.h>

// Null under another C library. musl passes no arguments to a constructor.
#pragma weak gnu_get_libc_version

extern "C" {
__attribute__((weak, visibility("default"))) void __ppp_enter(const char *Name);
__attribute__((weak, visibility("default"))) void __ppp_exit(const char *Name);
}

#pragma GCC visibility push(hidden)
namespace ppprofiler::rt {

/// Init.S puts these around the section of the units.
extern "C" char PPProfilerFirstUnit[], PPProfilerEndOfUnits[];
/// Each object of the first version defines this in place of a unit.
__attribute__((weak)) extern char FirstVersionsMark asm("__ppp1_module");

/// Adds what only this module's own link knows.
inline void describeOwnLink(abi::LoadedImage &Image) {
  Image.EnterHook = __ppp_enter;
  Image.ExitHook = __ppp_exit;
  Image.UnitsStart = addressOf(PPProfilerFirstUnit);
  Image.UnitsEnd = addressOf(PPProfilerEndOfUnits);
  Image.HasObjectWithoutUnit = &FirstVersionsMark != nullptr;
}

/// An executable has these from the runtime, a library from the stub.
extern "C" void ppprofilerAttach(int Count, char **Values, char **Environment);
extern "C" void ppprofilerDetach();

/// The descriptor of a note that marks a runtime; null if Image has none.
inline const abi::Relative *findRuntimeNote(const abi::LoadedImage &Image,
                                            uint32_t Version) {
  Bytes Note = os::findNote(Image, PPPROFILER_NOTE_NAME, Version);
  return Note.Size == sizeof(abi::Relative)
             ? reinterpret_cast<const abi::Relative *>(Note.Data)
             : nullptr;
}

/// The loaded segment that holds Address; null if Image has none.
inline const Elf64_Phdr *segmentAt(const abi::LoadedImage &Image,
                                   uintptr_t Address) {
  for (size_t I = 0; I < Image.SegmentCount; ++I) {
    const Elf64_Phdr &Segment = Image.Segments[I];
    if (Segment.p_type == PT_LOAD &&
        Address - Image.Bias - Segment.p_vaddr < Segment.p_memsz)
      return &Segment;
  }
  return nullptr;
}

} // namespace ppprofiler::rt
#pragma GCC visibility pop

#endif
