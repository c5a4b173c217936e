#include "analysis/Options.h"

#include "llvm/Support/CommandLine.h"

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

static const cl::opt<Level> &LevelOption = sharedOption<Level>(
    "ppprofiler-level", cl::desc("Which functions have a row in the profile"),
    cl::init(Level::Optimized),
    cl::values(clEnumValN(Level::Optimized, "optimized",
                          "All but trivial inlined functions"),
               clEnumValN(Level::Source, "source", "All, inlined or not"),
               clEnumValN(Level::Off, "off", "None")));

static const cl::opt<std::string> &IgnoreListOption = sharedOption<std::string>(
    "ppprofiler-ignorelist", cl::value_desc("file"),
    cl::desc("Special-case list of functions (fun:) and files (src:) to skip"));

Level level() { return LevelOption; }

StringRef ignoreListPath() { return IgnoreListOption; }

bool hasRuntime(const Triple &Target) {
  return Target.getArch() == Triple::x86_64 && Target.isOSLinux() &&
         !Target.isX32() && !Target.isAndroid();
}

bool instrumentsByDefault(const Triple &Target) {
  return level() != Level::Off &&
         (hasRuntime(Target) || LevelOption.getNumOccurrences() > 0);
}

} // namespace ppprofiler
