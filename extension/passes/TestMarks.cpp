#include "passes/TestMarks.h"

#include "abi/Request.h"
#include "analysis/FrontendMarks.h"
#include "analysis/Hooks.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using ppprofiler::abi::Request;
using ppprofiler::abi::TestField;
using ppprofiler::abi::TestStep;

namespace ppprofiler {
namespace {

class TestMarker {
public:
  TestMarker(Module &M, const abi::TestFields &Fields,
             SmallPtrSetImpl<const Function *> &WithoutRow)
      : M(M), Fields(Fields), WithoutRow(WithoutRow) {}

  void markRegistrations();
  void markBody(Function &F);
  void markFixture(Function &F);
  void markLoops();

private:
  bool has(TestField Which) const { return Fields[Which] != abi::NoField; }
  bool mayChange(const Function &F) const {
    return !F.isDeclaration() && stageOf(F) == Stage::Unseen &&
           !WithoutRow.contains(&F) && !F.hasFnAttribute(Attribute::Naked) &&
           !F.isPresplitCoroutine() && !awaitsHash(F);
  }
  SmallVector<CallBase *> callsOf(StringRef Symbol, unsigned Arguments) const;
  Value *runningGoogleTest(Function &Body, Instruction &Before);
  void tell(Instruction &Before, TestStep Step, Value *Subject,
            Value *Detail = nullptr);
  void tellAtExits(Function &F, TestStep Step, Value *Subject);

  Module &M;
  const abi::TestFields &Fields;
  SmallPtrSetImpl<const Function *> &WithoutRow;
  GlobalVariable *FieldsInObject = nullptr;
};

} // namespace

void TestMarker::tell(Instruction &Before, TestStep Step, Value *Subject,
                      Value *Detail) {
  if (!FieldsInObject) {
    Constant *Offsets = ConstantDataArray::get(M.getContext(), Fields.Offsets);
    FieldsInObject = new GlobalVariable(M, Offsets->getType(), true,
                                        GlobalValue::PrivateLinkage, Offsets,
                                        "__ppp_test_fields");
  }
  IRBuilder<> Builder(&Before.getFunction()->getEntryBlock().front());
  Constant *Nothing = ConstantPointerNull::get(Builder.getPtrTy());
  Value *Words[] = {Builder.getInt64(static_cast<uint64_t>(Step)),
                    FieldsInObject, Subject ? Subject : Nothing,
                    Detail ? Detail : Nothing};
  static_assert(sizeof(abi::TestEvent) == 4 * sizeof(uint64_t));
  Value *Event = Builder.CreateAlloca(
      ArrayType::get(Builder.getInt64Ty(), std::size(Words)));

  Builder.SetInsertPoint(&Before);
  Builder.SetCurrentDebugLocation(locationFor(Before));
  for (auto [Index, Word] : enumerate(Words))
    Builder.CreateStore(
        Word, Builder.CreateConstGEP1_64(Builder.getInt64Ty(), Event, Index));
  Request Kind = Step <= TestStep::RegisterBenchmark ? Request::TestRegistered
                                                     : Request::Test;
  FunctionCallee Callee =
      M.getOrInsertFunction(RequestName, Builder.getInt32Ty(),
                            Builder.getInt32Ty(), Builder.getPtrTy());
  CallInst *Call = Builder.CreateCall(
      Callee, {Builder.getInt32(static_cast<uint32_t>(Kind)), Event});
  Call->setDoesNotThrow();
  // A merged pair of calls would no longer have a constant request.
  Call->setCannotMerge();
}

void TestMarker::tellAtExits(Function &F, TestStep Step, Value *Subject) {
  for (BasicBlock &Block : F)
    if (isa<ReturnInst, ResumeInst>(Block.getTerminator()))
      tell(lastPointBefore(*Block.getTerminator()), Step, Subject);
}

/// Those that pass so many pointers first.
SmallVector<CallBase *> TestMarker::callsOf(StringRef Symbol,
                                            unsigned Arguments) const {
  SmallVector<CallBase *> Calls;
  Function *Callee = M.getFunction(Symbol);
  if (!Callee || Callee->arg_size() < Arguments ||
      !all_of(Callee->getFunctionType()->params().take_front(Arguments),
              [](Type *Each) { return Each->isPointerTy(); }))
    return Calls;
  for (User *Each : Callee->users())
    if (auto *Call = dyn_cast<CallBase>(Each);
        Call && Call->getCalledFunction() == Callee &&
        mayChange(*Call->getFunction()))
      Calls.push_back(Call);
  return Calls;
}

// Clang calls either variant of a constructor, as it sees fit.
void TestMarker::markRegistrations() {
  for (StringRef Variant : {"C1", "C2"}) {
    for (CallBase *Call :
         callsOf(("_ZN5Catch7AutoReg" + Variant +
                  "EPNS_12ITestInvokerERKNS_14SourceLineInfoERKNS_"
                  "9StringRefERKNS_11NameAndTagsE")
                     .str(),
                 5))
      tell(*Call, TestStep::RegisterCatch, Call->getArgOperand(1),
           Call->getArgOperand(4));
    for (CallBase *Call : callsOf(("_ZN9benchmark8internal17FunctionBenchmark" +
                                   Variant + "EPKcPFvRNS_5StateEE")
                                      .str(),
                                  3))
      tell(*Call, TestStep::RegisterBenchmark, Call->getArgOperand(2),
           Call->getArgOperand(0));
  }
  for (CallBase *Call :
       callsOf("_ZN7doctest6detail7regTestERKNS0_8TestCaseE", 1))
    tell(*Call, TestStep::RegisterDoctest, Call->getArgOperand(0));
}

/// The class of a plain test holds its TestInfo. That of a typed or
/// parameterised one serves several, so the framework must be asked.
Value *TestMarker::runningGoogleTest(Function &Body, Instruction &Before) {
  IRBuilder<> Builder(&Before);
  Builder.SetCurrentDebugLocation(locationFor(Before));
  Type *Pointer = Builder.getPtrTy();
  StringRef Class = Body.getName().rsplit("8TestBodyEv").first;
  if (GlobalVariable *Own = M.getNamedGlobal((Class + "10test_info_E").str()))
    return Builder.CreateLoad(Pointer, Own);
  CallInst *Runner = Builder.CreateCall(
      M.getOrInsertFunction("_ZN7testing8UnitTest11GetInstanceEv", Pointer));
  return Builder.CreateCall(
      M.getOrInsertFunction("_ZNK7testing8UnitTest17current_test_infoEv",
                            Pointer, Pointer),
      Runner);
}

/// The macros of Catch2 and doctest give their bodies such names. A name only
/// makes a candidate: the runtime knows which functions were registered.
static bool mayBeRegisteredTest(const Function &F) {
  StringRef Name = F.getName();
  return (Name.contains("C_A_T_C_H_T_E_") || Name.contains("DOCTEST_ANON_")) &&
         F.arg_size() <= 1 && F.hasAddressTaken();
}

static bool mayBeRegisteredBenchmark(const Function &F) {
  StringRef Name = F.getName();
  return F.arg_size() == 1 &&
         (Name.ends_with("RN9benchmark5StateE") ||
          (Name.starts_with("_ZN9benchmark") && Name.ends_with("RNS_5StateE")));
}

static bool runsOwnBenchmark(const Function &F) {
  StringRef Name = F.getName();
  return F.arg_size() == 2 && Name.ends_with("3RunERNS_5StateE") &&
         (Name.starts_with("_ZN9benchmark7Fixture") ||
          Name.starts_with("_ZN9benchmark8internal15LambdaBenchmark"));
}

void TestMarker::markBody(Function &F) {
  if (!mayChange(F) || !F.getReturnType()->isVoidTy())
    return;
  Instruction &Start = *F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  if (has(TestField::GoogleName) && F.getName().ends_with("8TestBodyEv") &&
      F.hasAddressTaken()) {
    tell(Start, TestStep::EnterGoogleTest, runningGoogleTest(F, Start));
    tellAtExits(F, TestStep::LeaveTest, nullptr);
  } else if (mayBeRegisteredTest(F)) {
    tell(Start, TestStep::EnterRegisteredTest, &F);
    tellAtExits(F, TestStep::LeaveTest, &F);
  } else if (mayBeRegisteredBenchmark(F)) {
    tell(Start, TestStep::EnterRegisteredBenchmark, &F);
    tellAtExits(F, TestStep::LeaveBenchmark, &F);
  } else if (runsOwnBenchmark(F)) {
    tell(Start, TestStep::EnterBenchmark, F.getArg(0));
    tellAtExits(F, TestStep::LeaveBenchmark, F.getArg(0));
  }
}

/// Making, setting up and tearing down a fixture are parts of its test.
void TestMarker::markFixture(Function &F) {
  StringRef Name = F.getName();
  bool IsStep = Name.ends_with("5SetUpEv") || Name.ends_with("8TearDownEv") ||
                (Name.starts_with("_ZN7testing8internal") &&
                 Name.ends_with("10CreateTestEv"));
  // Code that only includes the framework's header may not be linked with it.
  if (!IsStep || !mayChange(F) || !F.hasAddressTaken() ||
      !has(TestField::GoogleName) || !M.getFunction("_ZN7testing4TestC2Ev"))
    return;
  Instruction &Start = *F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  tell(Start, TestStep::EnterGoogleFixture, runningGoogleTest(F, Start), &F);
  tellAtExits(F, TestStep::LeaveGoogleFixture, &F);
}

/// The requests come outside the time that the framework measures.
void TestMarker::markLoops() {
  SmallVector<CallBase *> Starts =
      callsOf("_ZN9benchmark5State16StartKeepRunningEv", 1);
  SmallVector<CallBase *> Ends =
      callsOf("_ZN9benchmark5State17FinishKeepRunningEv", 1);
  for (CallBase *Call : Starts)
    tell(*Call, TestStep::BeginLoop, Call->getArgOperand(0));
  for (CallBase *Call : Ends) {
    auto *Invoke = dyn_cast<InvokeInst>(Call);
    tell(Invoke ? *SplitEdge(Call->getParent(), Invoke->getNormalDest())
                       ->getFirstInsertionPt()
                : *Call->getNextNode(),
         TestStep::EndLoop, Call->getArgOperand(0));
  }
  for (CallBase *Call : concat<CallBase *>(Starts, Ends))
    if (Call->getFunction()->hasFnAttribute(Attribute::AlwaysInline))
      WithoutRow.insert(Call->getFunction());
  for (const Function &F : M)
    if (F.getName().starts_with("_ZN9benchmark5State11KeepRunning") ||
        F.getName().starts_with("_ZN9benchmark5State16KeepRunningBatch"))
      WithoutRow.insert(&F);
}

void markTests(Module &M, const abi::TestFields &Fields,
               SmallPtrSetImpl<const Function *> &WithoutRow) {
  TestMarker Marker(M, Fields, WithoutRow);
  Marker.markRegistrations();
  for (Function &F : M) {
    Marker.markBody(F);
    Marker.markFixture(F);
  }
  Marker.markLoops();
}

void markCountedRegions(Module &M) {
  Function *Callee = M.getFunction(RequestName);
  if (!Callee)
    return;
  auto Makes = [](const User *Each, Request Kind) {
    const auto *Call = dyn_cast<CallBase>(Each);
    const auto *Number =
        Call ? dyn_cast<ConstantInt>(Call->getArgOperand(0)) : nullptr;
    return Number && Number->equalsInt(static_cast<uint32_t>(Kind));
  };
  if (none_of(Callee->users(), [&](const User *Each) {
        return Makes(Each, Request::RegionItems);
      }))
    return;
  for (User *Each : Callee->users())
    if (Makes(Each, Request::RegionBegin))
      Each->setOperand(0, ConstantInt::get(Each->getOperand(0)->getType(),
                                           static_cast<uint32_t>(
                                               Request::CountedRegionBegin)));
}

} // namespace ppprofiler
