#include "LinkCommand.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ppprofiler {

static constexpr StringLiteral InitObject = "ppprofiler_init.o";
static constexpr StringLiteral WholeObject = "ppprofiler_rt.o";

static bool isProgramStartFile(StringRef Argument) {
  return is_contained({"crt1.o", "Scrt1.o", "rcrt1.o", "gcrt1.o"},
                      sys::path::filename(Argument));
}

static bool asksForLibrary(StringRef Argument) {
  return is_contained({"-shared", "--shared", "-Bshareable"}, Argument);
}

/// As an object, or through the start files of a stock clang's configuration.
static bool bringsRuntime(StringRef Argument) {
  return sys::path::filename(Argument) == InitObject ||
         Argument.ends_with("/ppprofiler/start/crti.o");
}

/// Go links this program only to learn what the C code imports. A function that
/// the runtime defines would be missing from that list, and fail Go's own link.
static bool isTrialOfGo(StringRef Argument) {
  return sys::path::filename(Argument) == "_cgo_.o";
}

/// The target does not tell: musl's wrappers only give clang other directories.
/// So look at the first libc on the search path, for an archive beside it that
/// only glibc has.
static bool findsOtherLibc(ArrayRef<const char *> Arguments) {
  for (size_t I = 0; I < Arguments.size(); ++I) {
    StringRef Directory = Arguments[I];
    if (!Directory.consume_front("-L"))
      continue;
    if (Directory.empty() && I + 1 < Arguments.size())
      Directory = Arguments[++I];
    auto Has = [&](StringRef Name) {
      return sys::fs::exists(Directory + "/" + Name);
    };
    if (Has("libc.so") || Has("libc.a"))
      return !Has("libc_nonshared.a") && !Has("libBrokenLocale.a");
  }
  return false;
}

static bool isMinGwStartFile(StringRef Argument) {
  return is_contained({"crt2.o", "crt2u.o", "dllcrt2.o"},
                      sys::path::filename(Argument));
}

/// Executables and DLLs get the same object. It imports from kernel32, which a
/// link for the Windows Store or with -nodefaultlibs may lack.
static RuntimeObjects runtimeObjectsForMinGw(ArrayRef<const char *> Arguments) {
  auto Has = [&](StringRef Ending) {
    return any_of(Arguments, [&](StringRef Argument) {
      return Argument.ends_with(Ending);
    });
  };
  if (!Has("-lkernel32") || Has(WholeObject))
    return {};
  const auto *Start = find_if(Arguments, isMinGwStartFile);
  return {{WholeObject}, static_cast<size_t>(Start - Arguments.begin()) + 1};
}

RuntimeObjects runtimeObjectsFor(ArrayRef<const char *> Arguments) {
  if (any_of(Arguments, isMinGwStartFile))
    return runtimeObjectsForMinGw(Arguments);
  const auto *Prologue = find_if(Arguments, [](StringRef Argument) {
    return sys::path::filename(Argument) == "crti.o";
  });
  if (Prologue == Arguments.end() || any_of(Arguments, bringsRuntime) ||
      any_of(Arguments, isTrialOfGo) || findsOtherLibc(Arguments))
    return {};
  bool IsProgram = any_of(Arguments, isProgramStartFile) &&
                   none_of(Arguments, asksForLibrary);
  return {{IsProgram ? WholeObject : "ppprofiler_stub.o", InitObject},
          static_cast<size_t>(Prologue - Arguments.begin()) + 1};
}

} // namespace ppprofiler
