// arch/DirectCalls.h for AArch64.

#ifndef PPPROFILER_ARCH_AARCH64_DIRECTCALLS_H
#define PPPROFILER_ARCH_AARCH64_DIRECTCALLS_H

namespace ppprofiler::rt::arch {

/// b or bl.
struct __attribute__((may_alias)) DirectCall {
  int32_t Instructions : 26;
  uint32_t Opcode : 5;
  uint32_t Links : 1;
};

inline constexpr uintptr_t DirectCallReach = uintptr_t{128} << 20;

inline uintptr_t nextInstruction(uintptr_t Address) {
  return Address + sizeof(DirectCall);
}

inline uintptr_t directTarget(uintptr_t Address) {
  constexpr uint32_t Branch = 5;
  const auto *Code = reinterpret_cast<const DirectCall *>(Address);
  return Code->Opcode == Branch ? Address + Code->Instructions * sizeof(*Code)
                                : 0;
}

inline void setDirectTarget(uintptr_t Address, uintptr_t Target) {
  reinterpret_cast<DirectCall *>(Address)->Instructions =
      static_cast<int32_t>((Target - Address) / sizeof(DirectCall));
  // Instructions are fetched through a cache that does not see stores.
  asm volatile("dc cvau, %0\n\tdsb ish\n\tic ivau, %0\n\tdsb ish\n\tisb"
               :
               : "r"(Address)
               : "memory");
}

} // namespace ppprofiler::rt::arch

#endif
