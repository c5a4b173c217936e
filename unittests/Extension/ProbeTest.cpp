// Runs probes in a JIT, with the test in the runtime's place.

#include "PassFixture.h"

#include "abi/ProbeAbi.h"

#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"

#include <gmock/gmock.h>

#include <numeric>

using ppprofiler::abi::EventKind;
using testing::ElementsAre;
using testing::IsEmpty;

namespace ppprofiler {
namespace {

/// A block, and a caller's slot that leads to it. No slot is watched.
struct Memory {
  Memory() {
    for (abi::Slot &Each : Slots)
      Each.Count = abi::Unwatched;
    Caller.Callee = offsetof(Memory, Header) - offsetof(Memory, Caller);
    Header.Position = &Position;
  }

  uint64_t counted() const {
    return std::accumulate(std::begin(Counters), std::end(Counters), 0ULL);
  }

  abi::Slot Caller = {abi::RefusesNoKey, 0, abi::Unwatched};
  abi::Slot *Position = &Caller;
  uint64_t Counters[8] = {};
  abi::BlockHeader Header = {};
  abi::Slot Slots[8] = {};
};

/// What the gate leads to.
thread_local abi::Slot **ThreadPosition;
Memory *Current;
std::vector<EventKind> Events;

void *handle(const abi::Event *Event) {
  Events.push_back(Event->Kind);
  return &Current->Header;
}

/// @handler has the convention that C++ cannot spell.
const std::string Prelude = "target triple = \"" LLVM_HOST_TRIPLE R"("
  @handle = global ptr null
  define preserve_mostcc ptr @handler(ptr )"
#ifdef __x86_64__
                            "nest"
#endif
                            R"( %event) noprofile nounwind {
    %handle = load ptr, ptr @handle
    %block = call ptr %handle(ptr %event)
    ret ptr %block
  }
  @sink = global i64 0
  declare i32 @getpid() nounwind
)";

const std::string Caller = R"(
  define void @f(i64 %n) nounwind {
    call i32 @getpid()
    store volatile i64 %n, ptr @sink
    ret void
  })";

const std::string Loop = R"(
  define void @f(i64 %n) nounwind {
  entry:
    br label %loop
  loop:
    %i = phi i64 [ 0, %entry ], [ %next, %loop ]
    store volatile i64 %i, ptr @sink
    %next = add i64 %i, 1
    %again = icmp ne i64 %next, %n
    br i1 %again, label %loop, label %done
  done:
    ret void
  })";

const std::string LoopWithHelper = R"(
  @bytes = global [100 x i8] zeroinitializer
  define internal void @helper(i64 %i) alwaysinline nounwind {
    %at = getelementptr inbounds i8, ptr @bytes, i64 %i
    %old = load i8, ptr %at
    %new = add i8 %old, 1
    store i8 %new, ptr %at
    ret void
  }
  define void @f(i64 %n) nounwind {
  entry:
    br label %loop
  loop:
    %i = phi i64 [ 0, %entry ], [ %next, %loop ]
    call void @helper(i64 %i)
    %next = add i64 %i, 1
    %again = icmp ne i64 %next, %n
    br i1 %again, label %loop, label %done
  done:
    ret void
  })";

/// The parameter is the pipeline. At Oz the test asks for small code, whose
/// probes are calls to stubs.
class Probe : public testing::TestWithParam<std::string> {
protected:
  Probe() {
    Current = &Block;
    ThreadPosition = &Block.Position;
    Events.clear();
  }

  template <typename T> T *find(const char *Name) {
    return Check(Jit->lookup(Name)).toPtr<T *>();
  }

  /// Compiles @f, and leaves its unit as a program with no runtime has it.
  void load(const std::string &Assembly, const std::string &Level) {
    test::TestModule M(Prelude + Assembly);
    if (GetParam() == "Oz")
      M.module().getFunction("f")->addFnAttr(llvm::Attribute::OptimizeForSize);
    test::NamedLevel Named(Level);
    M.run("default<" + GetParam() + ">");
    llvm::GlobalVariable *Shared = M.module().getNamedGlobal("__ppp_unit");
    Shared->setLinkage(llvm::GlobalValue::ExternalLinkage);

    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    llvm::InitializeNativeTargetAsmParser();
    auto Context = std::make_unique<llvm::LLVMContext>();
    llvm::SMDiagnostic Problem;
    auto Copy = llvm::parseIR({M.text(), "test"}, Problem, *Context);
    Jit = Check(llvm::orc::LLJITBuilder().create());
    Check(Jit->addIRModule({std::move(Copy), std::move(Context)}));
    Unit = find<abi::Unit>("__ppp_unit");
    Run = find<void(uint64_t)>("f");
  }

  void attach(const std::string &Assembly,
              const std::string &Level = "optimized") {
    load(Assembly, Level);
    ASSERT_LE(Unit->MostSlots, std::size(Block.Slots));
    ASSERT_LE(Unit->MostCounters, std::size(Block.Counters));
    *find<decltype(&handle)>("handle") = handle;
    Unit->Handler = find<void()>("handler");
    Unit->Gate = reinterpret_cast<char *>(&ThreadPosition) -
                 static_cast<char *>(__builtin_thread_pointer());
  }

  llvm::ExitOnError Check;
  std::unique_ptr<llvm::orc::LLJIT> Jit;
  Memory Block;
  abi::Unit *Unit = nullptr;
  void (*Run)(uint64_t) = nullptr;
};

TEST_P(Probe, RunsWithNoRuntime) {
  for (const char *Level : {"optimized", "light"}) {
    load(Loop, Level);
    Run(5);
    EXPECT_EQ(*find<uint64_t>("sink"), 4U);
  }
}

TEST_P(Probe, CountsInTheCallersSlotWithoutTheRuntime) {
  attach(Loop);
  for (int I = 0; I < 3; ++I)
    Run(1);
  EXPECT_EQ(Block.Caller.Count, abi::Unwatched + 3);
  EXPECT_THAT(Events, IsEmpty());
}

TEST_P(Probe, LeavesTheSlotOfAnotherFunctionToTheRuntime) {
  attach(Loop);
  Block.Caller.RefusedKeys = abi::RefusesAllKeys;
  Run(1);
  EXPECT_EQ(Block.Caller.Count, abi::Unwatched);
  EXPECT_THAT(Events, ElementsAre(EventKind::Entry));
}

TEST_P(Probe, ReadsNoThreadStateWhileTheGateIsShut) {
  attach(Loop);
  Unit->Gate = 0;
  ThreadPosition = nullptr;
  Run(1);
  EXPECT_THAT(Events, ElementsAre(EventKind::Entry));
}

TEST_P(Probe, ReportsTheEntryAndExitWhoseSlotsAreWatched) {
  attach(Caller);
  Block.Caller.Count = 0;
  for (abi::Slot &Each : Block.Slots)
    Each.Count = 0;
  Run(1);
  EXPECT_THAT(Events, ElementsAre(EventKind::Entry, EventKind::Steps));
}

TEST_P(Probe, LeavesTheSlotOfACallAsThePosition) {
  attach(Caller);
  Run(1);
  EXPECT_GE(Block.Position, Block.Slots);
  EXPECT_LT(Block.Position, Block.Slots + Unit->MostSlots);
}

TEST_P(Probe, CountsEveryIteration) {
  attach(Loop);
  Run(1003);
  Run(1);
  EXPECT_EQ(Block.counted(), 1004U);
}

TEST_P(Probe, ReportsEachCallInALoopWhileItsSlotIsWatched) {
  attach(LoopWithHelper, "source");
  Run(100);
  EXPECT_THAT(Events, IsEmpty());
  abi::Slot *Counted = llvm::find_if(Block.Slots, [](const abi::Slot &Each) {
    return Each.Count == abi::Unwatched + 100;
  });
  ASSERT_NE(Counted, std::end(Block.Slots));
  Counted->Count = 0;
  Run(7);
  EXPECT_EQ(Events, std::vector<EventKind>(7, EventKind::Steps));
}

TEST_P(Probe, FlatCodeAsksForItsBlockUntilItsCellHoldsIt) {
  attach(Loop, "light");
  void *Cell = nullptr;
  Unit->Row = &Cell;
  ThreadPosition = nullptr;
  Run(10);
  Cell = &Block.Header;
  Run(10);
  EXPECT_THAT(Events, ElementsAre(EventKind::FlatEntry));
  EXPECT_EQ(std::rbegin(Block.Counters)[abi::EntryCounter], 2U);
  EXPECT_EQ(Block.counted(), 22U);
}

INSTANTIATE_TEST_SUITE_P(Pipelines, Probe, testing::Values("O0", "O2", "Oz"),
                         [](const auto &Info) { return Info.param; });

} // namespace
} // namespace ppprofiler
