// Stands in for Driver::BuildCompilation, and adds the runtime to the links
// that it plans. By then clang has read response files and chosen the target,
// sysroot and start files, so however those are spelled, they stay as stock
// clang's.

#include "LinkCommand.h"
#include "analysis/Options.h"

#include "clang/Driver/Compilation.h"
#include "clang/Driver/Driver.h"
#include "clang/Driver/Options.h"
#include "clang/Driver/Tool.h"
#include "clang/Driver/ToolChain.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/TargetParser/Host.h"

using namespace clang::driver;
using namespace llvm;

namespace ppprofiler {

Compilation *buildStockCompilation(
    Driver &D,
    ArrayRef<const char *> Arguments) asm("__real_" BUILD_COMPILATION);
Compilation *buildCompilation(Driver &D, ArrayRef<const char *> Arguments) asm(
    "__wrap_" BUILD_COMPILATION);

/// With -no-canonical-prefixes, the driver's own idea is the directory of the
/// link that it was called through.
static std::string executableDirectory(const Driver &D) {
  static char InThisExecutable;
  return sys::path::parent_path(sys::fs::getMainExecutable(
                                    D.getClangProgramPath(), &InThisExecutable))
      .str();
}

static bool usesDefaultConfig(const Compilation &C) {
  return !C.getArgs().hasArgNoClaim(options::OPT_no_default_config) &&
         sys::Process::GetEnv("CLANG_NO_DEFAULT_CONFIG").value_or("").empty();
}

static std::string runtimeDirectory(StringRef Bin, const Triple &Target) {
  SmallString<128> Path = sys::path::parent_path(Bin);
  sys::path::append(Path, "lib", "ppprofiler");
  if (runtimeFor(Target) != runtimeFor(Triple(sys::getProcessTriple())))
    sys::path::append(Path, runtimeFor(Target));
  return Path.str().str();
}

static void addRuntime(Compilation &C, Command &Link, StringRef Directory) {
  opt::ArgStringList Arguments = Link.getArguments();
  RuntimeObjects Objects = runtimeObjectsFor(Arguments);
  for (StringRef Name : Objects.Names) {
    // It may not have been built, or clang copied out of its toolchain.
    const char *Path = C.getArgs().MakeArgString(Directory + "/" + Name);
    if (!sys::fs::exists(Path))
      return;
    Arguments.insert(Arguments.begin() + Objects.Position++, Path);
  }
  Link.replaceArguments(std::move(Arguments));
}

Compilation *buildCompilation(Driver &D, ArrayRef<const char *> Arguments) {
  std::string Bin = executableDirectory(D);
  if (D.Dir != Bin && D.SystemConfigDir.empty())
    D.SystemConfigDir = Bin;

  Compilation *C = buildStockCompilation(D, Arguments);
  if (!C || !usesDefaultConfig(*C))
    return C;
  for (Command &Job : C->getJobs())
    if (Job.getCreator().isLinkJob() ||
        isa<LinkerWrapperJobAction>(Job.getSource()))
      if (const Triple &Target = Job.getCreator().getToolChain().getTriple();
          hasRuntime(Target))
        addRuntime(*C, Job, runtimeDirectory(Bin, Target));
  return C;
}

} // namespace ppprofiler
