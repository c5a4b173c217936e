#include "estimate/BlockCounts.h"

#include "llvm/ADT/STLExtras.h"
#include <numeric>

using namespace llvm;

namespace ppprofiler {
/// Weights may be negative, and the counts of a running process out of step.
static uint64_t instructionsOf(uint64_t ScaledWork) {
  return static_cast<int64_t>(ScaledWork) < 0
             ? 0
             : (ScaledWork + format::WorkScale / 2) / format::WorkScale;
}

void CountReader::findFunctions(const ProcessRecords &Records,
                                const FunctionLabels &Labels) {
  Counted.insert(Labels.Unknown);
  for (const format::FunctionRecord *Record : Records.Functions) {
    const Label *Known = Labels.ById.find(Record->Self);
    if (!Known)
      continue;
    // A region has no code of its own to count.
    if (Record->Flags & format::FunctionRegion)
      Counted.insert(*Known);
    // A function that is inlined here may still be called in a library.
    else if (!(Record->Flags & format::FunctionInlined))
      Instrumented.try_emplace(
          {spanText(*Record, Record->Symbol), Record->Unit}, *Known);
  }
  for (const Block &Own : Blocks.blocks()) {
    if (Own.Layout->Details.Aliases.empty())
      continue;
    const NodePlace *Where = Own.Flat ? nullptr : Places->find(Own.nodeOf(0));
    if (const Label *Known = Where ? &Places->at(*Where).Callee
                                   : Labels.ById.find(Own.nodeOf(0)))
      for (StringRef Alias : Own.Layout->Details.Aliases)
        Instrumented.try_emplace({Alias, 0}, *Known);
  }
}

const Label *CountReader::calleeOf(const CodeDetails::Call &Call) const {
  auto Found = Instrumented.find({Call.Callee, Call.CalleeUnit});
  return Found == Instrumented.end() ? nullptr : &Found->second;
}

void CountReader::indexSlots(const ProcessRecords &Records) {
  for (const format::EdgeRecord *Edge : Records.Edges) {
    const format::SlotEdgeRecord *Grown = asSlotEdge(*Edge);
    uint64_t Calls = Grown ? Blocks.callsOf(*Edge) : 0;
    File.noteRead(Edge->Header.Size);
    if (!Calls)
      continue;
    if (const Block *To = Blocks.find(Grown->CalleeBlock))
      Entries[indexOf(*To)] += Calls;
    if (const Block *From = Blocks.find(Grown->Block);
        From && Grown->Flags & format::SlotEdgeDirect)
      Uses.push_back({From, Grown->Slot, Edge->Callee, Calls});
  }
  for (const format::TargetRecord *Target : Records.Targets)
    if (const Block *From = Blocks.find(Target->Counters))
      Uses.push_back(
          {From, Target->Slot, Target->Function,
           Target->Calls +
               (Target->Counter ? From->counter(Target->Counter) : 0)});
  sort(Uses, [](const SlotUse &A, const SlotUse &B) {
    return std::tie(A.From, A.Slot, A.Callee) <
           std::tie(B.From, B.Slot, B.Callee);
  });
  FirstUses.resize(Blocks.blocks().size() + 1);
  for (const SlotUse &Use : Uses)
    ++FirstUses[indexOf(*Use.From) + 1];
  std::partial_sum(FirstUses.begin(), FirstUses.end(), FirstUses.begin());
}

ArrayRef<CountReader::SlotUse>
CountReader::usesOf(const Block &Own, uint32_t Slot, uint32_t Slots) const {
  assert(FirstUses.size() == Blocks.blocks().size() + 1 &&
         "the slots are not indexed yet");
  size_t Index = indexOf(Own);
  ArrayRef<SlotUse> OwnUses = ArrayRef(Uses)
                                  .take_front(FirstUses[Index + 1])
                                  .drop_front(FirstUses[Index]);
  const SlotUse *First = partition_point(
      OwnUses, [&](const SlotUse &Use) { return Use.Slot < Slot; });
  return ArrayRef(First, OwnUses.end()).take_while([&](const SlotUse &Use) {
    return Use.Slot - Slot < Slots;
  });
}

int64_t CountReader::balanceOf(const Block &Own, format::Source From) const {
  uint32_t Index = format::indexOfSource(From);
  uint64_t Count = 0;
  switch (format::kindOfSource(From)) {
  case format::SourceKind::Sum:
    return Index && Index <= Sums.size() ? Sums[Index - 1] : 0;
  case format::SourceKind::Entries:
    Count =
        Own.Flat ? Own.counter(format::EntryCounter) : Entries[indexOf(Own)];
    break;
  case format::SourceKind::Slot:
    for (const SlotUse &Use : usesOf(Own, Index, 1))
      Count += Use.Calls;
    break;
  case format::SourceKind::Counter:
    Count = Own.counter(Index);
  }
  return static_cast<int64_t>(Count);
}

uint64_t CountReader::countOf(const Block &Own, format::Source From) const {
  if (format::kindOfSource(From) != format::SourceKind::Sum)
    return balanceOf(Own, From);
  if (std::exchange(Summed, &Own) != &Own) {
    Sums.clear();
    for (const CodeDetails::Sum &Each : Own.Layout->Details.Sums) {
      // The counts of a damaged file may overflow.
      uint64_t Left = balanceOf(Own, Each.Left);
      uint64_t Right = balanceOf(Own, Each.Right);
      Sums.push_back(
          static_cast<int64_t>(Each.Subtracts ? Left - Right : Left + Right));
    }
  }
  return std::max<int64_t>(balanceOf(Own, From), 0);
}

void CountReader::addSite(NodePlace At, const void *Detail, Label Callee,
                          SiteFigures Figures, function_ref<Site()> Describe) {
  assert(At.Node != RootNode && "a site lies in a call");
  Label Owner = Places->at(At).Callee;
  auto [Known, IsNew] = KnownSites.try_emplace({Detail, Owner, Callee});
  if (IsNew) {
    Site New = Describe();
    New.Owner = Owner;
    Known->second = Sites.add(New);
  }
  if (!Figures.isEmpty())
    Places->treeOf(At).Sites.push_back({At.Node, Known->second, Figures});
}

Site librarySite(const CodeDetails::Call &Call, Label Owner) {
  return {
      SiteKind::LibraryCall, Owner, 0, Call.Line, Call.Flags, Call.File.str(),
      Call.Callee.str()};
}

/// Callee is NoLabel for a library call.
void CountReader::addSite(NodePlace At, const CodeDetails::Call &Call,
                          Label Callee, SiteFigures Figures) {
  if (Figures.isEmpty())
    return;
  addSite(At, &Call, Callee, Figures, [&] {
    return Callee == NoLabel
               ? librarySite(Call, 0)
               : Site{SiteKind::Call,  0, Callee, Call.Line, Call.Flags,
                      Call.File.str(), {}};
  });
}

void CountReader::addCall(const Block &Own, const CodeDetails::Call &Call,
                          NodePlace At) {
  if (!Call.Calls) {
    for (const SlotUse &Use : usesOf(Own, Call.Slot, Call.Slots))
      if (const NodePlace *To = Places->find(Use.Callee))
        addSite(At, Call, Places->at(*To).Callee, {Use.Calls});
    return;
  }

  SiteFigures Figures{countOf(Own, Call.Calls)};
  Figures.Bytes = countOf(Own, Call.Bytes) + Figures.Count * Call.BytesPerCall;
  if (Call.Flags & format::SiteAllocates) {
    Places->figure(Metric::Allocations, At) += Figures.Count;
    Places->figure(Metric::Allocated, At) += Figures.Bytes;
  }
  if (const Label *Callee = calleeOf(Call)) {
    addSite(At, Call, *Callee, Figures);
    return;
  }
  Figures.Work = instructionsOf(Figures.Count * Call.WorkPerCall +
                                Figures.Bytes * Call.WorkPerByte);
  Places->figure(Metric::LibraryCalls, At) += Figures.Count;
  Places->figure(Metric::Work, At) += Figures.Work;
  addSite(At, Call, NoLabel, Figures);
}

void CountReader::addInlinedCalls(const Block &Own) {
  const CodeDetails &Details = Own.Layout->Details;
  for (const CodeDetails::Entry &Entry : Details.Entries) {
    std::optional<uint32_t> Around = Details.scopeAround(Entry.Scope);
    uint64_t Calls =
        Entry.LinePlusOne && Around ? countOf(Own, Entry.Count) : 0;
    if (!Calls)
      continue;
    const NodePlace *At = Places->find(Own.nodeOf(*Around));
    const NodePlace *To = Places->find(Own.nodeOf(Entry.Scope));
    if (!At || !To)
      continue;
    Label Callee = Places->at(*To).Callee;
    addSite(*At, &Entry, Callee, {Calls}, [&] {
      return Site{SiteKind::Call,
                  0,
                  Callee,
                  Entry.LinePlusOne - 1,
                  format::SiteInlined,
                  Entry.File.str(),
                  {}};
    });
  }
}

/// The optimiser may have moved an inlined function's code to where it runs
/// without a call of that function. Its work is then the caller's.
std::vector<bool> CountReader::findEnteredScopes(const Block &Own) const {
  const CodeDetails &Details = Own.Layout->Details;
  std::vector<bool> IsEntered(Own.scopeCount());
  for (uint32_t Scope = 0; Scope < IsEntered.size(); ++Scope)
    IsEntered[Scope] = (!Own.Flat || !Details.scopeAround(Scope)) &&
                       Places->find(Own.nodeOf(Scope));
  if (Own.Flat)
    for (const CodeDetails::Entry &Entry : Details.Entries)
      if (Places->find(Own.nodeOf(Entry.Scope)) && countOf(Own, Entry.Count))
        IsEntered[Entry.Scope] = true;
  return IsEntered;
}

void CountReader::addWork(const Block &Own,
                          const std::vector<bool> &IsEntered) {
  const CodeDetails &Details = Own.Layout->Details;
  SmallVector<uint64_t> OfLoops(Details.Loops.size());
  for (const CodeDetails::Weight &Weight : Details.Weights) {
    uint64_t Work =
        countOf(Own, Weight.Count) * static_cast<uint64_t>(Weight.Work);
    if (!Work || Weight.Scope >= IsEntered.size())
      continue;
    std::optional<uint32_t> Scope = Weight.Scope;
    while (Scope && !IsEntered[*Scope])
      Scope = Details.scopeAround(*Scope);
    if (!Scope)
      continue;
    NodePlace At = *Places->find(Own.nodeOf(*Scope));
    std::vector<uint64_t> &ByNode = CodeWork[At.Thread];
    ByNode.resize(Places->treeOf(At).size());
    ByNode[At.Node] += Work;
    if (uint32_t Loop = Weight.LoopPlusOne - 1;
        Loop < OfLoops.size() && Details.Loops[Loop].Scope == *Scope)
      OfLoops[Loop] += Work;
  }

  for (auto [Loop, Work] : zip_equal(Details.Loops, OfLoops)) {
    const NodePlace *At = Places->find(Own.nodeOf(Loop.Scope));
    SiteFigures Figures{countOf(Own, Loop.Iterations), 0, instructionsOf(Work)};
    if (!At || Figures.isEmpty())
      continue;
    Places->figure(Metric::Iterations, *At) += Figures.Count;
    addSite(*At, &Loop, NoLabel, Figures, [&Loop = Loop] {
      return Site{SiteKind::Loop, 0, 0, Loop.Line, 0, Loop.File.str(), {}};
    });
  }
}

ArrayRef<CountReader::LinePieces>
CountReader::linesOf(const CodeDetails &Details) {
  auto [Known, IsNew] = Lines.try_emplace(&Details);
  std::vector<LinePieces> &Found = Known->second;
  if (!IsNew)
    return Found;
  // By frame: the one that has its code's lines, and the offset in that if it
  // is another.
  std::vector<std::pair<uint32_t, uint32_t>> Holders;
  for (auto [Index, Own] : enumerate(Details.Frames)) {
    if (!Details.isFolded(Own))
      Holders.emplace_back(Index, 0);
    else if (Holders[Own.Caller].first == Own.Caller)
      Holders.emplace_back(Own.Caller, Own.Call.OffsetPlusOne);
    else
      Holders.push_back(std::pair(Holders[Own.Caller]));
  }
  DenseMap<std::tuple<uint64_t, uint64_t, uint64_t>, size_t> Indices;
  for (const CodeDetails::Piece &Each : Details.Pieces) {
    auto [Holder, Offset] = Holders[Each.Frame];
    if (Holder == Each.Frame)
      Offset = Each.At.OffsetPlusOne;
    if (!Offset)
      continue;
    auto [Index, IsFirst] =
        Indices.try_emplace({Holder, Offset, Each.Count}, Found.size());
    const CodeDetails::Frame &Frame = Details.Frames[Holder];
    // The same in each process that runs this code.
    const CodeDetails::Frame &Host = Details.Frames.front();
    uint32_t Copy =
        hash_combine(Host.File, Host.FirstLine, Details.Pieces.size(), Holder);
    if (IsFirst)
      Found.push_back({&Frame,
                       Frame.FirstLine + Offset - 1,
                       Each.Count,
                       {Copy, Each.Count}});
    Found[Index->second].Size += Each.Size;
  }
  return Found;
}

// A line that never ran is a site without figures.
void CountReader::addLines(const Block &Own,
                           const std::vector<bool> &IsEntered) {
  for (const LinePieces &Line : linesOf(Own.Layout->Details)) {
    uint32_t Scope = Line.Frame->Scope;
    if (Scope >= IsEntered.size() || !IsEntered[Scope])
      continue;
    SiteFigures Figures;
    Figures.Count = countOf(Own, Line.Count);
    Figures.Work = Figures.Count * Line.Size / format::SizeScale;
    addSite(*Places->find(Own.nodeOf(Scope)), &Line, NoLabel, Figures, [&] {
      Site Made{SiteKind::Line, 0, 0, Line.Line, 0, Line.Frame->File.str(), {}};
      Made.Part = Line.Part;
      return Made;
    });
  }
}

void CountReader::addBlock(const Block &Own) {
  for (uint32_t Scope = 0; Scope < Own.scopeCount(); ++Scope)
    if (const NodePlace *At = Places->find(Own.nodeOf(Scope)))
      Counted.insert(Places->at(*At).Callee);

  for (const CodeDetails::Call &Call : Own.Layout->Details.Calls)
    if (const NodePlace *At = Places->find(Own.nodeOf(Call.Scope)))
      addCall(Own, Call, *At);
  addInlinedCalls(Own);
  std::vector<bool> IsEntered = findEnteredScopes(Own);
  addWork(Own, IsEntered);
  if (KeepsLines)
    addLines(Own, IsEntered);
}

void CountReader::addBlocks(ArrayRef<const Block *> Some,
                            const NodePlaces &Into) {
  Places = &Into;
  CodeWork.clear();
  for (const Block *Own : Some) {
    addBlock(*Own);
    File.noteRead(Own->bytes());
  }
  for (const auto &[Thread, ByNode] : CodeWork)
    for (NodeId Node = 0; Node < ByNode.size(); ++Node)
      if (ByNode[Node])
        Places->figure(Metric::Work, {Thread, Node}) +=
            instructionsOf(ByNode[Node]);
}

std::vector<Label>
CountReader::functionsWithoutCounts(ArrayRef<Thread> Threads) const {
  std::vector<Label> Found;
  DenseSet<Label> Seen = Counted;
  for (const Thread &Running : Threads)
    for (NodeId Node = 1; Node < Running.Tree.size(); ++Node)
      if (Label Own = Running.Tree.Nodes[Node].Callee;
          Running.Tree.calls(Node) && Seen.insert(Own).second)
        Found.push_back(Own);
  return Found;
}

CountReader::CountReader(const ProcessInput &In, const BlockTable &Blocks,
                         const NodePlaces &Places, bool KeepsLines)
    : File(In.File), Blocks(Blocks), Places(&Places), Sites(In.Sites),
      Entries(Blocks.blocks().size()), KeepsLines(KeepsLines) {
  findFunctions(In.Records, In.Labels);
  indexSlots(In.Records);
}

} // namespace ppprofiler
