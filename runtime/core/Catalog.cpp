#include "Catalog.h"

#include "Facts.h"
#include "Thread.h"

namespace ppprofiler::rt {

static Module *addModule(Process &P, Bytes Path, Bytes BuildId) {
  PPPROFILER_ASSERT(Local.HoldsLock);
  auto *Added = P.Memory.make<Module>();
  if (Added) {
    Added->Path = P.Memory.copy(Path);
    Added->BuildId = P.Memory.copy(BuildId);
    Added->Next = P.Known.Modules;
    __atomic_store_n(&P.Known.Modules, Added, __ATOMIC_RELEASE);
  }
  return Added;
}

static Module *unattachedModule(Process &P, Bytes Path, Bytes BuildId) {
  for (Module *Each = P.Known.Modules; Each; Each = Each->Next)
    if (!Each->IsAttached && Each->Path == Path && Each->BuildId == BuildId)
      return Each;
  return addModule(P, Path, BuildId);
}

Module *internModule(Process &P, Bytes Path, Bytes BuildId) {
  for (Module *Each = P.Known.Modules; Each; Each = Each->Next)
    if (Each->Path == Path && Each->BuildId == BuildId)
      return Each;
  return addModule(P, Path, BuildId);
}

Module *attachModule(Process &P, const abi::LoadedImage &Image) {
  os::ImageLayout Layout = os::layoutOf(Image);
  Module *Added = unattachedModule(P, Image.Path, Layout.BuildId);
  if (!Added)
    return nullptr;
  Added->Start = Layout.Start;
  Added->End = Layout.End;
  Added->Bias = Image.Bias;
  Added->Load = ++P.Known.Loads;
  Added->FrameIndex = Layout.FrameIndex;
  noteBuilds(P, *Added, Image);
  // Last, as locate takes no lock.
  __atomic_store_n(&Added->IsAttached, true, __ATOMIC_RELEASE);
  return Added;
}

static Module *attachedModule(Process &P, const abi::LoadedImage &Image) {
  Module *Each = P.Known.Modules;
  while (Each && !(Each->IsAttached && Each->Bias == Image.Bias))
    Each = Each->Next;
  return Each;
}

// Its addresses stay known, for code that runs after the destructors.
void detachModule(Process &P, const abi::LoadedImage &Image) {
  if (Module *Leaving = attachedModule(P, Image))
    Leaving->IsAttached = false;
}

void markOtherVersion(Process &P, const abi::LoadedImage &Image) {
  Module *Marked = attachedModule(P, Image);
  if (!Marked)
    Marked = unattachedModule(P, Image.Path, os::layoutOf(Image).BuildId);
  if (Marked)
    Marked->Flags |= format::ModuleOfOtherVersion;
}

void recordOtherVersions(Process &P) {
  for (Module *Each = P.Known.Modules; Each; Each = Each->Next)
    if (Each->Flags & format::ModuleOfOtherVersion)
      recordModule(P, Each);
}

Module *moduleAround(const Process &P, uintptr_t Address) {
  Module *Found = nullptr;
  for (Module *Each = P.Known.Modules; Each; Each = Each->Next)
    if (Address >= Each->Start && Address < Each->End &&
        (!Found || Each->IsAttached))
      Found = Each;
  return Found;
}

Whereabouts locate(const Process &P, uintptr_t Address) {
  Module *Found = moduleAround(P, Address);
  if (!Found || !__atomic_load_n(&Found->IsAttached, __ATOMIC_ACQUIRE))
    return {};
  return {os::findCodeRange(Found->FrameIndex, Address).Start, Found};
}

format::Id recordModule(Process &P, Module *Home) {
  PPPROFILER_ASSERT(Local.HoldsLock);
  if (!Home)
    return 0;
  if (Home->Generation != P.recording().Generation) {
    RecordBuilder<format::ModuleRecord> Record(
        P.recording().File, Home->Path.Size + Home->BuildId.Size);
    if (!Record)
      return 0;
    Record->Self = Home->Id = P.recording().newId();
    Record->Flags = Home->Flags;
    Record->Path = Record.append(Home->Path);
    Record->BuildId = Record.append(Home->BuildId);
    Record.publish(format::Tag::Module);
    Home->Generation = P.recording().Generation;
    recordBuilds(P, *Home);
  }
  return Home->Id;
}

bool recordFunction(Process &P, Function &F) {
  PPPROFILER_ASSERT(Local.HoldsLock);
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
  F.AsRegion = nullptr;
  __atomic_store_n(&F.Generation, P.recording().Generation, __ATOMIC_RELEASE);
  return true;
}

static Function *intern(Process &P, const FunctionKey &Key, Bytes Symbol,
                        Bytes File, uint32_t Line) {
  if (Function *Known = P.Known.Functions.find(Key))
    return Known;
  auto *Added = P.Memory.make<Function>();
  if (!Added)
    return nullptr;
  static_cast<FunctionKey &>(*Added) = Key;
  Added->Symbol = P.Memory.copy(Symbol);
  Added->File = P.Memory.copy(File);
  Added->Line = Line;
  return P.Known.Functions.insert(*Added, P);
}

Function *internFunction(Process &P, const FunctionName &Name, Module *Home) {
  return intern(P,
                {Name.Symbol.hash(), Name.File.lastPathComponent().hash(),
                 Name.Unit, Home,
                 Name.IsInlined ? uint64_t{format::FunctionInlined} : 0},
                Name.Symbol, Name.File, Name.Line);
}

static FunctionKey keyOfRegion(Bytes Name, uint64_t Unit) {
  return {Name.hash(), 0, Unit, nullptr, format::FunctionRegion};
}

Function *knownRegion(const Process &P, Bytes Name, uint64_t Unit) {
  return P.Known.Functions.find(keyOfRegion(Name, Unit));
}

Function *internRegion(Process &P, Bytes Name, uint64_t Unit) {
  return intern(P, keyOfRegion(Name, Unit), Name, "", 0);
}

} // namespace ppprofiler::rt
