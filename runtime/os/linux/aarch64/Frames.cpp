#include "os/Frames.h"

#include "os/LoadedCode.h"
#include "os/linux/Syscall.h"

#include <linux/prctl.h>
#include <signal.h>

namespace ppprofiler::rt::os {

bool readSignalFrame(uintptr_t ProgramCounter, uintptr_t StackPointer,
                     arch::Registers &Interrupted) {
  constexpr uint32_t MoveNumberToX8 = 0xd2800008 | SYS_rt_sigreturn << 5;
  constexpr uint32_t CallKernel = 0xd4000001;
  uint32_t Code[2];
  if (!readMemory(Code, ProgramCounter, sizeof(Code)) ||
      Code[0] != MoveNumberToX8 || Code[1] != CallKernel)
    return false;
  // The stack pointer follows x30 there, as in DWARF's order.
  uintptr_t Saved =
      StackPointer + sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext);
  return readMemory(Interrupted.Values, Saved + offsetof(mcontext_t, regs),
                    sizeof(Interrupted.Values)) &&
         readMemory(&Interrupted.ProgramCounter,
                    Saved + offsetof(mcontext_t, pc), sizeof(uintptr_t));
}

// The size of a frame that holds SVE vectors depends on VG, their length in
// words. The instruction that reads it is illegal on a processor without them.
bool readThreadRegister(uint64_t Number, uintptr_t &Value) {
  constexpr uint64_t VectorGranules = 46;
  Result Setting =
      Number == VectorGranules ? trySys(SYS_prctl, PR_SVE_GET_VL) : -EINVAL;
  Value = (Setting & PR_SVE_VL_LEN_MASK) / sizeof(uint64_t);
  return Setting >= 0;
}

} // namespace ppprofiler::rt::os
