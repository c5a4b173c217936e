#include "Startup.h"

#include "Control.h"
#include "Locks.h"

#include <errno.h>
#include <linux/limits.h>
#include <pthread.h>
#include <sys/auxv.h>

namespace ppprofiler::rt {

static constexpr size_t LongestCommand = 8192;

static bool HasStarted;
/// The hooks of a program that has its own, for libraries that cannot see them.
static abi::Hook OwnEnterHook;
static abi::Hook OwnExitHook;

static unsigned long auxiliaryValue(unsigned long Type) {
  int Saved = errno;
  unsigned long Value = getauxval(Type);
  errno = Saved;
  return Value;
}

static void readSettings(char **Environment) {
  Settings &Chosen = TheProcess.Chosen;
  for (char **Each = Environment; Each && *Each; ++Each) {
    if (**Each != 'P')
      continue;
    if (const char *Expected = Chosen.read(*Each)) {
      Uninterrupted Guard;
      warn("ignoring ", *Each, ": expected ", Expected);
    }
  }
}

/// The program may change its arguments, environment and directory before it
/// makes its first instrumented call.
static void rememberInvocation(const abi::ProgramArguments &Arguments) {
  Arena &Memory = TheProcess.Memory;
  TheProcess.Chosen.FilePattern = Memory.copy(TheProcess.Chosen.FilePattern);
  Bytes Program = pointerAt<const char>(auxiliaryValue(AT_EXECFN));
  if (Arguments.Count > 0 && (Program.empty() || Program.startsWith("/proc/") ||
                              Program.startsWith("/dev/fd/")))
    Program = Arguments.Values[0];
  TheProcess.Name = Memory.copy(Program.lastPathComponent());

  char Directory[PATH_MAX];
  long Size = sys(SYS_getcwd, Directory, sizeof(Directory));
  if (Size > 0 && Directory[0] == '/')
    TheProcess.StartDirectory =
        Memory.copy({Directory, static_cast<size_t>(Size - 1)});

  size_t Length = 0;
  int Count = 0;
  for (; Count < Arguments.Count && Arguments.Values[Count]; ++Count) {
    size_t More = Bytes(Arguments.Values[Count]).Size + 1;
    if (Length + More > LongestCommand)
      break;
    Length += More;
  }
  char *Command = Memory.make<char>(Length + 1);
  TheProcess.Command = {Command, Command ? Length : 0};
  for (int I = 0; Command && I < Count; ++I) {
    Bytes Argument = Arguments.Values[I];
    copyBytes(Command, Argument.Data, Argument.Size);
    Command += Argument.Size + 1;
  }
}

static void start(const abi::ProgramArguments &Arguments) {
  // A privileged program must not write where its caller says.
  if (auxiliaryValue(AT_SECURE))
    return;
  rememberStandardError();
  readSettings(Arguments.Environment);
  if (TheProcess.Chosen.Recording == Mode::Off)
    return;
  TheProcess.Current = static_cast<Recording *>(mapPages(PageSize));
  static_assert(sizeof(Recording) <= PageSize);
  if (!TheProcess.Current || !wipeOnFork(TheProcess.Current, PageSize))
    return;
  if (mustWipeAfterFork())
    pthread_atfork(nullptr, nullptr, wipeAfterFork);
  TheProcess.FirstPid = static_cast<int>(sys(SYS_getpid));
  findClocks(auxiliaryValue(AT_SYSINFO_EHDR));
  rememberInvocation(Arguments);
  watchThreadEnds();
  TheProcess.RecordingMode = TheProcess.Chosen.Recording;
}

/// Returns whether the module's events go to hooks of the program's own.
static bool shareOwnHooks(abi::Module &Probes) {
  if (Probes.EnterHook && Probes.ExitHook) {
    if (!HasStarted) {
      OwnEnterHook = Probes.EnterHook;
      OwnExitHook = Probes.ExitHook;
    }
    return true;
  }
  Probes.EnterHook = OwnEnterHook;
  Probes.ExitHook = OwnExitHook;
  Probes.Gate = OwnEnterHook ? 1 : 0;
  return OwnEnterHook != nullptr;
}

static void connect(const abi::LoadedImage &Image,
                    const abi::ProgramArguments *Arguments) {
  bool HasOwnHooks = Arguments && shareOwnHooks(*Image.Probes);
  if (Arguments && !HasStarted && !HasOwnHooks)
    start(*Arguments);
  HasStarted = true;
  if (HasOwnHooks || TheProcess.RecordingMode == Mode::Off)
    return;
  Uninterrupted Guard;
  ProcessLock Lock;
  if (Arguments)
    attachModule(Image);
  else
    detachModule(Image);
}

/// Calls that come later still are counted, and make the file grow again.
static void finish() {
  if (TheProcess.RecordingMode == Mode::Off)
    return;
  Uninterrupted Guard;
  if (Guard)
    endRecording(format::Ending::Exit);
}

// Destructors of a lower number run later, and this one is below any that a
// program may use.
__attribute__((
    used, section(".fini_array.00000"))) static void (*const AtExit)() = finish;

} // namespace ppprofiler::rt

void ppprofilerConnect(const ppprofiler::abi::LoadedImage *Image,
                       const ppprofiler::abi::ProgramArguments *Arguments) {
  ppprofiler::rt::connect(*Image, Arguments);
}
