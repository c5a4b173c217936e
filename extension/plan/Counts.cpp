#include "plan/Counts.h"

#include "analysis/LoopHooks.h"
#include "analysis/Loops.h"
#include "analysis/Options.h"
#include "analysis/TailCalls.h"
#include "plan/FlowGraph.h"
#include "plan/HeldCounts.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

#define DEBUG_TYPE "ppprofiler"

using namespace llvm;
using ppprofiler::abi::makeSource;
using ppprofiler::abi::SourceKind;

STATISTIC(NumSegments, "Number of segments that have a count");
STATISTIC(NumAdditions, "Number of places that add to a counter");

namespace ppprofiler {

/// Over that of an addition: one on a critical edge needs a jump too.
static constexpr double CostOfSplitting = 1.7;

namespace {

/// The parts of a plan that are at one instruction.
struct Parts {
  /// These come just before it.
  SmallVector<EventPoint *, 1> Points;
  PlannedSite *Site = nullptr;
  PlannedLoop *Loop = nullptr;
};

/// How often blocks and edges run, by the profile that the compiler was given,
/// or else by LLVM's guess. It only steers where counters go.
struct Frequencies {
  explicit Frequencies(Function &F) : Dominators(F), Loops(Dominators) {}

  DominatorTree Dominators;
  LoopInfo Loops;
  BranchProbabilityInfo Branches;
  BlockFrequencyInfo Blocks;
};

class CountPlanner {
public:
  CountPlanner(Function &F, const ModuleFacts &Facts, PieceTable &Pieces,
               CodePlan &Plan);

  void run(const TargetLibraryInfo &Library);

private:
  struct BlockFacts {
    /// The node at its start. That at its end is the next.
    unsigned In = 0;
    /// It does nothing after a call that may not return, but go on.
    bool OnlyReturns = false;
    HoldingLoop *Holder = nullptr;
  };

  void weigh(const TargetLibraryInfo &Library);
  double runsOf(const BasicBlock &Block) const {
    return HasOdds ? double(Guess->Blocks.getBlockFreq(&Block).getFrequency())
                   : 1;
  }
  bool entersScopeAfter(const Instruction &Call) const;
  void findJumps();
  void addSegments(BasicBlock &Block);
  void addSegment(Instruction &First, Instruction &Last, unsigned From,
                  unsigned To);
  void planParts(Instruction &I, FlowGraph::Edge &Around);
  abi::Source countAt(Instruction &Before, Value *Amount = nullptr);
  void planBytes(PlannedSite &Site);
  void addEdges(BasicBlock &From);
  void findLoopsOfSegments();
  Instruction &makePlaceOn(unsigned Edge);
  bool isHeld(const Instruction &Before) const;

  Function &F;
  const ModuleFacts &Facts;
  PieceTable &Pieces;
  CodePlan &Plan;
  DenseMap<const Instruction *, Parts> PartsAt;
  std::optional<Frequencies> Guess;
  /// Otherwise that has no more than the loops.
  bool HasOdds = false;
  std::deque<HoldingLoop> Holders;
  /// The linker has yet to vectorise, and takes no loop that counts in memory.
  bool HoldsAll = isForLinkTimeOptimization(*F.getParent());
  /// Those that can run.
  MapVector<BasicBlock *, BlockFacts> Blocks;
  /// No probe may come between such a call and its ret, or into those blocks.
  SmallPtrSet<const Instruction *, 4> Jumps;
  SmallPtrSet<const BasicBlock *, 4> AfterJumps;

  FlowGraph Graph{0};
  /// The graph's edges are these, and then the critical edges.
  std::vector<Segment> Segments;
  std::vector<std::pair<BasicBlock *, BasicBlock *>> CriticalEdges;
  /// Counts that are those of a segment.
  std::vector<std::pair<abi::Source *, unsigned>> Followers;
  /// A count of the present segment's that no call has come after. Inlined
  /// calls share no other, as a thread may be stopped in a callee for long.
  abi::Source SinceLastCall = abi::NoSource;
};

} // namespace

CountPlanner::CountPlanner(Function &F, const ModuleFacts &Facts,
                           PieceTable &Pieces, CodePlan &Plan)
    : F(F), Facts(Facts), Pieces(Pieces), Plan(Plan) {
  for (EventPoint &Point : Plan.Points)
    PartsAt[Point.Before].Points.push_back(&Point);
  for (PlannedSite &Site : Plan.Sites)
    PartsAt[Site.Call].Site = &Site;
  for (PlannedLoop &Loop : Plan.Loops)
    PartsAt[Loop.Mark].Loop = &Loop;
}

void CountPlanner::weigh(const TargetLibraryInfo &Library) {
  HasOdds = F.size() > 1 && !F.hasOptNone() && !Plan.ChangesBlock;
  if (!HasOdds && Plan.Loops.empty())
    return;
  Frequencies &Made = Guess.emplace(F);
  if (!HasOdds)
    return;
  Holders =
      findHoldingLoops(F, Made.Loops, Made.Dominators, Facts, Library, Plan);
  Made.Branches.calculate(F, Made.Loops, &Library, &Made.Dominators, nullptr);
  Made.Blocks.calculate(F, Made.Branches, Made.Loops);
}

/// On the straight way from that call to its ret. The hooks are gone by now.
bool CountPlanner::entersScopeAfter(const Instruction &Call) const {
  for (const Instruction *I = &Call; !isa<ReturnInst>(I);) {
    I = I->isTerminator() ? &I->getSuccessor(0)->front() : I->getNextNode();
    if (any_of(PartsAt.lookup(I).Points, [&](const EventPoint *Point) {
          return Plan.Events[Point->Event].enters();
        }))
      return true;
  }
  return false;
}

void CountPlanner::findJumps() {
  for (const PlannedSite &Site : Plan.Sites) {
    auto *Call = dyn_cast<CallInst>(Site.Call);
    if (!Call || !Call->isTailCall())
      continue;
    if (std::optional<ReturnPath> Path = ReturnPath::after(*Call);
        !Call->isMustTailCall() && !(Path && Path->allowsJump()))
      continue;
    if (entersScopeAfter(*Call))
      continue;
    Jumps.insert(Call);
    for (const BasicBlock *Next = Call->getParent()->getSingleSuccessor();
         Next && AfterJumps.insert(Next).second;)
      Next = Next->getSingleSuccessor();
  }
}

abi::Source CountPlanner::countAt(Instruction &Before, Value *Amount) {
  abi::Source Own = Plan.addCounter();
  Plan.Additions.push_back({&Before, abi::indexOfSource(Own), Amount});
  return Own;
}

void CountPlanner::planBytes(PlannedSite &Site) {
  if (Site.Known.Size == LibraryFunction::None)
    return;
  uint64_t Bytes = 1;
  for (int Argument : {Site.Known.Size, Site.Known.Elements}) {
    if (Argument == LibraryFunction::None)
      continue;
    auto *Factor = dyn_cast<ConstantInt>(Site.Call->getArgOperand(Argument));
    if (!Factor) {
      Site.Bytes = Plan.addCounter();
      return;
    }
    Bytes = SaturatingMultiply(Bytes, Factor->getLimitedValue());
  }
  Site.BytesEach = Bytes;
}

/// What is counted anyway gives the segment its count. What needs a count takes
/// the segment's.
void CountPlanner::planParts(Instruction &I, FlowGraph::Edge &Around) {
  auto Found = PartsAt.find(&I);
  if (Found == PartsAt.end())
    return;
  auto &[Points, Site, Loop] = Found->second;
  auto Offer = [&](abi::Source Count) {
    Around.Count = Around.Count ? Around.Count : Count;
  };
  auto Follow = [&](abi::Source &Count) {
    Around.IsNeeded = true;
    Followers.emplace_back(&Count, Segments.size());
  };
  for (EventPoint *Point : Points) {
    const PlannedEvent &Event = Plan.Events[Point->Event];
    if (!Event.enters())
      continue;
    if (!Plan.IsFlat)
      Point->Count = makeSource(SourceKind::Slot, Event.Slot);
    else if (Point->Repeats)
      Point->Count = countAt(I, asRepeatMark(I).Times);
    else
      Point->Count = SinceLastCall = SinceLastCall ? SinceLastCall : countAt(I);
    if (!Point->Repeats)
      Offer(Point->Count);
  }
  if (LoopMark Mark = asLoopMark(I); Loop && Mark.IsAfterLoop) {
    if (!Loop->Iterations)
      Loop->Iterations = Plan.addCounter();
    Plan.Additions.push_back(
        {&I, abi::indexOfSource(Loop->Iterations), Mark.Iterations});
  } else if (Loop) {
    Follow(Loop->Iterations);
  }
  if (!Site)
    return;
  SinceLastCall = abi::NoSource;
  // Any other callee may be replaced, at the link, by one that counts nothing.
  if (Plan.IsFlat ? Site->NewTarget != NoIndex
                  : abi::kindOfSlot(Plan.Slots[Site->Slot]) ==
                        abi::SlotKind::DirectCall)
    Offer(makeSource(SourceKind::Slot, Site->Slot));
  if ((Site->Flags & abi::SiteMayBeLibrary) || (Plan.IsFlat && Site->Callee)) {
    Follow(Site->Calls);
    planBytes(*Site);
  }
}

void CountPlanner::addSegment(Instruction &First, Instruction &Last,
                              unsigned From, unsigned To) {
  BasicBlock &Block = *First.getParent();
  // Such a function's counts are spread over several blocks of counters, none
  // of which is balanced.
  if (Plan.ChangesBlock)
    From = To = FlowGraph::Outside;
  Segment Own = {&First, &Last};
  FlowGraph::Edge Made = {From, To, runsOf(Block)};
  Made.IsNeeded = Pieces.hasPieces(Own);
  if (Segments.empty())
    Made.Count = makeSource(SourceKind::Entries);
  SinceLastCall = Made.Count;
  for (Instruction &I :
       make_range(First.getIterator(), std::next(Last.getIterator())))
    planParts(I, Made);
  if (const HoldingLoop *Holder = Blocks[&Block].Holder;
      Holder && Holder->Header == &Block) {
    Made.Count = Made.Count ? Made.Count : Holder->Rounds;
    Made.Cost = 0;
    for (const BasicBlock *Exit : Holder->Exits)
      Made.Cost += runsOf(*Exit);
  }
  Segments.push_back(Own);
  Graph.Edges.push_back(Made);
}

void CountPlanner::addSegments(BasicBlock &Block) {
  unsigned In = Blocks[&Block].In;
  unsigned Out = In + 1;
  Instruction *End = Block.getTerminator();
  bool HasNoRoom = AfterJumps.contains(&Block) || isa<CatchSwitchInst>(End);
  if (Block.isEntryBlock() || Block.isEHPad() || HasNoRoom)
    Graph.join(In, FlowGraph::Outside);
  if (!isa<BranchInst, SwitchInst, IndirectBrInst>(End) || HasNoRoom)
    Graph.join(Out, FlowGraph::Outside);
  if (HasNoRoom)
    return;

  Instruction *First = &Block.front();
  for (Instruction &I : make_range(Block.begin(), End->getIterator())) {
    auto *Call = dyn_cast<CallInst>(&I);
    if (!Call || (Facts.Returning.contains(*Call) && !Jumps.contains(Call)))
      continue;
    addSegment(*First, I, std::exchange(In, FlowGraph::Outside),
               FlowGraph::Outside);
    if (Jumps.contains(Call))
      return Graph.join(Out, FlowGraph::Outside);
    First = I.getNextNode();
  }
  addSegment(*First, *End, In, Out);
  Blocks[&Block].OnlyReturns =
      isa<InvokeInst>(End) ||
      (In == FlowGraph::Outside && !Graph.Edges.back().IsNeeded &&
       !Graph.Edges.back().Count);
}

/// Any other edge than a critical one runs as often as a segment at one end.
void CountPlanner::addEdges(BasicBlock &From) {
  unsigned Out = Blocks[&From].In + 1;
  Instruction &End = *From.getTerminator();
  SmallMapVector<BasicBlock *, double, 2> Odds;
  for (auto [Index, To] : enumerate(successors(&From))) {
    BranchProbability Taken =
        HasOdds ? Guess->Branches.getEdgeProbability(&From, unsigned(Index))
                : BranchProbability::getOne();
    Odds[To] += double(Taken.getNumerator()) / Taken.getDenominator();
  }
  for (auto [To, Part] : Odds) {
    unsigned In = Blocks[To].In;
    if (Odds.size() == 1 || To->getUniquePredecessor() || To->isEHPad() ||
        !isa<BranchInst, SwitchInst, InvokeInst>(End)) {
      Graph.join(Out, In);
    } else if (!Plan.ChangesBlock) {
      CriticalEdges.emplace_back(&From, To);
      Graph.Edges.push_back({Out, In, CostOfSplitting * Part * runsOf(From)});
    }
  }
  // One counter where the returns meet costs less than one after each.
  if (From.hasNPredecessorsOrMore(2) &&
      all_of(predecessors(&From),
             [&](BasicBlock *Each) { return Blocks.lookup(Each).OnlyReturns; }))
    Graph.join(Out - 1, FlowGraph::Outside);
}

Instruction &CountPlanner::makePlaceOn(unsigned Edge) {
  if (Edge < Segments.size()) {
    Instruction *First = Segments[Edge].First;
    while (isa<PHINode, AllocaInst>(First) || First->isEHPad())
      First = First->getNextNode();
    return *First;
  }
  auto [From, To] = CriticalEdges[Edge - Segments.size()];
  BasicBlock *Between = SplitBlockPredecessors(To, {From}, ".ppp");
  assert(Between && "an edge that cannot be split is joined");
  if (HoldingLoop *Holder = Blocks[From].Holder;
      Holder && Holder->Blocks.contains(To)) {
    Holder->Blocks.insert(Between);
    Blocks[Between].Holder = Holder;
  }
  return *Between->getTerminator();
}

bool CountPlanner::isHeld(const Instruction &Before) const {
  const HoldingLoop *Holder =
      Blocks.lookup(const_cast<BasicBlock *>(Before.getParent())).Holder;
  return Holder && (HoldsAll || Holder->Header == Before.getParent());
}

/// A mark lies in its loop, or after the loops that the vectoriser has made of
/// it. Those have kept its location.
void CountPlanner::findLoopsOfSegments() {
  // The marks at the exits of one loop may have one counter.
  SmallDenseSet<abi::Source> Shared;
  erase_if(Plan.Loops, [&](const PlannedLoop &Loop) {
    return asLoopMark(*Loop.Mark).IsAfterLoop &&
           !Shared.insert(Loop.Iterations).second;
  });
  if (!Guess)
    return;
  auto KeyOf = [](const DILocation &At) {
    return std::tuple(At.getLine(), At.getColumn(), At.getInlinedAt());
  };
  DenseMap<const Loop *, unsigned> Marked;
  DenseMap<std::tuple<unsigned, unsigned, DILocation *>, unsigned> Located;
  for (auto [Index, Each] : enumerate(Plan.Loops)) {
    if (!asLoopMark(*Each.Mark).IsAfterLoop)
      Marked.try_emplace(Guess->Loops[Each.Mark->getParent()], Index);
    else if (const DILocation *At = Each.Mark->getDebugLoc())
      Located.try_emplace(KeyOf(*At), Index);
  }
  for (const Loop *L : Guess->Loops.getLoopsInPreorder()) {
    const DILocation *At = L->isInnermost() ? L->getStartLoc() : nullptr;
    if (auto Found = At ? Located.find(KeyOf(*At)) : Located.end();
        Found != Located.end())
      Marked.try_emplace(L, Found->second);
  }
  for (Segment &Each : Segments)
    if (auto Found = Marked.find(Guess->Loops[Each.First->getParent()]);
        Found != Marked.end() && Found->first)
      Each.Loop = Found->second;
}

void CountPlanner::run(const TargetLibraryInfo &Library) {
  weigh(Library);
  findJumps();
  df_iterator_default_set<BasicBlock *> Reached;
  for (BasicBlock *Block : depth_first_ext(&F, Reached))
    (void)Block;
  unsigned Nodes = FlowGraph::Outside + 1;
  for (BasicBlock &Block : F)
    if (Reached.contains(&Block))
      Blocks[&Block].In = std::exchange(Nodes, Nodes + 2);
  for (HoldingLoop &Holder : Holders)
    for (const BasicBlock *Block : Holder.Blocks)
      Blocks[const_cast<BasicBlock *>(Block)].Holder = &Holder;

  Graph = FlowGraph(Nodes);
  for (BasicBlock *Block : make_first_range(Blocks))
    addSegments(*Block);
  for (BasicBlock *Block : make_first_range(Blocks))
    addEdges(*Block);

  SmallVector<unsigned> Counted = Graph.solve(Plan);
  for (auto [Own, Edge] : zip_first(Segments, Graph.Edges))
    Own.Count = Edge.Count;
  for (auto [Count, Index] : Followers)
    *Count = Segments[Index].Count;
  findLoopsOfSegments();
  Pieces.finish(Segments);

  SmallVector<PlannedAddition> Chosen;
  for (unsigned Edge : Counted)
    Chosen.push_back(
        {&makePlaceOn(Edge), abi::indexOfSource(Graph.Edges[Edge].Count)});
  for (const PlannedAddition &Each : Chosen)
    if (isHeld(*Each.Before))
      Blocks[Each.Before->getParent()].Holder->count(*Each.Before, Each.Counter,
                                                     Plan);
    else
      Plan.Additions.push_back(Each);

  NumSegments += Segments.size();
  NumAdditions += Plan.Additions.size();
}

void planCounts(Function &F, const ModuleFacts &Facts,
                const TargetLibraryInfo &Library, PieceTable &Pieces,
                CodePlan &Plan) {
  CountPlanner(F, Facts, Pieces, Plan).run(Library);
}

} // namespace ppprofiler
