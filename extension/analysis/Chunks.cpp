#include "analysis/Chunks.h"

#include "llvm/IR/CFG.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace ppprofiler {

void runInChunks(const LongLoop &Long) {
  BasicBlock *Header = Long.Header;
  BasicBlock *Latch = Long.Latch;
  auto *Back = cast<BranchInst>(Latch->getTerminator());
  assert(Header->hasNPredecessors(2) && Back->isConditional() &&
         "the loop has one way in, and ends at its latch");
  BasicBlock *Before = *find_if(
      predecessors(Header), [&](BasicBlock *From) { return From != Latch; });
  unsigned WayOut = Back->getSuccessor(0) == Header ? 1 : 0;
  BasicBlock *Exit = Back->getSuccessor(WayOut);

  LLVMContext &Context = Header->getContext();
  Function *F = Header->getParent();
  BasicBlock *Start = BasicBlock::Create(Context, "ppp.chunk", F, Header);
  BasicBlock *End =
      BasicBlock::Create(Context, "ppp.chunk.end", F, Latch->getNextNode());
  Before->getTerminator()->replaceSuccessorWith(Header, Start);
  Header->replacePhiUsesWith(Before, Start);
  Back->setSuccessor(WayOut, End);
  Exit->replacePhiUsesWith(Latch, End);

  IRBuilder<> AtStart(Start);
  IRBuilder<> AtEnd(End);
  AtEnd.SetCurrentDebugLocation(Back->getDebugLoc());
  auto Carry = [&](Value *First) {
    PHINode *Carried = AtStart.CreatePHI(First->getType(), 2);
    Carried->addIncoming(First, Before);
    return Carried;
  };
  for (PHINode &Phi : Header->phis()) {
    Value *Last = Phi.getIncomingValueForBlock(Latch);
    const auto *Count = find_if(Long.Counts, [&](const NarrowCount &Each) {
      return Each.Counter == &Phi;
    });
    if (Count == Long.Counts.end()) {
      PHINode *Carried = Carry(Phi.getIncomingValueForBlock(Start));
      Carried->addIncoming(Last, End);
      Phi.setIncomingValueForBlock(Start, Carried);
      continue;
    }
    PHINode *Earlier = Carry(AtStart.getInt64(0));
    Value *Total =
        AtEnd.CreateAdd(Earlier, AtEnd.CreateZExt(Last, AtEnd.getInt64Ty()));
    Earlier->addIncoming(Total, End);
    Count->Total->replaceAllUsesWith(Total);
  }

  // A power of two leaves the vectoriser no remainder but in the last chunk.
  unsigned Bits = Long.Counts.front().Counter->getType()->getIntegerBitWidth();
  PHINode *Left = Carry(Long.Trips);
  Value *Size = AtStart.CreateBinaryIntrinsic(
      Intrinsic::umin, Left, AtStart.getInt64(uint64_t{1} << (Bits - 1)));
  AtStart.CreateBr(Header);
  Value *Rest = AtEnd.CreateSub(Left, Size);
  Left->addIncoming(Rest, End);
  AtEnd.CreateCondBr(AtEnd.CreateIsNull(Rest), Exit, Start);

  IRBuilder<> Inside(Header, Header->begin());
  PHINode *Done = Inside.CreatePHI(Inside.getInt64Ty(), 2);
  Inside.SetInsertPoint(Back);
  Value *Next = Inside.CreateNUWAdd(Done, Inside.getInt64(1));
  Done->addIncoming(Inside.getInt64(0), Start);
  Done->addIncoming(Next, Latch);
  Back->setCondition(WayOut == 0 ? Inside.CreateICmpEQ(Next, Size)
                                 : Inside.CreateICmpNE(Next, Size));
}

} // namespace ppprofiler
