// arch/DirectCalls.h for x86-64.

#ifndef PPPROFILER_ARCH_X86_64_DIRECTCALLS_H
#define PPPROFILER_ARCH_X86_64_DIRECTCALLS_H

namespace ppprofiler::rt::arch {

struct __attribute__((packed, may_alias)) DirectCall {
  uint8_t Opcode;
  int32_t Distance;
};

inline constexpr uintptr_t DirectCallReach = uintptr_t{2} << 30;

uintptr_t nextInstruction(uintptr_t Address);

inline uintptr_t directTarget(uintptr_t Address) {
  constexpr uint8_t Call = 0xe8;
  constexpr uint8_t Jump = 0xe9;
  const auto &Code = *reinterpret_cast<const DirectCall *>(Address);
  return Code.Opcode == Call || Code.Opcode == Jump
             ? Address + sizeof(Code) + Code.Distance
             : 0;
}

inline void setDirectTarget(uintptr_t Address, uintptr_t Target) {
  reinterpret_cast<DirectCall *>(Address)->Distance =
      static_cast<int32_t>(Target - Address - sizeof(DirectCall));
}

} // namespace ppprofiler::rt::arch

#endif
