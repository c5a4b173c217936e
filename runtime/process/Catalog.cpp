#include "Catalog.h"

#include "Thread.h"
#include "platform/ElfNotes.h"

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

static Module *Modules;
/// From then on, a new library may have the addresses of an old one.
static bool HasDetached;
static PairMap Functions;
static PairMap Regions;

static void *allocateShared(size_t Size) {
  return TheProcess.Memory.allocate(Size);
}

static void updateGate(abi::Module &Probes) {
  constexpr int64_t AlwaysCallOut = 1;
  int64_t Gate = 0;
  if (!TheProcess.StoppedAtNs && TheProcess.RecordingMode != Mode::Off)
    Gate = TheProcess.RecordingMode == Mode::Profile && !recording().RowsMigrate
               ? Probes.CurrentOffset
               : AlwaysCallOut;
  __atomic_store_n(&Probes.Gate, Gate, __ATOMIC_RELEASE);
}

void updateGates() {
  for (Module *Each = Modules; Each; Each = Each->Next)
    if (Each->Probes)
      updateGate(*Each->Probes);
}

static Module *findOrAddModule(Bytes Path, Bytes BuildId) {
  for (Module *Each = Modules; Each; Each = Each->Next)
    if (!Each->Probes && Each->Path == Path && Each->BuildId == BuildId)
      return Each;
  auto *Added = TheProcess.Memory.make<Module>();
  if (Added) {
    Added->Path = TheProcess.Memory.copy(Path);
    Added->BuildId = TheProcess.Memory.copy(BuildId);
    Added->Next = Modules;
    __atomic_store_n(&Modules, Added, __ATOMIC_RELEASE);
  }
  return Added;
}

void attachModule(const abi::LoadedImage &Image) {
  Module *Added =
      findOrAddModule(Image.Path, findNote(Image, "GNU", NT_GNU_BUILD_ID));
  if (!Added)
    return;
  Added->Start = UINTPTR_MAX;
  Added->End = Added->FrameIndex = 0;
  for (size_t I = 0; I < Image.SegmentCount; ++I) {
    const Elf64_Phdr &Segment = Image.Segments[I];
    uintptr_t Address = Image.Bias + Segment.p_vaddr;
    if (Segment.p_type == PT_GNU_EH_FRAME)
      Added->FrameIndex = Address;
    if (Segment.p_type == PT_LOAD) {
      Added->Start = lesser(Added->Start, Address);
      Added->End = greater(Added->End, Address + Segment.p_memsz);
    }
  }
  for (Thread *Each = recording().Threads; HasDetached && Each;
       Each = Each->Next)
    for (Thread *Holder = Each; Holder; Holder = Holder->ForkedFrom)
      Holder->Tree.Hot.forget(Added->Start, Added->End);

  abi::Module &Probes = *Image.Probes;
  Probes.CurrentOffset =
      static_cast<int64_t>(addressOf(&Local.Current) - threadPointer());
  bool Traces = TheProcess.RecordingMode == Mode::Trace;
  Probes.Enter = Traces ? ppprofilerTraceEnterEntry : ppprofilerEnterEntry;
  Probes.Exit = Traces ? ppprofilerTraceExitEntry : ppprofilerExitEntry;
  Probes.Notify = ppprofilerNotifyEntry;
  Added->Probes = &Probes;
  updateGate(Probes);
}

// Its addresses stay known, for code that runs after the destructors.
void detachModule(const abi::LoadedImage &Image) {
  HasDetached = true;
  for (Module *Each = Modules; Each; Each = Each->Next)
    if (Each->Probes == Image.Probes)
      Each->Probes = nullptr;
}

static Module *moduleAround(uintptr_t Address) {
  Module *Found = nullptr;
  for (Module *Each = Modules; Each; Each = Each->Next)
    if (Address >= Each->Start && Address < Each->End &&
        (!Found || Each->Probes))
      Found = Each;
  return Found;
}

bool isInAttachedModule(uintptr_t Address) {
  const Module *Found = moduleAround(Address);
  return Found && Found->Probes;
}

static format::Id recordModule(Module *Home) {
  if (!Home)
    return 0;
  if (Home->Generation != recording().Generation) {
    RecordBuilder<format::ModuleRecord> Record(
        recording().File, Home->Path.Size + Home->BuildId.Size);
    if (!Record)
      return 0;
    Record->Self = Home->Id = newId();
    Record->Path = Record.append(Home->Path);
    Record->BuildId = Record.append(Home->BuildId);
    Record.publish(format::Tag::Module);
    Home->Generation = recording().Generation;
  }
  return Home->Id;
}

bool recordFunction(Function &F) {
  if (F.Generation == recording().Generation)
    return true;
  format::Id Home = recordModule(F.Home);
  RecordBuilder<format::FunctionRecord> Record(recording().File,
                                               F.Symbol.Size + F.File.Size);
  if (!Record)
    return false;
  Record->Self = F.Id = newId();
  Record->Module = Home;
  Record->Unit = F.Unit;
  Record->Line = F.Line;
  Record->Flags = F.Flags;
  Record->Symbol = Record.append(F.Symbol);
  Record->File = Record.append(F.File);
  Record.publish(format::Tag::Function);
  F.Durations = nullptr;
  F.Generation = recording().Generation;
  return true;
}

static Site *recordFunctionsOf(Site *Probe) {
  if (!Probe)
    return nullptr;
  for (uint32_t I = 0; I < Probe->StepCount; ++I)
    if (Probe->Steps[I] && !recordFunction(*Probe->Steps[I]))
      return nullptr;
  __atomic_store_n(&Probe->Generation, recording().Generation,
                   __ATOMIC_RELEASE);
  if (Probe->StepCount == 1 && !(Probe->Flags & abi::SiteMayJump))
    Probe->PlainGeneration = Probe->Generation;
  return Probe;
}

template <typename Target>
static const Target *follow(const abi::Relative &Field) {
  return pointerAt<const Target>(addressOf(&Field) + Field);
}

static Function *internFunction(const abi::Row &Row, Module *Home) {
  Bytes Symbol = follow<char>(Row.Symbol);
  Bytes File = follow<char>(Row.File);
  bool Inlined = Row.Flags & abi::RowInlined;
  PairKey Key = {Symbol.hash() + Row.Unit,
                 File.lastPathComponent().hash() + addressOf(Home) + Inlined};
  if (auto *Known = Functions.find<Function>(Key.First, Key.Second))
    return Known;
  auto *Added = TheProcess.Memory.make<Function>();
  if (!Added)
    return nullptr;
  static_cast<PairKey &>(*Added) = Key;
  Added->Symbol = TheProcess.Memory.copy(Symbol);
  Added->File = TheProcess.Memory.copy(File);
  Added->Home = Home;
  Added->Unit = Row.Unit;
  Added->Line = Row.Line;
  Added->Flags = Inlined ? uint32_t{format::FunctionInlined} : 0;
  return Functions.insert(*Added, allocateShared) ? Added : nullptr;
}

static Site *makeSite(uint32_t StepCount) {
  auto *Made = static_cast<Site *>(
      allocateShared(sizeof(Site) + StepCount * sizeof(Function *)));
  if (Made)
    Made->StepCount = StepCount;
  return Made;
}

static Site *describeSite(const abi::Site &Probe, const ProbeFrame &Frame) {
  Site *Added = makeSite(Probe.EntrySteps);
  if (!Added)
    return nullptr;
  Added->Origin = &Probe;
  Added->Flags = Probe.Flags;
  Added->OpenCount = Probe.ExitSteps;
  Module *Home = moduleAround(addressOf(&Probe));
  const auto *Steps = reinterpret_cast<const abi::Relative *>(&Probe + 1);
  for (uint32_t I = 0; I < Added->StepCount; ++I) {
    if (Steps[I] & abi::StepLeaves)
      continue;
    Added->Steps[I] = internFunction(*follow<abi::Row>(Steps[I]), Home);
    if (!Added->Steps[I])
      return nullptr;
  }
  if (Home && !Added->Steps[0]->isInlined())
    Added->Code =
        findCodeRange(Home->FrameIndex, Frame.probeAddress(Probe.Flags));
  if (Added->Code.Size)
    Added->Steps[0]->CodeStart = Added->Code.Start;
  return Added;
}

Site *registerSite(abi::Site &Probe, const ProbeFrame &Frame) {
  auto *Known = static_cast<Site *>(Probe.Known);
  if (!Known)
    Known = describeSite(Probe, Frame);
  if (Known)
    __atomic_store_n(&Probe.Known, Known, __ATOMIC_RELEASE);
  return recordFunctionsOf(Known);
}

static Site *findRegion(Bytes Name) {
  auto *Key = Regions.find<PairKey>(Name.hash(), Name.Size);
  return Key ? pointerAt<Site>(addressOf(Key) - offsetof(Site, Name)) : nullptr;
}

Site *knownRegion(Bytes Name) {
  Site *Known = findRegion(Name);
  return Known && Known->Generation == recording().Generation ? Known : nullptr;
}

Site *registerRegion(Bytes Name) {
  if (Site *Known = findRegion(Name))
    return recordFunctionsOf(Known);
  Site *Added = makeSite(1);
  auto *Named = TheProcess.Memory.make<Function>();
  if (!Added || !Named)
    return nullptr;
  Named->First = Name.hash();
  Named->Symbol = TheProcess.Memory.copy(Name);
  Named->Flags = format::FunctionRegion;
  Added->OpenCount = 1;
  Added->Steps[0] = Named;
  Added->Name = {Name.hash(), Name.Size};
  return Regions.insert(Added->Name, allocateShared) ? recordFunctionsOf(Added)
                                                     : nullptr;
}

} // namespace ppprofiler::rt
