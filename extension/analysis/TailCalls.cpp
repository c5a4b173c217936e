#include "analysis/TailCalls.h"

#include "analysis/Hooks.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace {

/// A function, or all code that this module cannot see.
struct TailCaller {
  SmallVector<TailCaller *, 2> Callees;
  unsigned Component = 0;
};

} // namespace

template <> struct llvm::GraphTraits<TailCaller *> {
  using NodeRef = TailCaller *;
  using ChildIteratorType = TailCaller **;
  static NodeRef getEntryNode(NodeRef Node) { return Node; }
  // NOLINTBEGIN(readability-identifier-naming): GraphTraits fixes the names.
  static TailCaller **child_begin(NodeRef N) { return N->Callees.begin(); }
  static TailCaller **child_end(NodeRef N) { return N->Callees.end(); }
  // NOLINTEND(readability-identifier-naming)
};

namespace ppprofiler {

static constexpr unsigned MaxPathLength = 256;

/// Intrinsics that produce no code.
static bool isMarker(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && Call->isAssumeLikeIntrinsic() && Call->use_empty();
}

std::optional<ReturnPath> ReturnPath::after(CallInst &Call) {
  if (Call.isInlineAsm() || isa<IntrinsicInst>(Call) || asHook(Call) ||
      Call.isMustTailCall() || Call.isNoTailCall() || Call.canReturnTwice())
    return std::nullopt;
  ReturnPath Path;
  Path.Call = &Call;
  Instruction *I = Call.getNextNode();
  for (unsigned Length = 0; Length < MaxPathLength; ++Length) {
    if (isa<ReturnInst>(I)) {
      Path.Steps.push_back(I);
      return Path;
    }
    if (I->isTerminator()) {
      if (I->getNumSuccessors() != 1 || I->isSpecialTerminator())
        return std::nullopt;
      BasicBlock *Next = I->getSuccessor(0);
      for (PHINode &Phi : Next->phis()) {
        Value *Incoming = Phi.getIncomingValueForBlock(I->getParent());
        Path.Phis.try_emplace(&Phi, Path.resolve(Incoming));
      }
      I = &*Next->getFirstNonPHIIt();
      continue;
    }
    if (!isMarker(*I)) {
      if (!asHook(*I).leaves() && (I->mayHaveSideEffects() || I->isEHPad()))
        return std::nullopt;
      Path.Steps.push_back(I);
    }
    I = I->getNextNode();
  }
  return std::nullopt;
}

Value *ReturnPath::resolve(Value *V) const {
  Value *Incoming = Phis.lookup(V);
  return Incoming ? Incoming : V;
}

bool ReturnPath::carriesResult(Value *V) const {
  V = resolve(V);
  if (V == Call || isa<UndefValue>(V) || V == Call->getReturnedArgOperand())
    return true;
  auto *Step = dyn_cast<Instruction>(V);
  return Step && is_contained(Steps, Step) &&
         isa<BitCastInst, PtrToIntInst, IntToPtrInst, TruncInst,
             ExtractValueInst, InsertValueInst>(Step) &&
         all_of(Step->operand_values(),
                [&](Value *Operand) { return carriesResult(Operand); });
}

bool ReturnPath::allowsJump() const {
  Value *Result = cast<ReturnInst>(Steps.back())->getReturnValue();
  return !Result || carriesResult(Result);
}

bool ReturnPath::allowsLoop() const {
  if (allowsJump())
    return true;
  Value *Result = resolve(Steps.back()->getOperand(0));
  // A value that does not depend on the call is kept across the loop.
  if (Call->use_empty())
    return true;
  auto *Accumulation = dyn_cast<Instruction>(Result);
  return Accumulation && Accumulation->isAssociative() &&
         Accumulation->isCommutative() &&
         count_if(Accumulation->operand_values(),
                  [&](Value *V) { return resolve(V) == Call; }) == 1;
}

bool ReturnPath::hasExitHooks() const {
  return any_of(Steps, [](Instruction *I) { return asHook(*I).leaves(); });
}

CallInst *ReturnPath::copyInto(BasicBlock &Block) const {
  assert(!Block.getTerminator() && "the copy must end its block");
  assert(isa<ReturnInst>(Steps.back()) && "a path ends with its ret");
  SmallDenseMap<Value *, Value *, 8> Copies;
  auto Append = [&](Instruction &Original) {
    Instruction *Copy = Original.clone();
    Copy->insertInto(&Block, Block.end());
    if (&Original != Call) {
      for (Use &Operand : Copy->operands()) {
        Value *Source = resolve(Operand);
        Operand = Copies.contains(Source) ? Copies.lookup(Source) : Source;
      }
    }
    Copies[&Original] = Copy;
    return Copy;
  };
  Instruction *CallCopy = Append(*Call);
  for (Instruction *Step : Steps)
    if (!asHook(*Step))
      Append(*Step);
  return cast<CallInst>(CallCopy);
}

void ReturnPath::hoistExitHooks() const {
  BasicBlock *Head = Call->getParent();
  BasicBlock *Own = BasicBlock::Create(Call->getContext(), "ppp.tail",
                                       Head->getParent(), Head->getNextNode());
  for (Instruction *Step : Steps)
    if (asHook(*Step))
      Step->clone()->insertInto(Own, Own->end());
  copyInto(*Own);
  // The original call is left unreachable, to be swept up.
  Head->splitBasicBlock(Call->getIterator());
  Head->getTerminator()->setSuccessor(0, Own);
}

bool hoistExitsAbove(ArrayRef<CallInst *> Calls) {
  bool Changed = false;
  for (CallInst *Call : Calls) {
    assert(Call->getFunction() == Calls.front()->getFunction() &&
           "the calls must be of one function");
    std::optional<ReturnPath> Path = ReturnPath::after(*Call);
    if (Path && Path->hasExitHooks()) {
      Path->hoistExitHooks();
      Changed = true;
    }
  }
  if (Changed)
    removeUnreachableBlocks(*Calls.front()->getFunction());
  return Changed;
}

SmallPtrSet<CallInst *, 16>
findCyclicTailCalls(Module &M,
                    function_ref<bool(const CallBase &)> StaysInLibrary) {
  TailCaller Root;
  TailCaller Outside;
  std::vector<TailCaller> Nodes(M.size());
  DenseMap<const Function *, TailCaller *> NodeOf;
  for (auto [F, Node] : zip(M, Nodes)) {
    if (F.isDeclaration())
      continue;
    NodeOf[&F] = &Node;
    Root.Callees.push_back(&Node);
    if (!F.hasLocalLinkage() || F.hasAddressTaken())
      Outside.Callees.push_back(&Node);
  }

  SmallVector<std::pair<CallInst *, TailCaller *>> Calls;
  for (Function &F : M) {
    for (Instruction &I : instructions(F)) {
      auto *Call = dyn_cast<CallInst>(&I);
      if (!Call || !Call->isTailCall() || StaysInLibrary(*Call))
        continue;
      std::optional<ReturnPath> Path = ReturnPath::after(*Call);
      if (!Call->isMustTailCall() && !(Path && Path->allowsJump()))
        continue;
      const Function *Callee = Call->getCalledFunction();
      bool Known =
          Callee && !Callee->isDeclaration() && !Callee->isInterposable();
      TailCaller *Target = Known ? NodeOf.lookup(Callee) : &Outside;
      NodeOf.lookup(&F)->Callees.push_back(Target);
      if (!Call->isMustTailCall())
        Calls.emplace_back(Call, Target);
    }
  }

  unsigned Components = 0;
  for (auto Members = scc_begin(&Root); !Members.isAtEnd(); ++Members) {
    ++Components;
    for (TailCaller *Node : *Members)
      Node->Component = Components;
  }
  SmallPtrSet<CallInst *, 16> Cyclic;
  for (auto [Call, Target] : Calls)
    if (NodeOf.lookup(Call->getFunction())->Component == Target->Component)
      Cyclic.insert(Call);
  return Cyclic;
}

} // namespace ppprofiler
