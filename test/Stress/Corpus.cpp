// Runs the passes and the verifier over every .ll file below some directories.
// A file that LLVM can handle without the passes must be valid with them.
//
// Each attempt runs in a forked child, since LLVM's own tests include input that
// crashes it.

#include "Plugin.h"

#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

static cl::list<std::string> Roots(cl::Positional, cl::OneOrMore,
                                   cl::desc("<file or directory>..."));
static cl::opt<std::string>
    OptLevel("opt-level", cl::init("O0"),
             cl::desc("The default pipeline that places the probes"));
static cl::opt<std::string>
    WantedTriple("triple", cl::init(sys::getProcessTriple()),
                 cl::desc("The target of the files that name none"));
static cl::opt<bool> Codegen("codegen", cl::desc("Also generate machine code"));
static cl::opt<bool> Verbose("verbose",
                             cl::desc("Show what LLVM complains of"));
static cl::opt<unsigned> Stride("stride", cl::init(1),
                                cl::desc("Take only every n-th file"));

namespace {

struct Attempt {
  std::string Pipeline;
  /// The same work without the extension, to see whose fault a failure is.
  std::string StockPipeline;
};

/// A child writes this in shared memory.
struct Outcome {
  bool WasValid;
  unsigned HookedFunctions;
};

} // namespace

/// All targets that have probes are alike in these things.
static bool suitsAnyTarget(const Module &M) {
  const DataLayout &Layout = M.getDataLayout();
  return none_of(M,
                 [](const Function &F) {
                   return F.hasFnAttribute("target-cpu");
                 }) &&
         Layout.isLittleEndian() && Layout.getPointerSize() == 8 &&
         Layout.getProgramAddressSpace() == 0 &&
         Layout.getAllocaAddrSpace() == 0 &&
         Layout.getDefaultGlobalsAddressSpace() == 0;
}

static std::unique_ptr<TargetMachine> createMachine(Module &M) {
  std::string Problem;
  const Target *Found =
      TargetRegistry::lookupTarget(M.getTargetTriple(), Problem);
  if (!Found)
    return nullptr;
  return std::unique_ptr<TargetMachine>(Found->createTargetMachine(
      M.getTargetTriple(), "", "", TargetOptions(), Reloc::PIC_));
}

static bool runPipeline(Module &M, TargetMachine *Machine, StringRef Pipeline,
                        bool WithExtension) {
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  PassBuilder Builder(Machine);
  if (WithExtension)
    getPPProfilerPluginInfo().RegisterPassBuilderCallbacks(Builder);
  Builder.registerLoopAnalyses(Loops);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerCGSCCAnalyses(Components);
  Builder.registerModuleAnalyses(Modules);
  Builder.crossRegisterProxies(Loops, Functions, Components, Modules);
  ModulePassManager Passes;
  ExitOnError("ppprofiler-corpus: ")(
      Builder.parsePassPipeline(Passes, Pipeline));
  Passes.run(M, Modules);
  return !verifyModule(M, &errs());
}

static bool generateCode(Module &M, TargetMachine &Machine) {
  raw_null_ostream Nowhere;
  legacy::PassManager Passes;
  if (Machine.addPassesToEmitFile(Passes, Nowhere, nullptr,
                                  CodeGenFileType::ObjectFile))
    return false;
  Passes.run(M);
  return !M.getContext().getDiagHandlerPtr()->HasErrors;
}

static bool process(StringRef Path, StringRef Pipeline, bool WithExtension,
                    Outcome &Result) {
  LLVMContext Context;
  SMDiagnostic Problem;
  const std::unique_ptr<Module> M = parseIRFile(Path, Problem, Context);
  if (!M || verifyModule(*M))
    return false;
  Result.WasValid = true;
  if (M->getTargetTriple().empty() && suitsAnyTarget(*M))
    M->setTargetTriple(WantedTriple);
  const std::unique_ptr<TargetMachine> Machine = createMachine(*M);
  if (Machine && (Codegen || M->getDataLayoutStr().empty()))
    M->setDataLayout(Machine->createDataLayout());
  if (!runPipeline(*M, Machine.get(), Pipeline, WithExtension))
    return false;
  if (const Function *Enter = M->getFunction("__ppp_enter"))
    Result.HookedFunctions = Enter->getNumUses();
  return !Codegen || !Machine || generateCode(*M, *Machine);
}

static bool succeedsInChild(StringRef Path, StringRef Pipeline,
                            bool WithExtension, Outcome &Result) {
  Result = {};
  const pid_t Child = fork();
  if (Child == 0) {
    const rlimit Seconds{60, 60};
    setrlimit(RLIMIT_CPU, &Seconds);
    const bool Ready = Verbose || freopen("/dev/null", "w", stderr) != nullptr;
    _exit(Ready && process(Path, Pipeline, WithExtension, Result) ? 0 : 1);
  }
  int Status = 1;
  return Child > 0 && waitpid(Child, &Status, 0) == Child && Status == 0;
}

static std::vector<std::string> findFiles() {
  std::vector<std::string> Files;
  for (const std::string &Root : Roots) {
    if (sys::fs::is_regular_file(Root)) {
      Files.push_back(Root);
      continue;
    }
    std::error_code Problem;
    for (sys::fs::recursive_directory_iterator Entry(Root, Problem), End;
         !Problem && Entry != End; Entry.increment(Problem))
      if (StringRef(Entry->path()).ends_with(".ll"))
        Files.push_back(Entry->path());
    if (Problem)
      ExitOnError("ppprofiler-corpus: ", 2)(createFileError(Root, Problem));
  }
  sort(Files);
  return Files;
}

int main(int Argc, char **Argv) {
  std::vector<const char *> Arguments(Argv, Argv + Argc);
  // A named level instruments every target. A later one overrides this.
  Arguments.insert(Arguments.begin() + 1, "-ppprofiler-level=optimized");
  cl::ParseCommandLineOptions(static_cast<int>(Arguments.size()),
                              Arguments.data());
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  InitializeAllAsmParsers();

  void *Shared = mmap(nullptr, sizeof(Outcome), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (Shared == MAP_FAILED)
    return 2;
  Outcome &Result = *static_cast<Outcome *>(Shared);
  const std::string Default = "default<" + OptLevel + ">";
  const Attempt Attempts[] = {
      {"ppprofiler", "verify"},
      {"ppprofiler,function(ppprofiler-simplify),verify,ppprofiler-lower",
       "verify"},
      {Default, Default}};

  size_t Seen = 0, Valid = 0, Functions = 0, StockFailures = 0, Failures = 0;
  const std::vector<std::string> Files = findFiles();
  for (size_t I = 0; I < Files.size(); I += std::max(1U, Stride.getValue())) {
    ++Seen;
    for (const Attempt &Try : Attempts) {
      const bool Passed = succeedsInChild(Files[I], Try.Pipeline, true, Result);
      if (!Result.WasValid)
        break;
      if (&Try == Attempts) {
        ++Valid;
        Functions += Result.HookedFunctions;
      }
      if (Passed)
        continue;
      if (succeedsInChild(Files[I], Try.StockPipeline, false, Result)) {
        ++Failures;
        outs() << "FAIL: -passes='" << Try.Pipeline << "' " << Files[I] << '\n';
        outs().flush();
      } else {
        ++StockFailures;
      }
      break;
    }
  }
  outs() << Seen << " files, of which " << Valid << " verify\n"
         << Functions << " functions instrumented\n"
         << StockFailures << " files fail without the extension too\n"
         << Failures << " files fail with it alone\n";
  return Failures == 0 && Functions > 0 ? 0 : 1;
}
