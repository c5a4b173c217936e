#include "PassFixture.h"

#include "Plugin.h"
#include "ProbeWalk.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/EHPersonalities.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace ppprofiler::test {

static constexpr const char *Declarations = R"(
  declare void @work()
  declare void @safe() nounwind
  declare i32 @__gxx_personality_v0(...)
  declare i32 @__CxxFrameHandler3(...)
)";

[[noreturn]] static void reportInvalidInput(const Twine &Problem) {
  errs() << "the test itself is wrong: " << Problem << '\n';
  std::abort();
}

static cl::Option &levelOption() {
  return *cl::getRegisteredOptions().lookup("ppprofiler-level");
}

NamedLevel::NamedLevel(const std::string &Level) {
  if (levelOption().addOccurrence(0, "ppprofiler-level", Level))
    reportInvalidInput("there is no level " + Level);
}

NamedLevel::~NamedLevel() { levelOption().reset(); }

TestModule::TestModule(const std::string &Assembly)
    : Context(std::make_unique<LLVMContext>()) {
  SMDiagnostic Problem;
  M = parseAssemblyString(Assembly + Declarations, Problem, *Context);
  if (!M || !invalidity().empty())
    reportInvalidInput(M ? invalidity() : Problem.getMessage().str());
}

TestModule::~TestModule() = default;

void TestModule::run(const std::string &Pipeline) {
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  PassBuilder Builder;
  getPPProfilerPluginInfo().RegisterPassBuilderCallbacks(Builder);
  Builder.registerLoopAnalyses(Loops);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerCGSCCAnalyses(Components);
  Builder.registerModuleAnalyses(Modules);
  Builder.crossRegisterProxies(Loops, Functions, Components, Modules);
  ModulePassManager Passes;
  if (Error Problem = Builder.parsePassPipeline(Passes, Pipeline))
    reportInvalidInput(toString(std::move(Problem)));
  Passes.run(*M, Modules);
}

static BasicBlock &findBlock(const Module &M, StringRef FunctionName,
                             StringRef BlockName) {
  if (Function *F = M.getFunction(FunctionName))
    for (BasicBlock &Block : *F)
      if (Block.getName() == BlockName)
        return Block;
  reportInvalidInput("there is no block " + BlockName);
}

void TestModule::insertCallAtStart(const std::string &Function,
                                   const std::string &Block) {
  IRBuilder<>(&findBlock(*M, Function, Block).front())
      .CreateCall(M->getFunction("safe"));
}

std::string TestModule::invalidity() const {
  std::string Text;
  raw_string_ostream Stream(Text);
  verifyModule(*M, &Stream);
  return Text;
}

static std::string describe(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || !Call->getCalledFunction())
    return I.getOpcodeName();
  StringRef Callee = Call->getCalledFunction()->getName();
  StringRef Subject;
  if (Call->arg_size() == 1 &&
      getConstantStringInfo(Call->getArgOperand(0), Subject) &&
      Subject == I.getFunction()->getName())
    Callee.consume_front("__ppp_");
  return Callee.str();
}

std::string TestModule::steps(const std::string &Function,
                              const std::string &Block) const {
  return join(map_range(findBlock(*M, Function, Block), describe), " ");
}

std::string TestModule::imbalance(const std::string &Function) const {
  enum class State { Before, Inside, After };
  using Point = std::pair<const BasicBlock *, State>;
  SmallVector<Point> Reached{
      {&M->getFunction(Function)->getEntryBlock(), State::Before}};
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    auto [Block, Now] = Reached[Next];
    for (const Instruction &I : *Block) {
      const std::string Step = describe(I);
      const State Needed = Step == "enter"  ? State::Before
                           : Step == "exit" ? State::Inside
                           : mayLeave(I)    ? State::After
                                            : Now;
      if (Now != Needed)
        return "unbalanced at " + Step + " in " + Block->getName().str();
      if (Step == "enter" || Step == "exit")
        Now = Step == "enter" ? State::Inside : State::After;
    }
    for (const BasicBlock *Successor : successors(Block))
      if (!is_contained(Reached, Point{Successor, Now}))
        Reached.emplace_back(Successor, Now);
  }
  return "";
}

std::string TestModule::probeImbalance(const std::string &Function,
                                       bool WithUnwinding) const {
  return walkProbes(*M->getFunction(Function), WithUnwinding);
}

std::string TestModule::callsWithoutFunclet(const std::string &Function) const {
  SmallVector<std::string> Unbound;
  for (auto &[Block, Funclets] : colorEHFunclets(*M->getFunction(Function))) {
    if (Funclets.front()->isEntryBlock())
      continue;
    for (const Instruction &I : *Block)
      if (const auto *Call = dyn_cast<CallBase>(&I))
        if (!Call->getIntrinsicID() &&
            !Call->getOperandBundle(LLVMContext::OB_funclet))
          Unbound.push_back(describe(I));
  }
  return join(Unbound, " ");
}

std::string TestModule::text() const {
  std::string Text;
  raw_string_ostream(Text) << *M;
  return Text;
}

} // namespace ppprofiler::test
