// Runs the passes on IR in memory, and describes the result in words. A test
// that needs no more than that is spared LLVM's headers, which are slow to
// compile.

#ifndef PPPROFILER_UNITTESTS_EXTENSION_PASSFIXTURE_H
#define PPPROFILER_UNITTESTS_EXTENSION_PASSFIXTURE_H

#include <memory>
#include <string>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace ppprofiler::test {

/// Gives -ppprofiler-level a value for as long as it lives.
class NamedLevel {
public:
  explicit NamedLevel(const std::string &Level);
  ~NamedLevel();
};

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

  /// The same for probes, which must leave each scope that they enter, in
  /// order. Exceptions that pass the function by are a fault only
  /// WithUnwinding.
  std::string probeImbalance(const std::string &Function,
                             bool WithUnwinding = true) const;

  /// The calls that lie in a funclet and lack its bundle. The code generator
  /// would drop them, and the verifier does not object.
  std::string callsWithoutFunclet(const std::string &Function) const;

  std::string text() const;
  llvm::Module &module() { return *M; }

private:
  std::unique_ptr<llvm::LLVMContext> Context;
  std::unique_ptr<llvm::Module> M;
};

} // namespace ppprofiler::test

#endif
