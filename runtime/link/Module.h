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

/// The linker defines these, if any object has such a section.
extern abi2::Unit FirstUnit[] asm("__start_" PPPROFILER_UNITS_SECTION)
    __attribute__((weak));
extern abi2::Unit EndOfUnits[] asm("__stop_" PPPROFILER_UNITS_SECTION)
    __attribute__((weak));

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
