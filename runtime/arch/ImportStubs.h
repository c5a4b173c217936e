// The machine code between a redirected import and its hook. Each folder beside
// this file has an ImportStubs.S with two rows of stubs, and the stub at an
// index of a row serves the Binding at that index.
//
// A stub of the first row jumps to Binding::Function, with the Binding as the
// fourth argument. One of the second calls Binding::Target between
// ppprofilerBeginCall and ppprofilerEndCall. Nothing is generated at run time.
//
// A keeper calls a stub, and keeps every general register but that of the
// result. A direct call needs one: gcc leaves values in the registers that it
// knows the callee not to use.

#ifndef PPPROFILER_ARCH_IMPORTSTUBS_H
#define PPPROFILER_ARCH_IMPORTSTUBS_H

#define PPPROFILER_STUB_SIZE 16
#define PPPROFILER_BINDING_SIZE 24
#define PPPROFILER_JUMPING_STUBS 224
#define PPPROFILER_BRACKETING_STUBS 304
#define PPPROFILER_KEEPERS 48

#ifndef __ASSEMBLER__

#include <stdint.h>

namespace ppprofiler::rt::arch {

struct Binding {
  /// For a function of up to three integers or pointers.
  using Handler = uintptr_t (*)(uintptr_t, uintptr_t, uintptr_t,
                                const Binding &);
  /// Null for a stub that brackets.
  Handler Function;
  /// The function that the caller meant.
  uintptr_t Target;
  /// For the hook's own use.
  uint8_t Tag;

  /// A hook that ends with this jumps, and so leaves no frame.
  __attribute__((always_inline)) uintptr_t passOn(uintptr_t A, uintptr_t B,
                                                  uintptr_t C) const {
    return reinterpret_cast<uintptr_t (*)(uintptr_t, uintptr_t, uintptr_t)>(
        Target)(A, B, C);
  }
};
static_assert(sizeof(Binding) == PPPROFILER_BINDING_SIZE);

/// In the frame of a stub that brackets.
struct OpenCall {
  /// The first six are the call's, which are all integers or pointers.
  uintptr_t Registers[7];
  /// Once the call has returned.
  uintptr_t Result;
  const Binding *Called;
  /// For ppprofilerBeginCall to tell ppprofilerEndCall.
  uintptr_t Notes[3];

  /// It may still have its signature.
  uintptr_t returnAddress() const {
#if defined(__x86_64__)
    return *reinterpret_cast<const uintptr_t *>(this + 1);
#elif defined(__aarch64__)
    return reinterpret_cast<const uintptr_t *>(this)[-1];
#endif
  }
};

struct KeptCall {
  uintptr_t Stub;
  /// If not, the register of the result is kept too.
  uintptr_t HasResult;
};

enum class Passing : int {
  /// Jump to the target, with the stack and the arguments as they were.
  Jump = 0,
  SixArguments = 1,
  SevenArguments = 2,
};

#ifdef __ELF__
#pragma GCC visibility push(hidden)
extern "C" {
extern const char PPProfilerStubs[][PPPROFILER_STUB_SIZE];
extern Binding
    PPProfilerBindings[PPPROFILER_JUMPING_STUBS + PPPROFILER_BRACKETING_STUBS];
extern const char PPProfilerKeepers[][PPPROFILER_STUB_SIZE];
extern KeptCall PPProfilerKeptCalls[PPPROFILER_KEEPERS];

// entry/ defines these two. They may use no vector register.
Passing ppprofilerBeginCall(OpenCall &Call);
void ppprofilerEndCall(const OpenCall &Call);
}
#pragma GCC visibility pop
#endif

/// Whether Code is where linkers make a slot lead until the loader binds it.
inline bool isLazyBinder(const uint8_t *Code) {
  uint32_t Word = 0;
  __builtin_memcpy(&Word, Code, sizeof(Word));
#if defined(__x86_64__)
  // After an endbr64, if any: push $index; or mold's push %r11.
  Code += Word == 0xfa1e0ff3 ? 4 : 0;
  return Code[0] == 0x68 || (Code[0] == 0x41 && Code[1] == 0x53);
#elif defined(__aarch64__)
  // After a bti c, if any: stp x16, x30, [sp, #-16]!
  if (Word == 0xd503245f)
    __builtin_memcpy(&Word, Code + 4, sizeof(Word));
  return Word == 0xa9bf7bf0;
#endif
}

} // namespace ppprofiler::rt::arch

#endif
#endif
