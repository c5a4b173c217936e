// Where one function counts, and what each count stands for. The plan is made
// once the optimiser has finished, and says nothing of instructions:
// LayoutWriter turns it into data, and an emitter into code.
//
// Every count is exact. Two points share one only if nothing between them can
// throw, jump or fail to return.

#ifndef PPPROFILER_EXTENSION_PLAN_CODEPLAN_H
#define PPPROFILER_EXTENSION_PLAN_CODEPLAN_H

#include "abi/CodeLayout.h"
#include "analysis/SourceFunction.h"
#include "libc/LibraryModel.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/DebugInfoMetadata.h"

namespace ppprofiler {

/// What is known of a module before any function is planned.
struct ModuleFacts {
  bool IsFlat = false;
  /// Those that will count their own calls.
  llvm::DenseMap<const llvm::Function *, SourceFunction> Probed;
  /// Those whose callers are all known, and hand over the slot.
  llvm::SmallPtrSet<const llvm::Function *, 32> CalledDirectly;
  /// The tail calls that may have to jump.
  llvm::SmallPtrSet<llvm::CallInst *, 16> CyclicTailCalls;
};

/// An index into CodePlan::Scopes, Events or Slots.
using ScopeIndex = unsigned;
using EventIndex = unsigned;
inline constexpr unsigned NoIndex = ~0U;

struct PlannedScope {
  ScopeIndex Parent = 0;
  /// Null for scope 0 of a function that is not in the profile.
  SourceFunction Subject;
};

/// Equal events that only leave scopes are one, however many points they have.
struct PlannedEvent {
  abi::EventKind Kind = abi::EventKind::Steps;
  uint8_t Flags = 0;
  ScopeIndex From = 0;
  ScopeIndex To = 0;
  /// Kind says which of these it has, as in abi::Event.
  unsigned Slot = NoIndex;
  unsigned FirstCounter = NoIndex;
  abi::RequestAtSite Told = {};
  llvm::SmallVector<abi::Step, 2> Steps;

  bool enters() const {
    return llvm::any_of(Steps, [](abi::Step Each) { return !(Each & 1); });
  }
};

/// A count that a point needs.
struct PlannedCount {
  abi::Source From = abi::makeSource(abi::SourceKind::None);
  /// The point adds to it. Otherwise another does, that runs just as often.
  bool IsAddedHere = false;
};

/// A place in the code where an event happens.
struct EventPoint {
  llvm::Instruction *Before = nullptr;
  EventIndex Event = NoIndex;
  /// For an event that enters a scope.
  PlannedCount Count = {};
  /// Before is a RepeatMark, which says how many times the event happens here.
  bool Repeats = false;
};

struct PlannedSite {
  llvm::CallBase *Call = nullptr;
  ScopeIndex Scope = 0;
  unsigned Slot = 0;
  unsigned SlotCount = 1;
  /// A set of abi::SiteFlag.
  uint32_t Flags = 0;
  /// In the function of Scope; may be null.
  const llvm::DILocation *Location = nullptr;
  /// Null unless the callee is sure to have probes.
  SourceFunction Callee;
  LibraryFunction Known;
  bool MayHaveProbes = true;
  PlannedCount Calls;
  /// A call of constant size has these, and any other a counter.
  uint64_t BytesEach = 0;
  PlannedCount Bytes;
  /// The function's exit, if an exception passes, and before a jump.
  EventIndex Unwinding = NoIndex;
  EventIndex Jump = NoIndex;
  /// The requests around the call.
  EventIndex Before = NoIndex;
  EventIndex After = NoIndex;
  EventIndex WaitBegin = NoIndex;
  EventIndex WaitEnd = NoIndex;
  EventIndex Release = NoIndex;
  /// For an indirect call of flat code.
  EventIndex NewTarget = NoIndex;
};

/// A call of ppprofiler.h.
struct PlannedRequest {
  llvm::CallBase *Call = nullptr;
  EventIndex Event = NoIndex;
};

struct PlannedLoop {
  llvm::Instruction *Mark = nullptr;
  ScopeIndex Scope = 0;
  const llvm::DILocation *Location = nullptr;
  PlannedCount Iterations;
};

/// A line of the source, as one scope has it.
struct PlannedLine {
  ScopeIndex Scope = 0;
  /// May be null.
  const llvm::DILocation *Location = nullptr;
};

/// Where the code of a place begins: see abi::Label.
struct PlannedLabel {
  llvm::BasicBlock *Block = nullptr;
  /// Null for the start of the block.
  llvm::Instruction *Before = nullptr;
  uint32_t Place = 0;
};

/// For each count of From, Scope does this much work, in instructions.
struct PlannedWeight {
  abi::Source From;
  ScopeIndex Scope;
  double Work;
};

struct CodePlan {
  /// It keeps no path. Its slots and Steps are then no part of the object.
  bool IsFlat = false;
  std::vector<PlannedScope> Scopes;
  std::vector<abi::SlotInfo> Slots;
  unsigned CounterCount = 0;
  /// The first is the entry.
  std::vector<PlannedEvent> Events;
  /// These four are in program order within a block. The entry has no point.
  std::vector<EventPoint> Points;
  std::vector<PlannedSite> Sites;
  std::vector<PlannedRequest> Requests;
  std::vector<PlannedLoop> Loops;
  std::vector<PlannedWeight> Weights;
  std::vector<PlannedLine> Lines;
  /// Empty in code that may have none.
  std::vector<PlannedLabel> Labels;
  /// The function makes a request that may give it another block.
  bool ChangesBlock = false;

  const PlannedEvent &entry() const { return Events.front(); }
  /// Its entry is its exit too.
  bool isMomentary() const { return entry().Flags & abi::EventEnds; }
};

/// Own is what F stands for in the profile, if anything. This erases F's hooks,
/// and may split edges.
CodePlan planCode(llvm::Function &F, SourceFunction Own,
                  const ModuleFacts &Facts,
                  const llvm::TargetLibraryInfo &Library);

} // namespace ppprofiler

#endif
