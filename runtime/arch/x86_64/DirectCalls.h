// arch/DirectCalls.h for x86-64.

#ifndef PPPROFILER_ARCH_X86_64_DIRECTCALLS_H
#define PPPROFILER_ARCH_X86_64_DIRECTCALLS_H

namespace ppprofiler::rt::arch {

// Instructions cannot be told apart without decoding them all, but other bytes
// do not spell this very distance by chance.
inline void redirectCalls(uintptr_t Start, uintptr_t End, uintptr_t From,
                          uintptr_t To) {
  using Distance __attribute__((aligned(1), may_alias)) = int32_t;
  constexpr uint8_t Call = 0xe8;
  constexpr uint8_t Jump = 0xe9;
  for (uintptr_t Next = Start + 1 + sizeof(Distance); Next <= End; ++Next) {
    auto *Field = reinterpret_cast<Distance *>(Next - sizeof(Distance));
    uint8_t Operation = reinterpret_cast<const uint8_t *>(Field)[-1];
    if ((Operation == Call || Operation == Jump) && Next + *Field == From)
      *Field = static_cast<int32_t>(To - Next);
  }
}

} // namespace ppprofiler::rt::arch

#endif
