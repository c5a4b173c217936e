// Runs the passes on IR in memory, and describes the result in words. Only the
// fixture's own file needs LLVM's headers, which are slow to compile.

#ifndef PPPROFILER_UNITTESTS_EXTENSION_PASSFIXTURE_H
#define PPPROFILER_UNITTESTS_EXTENSION_PASSFIXTURE_H

#include <memory>
#include <string>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace ppprofiler::test {

class TestModule {
public:
  /// Assembly may call @work, which can throw, and @safe, which cannot. It may
  /// name the personalities @__gxx_personality_v0 and @__CxxFrameHandler3.
  explicit TestModule(const std::string &Assembly);
  ~TestModule();

  /// Runs a pipeline as opt does, with the plugin's callbacks registered.
  void run(const std::string &Pipeline);

  /// Does what a careless pass would: puts a call first in the block.
  void insertCallAtStart(const std::string &Function, const std::string &Block);

  /// What verifyModule says; empty for a valid module.
  std::string invalidity() const;

  /// A word for each instruction of a block: its opcode, or else the name of
  /// its callee. The function's own hooks are "enter" and "exit".
  std::string steps(const std::string &Function,
                    const std::string &Block) const;

  /// Empty if the function enters once, and exits once on every way out,
  /// unwinding included. Otherwise it says what is wrong.
  std::string imbalance(const std::string &Function) const;

  std::string text() const;

private:
  std::unique_ptr<llvm::LLVMContext> Context;
  std::unique_ptr<llvm::Module> M;
};

} // namespace ppprofiler::test

#endif
