#include "Catalog.h"

#include "Thread.h"
#include "arch/ProbeEntries.h"
#include "arch/Processor.h"

namespace ppprofiler::rt {

/// A library that is loaded again gets its old Module back.
struct Module {
  Module *Next;
  /// Null once the module's destructors have run.
  abi::Module *Probes;
  uintptr_t Start;
  uintptr_t End;
  uintptr_t Bias;
  uint32_t Load;
  uintptr_t FrameIndex;
  Bytes Path;
  Bytes BuildId;
  uint32_t Generation;
  format::Id Id;
};

bool addTo(PairMap &Map, PairKey &Entry, Process &P) {
  return Map.insert(Entry,
                    [&](size_t Size) { return P.Memory.allocate(Size); });
}

static void updateGate(Process &P, abi::Module &Probes) {
  constexpr int64_t AlwaysCallOut = 1;
  __atomic_store_n(&Probes.Gate, P.isCounting() ? AlwaysCallOut : 0,
                   __ATOMIC_RELEASE);
}

void updateGates(Process &P) {
  for (Module *Each = P.Known.Modules; Each; Each = Each->Next)
    if (Each->Probes)
      updateGate(P, *Each->Probes);
}

static Module *findOrAddModule(Process &P, Bytes Path, Bytes BuildId) {
  for (Module *Each = P.Known.Modules; Each; Each = Each->Next)
    if (!Each->Probes && Each->Path == Path && Each->BuildId == BuildId)
      return Each;
  auto *Added = P.Memory.make<Module>();
  if (Added) {
    Added->Path = P.Memory.copy(Path);
    Added->BuildId = P.Memory.copy(BuildId);
    Added->Next = P.Known.Modules;
    __atomic_store_n(&P.Known.Modules, Added, __ATOMIC_RELEASE);
  }
  return Added;
}

void attachModule(Process &P, const abi::LoadedImage &Image) {
  os::ImageLayout Layout = os::layoutOf(Image);
  Module *Added = findOrAddModule(P, Image.Path, Layout.BuildId);
  if (!Added)
    return;
  Added->Start = Layout.Start;
  Added->End = Layout.End;
  Added->Bias = Image.Bias;
  Added->Load = ++P.Known.Loads;
  Added->FrameIndex = Layout.FrameIndex;

  abi::Module &Probes = *Image.Probes;
  Probes.CurrentOffset = static_cast<int64_t>(addressOf(&Local.RestoredToken) -
                                              arch::threadPointer());
  if constexpr (arch::HasProbeAbi1) {
    Probes.Enter = arch::ppprofilerEnterEntry;
    Probes.Exit = arch::ppprofilerExitEntry;
    Probes.Notify = arch::ppprofilerNotifyEntry;
  }
  // Last, as locate takes no lock.
  __atomic_store_n(&Added->Probes, &Probes, __ATOMIC_RELEASE);
  updateGate(P, Probes);
}

// Its addresses stay known, for code that runs after the destructors.
void detachModule(Process &P, const abi::LoadedImage &Image) {
  for (Module *Each = P.Known.Modules; Each; Each = Each->Next)
    if (Each->Probes == Image.Probes)
      Each->Probes = nullptr;
}

Module *moduleAround(const Process &P, uintptr_t Address) {
  Module *Found = nullptr;
  for (Module *Each = P.Known.Modules; Each; Each = Each->Next)
    if (Address >= Each->Start && Address < Each->End &&
        (!Found || Each->Probes))
      Found = Each;
  return Found;
}

Whereabouts locate(const Process &P, uintptr_t Address) {
  Module *Found = moduleAround(P, Address);
  if (!Found || !__atomic_load_n(&Found->Probes, __ATOMIC_ACQUIRE))
    return {};
  return {true, os::findCodeRange(Found->FrameIndex, Address).Start, Found,
          Found->Bias, Found->Load};
}

format::Id recordModule(Process &P, Module *Home) {
  if (!Home)
    return 0;
  if (Home->Generation != P.recording().Generation) {
    RecordBuilder<format::ModuleRecord> Record(
        P.recording().File, Home->Path.Size + Home->BuildId.Size);
    if (!Record)
      return 0;
    Record->Self = Home->Id = P.recording().newId();
    Record->Path = Record.append(Home->Path);
    Record->BuildId = Record.append(Home->BuildId);
    Record.publish(format::Tag::Module);
    Home->Generation = P.recording().Generation;
  }
  return Home->Id;
}

bool recordFunction(Process &P, Function &F) {
  if (F.Generation == P.recording().Generation)
    return true;
  format::Id Home = recordModule(P, F.Home);
  RecordBuilder<format::FunctionRecord> Record(P.recording().File,
                                               F.Symbol.Size + F.File.Size);
  if (!Record)
    return false;
  Record->Self = F.Id = P.recording().newId();
  Record->Module = Home;
  Record->Unit = F.Unit;
  Record->Line = F.Line;
  Record->Flags = F.Flags;
  Record->Symbol = Record.append(F.Symbol);
  Record->File = Record.append(F.File);
  Record.publish(format::Tag::Function);
  F.Durations = nullptr;
  __atomic_store_n(&F.Generation, P.recording().Generation, __ATOMIC_RELEASE);
  return true;
}

Function *internFunction(Process &P, const FunctionName &Name, Module *Home) {
  PairKey Key = {Name.Symbol.hash() + Name.Unit,
                 Name.File.lastPathComponent().hash() + addressOf(Home) +
                     Name.IsInlined};
  if (auto *Known = P.Known.Functions.find<Function>(Key.First, Key.Second))
    return Known;
  auto *Added = P.Memory.make<Function>();
  if (!Added)
    return nullptr;
  static_cast<PairKey &>(*Added) = Key;
  Added->Symbol = P.Memory.copy(Name.Symbol);
  Added->File = P.Memory.copy(Name.File);
  Added->Home = Home;
  Added->Unit = Name.Unit;
  Added->Line = Name.Line;
  Added->Flags = Name.IsInlined ? uint32_t{format::FunctionInlined} : 0;
  return addTo(P.Known.Functions, *Added, P) ? Added : nullptr;
}

Function *knownRegion(const Process &P, Bytes Name) {
  return P.Known.Regions.find<Function>(Name.hash(), Name.Size);
}

Function *internRegion(Process &P, Bytes Name) {
  if (Function *Known = knownRegion(P, Name))
    return Known;
  auto *Added = P.Memory.make<Function>();
  if (!Added)
    return nullptr;
  static_cast<PairKey &>(*Added) = {Name.hash(), Name.Size};
  Added->Symbol = P.Memory.copy(Name);
  Added->Flags = format::FunctionRegion;
  return addTo(P.Known.Regions, *Added, P) ? Added : nullptr;
}

} // namespace ppprofiler::rt
