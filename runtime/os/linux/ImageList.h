// The ELF images of the process, from a signal handler. dl_iterate_phdr takes
// the loader's lock, and _dl_find_object is only in new versions of glibc. So
// this reads the list that the loader keeps for debuggers.
//
// All of it needs prepareToFindCode first, and signals held.

#ifndef PPPROFILER_OS_LINUX_IMAGELIST_H
#define PPPROFILER_OS_LINUX_IMAGELIST_H

#include "os/LoadedCode.h"

namespace ppprofiler::rt::os {

struct ListedImage {
  uintptr_t Bias;
  /// The address of its path.
  uintptr_t Name;
  /// The address of its dynamic section.
  uintptr_t Dynamic;
  /// It came with the program, so it is never unloaded. False if in doubt.
  bool IsPermanent;
};

/// Goes through the images of all of the loader's namespaces.
class ImageCursor {
public:
  ImageCursor();
  bool next(ListedImage &Found);

private:
  uintptr_t NextNamespace;
  uintptr_t NextLink = 0;
  unsigned Steps = 0;
  bool IsPastLoader = false;
};

struct MappedImage : ListedImage {
  AddressRange Range;
  /// Where its program headers are, and how many.
  uintptr_t Segments;
  size_t SegmentCount;
  /// Its .eh_frame_hdr, and the segment around that. Zero if it has none.
  uintptr_t FrameIndex;
  AddressRange Tables;
};

/// If no image holds Address, it fails, and Found.Range is the gap around it.
bool findImage(uintptr_t Address, MappedImage &Found);

/// The address that a tag of the dynamic section gives; zero if there is none.
uintptr_t dynamicTable(const ListedImage &Image, int64_t Tag);

/// An address above all frames of the stack that the kernel gave the program.
uintptr_t topOfFirstStack();

} // namespace ppprofiler::rt::os

#endif
