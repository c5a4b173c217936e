// The part of the runtime that belongs to one executable or shared library.

#ifndef PPPROFILER_LINK_MODULE_H
#define PPPROFILER_LINK_MODULE_H

#include "layout/AttachAbi.h"
#include "layout/RuntimeNote.h"
#include "os/linux/ElfNotes.h"

#include <gnu/libc-version.h>

// Null under another C library. musl passes no arguments to a constructor.
#pragma weak gnu_get_libc_version

#pragma GCC visibility push(hidden)
namespace ppprofiler::rt {

/// Init.S defines it, as every instrumented object does.
extern abi::Module ThisModule asm(PPPROFILER_MODULE_SYMBOL);

/// Init.S puts these around the section of the units.
extern "C" abi2::Unit PPProfilerFirstUnit[], PPProfilerEndOfUnits[];

/// A linker script may have put something else there.
inline abi::Units ownUnits() {
  abi2::Unit *End = PPProfilerFirstUnit;
  while (addressOf(End + 1) <= addressOf(PPProfilerEndOfUnits) &&
         End->Magic == abi2::UnitMagic)
    ++End;
  return {PPProfilerFirstUnit, End};
}

/// An executable has these from the runtime, a library from the stub.
extern "C" void ppprofilerAttach(int Count, char **Values, char **Environment);
extern "C" void ppprofilerDetach();

/// The descriptor of a note that marks a runtime; null if Image has none.
inline const abi::Relative *findRuntimeNote(const abi::LoadedImage &Image,
                                            uint32_t Type) {
  Bytes Note = os::findNote(Image, PPPROFILER_NOTE_NAME, Type);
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
