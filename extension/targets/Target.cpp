#include "targets/Target.h"

#include "analysis/Options.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace ppprofiler {

const Target *findTarget(const Module &M) {
  Triple Machine(M.getTargetTriple());
  if (!hasRuntime(Machine))
    return nullptr;
  if (Machine.getArch() == Triple::aarch64)
    return &aarch64Target();
  assert(Machine.getArch() == Triple::x86_64 && "a runtime with no probes");
  return Machine.isOSWindows() ? &windowsTarget() : &x86Target();
}

} // namespace ppprofiler
