#include "analysis/Options.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Process.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace ppprofiler {

/// A tool that contains the extension may load it again as a plugin, and LLVM
/// aborts on a second option of one name. The second copy shares the first's.
template <typename Value, typename... Modifiers>
static cl::opt<Value> &sharedOption(StringRef Name, const Modifiers &...Mods) {
  if (cl::Option *Existing = cl::getRegisteredOptions().lookup(Name))
    return *static_cast<cl::opt<Value> *>(Existing);
  return *new cl::opt<Value>(Name, Mods...);
}

static const cl::ValuesClass Levels = cl::values(
    clEnumValN(Level::Optimized, "optimized",
               "All but trivial inlined functions"),
    clEnumValN(Level::Source, "source", "All, inlined or not"),
    clEnumValN(Level::Light, "light", "As optimized, with paths from samples"),
    clEnumValN(Level::Off, "off", "None"));

static const cl::opt<Level> &LevelOption = sharedOption<Level>(
    "ppprofiler-level", cl::desc("Which functions have a row in the profile"),
    Levels);

/// Unlike a level that is named, it leaves targets without a runtime alone.
static const cl::opt<Level> &DefaultLevelOption = sharedOption<Level>(
    "ppprofiler-default-level", cl::desc("The level, unless one is named"),
    cl::init(Level::Optimized), Levels);

static const cl::opt<std::string> &IgnoreListOption = sharedOption<std::string>(
    "ppprofiler-ignorelist", cl::value_desc("file"),
    cl::desc("Special-case list of functions (fun:) and files (src:) to skip"));

Level level() {
  return LevelOption.getNumOccurrences() > 0 ? LevelOption : DefaultLevelOption;
}

StringRef ignoreListPath() { return IgnoreListOption; }

StringRef runtimeFor(const Triple &Target) {
  // Red Hat's and SUSE's triples name no C library. LLVM does not know uClibc.
  bool UsesGlibc = Target.getEnvironment() == Triple::GNU ||
                   (!Target.hasEnvironment() &&
                    !Target.getEnvironmentName().starts_with("uclibc"));
  if (Target.isOSLinux() && UsesGlibc) {
    if (Target.getArch() == Triple::x86_64)
      return "x86_64-linux-gnu";
    if (Target.getArch() == Triple::aarch64)
      return "aarch64-linux-gnu";
  }
  if (Target.isWindowsGNUEnvironment() && Target.isOSBinFormatCOFF() &&
      Target.getArch() == Triple::x86_64)
    return "x86_64-w64-mingw32";
  return "";
}

// Clang sets these flags.
bool isForLinkTimeOptimization(const Module &M) {
  return M.getModuleFlag("EnableSplitLTOUnit") || M.getModuleFlag("ThinLTO");
}

bool isForWindows(const Module &M) {
  return Triple(M.getTargetTriple()).isOSWindows();
}

static bool isRuntimeBuilt(const Triple &Target) {
#ifdef PPPROFILER_RUNTIMES
  StringRef Built = PPPROFILER_RUNTIMES;
#else
  // The passes were built alone, and the runtime comes from elsewhere.
  StringRef Built = runtimeFor(Triple(sys::getProcessTriple()));
#endif
  return hasRuntime(Target) &&
         is_contained(split(Built, ','), runtimeFor(Target));
}

/// Go tells each tool the name of the package that it is building.
static std::optional<std::string> goPackage() {
  return sys::Process::GetEnv("TOOLEXEC_IMPORTPATH");
}

bool mayBeLinkedByGo() { return goPackage().has_value(); }

/// Go's linker adds no runtime, and it is the usual one for these packages.
static bool isPartOfGo() {
  std::string Package = goPackage().value_or("");
  return is_contained({"crypto/internal/boring", "crypto/x509", "net",
                       "os/user", "runtime/asan", "runtime/cgo", "runtime/msan",
                       "runtime/race"},
                      StringRef(Package).split(' ').first);
}

bool instrumentsByDefault(const Triple &Target) {
  return level() != Level::Off && !isPartOfGo() &&
         (isRuntimeBuilt(Target) || LevelOption.getNumOccurrences() > 0);
}

} // namespace ppprofiler
