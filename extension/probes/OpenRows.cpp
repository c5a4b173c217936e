#include "OpenRows.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/CFG.h"

using namespace llvm;

namespace ppprofiler {

static const RowStack *sharedPart(const RowStack *A, const RowStack *B) {
  while (A != B) {
    if (A->Depth < B->Depth)
      std::swap(A, B);
    A = A->Outer;
  }
  return A;
}

static const RowStack *innermost(Row Wanted, const RowStack *Stack) {
  while (!Stack->empty() && Stack->Top != Wanted)
    Stack = Stack->Outer;
  return Stack->empty() ? nullptr : Stack;
}

/// A pad belongs to the row whose exit is the first, after it, with no entry.
/// Unwinding skips exits, so the search tries the normal edges first.
static Row findPadOwner(const BasicBlock &Pad) {
  std::deque<std::pair<const BasicBlock *, unsigned>> Work = {{&Pad, 0}};
  SmallPtrSet<const BasicBlock *, 16> Seen;
  while (!Work.empty()) {
    auto [Block, Entered] = Work.front();
    Work.pop_front();
    if (!Seen.insert(Block).second)
      continue;
    for (const Instruction &I : *Block) {
      Hook Event = asHook(I);
      if (Event.leaves() && Entered == 0)
        return Event.Subject;
      if (Event)
        Entered = Event.Enters ? Entered + 1 : Entered - 1;
    }
    for (const BasicBlock *Next : successors(Block)) {
      if (!Next->isLandingPad())
        Work.emplace_front(Next, Entered);
      else if (Entered == 0)
        Work.emplace_back(Next, 0);
    }
  }
  return {};
}

const RowStack *OpenRows::atLandingPad(const BasicBlock &Pad,
                                       const RowStack *AtThrow) {
  if (AtThrow->Depth <= 1)
    return AtThrow;
  auto [Owner, IsNew] = PadOwners.try_emplace(&Pad);
  if (IsNew)
    Owner->second = findPadOwner(Pad);
  if (const RowStack *Found = innermost(Owner->second, AtThrow))
    return Found;
  while (AtThrow->Depth > 1)
    AtThrow = AtThrow->Outer;
  return AtThrow;
}

const RowStack *OpenRows::after(Hook Event, const RowStack *Before) {
  if (!Event)
    return Before;
  if (Event.leaves()) {
    const RowStack *Left = innermost(Event.Subject, Before);
    return Left ? Left->Outer : Before;
  }
  const RowStack *&Known = Pushed[{Before, Event.Subject.node()}];
  if (!Known)
    Known = &Stacks.emplace_back(
        RowStack{Before, Event.Subject, Before->Depth + 1});
  return Known;
}

// A block's stack only ever shrinks, so this ends.
OpenRows::OpenRows(Function &F) {
  AtStart[&F.getEntryBlock()] = &Stacks.emplace_back();
  SetVector<const BasicBlock *> Work;
  Work.insert(&F.getEntryBlock());
  while (!Work.empty()) {
    const BasicBlock *Block = Work.pop_back_val();
    const RowStack *AtEnd = AtStart[Block];
    for (const Instruction &I : *Block)
      AtEnd = after(asHook(I), AtEnd);
    for (const BasicBlock *Next : successors(Block)) {
      const RowStack *Arriving =
          Next->isLandingPad() ? atLandingPad(*Next, AtEnd) : AtEnd;
      const RowStack *&Known = AtStart[Next];
      const RowStack *Shared = Known ? sharedPart(Known, Arriving) : Arriving;
      if (Shared != Known) {
        Known = Shared;
        Work.insert(Next);
      }
    }
  }
}

} // namespace ppprofiler
