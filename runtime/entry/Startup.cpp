#include "Startup.h"

#include "CallHooks.h"
#include "HeapHooks.h"
#include "Instance.h"
#include "LoaderHooks.h"
#include "OutsideRequests.h"
#include "SignalHooks.h"
#include "arch/ProbeEntries.h"
#include "arch/Processor.h"
#include "core/Control.h"
#include "core/Locks.h"
#include "core/Thread.h"
#include "core/Units.h"
#include "core/Warning.h"
#include "os/LoadedCode.h"
#include "os/Memory.h"
#include "os/Process.h"
#include "os/SampleSource.h"
#include "recorders/csv/Csv.h"
#include "recorders/profile/ProfileRecorder.h"
#include "recorders/trace/Trace.h"

namespace ppprofiler::rt {

Process TheProcess;

static constexpr size_t LongestCommand = 8192;

static bool HasStarted;
/// The hooks of a program that has its own, for libraries that cannot see them.
static abi::Hook OwnEnterHook;
static abi::Hook OwnExitHook;

static Recorder *recorderFor(Mode Chosen) {
  static ProfileRecorder Profile;
  static TraceRecorder Trace;
  static CsvRecorder Csv;
  switch (Chosen) {
  case Mode::Profile:
    return &Profile;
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
  P.Chosen.Test = Memory.copy(P.Chosen.Test);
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
  os::initialize(/*MayStartChild=*/P.Chosen.Sampling.IsOn);
  size_t Size = alignUp(sizeof(Recording), os::pageSize());
  P.Current = static_cast<Recording *>(os::mapPages(Size));
  if (!P.Current || !os::wipeOnFork(P.Current, Size))
    return;
  os::prepareToFindCode();
  P.FirstPid = os::processId();
  P.ServeOutsideRequest = serveOutsideRequestInSample;
  rememberInvocation(P, Arguments);
  watchThreadEnds();
  os::setForkHandler([] { leaveParent(TheProcess); });
  os::SampleSource::setGapHandler(
      [] { TheProcess.recording().noteMissedSamples(); });
  if (P.Chosen.FollowsHeap && P.Chosen.Recording != Mode::Profile) {
    Uninterrupted Guard;
    warn("ignoring PPPROFILER_HEAP=on: it needs PPPROFILER_MODE=profile");
  } else if (P.Chosen.FollowsHeap) {
    followHeap(P);
  }
  bool HooksSignals = P.Chosen.Recording != Mode::Csv && hookSignalCalls();
  bool HooksCalls = P.Chosen.Recording == Mode::Profile && hookCalls();
  if (HooksSignals || HooksCalls || (P.FirstFlags & format::ProcessHasHeap))
    hookLoader();
  P.IsOn = true;
}

/// Even in mode off, as the scratch blocks are faster than an object's own. The
/// loader calls this for one module at a time.
static void serve(Process &P, abi::Unit &Probes) {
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

/// A profile is begun even if nothing else is recorded, so that the user learns
/// why it is empty.
static void reportOtherVersion(Process &P, const abi::LoadedImage &Image) {
  if (!P.IsOn)
    return;
  Uninterrupted Guard;
  ProcessLock Lock(P);
  markOtherVersion(P, Image);
  if (ensureRecording(P))
    recordOtherVersions(P);
}

static void detach(Process &P, const abi::LoadedImage &Image) {
  if (!P.IsOn)
    return;
  Uninterrupted Guard;
  ProcessLock Lock(P);
  detachModule(P, Image);
}

static void attach(Process &P, const abi::LoadedImage &Image,
                   const abi::ProgramArguments &Arguments) {
  bool HasOwnHooks = Image.EnterHook && Image.ExitHook;
  if (!HasStarted && HasOwnHooks) {
    OwnEnterHook = Image.EnterHook;
    OwnExitHook = Image.ExitHook;
  } else if (!HasStarted) {
    start(P, Arguments);
  }
  HasStarted = true;
  if (HasOwnHooks)
    return giveHooks(Image, Image.EnterHook, Image.ExitHook);
  if (OwnEnterHook)
    return giveHooks(Image, OwnEnterHook, OwnExitHook);

  bool HasOtherVersion =
      forEachUnit(Image, [&](abi::Unit &Each) { serve(P, Each); });
  CellRange Unkept = {};
  if (P.IsOn) {
    Uninterrupted Guard;
    ProcessLock Lock(P);
    Module *Added = attachModule(P, Image);
    if (Added)
      P.Mode->noteLoad(P, *Added);
    P.Cells.addRows(P, Image, Added ? Added->Cells : Unkept);
  } else {
    P.Cells.addRows(P, Image, Unkept);
  }
  if (HasOtherVersion)
    reportOtherVersion(P, Image);
  followNewModules(P);
  checkCallsAreHooked(Image);
}

void finishRecording(format::Ending How) {
  if (!TheProcess.IsOn)
    return;
  Uninterrupted Guard;
  if (!Guard)
    return;
  excuseLibraryBuffers(TheProcess);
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
  using namespace ppprofiler::rt;
  if (!Arguments)
    detach(TheProcess, *Image);
  else if (Image->Version != PPPROFILER_ABI_VERSION)
    reportOtherVersion(TheProcess, *Image);
  else
    attach(TheProcess, *Image, *Arguments);
}
