// Goes into every executable and DLL, and joins it to the process's one
// runtime: the executable's, or else that of the first DLL that records.
//
// The loader calls a module's TLS callbacks before its entry point, whichever
// that is, and with the loader's lock.

#include "entry/Instance.h"
#include "entry/Startup.h"
#include "layout/RuntimeSection.h"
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

static bool connect(const abi::LoadedImage *Image, const abi::Units *Own);

__attribute__((used,
               section(PPPROFILER_RUNTIME_SECTION))) static abi::RuntimeSection
    OwnRuntime = {connect, 0};

static abi::Module ThisModule = {0,       0,           nullptr,    nullptr,
                                 nullptr, __ppp_enter, __ppp_exit, 0};
static char ThisPath[os::LongestPath];
static abi::LoadedImage ThisImage = {&ThisModule, 0, nullptr, 0, ThisPath};
/// The runtime that this module has joined, if any.
static const abi::RuntimeSection *Joined;
static DWORD ExitSlot = FLS_OUT_OF_INDEXES;

static HMODULE thisHandle() { return reinterpret_cast<HMODULE>(&__ImageBase); }
static bool isProgram() { return thisHandle() == GetModuleHandleW(nullptr); }

static abi::Units ownUnits() {
  Bytes Section = os::PeImage{ThisImage.Bias}.section(PPPROFILER_COFF_UNITS);
  auto *First = pointerAt<abi2::Unit>(addressOf(Section.Data));
  abi2::Unit *End = First;
  while (addressOf(End + 1) <= addressOf(Section.end()) &&
         End->Magic == abi2::UnitMagic)
    ++End;
  return {First, End};
}

static const abi::RuntimeSection *runtimeOf(HMODULE Module) {
  os::PeImage Image = {addressOf(Module)};
  Bytes Section = Image.section(PPPROFILER_RUNTIME_SECTION);
  return Section.Size < sizeof(abi::RuntimeSection)
             ? nullptr
             : reinterpret_cast<const abi::RuntimeSection *>(Section.Data);
}

static const abi::RuntimeSection &findRuntime() {
  if (const auto *Programs = runtimeOf(GetModuleHandleW(nullptr)))
    return *Programs;
  static HMODULE Modules[4096];
  DWORD Size = 0;
  K32EnumProcessModules(GetCurrentProcess(), Modules, sizeof(Modules), &Size);
  for (size_t I = 0; I < min<size_t>(Size, sizeof(Modules)) / sizeof(HMODULE);
       ++I)
    if (const auto *Each = runtimeOf(Modules[I]); Each && Each->Serves)
      return *Each;
  return OwnRuntime;
}

static void attachThisModule() {
  static bool HasTried;
  if (HasTried)
    return;
  HasTried = true;
  ThisImage.Bias = addressOf(thisHandle());
  os::pathOfModule(thisHandle(), ThisPath);
  abi::Units Own = ownUnits();
  if (const abi::RuntimeSection &Found = findRuntime();
      Found.Connect(&ThisImage, &Own))
    Joined = &Found;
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

static bool connect(const abi::LoadedImage *Image, const abi::Units *Own) {
  // The DLLs that a program imports start before it does.
  if (isProgram())
    attachThisModule();
  static bool IsUsable;
  IsUsable = IsUsable || os::findNativeApi();
  if (!IsUsable)
    return false;
  // Its destructors are yet to run, and it stays where it is.
  if (!Own && os::isLastThread())
    return true;
  abi::Units None = {nullptr, nullptr};
  ppprofilerConnect2(Image, Own ? &os::readInvocation() : nullptr,
                     Own ? Own : &None);
  if (TheProcess.IsOn && !OwnRuntime.Serves)
    beginServing();
  return true;
}

static void detachThisModule() {
  if (Joined != &OwnRuntime) {
    Joined->Connect(&ThisImage, nullptr);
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
