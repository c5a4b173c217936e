#include "analysis/OpenScopes.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/CFG.h"

using namespace llvm;

namespace ppprofiler {

static const Scope *sharedPart(const Scope *A, const Scope *B) {
  while (A != B) {
    if (A->Depth < B->Depth)
      std::swap(A, B);
    A = A->Outer;
    assert(A && "all scopes of a function share the outermost");
  }
  return A;
}

static const Scope *innermost(SourceFunction Wanted, const Scope *Stack) {
  while (!Stack->empty() && Stack->Top != Wanted)
    Stack = Stack->Outer;
  return Stack->empty() ? nullptr : Stack;
}

/// A pad belongs to the scope whose exit is the first, after it, with no entry.
/// Unwinding skips exits, so the search tries the normal edges first.
static SourceFunction findPadOwner(const BasicBlock &Pad) {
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

const Scope *OpenScopes::atLandingPad(const BasicBlock &Pad,
                                      const Scope *AtThrow) {
  if (AtThrow->empty())
    return AtThrow;
  auto [Owner, IsNew] = PadOwners.try_emplace(&Pad);
  if (IsNew)
    Owner->second = findPadOwner(Pad);
  if (const Scope *Found = innermost(Owner->second, AtThrow))
    return Found;
  while (!AtThrow->empty())
    AtThrow = AtThrow->Outer;
  return AtThrow;
}

const Scope *OpenScopes::after(Hook Event, const Scope *Before) {
  if (!Event)
    return Before;
  if (Event.leaves()) {
    const Scope *Left = innermost(Event.Subject, Before);
    return Left ? Left->Outer : Before;
  }
  const Scope *&Known = Pushed[{Before, Event.Subject.node()}];
  if (!Known)
    Known =
        &Stacks.emplace_back(Scope{Before, Event.Subject, Before->Depth + 1});
  return Known;
}

// A block's stack only ever shrinks, so this ends.
OpenScopes::OpenScopes(Function &F) {
  AtStart[&F.getEntryBlock()] = &Stacks.emplace_back();
  SetVector<const BasicBlock *> Work;
  Work.insert(&F.getEntryBlock());
  while (!Work.empty()) {
    const BasicBlock *Block = Work.pop_back_val();
    const Scope *AtEnd = AtStart[Block];
    for (const Instruction &I : *Block)
      AtEnd = after(asHook(I), AtEnd);
    for (const BasicBlock *Next : successors(Block)) {
      const Scope *Arriving =
          Next->isLandingPad() ? atLandingPad(*Next, AtEnd) : AtEnd;
      const Scope *&Known = AtStart[Next];
      const Scope *Shared = Known ? sharedPart(Known, Arriving) : Arriving;
      if (Shared != Known) {
        assert((!Known || Shared->Depth < Known->Depth) &&
               "the scopes at the start of a block only ever shrink");
        Known = Shared;
        Work.insert(Next);
      }
    }
  }
}

} // namespace ppprofiler
