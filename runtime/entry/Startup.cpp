#include "Startup.h"

#include "HeapHooks.h"
#include "Instance.h"
#include "arch/ProbeEntries.h"
#include "arch/Processor.h"
#include "core/Control.h"
#include "core/Locks.h"
#include "core/Thread.h"
#include "core/Warning.h"
#include "os/CpuTimer.h"
#include "os/Memory.h"
#include "os/Process.h"
#include "recorders/csv/Csv.h"
#include "recorders/trace/Trace.h"
#include "recorders/tree/TreeRecorder.h"

namespace ppprofiler::rt {

Process TheProcess;

static constexpr size_t LongestCommand = 8192;

static bool HasStarted;
/// The hooks of a program that has its own, for libraries that cannot see them.
static abi::Hook OwnEnterHook;
static abi::Hook OwnExitHook;

static Recorder *recorderFor(Mode Chosen) {
  static TreeRecorder Tree;
  static TraceRecorder Trace;
  static CsvRecorder Csv;
  switch (Chosen) {
  case Mode::Profile:
    return &Tree;
  case Mode::Trace:
    return &Trace;
  case Mode::Csv:
    return &Csv;
  case Mode::Off:
    break;
  }
  return nullptr;
}

static void readSettings(Settings &Chosen, char **Environment) {
  for (char **Each = Environment; Each && *Each; ++Each) {

    if (const char *Expected = Chosen.read(*Each)) {
      Uninterrupted Guard;
      warn("ignoring ", *Each, ": expected ", Expected);
    }
  }
}

/// The program may change its arguments, environment and directory before it
/// makes its first instrumented call.
static void rememberInvocation(Process &P,
                               const abi::ProgramArguments &Arguments) {
  Arena &Memory = P.Memory;
  P.Chosen.FilePattern = Memory.copy(P.Chosen.FilePattern);
  P.Chosen.Directory = Memory.copy(P.Chosen.Directory);
  P.StartRoot = os::FileIdentity::ofRoot();
  Bytes Program = os::programPath();
  if (Program.empty() && Arguments.Count > 0)
    Program = Arguments.Values[0];
  P.Name = Memory.copy(Program.lastPathComponent());
  char Directory[os::LongestPath];
  P.StartDirectory = Memory.copy(os::currentDirectory(Directory));

  size_t Length = 0;
  int Count = 0;
  for (; Count < Arguments.Count && Arguments.Values[Count]; ++Count) {
    size_t More = Bytes(Arguments.Values[Count]).Size + 1;
    if (Length + More > LongestCommand)
      break;
    Length += More;
  }
  char *Command = Memory.make<char>(Length + 1);
  P.Command = {Command, Command ? Length : 0};
  for (int I = 0; Command && I < Count; ++I) {
    Bytes Argument = Arguments.Values[I];
    copyBytes(Command, Argument.Data, Argument.Size);
    Command += Argument.Size + 1;
  }
}

static void start(Process &P, const abi::ProgramArguments &Arguments) {
  // A privileged program must not write where its caller says.
  if (os::isPrivileged())
    return;
  rememberStandardError();
  readSettings(P.Chosen, Arguments.Environment);
  P.Mode = recorderFor(P.Chosen.Recording);
  if (!P.Mode)
    return;
  os::initialize();
  size_t Size = alignUp(sizeof(Recording), os::pageSize());
  P.Current = static_cast<Recording *>(os::mapPages(Size));
  if (!P.Current || !os::wipeOnFork(P.Current, Size))
    return;
  P.FirstPid = os::processId();
  rememberInvocation(P, Arguments);
  watchThreadEnds();
  os::setForkHandler([] { leaveParent(TheProcess); });
  os::CpuTimer::setGapHandler(
      [] { TheProcess.recording().noteMissedSamples(); });
  if (P.Chosen.FollowsHeap && P.Chosen.Recording != Mode::Profile) {
    Uninterrupted Guard;
    warn("ignoring PPPROFILER_HEAP=on: it needs PPPROFILER_MODE=profile");
  } else if (P.Chosen.FollowsHeap) {
    followHeap(P);
  }
  P.IsOn = true;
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

/// Even in mode off, as the scratch blocks are faster than an object's own. The
/// loader calls this for one module at a time.
static void serve(Process &P, abi2::Unit &Probes) {
  if (!reserveScratchBlocks(P.Scratch, Probes))
    return;
  Recorder::Handler Own = P.IsOn ? P.Mode->handler() : nullptr;
  Probes.Handler = Own ? Own : arch::ppprofilerHandlerEntry;
  // A callback's hint is whatever its register holds, which Valgrind may take
  // for a use of an undefined value. Behind a closed gate nothing looks at it.
  if (arch::isUnderValgrind() || Probes.Cells)
    return;
  __atomic_store_n(
      &Probes.Gate,
      static_cast<int64_t>(addressOf(&Local.Position) - arch::threadPointer()),
      __ATOMIC_RELEASE);
}

static void connect(Process &P, const abi::LoadedImage &Image,
                    const abi::ProgramArguments *Arguments, abi::Units Own) {
  bool HasOwnHooks = Arguments && shareOwnHooks(*Image.Probes);
  if (Arguments && !HasStarted && !HasOwnHooks)
    start(P, *Arguments);
  HasStarted = true;
  if (!HasOwnHooks && P.IsOn) {
    Uninterrupted Guard;
    ProcessLock Lock(P);
    if (Arguments)
      attachModule(P, Image);
    else
      detachModule(P, Image);
  }
  if (!Arguments)
    return;
  for (abi2::Unit &Each : Own) {
    Each.EnterHook = Image.Probes->EnterHook;
    Each.ExitHook = Image.Probes->ExitHook;
    if (!HasOwnHooks)
      serve(P, Each);
  }
  P.Cells.addRows(Own);
  followNewModules(P);
}

void finishRecording(format::Ending How) {
  if (!TheProcess.IsOn)
    return;
  Uninterrupted Guard;
  if (Guard)
    endRecording(TheProcess, How);
}

#ifdef __ELF__
static void finish() { finishRecording(format::Ending::Exit); }

// Destructors of a lower number run later, and this one is below any that a
// program may use.
__attribute__((
    used, section(".fini_array.00000"))) static void (*const AtExit)() = finish;
#endif

} // namespace ppprofiler::rt

void ppprofilerConnect(const ppprofiler::abi::LoadedImage *Image,
                       const ppprofiler::abi::ProgramArguments *Arguments) {
  ppprofiler::rt::connect(ppprofiler::rt::TheProcess, *Image, Arguments, {});
}

void ppprofilerConnect2(const ppprofiler::abi::LoadedImage *Image,
                        const ppprofiler::abi::ProgramArguments *Arguments,
                        const ppprofiler::abi::Units *Own) {
  ppprofiler::rt::connect(ppprofiler::rt::TheProcess, *Image, Arguments, *Own);
}
