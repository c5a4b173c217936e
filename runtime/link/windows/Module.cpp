// Goes into every executable and DLL, and joins it to the process's one
// runtime: the executable's, or else that of the first DLL that records.
//
// The loader calls a module's TLS callbacks before its entry point, whichever
// that is, and with the loader's lock.

#include "RuntimeSection.h"
#include "entry/Instance.h"
#include "entry/Startup.h"
#include "os/windows/Invocation.h"
#include "os/windows/Names.h"
#include "os/windows/PeImage.h"
#include "os/windows/ThreadState.h"

#include <psapi.h>

extern "C" {
extern IMAGE_DOS_HEADER __ImageBase;
// Objects do not refer to these, as linkers differ over COFF's weak symbols.
__attribute__((weak)) void __ppp_enter(const char *Name);
__attribute__((weak)) void __ppp_exit(const char *Name);
}

namespace ppprofiler::rt {

static bool connect(const abi::LoadedImage *Image, uintptr_t Attaches);

__attribute__((used, section(PPPROFILER_RUNTIME_SECTION))) static RuntimeSection
    OwnRuntime = {connect, 0, PPPROFILER_ABI_VERSION};

static char ThisPath[os::LongestPath];
static abi::LoadedImage ThisImage = {
    PPPROFILER_ABI_VERSION, 0, nullptr, 0, ThisPath, __ppp_enter, __ppp_exit};
/// The runtime that this module has joined, if any.
static const RuntimeSection *Joined;
static DWORD ExitSlot = FLS_OUT_OF_INDEXES;

static HMODULE thisHandle() { return reinterpret_cast<HMODULE>(&__ImageBase); }
static bool isProgram() { return thisHandle() == GetModuleHandleW(nullptr); }

static Bytes runtimeSectionOf(HMODULE Module) {
  return os::PeImage{addressOf(Module)}.section(PPPROFILER_RUNTIME_SECTION);
}

static const RuntimeSection &runtimeIn(Bytes Section) {
  return *reinterpret_cast<const RuntimeSection *>(Section.Data);
}

/// The section of the module that serves the process, or is to.
static Bytes findRuntime() {
  if (Bytes Programs = runtimeSectionOf(GetModuleHandleW(nullptr));
      !Programs.empty())
    return Programs;
  static HMODULE Modules[4096];
  DWORD Size = 0;
  K32EnumProcessModules(GetCurrentProcess(), Modules, sizeof(Modules), &Size);
  for (size_t I = 0; I < min<size_t>(Size, sizeof(Modules)) / sizeof(HMODULE);
       ++I)
    if (Bytes Each = runtimeSectionOf(Modules[I]);
        Each.Size >= offsetof(RuntimeSection, Version) &&
        runtimeIn(Each).Serves)
      return Each;
  return runtimeSectionOf(thisHandle());
}

static void attachThisModule() {
  static bool HasTried;
  if (HasTried)
    return;
  HasTried = true;
  ThisImage.Bias = addressOf(thisHandle());
  os::pathOfModule(thisHandle(), ThisPath);
  Bytes Units = os::PeImage{ThisImage.Bias}.section(PPPROFILER_COFF_UNITS);
  ThisImage.UnitsStart = addressOf(Units.Data);
  ThisImage.UnitsEnd = addressOf(Units.end());
  // A runtime with no Version would not know to turn this module down.
  if (Bytes Found = findRuntime(); Found.Size >= sizeof(RuntimeSection) &&
                                   runtimeIn(Found).Version &&
                                   runtimeIn(Found).Connect(&ThisImage, 1))
    Joined = &runtimeIn(Found);
}

static void finishProcess() {
  // abort and _exit end here too.
  if (TheProcess.IsOn && TheProcess.isRecordingProcess()) {
    format::Ending Told = TheProcess.recording().Record->End;
    finishRecording(Told == format::Ending::Unknown ? format::Ending::Exit
                                                    : Told);
  }
}

/// Wine tells an executable of the process's end in no other way.
static void WINAPI onFiberEnd(void *) {
  if (os::isLastThread())
    finishProcess();
}

static void watchForExit() {
  if (ExitSlot != FLS_OUT_OF_INDEXES)
    FlsSetValue(ExitSlot, &ExitSlot);
}

static void beginServing() {
  // Other modules' probes and the sampler run this module's code from now on.
  HMODULE Pinned = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN |
                         GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                     reinterpret_cast<const wchar_t *>(thisHandle()), &Pinned);
  OwnRuntime.Serves = 1;
  ExitSlot = FlsAlloc(onFiberEnd);
  watchForExit();
}

static bool connect(const abi::LoadedImage *Image, uintptr_t Attaches) {
  // The DLLs that a program imports start before it does.
  if (isProgram())
    attachThisModule();
  static bool IsUsable;
  IsUsable = IsUsable || os::findNativeApi();
  if (!IsUsable)
    return false;
  // Its destructors are yet to run, and it stays where it is.
  if (!Attaches && os::isLastThread())
    return true;
  ppprofilerConnect(Image, Attaches ? &os::readInvocation() : nullptr);
  if (TheProcess.IsOn && !OwnRuntime.Serves)
    beginServing();
  return true;
}

static void detachThisModule() {
  if (Joined != &OwnRuntime) {
    Joined->Connect(&ThisImage, 0);
  } else if (os::isLastThread()) {
    finishProcess();
  } else if (OwnRuntime.Serves) {
    // A DLL whose DllMain has failed goes, pinned or not.
    OwnRuntime.Serves = 0;
    os::abandonSampler();
    FlsFree(ExitSlot);
    finishProcess();
  }
}

static void NTAPI beforeOtherCallbacks(void *, DWORD Reason, void *) {
  DWORD Error = GetLastError();
  if (Reason == DLL_PROCESS_ATTACH)
    attachThisModule();
  else if (Reason == DLL_THREAD_ATTACH)
    watchForExit();
  SetLastError(Error);
}

static void NTAPI afterOtherCallbacks(void *, DWORD Reason, void *) {
  DWORD Error = GetLastError();
  if (Reason == DLL_THREAD_DETACH && OwnRuntime.Serves)
    os::noteThreadEnd();
  else if (Reason == DLL_PROCESS_DETACH && Joined)
    detachThisModule();
  SetLastError(Error);
}

// The linker sorts these by name, between the C library's .CRT$XLA and
// .CRT$XLZ.
__attribute__((
    used,
    section(".CRT$XLAA"))) static const PIMAGE_TLS_CALLBACK FirstCallback =
    beforeOtherCallbacks;
__attribute__((
    used, section(".CRT$XLY"))) static const PIMAGE_TLS_CALLBACK LastCallback =
    afterOtherCallbacks;

} // namespace ppprofiler::rt
