// The out-of-line halves of the x86-64 probes. Every object carries them, and
// the linker keeps one copy, so an object never needs the runtime to link.

#ifndef PPPROFILER_EXTENSION_PROBES_X86STUBS_H
#define PPPROFILER_EXTENSION_PROBES_X86STUBS_H

#include "Descriptors.h"

namespace ppprofiler {

enum class Stub {
  /// A whole probe, exit or notice, with the registers of abi::Module's
  /// entries.
  Enter,
  Exit,
  Notify,
  /// Enter, made faster by the site's offset in eax.
  EnterCompact,
  /// Enter and Exit from code that may use the red zone: reached by a jump,
  /// with the
  /// return address in r11.
  EnterFromInline,
  ExitFromInline,
  /// Passes eax steps, from r10 on, to the program's own hooks.
  CallHooks,
  /// The personality of functions that had none.
  Personality,
};

llvm::Function *getStub(llvm::Module &M, Descriptors &Data, Stub Which);

/// Lets Code stand in a file of Intel syntax, which -masm=intel asks for.
std::string inAttSyntax(const llvm::Twine &Code);

} // namespace ppprofiler

#endif
