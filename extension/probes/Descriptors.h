// The data that probes refer to, laid out as in abi/ProbeAbi.h.

#ifndef PPPROFILER_EXTENSION_PROBES_DESCRIPTORS_H
#define PPPROFILER_EXTENSION_PROBES_DESCRIPTORS_H

#include "analysis/Hooks.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Module.h"

#include <map>

namespace ppprofiler {

class Descriptors {
public:
  struct Site {
    llvm::GlobalVariable *Global = nullptr;
    uint16_t Offset = 0;
  };

  explicit Descriptors(llvm::Module &M) : M(M) {}

  /// The abi::Module.
  llvm::GlobalVariable *module();

  /// The abi::Site for Steps. All rows are inlined ones, but for that of the
  /// first step that enters Own.
  Site site(llvm::ArrayRef<Hook> Steps, SourceFunction Own, uint32_t Flags);

private:
  llvm::GlobalVariable *row(SourceFunction Described, bool Inlined);
  llvm::GlobalVariable *text(llvm::StringRef Text);
  llvm::GlobalVariable *define(llvm::Type *Type, bool IsConstant,
                               const llvm::Twine &Name);
  uint16_t chooseOffset(llvm::ArrayRef<Hook> Steps);

  llvm::Module &M;
  llvm::DenseSet<unsigned> OffsetsTaken;
  llvm::StringMap<llvm::GlobalVariable *> Texts;
  std::map<std::pair<const llvm::MDNode *, bool>, llvm::GlobalVariable *> Rows;
  std::map<std::vector<uintptr_t>, Site> Sites;
};

} // namespace ppprofiler

#endif
