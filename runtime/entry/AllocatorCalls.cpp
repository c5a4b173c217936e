#include "AllocatorCalls.h"

namespace ppprofiler::rt {
namespace {

struct Row {
  AllocatorFunction Function;
  /// Each is followed by a space.
  const char *Symbols;
};

constexpr bool Standard = false;
constexpr bool Extension = true;

// The extensions are those of glibc, jemalloc, mimalloc and tcmalloc.
constexpr Row Rows[] = {
    {{AllocatorCall::SizeFirst, Standard},
     "malloc valloc pvalloc _Znwm _Znam _ZnwmRKSt9nothrow_t "
     "_ZnamRKSt9nothrow_t _ZnwmSt11align_val_t _ZnamSt11align_val_t "
     "_ZnwmSt11align_val_tRKSt9nothrow_t _ZnamSt11align_val_tRKSt9nothrow_t "},
    {{AllocatorCall::SizeFirst, Extension},
     "mallocx mi_malloc mi_malloc_aligned mi_malloc_small mi_new "
     "mi_new_aligned mi_new_aligned_nothrow mi_new_nothrow mi_zalloc "
     "mi_zalloc_aligned mi_zalloc_small tc_malloc tc_new tc_newarray "},
    {{AllocatorCall::SizeSecond, Standard}, "aligned_alloc memalign "},
    {{AllocatorCall::SizeSecond, Extension},
     "mi_aligned_alloc mi_memalign tc_memalign "},
    {{AllocatorCall::SizeProduct, Standard}, "calloc "},
    {{AllocatorCall::SizeProduct, Extension},
     "mi_calloc mi_calloc_aligned mi_mallocn mi_new_n tc_calloc "},
    {{AllocatorCall::IntoPointer, Standard}, "posix_memalign "},
    {{AllocatorCall::IntoPointer, Extension},
     "mi_posix_memalign tc_posix_memalign "},
    {{AllocatorCall::Resizes, Standard}, "realloc "},
    {{AllocatorCall::Resizes, Extension},
     "rallocx mi_new_realloc mi_realloc mi_realloc_aligned mi_rezalloc "
     "mi_rezalloc_aligned tc_realloc "},
    {{AllocatorCall::ResizesArray, Standard}, "reallocarray "},
    {{AllocatorCall::ResizesArray, Extension},
     "mi_new_reallocn mi_reallocarray mi_reallocn mi_recalloc "},
    {{AllocatorCall::Frees, Standard},
     "free free_sized free_aligned_sized _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm "
     "_ZdlPvRKSt9nothrow_t _ZdaPvRKSt9nothrow_t _ZdlPvSt11align_val_t "
     "_ZdaPvSt11align_val_t _ZdlPvmSt11align_val_t _ZdaPvmSt11align_val_t "
     "_ZdlPvSt11align_val_tRKSt9nothrow_t "
     "_ZdaPvSt11align_val_tRKSt9nothrow_t "},
    {{AllocatorCall::Frees, Extension},
     "cfree __libc_free dallocx sdallocx mi_cfree mi_free mi_free_aligned "
     "mi_free_size mi_free_size_aligned tc_cfree tc_delete tc_delete_sized "
     "tc_deletearray tc_deletearray_sized tc_free tc_free_sized "},
    {{AllocatorCall::Maps, Standard}, "mmap mmap64 "},
    {{AllocatorCall::Unmaps, Standard}, "munmap "},
    {{AllocatorCall::Remaps, Standard}, "mremap "},
    {{AllocatorCall::Protects, Standard}, "mprotect "},
};

/// Of the characters in all rows; or only of the spaces, one for each symbol.
constexpr size_t countCharacters(bool OnlySpaces) {
  size_t Count = 0;
  for (const Row &Each : Rows)
    for (const char *At = Each.Symbols; *At; ++At)
      Count += !OnlySpaces || *At == ' ';
  return Count;
}

/// The Rows, as the compiler unpacks them. It holds no pointer, so the loader
/// has nothing to do for it.
struct List {
  static constexpr size_t Count = countCharacters(/*OnlySpaces=*/true);

  constexpr List() {
    size_t Used = 0;
    size_t Index = 0;
    for (const Row &Each : Rows) {
      for (const char *At = Each.Symbols; *At; ++At, ++Used, ++Index) {
        Starts[Index] = Used;
        Functions[Index] = Each.Function;
        while (*At != ' ')
          Text[Used++] = *At++;
      }
    }
  }

  uint16_t Starts[Count] = {};
  AllocatorFunction Functions[Count] = {};
  char Text[countCharacters(/*OnlySpaces=*/false)] = {};
};

constexpr List All;

} // namespace

const char *allocatorSymbol(size_t Index) {
  return Index < List::Count ? All.Text + All.Starts[Index] : nullptr;
}

AllocatorFunction findAllocatorFunction(const char *Symbol) {
  for (size_t Index = 0; Index < List::Count; ++Index)
    for (const char *Listed = allocatorSymbol(Index), *At = Symbol;
         *Listed == *At; ++Listed, ++At)
      if (!*At)
        return All.Functions[Index];
  return {};
}

} // namespace ppprofiler::rt
