#include "Code.h"

#include "Thread.h"

namespace ppprofiler::rt {

struct CodeAtStart : StartKey {
  Code *Outermost;
  /// That of its module.
  uint32_t Load;
};

struct FlatCodeOfSymbol : SymbolKey {
  Code *Running;
};

namespace {

/// The parts that follow a layout.
class LayoutParts {
public:
  explicit LayoutParts(const abi::Layout &Whole) : Whole(Whole) {}

  const abi::Scope *scopes() const {
    return reinterpret_cast<const abi::Scope *>(&Whole + 1);
  }
  const abi::SlotInfo *slots() const {
    return reinterpret_cast<const abi::SlotInfo *>(scopes() + Whole.ScopeCount);
  }
  const abi::Event &entry() const {
    return *reinterpret_cast<const abi::Event *>(slots() + Whole.SlotCount);
  }
  Bytes details() const {
    return {pointerAt<const char>(addressOf(&Whole) + Whole.DetailsOffset),
            Whole.TextsOffset - Whole.DetailsOffset};
  }
  Bytes text(uint32_t Index) const {
    const auto *Field =
        pointerAt<const abi::Relative>(addressOf(&Whole) + Whole.TextsOffset) +
        Index;
    return pointerAt<const char>(addressOf(Field) + *Field);
  }

private:
  const abi::Layout &Whole;
};

} // namespace

/// A zeroed Code with room for its scopes and slots.
static Code *allocateCode(Process &P, uint32_t ScopeCount, uint32_t SlotCount) {
  auto *Made = static_cast<Code *>(
      P.Memory.allocate(sizeof(Code) + ScopeCount * sizeof(CodeScope) +
                        (SlotCount + size_t{1}) * sizeof(abi::SlotInfo)));
  if (!Made)
    return nullptr;
  Made->Scopes = reinterpret_cast<CodeScope *>(Made + 1);
  Made->Slots = reinterpret_cast<abi::SlotInfo *>(Made->Scopes + ScopeCount);
  Made->ScopeCount = ScopeCount;
  Made->SlotCount = SlotCount;
  return Made;
}

/// Derives the rest, once the scopes and the object's slots are filled in.
static void completeCode(Code &Made, const abi::Event &Entry) {
  Made.Scopes[0].Parent = NoScope;
  uint32_t Open = 0;
  for (uint32_t I = 0; I < Entry.StepCount; ++I) {
    abi::Step Each = stepsOf(Entry)[I];
    Open = leaves(Each) ? Made.Scopes[scopeOfStep(Each)].Parent
                        : scopeOfStep(Each);
  }
  bool Ends = Entry.Flags & abi::EventEnds;
  Made.EntryScope = Ends ? NoScope : Open;
  Made.Slots[Made.SlotCount] =
      abi::makeSlotInfo(Ends ? 0 : Open, abi::SlotKind::Event);
  Made.MovesPosition = !Ends && Made.ScopeCount > 1;
  for (uint32_t I = 0; I < Made.SlotCount; ++I)
    Made.MovesPosition |=
        abi::kindOfSlot(Made.Slots[I]) != abi::SlotKind::Event;
}

static SharedText *internText(Process &P, Bytes Contents) {
  TextKey Key = {Contents.hash(), Contents.Size};
  if (SharedText *Known = P.Known.Texts.find(Key))
    return Known;
  return P.Known.Texts.add({Key, P.Memory.copy(Contents), 0, 0}, P);
}

static bool copyScopes(Process &P, const abi::Layout &Layout, Code &Made) {
  LayoutParts Parts(Layout);
  bool IsAnonymous = Layout.Flags & abi::LayoutAnonymous;
  for (uint32_t I = IsAnonymous; I < Layout.ScopeCount; ++I) {
    const abi::Scope &Each = Parts.scopes()[I];
    Bytes Symbol = Parts.text(2 * I);
    // A function whose recursion became a loop enters itself like a callee.
    bool IsOwn = I == 0 || (IsAnonymous && Symbol == Parts.text(0));
    Made.Scopes[I] = {internFunction(P,
                                     {Symbol, Parts.text(2 * I + 1), Each.Unit,
                                      Each.Line, !IsOwn},
                                     Made.Home),
                      Each.Parent};
    if (!Made.Scopes[I].Subject)
      return false;
  }
  return true;
}

static bool copyDetails(Process &P, const abi::Layout &Layout, Code &Made) {
  LayoutParts Parts(Layout);
  Made.Details = P.Memory.copy(Parts.details());
  Made.TextCount = Layout.TextCount - 2 * Layout.ScopeCount;
  Made.Texts = P.Memory.make<SharedText *>(Made.TextCount + 1);
  if (Made.Details.empty() || !Made.Texts)
    return false;
  for (uint32_t I = 0; I < Made.TextCount; ++I) {
    Made.Texts[I] = internText(P, Parts.text(2 * Layout.ScopeCount + I));
    if (!Made.Texts[I])
      return false;
  }
  return true;
}

Code *addCode(Process &P, const abi::Layout &Layout) {
  PPPROFILER_ASSERT(Local.HoldsLock);
  if (Code *Known = knownCode(P.Known, Layout))
    return Known;
  Code *Made = allocateCode(P, Layout.ScopeCount, Layout.SlotCount);
  if (!Made)
    return nullptr;
  Made->Hash = Layout.Hash;
  Made->Home = moduleAround(P, addressOf(&Layout));
  Made->CounterCount = Layout.CounterCount;
  Made->HasFramePointer = Layout.Flags & abi::LayoutHasFrame;
  Made->MayJump = Layout.Flags & abi::LayoutMayJump;
  Made->IsFlat = Layout.Flags & abi::LayoutFlat;
  P.Known.HasFlatCode |= Made->IsFlat;
  LayoutParts Parts(Layout);
  copyBytes(Made->Slots, Parts.slots(),
            Layout.SlotCount * sizeof(abi::SlotInfo));
  if (!copyScopes(P, Layout, *Made) || !copyDetails(P, Layout, *Made))
    return nullptr;
  completeCode(*Made, Parts.entry());
  if (const Function *Own = Made->IsFlat ? Made->ownFunction() : nullptr)
    if (auto *Named =
            P.Known.FlatCodes.findOrAdd({Own->SymbolHash, Own->Unit}, P))
      Named->Running = Made;
  return P.Known.Codes.insert(*Made, P);
}

bool isPlacedAt(const Catalog &Known, const Code &Running, uintptr_t Start) {
  return Start &&
         (Running.Start == Start || Known.Holders.find({Start, &Running}));
}

Code *codeAt(const Catalog &Known, uintptr_t Start) {
  const CodeAtStart *Found = Known.Starts.find({Start});
  return Found ? Found->Outermost : nullptr;
}

Code *loadedCodeAt(const Process &P, uintptr_t Start) {
  const CodeAtStart *Found = P.Known.Starts.find({Start});
  const Module *Home = Found ? moduleAround(P, Start) : nullptr;
  return Home && Home->Load == Found->Load ? Found->Outermost : nullptr;
}

Code *flatCodeOf(const Catalog &Known, const SymbolKey &Name) {
  const FlatCodeOfSymbol *Found = Known.FlatCodes.find(Name);
  return Found ? Found->Running : nullptr;
}

void notePlace(Process &P, Code &Running, const abi::Event &Entry,
               uintptr_t EntryAddress) {
  PPPROFILER_ASSERT(Local.HoldsLock && layoutOf(Entry).Hash == Running.Hash);
  if (Running.EntryAddress == EntryAddress &&
      Running.PlacedAfter == P.Known.Loads)
    return;
  Whereabouts Where = locate(P, EntryAddress);
  Running.EntryAddress = EntryAddress;
  Running.PlacedAfter = P.Known.Loads;
  Running.Start = Where.Start;
  if (Where.Home)
    P.Labels.note(P, Running, layoutOf(Entry), *Where.Home);
  if (!Where.Start)
    return;
  P.Known.Holders.findOrAdd({Where.Start, &Running}, P);
  CodeAtStart *Known = P.Known.Starts.findOrAdd({Where.Start}, P);
  if (Known && Known->Load != Where.Home->Load) {
    Known->Outermost = &Running;
    Known->Load = Where.Home->Load;
  }
}

static bool recordText(Recording &Now, SharedText &Shared) {
  if (Shared.Generation == Now.Generation)
    return true;
  RecordBuilder<format::TextRecord> Record(Now.File, Shared.Contents.Size);
  if (!Record)
    return false;
  Record->Self = Shared.Id = Now.newId();
  Record->Bytes = Record.append(Shared.Contents);
  Record.publish(format::Tag::Text);
  Shared.Generation = Now.Generation;
  return true;
}

bool recordLayout(Process &P, Code &Running) {
  PPPROFILER_ASSERT(Local.HoldsLock);
  Recording &Now = P.recording();
  if (Running.Generation == Now.Generation)
    return true;
  for (uint32_t I = 0; I < Running.TextCount; ++I)
    if (!recordText(Now, *Running.Texts[I]))
      return false;
  // No node names the functions of flat code.
  uint32_t NamedScopes = Running.IsFlat ? Running.ScopeCount : 0;
  for (uint32_t I = 0; I < NamedScopes; ++I)
    if (Function *Subject = Running.Scopes[I].Subject;
        Subject && !recordFunction(P, *Subject))
      return false;
  uint32_t ScopesSize = NamedScopes * 2 * sizeof(format::Id);
  format::Id Home = recordModule(P, Running.Home);
  uint32_t TextsSize = Running.TextCount * sizeof(format::Id);
  RecordBuilder<format::LayoutRecord> Record(
      Now.File, TextsSize + ScopesSize + Running.Details.Size);
  if (!Record)
    return false;
  Record->Self = Running.Id = Now.newId();
  Record->Module = Home;
  Record->SlotCount = Running.SlotCount;
  Record->CounterCount = Running.CounterCount;
  Record->Texts = {sizeof(format::LayoutRecord), TextsSize};
  for (uint32_t I = 0; I < Running.TextCount; ++I)
    Record.append({reinterpret_cast<const char *>(&Running.Texts[I]->Id),
                   sizeof(format::Id)});
  Record->Scopes = {Record->Texts.Offset + TextsSize, ScopesSize};
  for (uint32_t I = 0; I < NamedScopes; ++I) {
    const CodeScope &Each = Running.Scopes[I];
    const uint32_t Pair[] = {Each.Subject ? Each.Subject->Id : 0, Each.Parent};
    Record.append({reinterpret_cast<const char *>(Pair), sizeof(Pair)});
  }
  Record->Details = Record.append(Running.Details);
  Record.publish(format::Tag::Layout);
  __atomic_store_n(&Running.Generation, Now.Generation, __ATOMIC_RELEASE);
  return true;
}

} // namespace ppprofiler::rt
