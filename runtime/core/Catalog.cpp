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
  uintptr_t FrameIndex;
  Bytes Path;
  Bytes BuildId;
  uint32_t Generation;
  format::Id Id;
};

static bool insert(Process &P, PairMap &Map, PairKey &Entry) {
  return Map.insert(Entry,
                    [&](size_t Size) { return P.Memory.allocate(Size); });
}

static void updateGate(Process &P, abi::Module &Probes) {
  constexpr int64_t AlwaysCallOut = 1;
  int64_t Gate = 0;
  if (P.IsOn && !P.Clock.isStopped())
    Gate = P.Mode->countsInline() ? Probes.CurrentOffset : AlwaysCallOut;
  __atomic_store_n(&Probes.Gate, Gate, __ATOMIC_RELEASE);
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
  Added->FrameIndex = Layout.FrameIndex;
  if (P.Known.HasDetached)
    P.Mode->forgetCode(P, Added->Start, Added->End);

  abi::Module &Probes = *Image.Probes;
  Probes.CurrentOffset =
      static_cast<int64_t>(addressOf(&Local.Current) - arch::threadPointer());
  Probes.Enter = arch::ppprofilerEnterEntry;
  Probes.Exit = arch::ppprofilerExitEntry;
  Probes.Notify = arch::ppprofilerNotifyEntry;
  P.Mode->connect(Probes);
  Added->Probes = &Probes;
  updateGate(P, Probes);
}

// Its addresses stay known, for code that runs after the destructors.
void detachModule(Process &P, const abi::LoadedImage &Image) {
  P.Known.HasDetached = true;
  for (Module *Each = P.Known.Modules; Each; Each = Each->Next)
    if (Each->Probes == Image.Probes)
      Each->Probes = nullptr;
}

static Module *moduleAround(const Process &P, uintptr_t Address) {
  Module *Found = nullptr;
  for (Module *Each = P.Known.Modules; Each; Each = Each->Next)
    if (Address >= Each->Start && Address < Each->End &&
        (!Found || Each->Probes))
      Found = Each;
  return Found;
}

bool isInAttachedModule(const Process &P, uintptr_t Address) {
  const Module *Found = moduleAround(P, Address);
  return Found && Found->Probes;
}

static format::Id recordModule(Process &P, Module *Home) {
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
  F.Generation = P.recording().Generation;
  return true;
}

static Site *recordFunctionsOf(Process &P, Site *Probe) {
  if (!Probe)
    return nullptr;
  for (uint32_t I = 0; I < Probe->StepCount; ++I)
    if (Probe->Steps[I] && !recordFunction(P, *Probe->Steps[I]))
      return nullptr;
  __atomic_store_n(&Probe->Generation, P.recording().Generation,
                   __ATOMIC_RELEASE);
  if (Probe->StepCount == 1 && !(Probe->Flags & abi::SiteMayJump))
    Probe->PlainGeneration = Probe->Generation;
  return Probe;
}

template <typename Target>
static const Target *follow(const abi::Relative &Field) {
  return pointerAt<const Target>(addressOf(&Field) + Field);
}

static Function *internFunction(Process &P, const abi::Row &Row, Module *Home) {
  Bytes Symbol = follow<char>(Row.Symbol);
  Bytes File = follow<char>(Row.File);
  bool Inlined = Row.Flags & abi::RowInlined;
  PairKey Key = {Symbol.hash() + Row.Unit,
                 File.lastPathComponent().hash() + addressOf(Home) + Inlined};
  if (auto *Known = P.Known.Functions.find<Function>(Key.First, Key.Second))
    return Known;
  auto *Added = P.Memory.make<Function>();
  if (!Added)
    return nullptr;
  static_cast<PairKey &>(*Added) = Key;
  Added->Symbol = P.Memory.copy(Symbol);
  Added->File = P.Memory.copy(File);
  Added->Home = Home;
  Added->Unit = Row.Unit;
  Added->Line = Row.Line;
  Added->Flags = Inlined ? uint32_t{format::FunctionInlined} : 0;
  return insert(P, P.Known.Functions, *Added) ? Added : nullptr;
}

static Site *makeSite(Process &P, uint32_t StepCount) {
  auto *Made = static_cast<Site *>(
      P.Memory.allocate(sizeof(Site) + StepCount * sizeof(Function *)));
  if (Made)
    Made->StepCount = StepCount;
  return Made;
}

static Site *describeSite(Process &P, const abi::Site &Probe,
                          uintptr_t ProbeAddress) {
  Site *Added = makeSite(P, Probe.EntrySteps);
  if (!Added)
    return nullptr;
  Added->Origin = &Probe;
  Added->Flags = Probe.Flags;
  Added->OpenCount = Probe.ExitSteps;
  Module *Home = moduleAround(P, addressOf(&Probe));
  const auto *Steps = reinterpret_cast<const abi::Relative *>(&Probe + 1);
  for (uint32_t I = 0; I < Added->StepCount; ++I) {
    if (Steps[I] & abi::StepLeaves)
      continue;
    Added->Steps[I] = internFunction(P, *follow<abi::Row>(Steps[I]), Home);
    if (!Added->Steps[I])
      return nullptr;
  }
  if (Home && !Added->Steps[0]->isInlined())
    Added->Code = os::findCodeRange(Home->FrameIndex, ProbeAddress);
  if (Added->Code.Size)
    Added->Steps[0]->CodeStart = Added->Code.Start;
  return Added;
}

Site *knownSite(const Process &P, const abi::Site &Probe) {
  auto *Known =
      static_cast<Site *>(__atomic_load_n(&Probe.Known, __ATOMIC_ACQUIRE));
  return Known && __atomic_load_n(&Known->Generation, __ATOMIC_ACQUIRE) ==
                      P.recording().Generation
             ? Known
             : nullptr;
}

Site *registerSite(Process &P, abi::Site &Probe, uintptr_t ProbeAddress) {
  auto *Known = static_cast<Site *>(Probe.Known);
  if (!Known)
    Known = describeSite(P, Probe, ProbeAddress);
  if (Known)
    __atomic_store_n(&Probe.Known, Known, __ATOMIC_RELEASE);
  return recordFunctionsOf(P, Known);
}

static Site *findRegion(const Process &P, Bytes Name) {
  auto *Key = P.Known.Regions.find<PairKey>(Name.hash(), Name.Size);
  return Key ? pointerAt<Site>(addressOf(Key) - offsetof(Site, Name)) : nullptr;
}

Site *knownRegion(const Process &P, Bytes Name) {
  Site *Known = findRegion(P, Name);
  return Known && Known->Generation == P.recording().Generation ? Known
                                                                : nullptr;
}

Site *registerRegion(Process &P, Bytes Name) {
  if (Site *Known = findRegion(P, Name))
    return recordFunctionsOf(P, Known);
  Site *Added = makeSite(P, 1);
  auto *Named = P.Memory.make<Function>();
  if (!Added || !Named)
    return nullptr;
  Named->First = Name.hash();
  Named->Symbol = P.Memory.copy(Name);
  Named->Flags = format::FunctionRegion;
  Added->OpenCount = 1;
  Added->Steps[0] = Named;
  Added->Name = {Name.hash(), Name.Size};
  return insert(P, P.Known.Regions, Added->Name) ? recordFunctionsOf(P, Added)
                                                 : nullptr;
}

} // namespace ppprofiler::rt
