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

uint64_t CountReader::countOf(const Block &Own, format::Source From) const {
  uint64_t Sum = 0;
  switch (format::kindOfSource(From)) {
  case format::SourceKind::None:
    break;
  case format::SourceKind::Entries:
    return Own.Flat ? Own.counter(format::EntryCounter) : Entries[indexOf(Own)];
  case format::SourceKind::Slot:
    for (const SlotUse &Use : usesOf(Own, format::indexOfSource(From), 1))
      Sum += Use.Calls;
    break;
  case format::SourceKind::Counter:
    return Own.counter(format::indexOfSource(From));
  }
  return Sum;
}

void CountReader::addSite(NodePlace At, const void *Detail, Label Callee,
                          SiteFigures Figures, function_ref<Site()> Describe) {
  if (Figures.isEmpty())
    return;
  assert(At.Node != RootNode && "a site lies in a call");
  Label Owner = Places->at(At).Callee;
  auto [Known, IsNew] = KnownSites.try_emplace({Detail, Owner, Callee});
  if (IsNew) {
    Site New = Describe();
    New.Owner = Owner;
    Known->second = Sites.add(New);
  }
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

void CountReader::addBlock(const Block &Own) {
  const CodeDetails &Details = Own.Layout->Details;
  for (uint32_t Scope = 0; Scope < Own.scopeCount(); ++Scope)
    if (const NodePlace *At = Places->find(Own.nodeOf(Scope)))
      Counted.insert(Places->at(*At).Callee);

  for (const CodeDetails::Call &Call : Details.Calls)
    if (const NodePlace *At = Places->find(Own.nodeOf(Call.Scope)))
      addCall(Own, Call, *At);

  // By source and scope. A loop has the work that its own count stands for.
  SmallDenseMap<std::pair<uint64_t, uint64_t>, uint64_t, 16> Unclaimed;
  for (const CodeDetails::Weight &Weight : Details.Weights) {
    const NodePlace *At = Places->find(Own.nodeOf(Weight.Scope));
    uint64_t Work =
        countOf(Own, Weight.Count) * static_cast<uint64_t>(Weight.Work);
    if (!At || !Work)
      continue;
    std::vector<uint64_t> &ByNode = CodeWork[At->Thread];
    ByNode.resize(Places->treeOf(*At).size());
    ByNode[At->Node] += Work;
    if (!Details.Loops.empty())
      Unclaimed[{Weight.Count, Weight.Scope}] += Work;
  }

  for (const CodeDetails::Loop &Loop : Details.Loops) {
    const NodePlace *At = Places->find(Own.nodeOf(Loop.Scope));
    SiteFigures Figures{countOf(Own, Loop.Iterations)};
    if (!At || !Figures.Count)
      continue;
    Figures.Work = instructionsOf(
        std::exchange(Unclaimed[{Loop.Iterations, Loop.Scope}], 0));
    Places->figure(Metric::Iterations, *At) += Figures.Count;
    addSite(*At, &Loop, NoLabel, Figures, [&] {
      Site New;
      New.Kind = SiteKind::Loop;
      New.Line = Loop.Line;
      New.File = Loop.File;
      return New;
    });
  }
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
                         const NodePlaces &Places)
    : File(In.File), Blocks(Blocks), Places(&Places), Sites(In.Sites),
      Entries(Blocks.blocks().size()) {
  findFunctions(In.Records, In.Labels);
  indexSlots(In.Records);
}

} // namespace ppprofiler
