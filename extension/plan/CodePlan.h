// Where one function counts, and what each count stands for. The plan is made
// once the optimiser has finished, and says nothing of instructions:
// LayoutWriter turns it into data, and an emitter into code.
//
// Every count is exact. Most have no counter, and are sums of those that have:
// see Counts.h.

#ifndef PPPROFILER_EXTENSION_PLAN_CODEPLAN_H
#define PPPROFILER_EXTENSION_PLAN_CODEPLAN_H

#include "abi/CodeLayout.h"
#include "analysis/Returns.h"
#include "analysis/SourceFunction.h"
#include "libc/LibraryModel.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/DebugInfoMetadata.h"

namespace llvm {
class TargetTransformInfo;
} // namespace llvm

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
  ReturningCalls Returning;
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
  /// For each step that enters a scope, the location of its hook; may be null.
  llvm::SmallVector<const llvm::DILocation *, 1> Hooks;

  bool enters() const {
    return llvm::any_of(Steps, [](abi::Step Each) { return !(Each & 1); });
  }
};

/// Where a probe adds to a counter.
struct PlannedAddition {
  llvm::Instruction *Before = nullptr;
  unsigned Counter = 0;
  /// Null for 1.
  llvm::Value *Amount = nullptr;
};

/// A count that the reader works out from two others.
struct PlannedSum {
  abi::Source Left = abi::NoSource;
  abi::Source Right = abi::NoSource;
  bool Subtracts = false;
};

/// A place in the code where an event happens.
struct EventPoint {
  llvm::Instruction *Before = nullptr;
  EventIndex Event = NoIndex;
  /// For an event that enters a scope.
  abi::Source Count = abi::NoSource;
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
  abi::Source Calls = abi::NoSource;
  /// A call of constant size has these, and any other a counter.
  uint64_t BytesEach = 0;
  abi::Source Bytes = abi::NoSource;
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
  abi::Source Iterations = abi::NoSource;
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

/// The function itself or one inlined copy of another, as locations tell them
/// apart. Unlike a scope, it may be of a function that has no row.
struct PlannedFrame {
  /// NoIndex for the outermost, and where code has no location.
  unsigned Parent = NoIndex;
  ScopeIndex Scope = 0;
  /// Null where code has no location.
  const llvm::DISubprogram *Function = nullptr;
  /// A body that spans files has a frame for each.
  const llvm::DIFile *File = nullptr;
  /// In the parent.
  const llvm::DILocation *Call = nullptr;
};

/// The instructions that have one count, and one place in the source.
struct PlannedPiece {
  abi::Source Count = abi::NoSource;
  unsigned Frame = 0;
  /// May be null.
  const llvm::DILocation *Location = nullptr;
  /// In abi::SizeScale.
  unsigned Size = 0;
  /// The call that is among them, if any.
  unsigned Site = NoIndex;
  /// The innermost of the plan's loops that they are in, if any.
  unsigned Loop = NoIndex;
};

/// A point that enters a scope.
struct PlannedEntry {
  ScopeIndex Scope = 0;
  abi::Source Count = abi::NoSource;
  /// The inlined call, in the function of the scope around it; may be null.
  const llvm::DILocation *Call = nullptr;
};

/// An instruction of the program's own, and the scope that its hooks have open.
struct ScopedInstruction {
  llvm::Instruction *Which;
  ScopeIndex Open;
  /// Its index among the plan's sites, if it is one.
  unsigned Site;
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
  std::vector<PlannedAddition> Additions;
  std::vector<PlannedSum> Sums;
  std::vector<PlannedFrame> Frames;
  std::vector<PlannedPiece> Pieces;
  std::vector<PlannedEntry> Entries;
  std::vector<PlannedLine> Lines;
  /// Empty in code that may have none.
  std::vector<PlannedLabel> Labels;
  /// The function makes a request that may give it another block.
  bool ChangesBlock = false;

  abi::Source addCounter() {
    return abi::makeSource(abi::SourceKind::Counter, CounterCount++);
  }
  const PlannedEvent &entry() const { return Events.front(); }
  /// Its entry is its exit too.
  bool isMomentary() const { return entry().Flags & abi::EventEnds; }
};

/// Own is what F stands for in the profile, if anything. This erases F's hooks,
/// and may split edges and add counting variables to loops.
CodePlan planCode(llvm::Function &F, SourceFunction Own,
                  const ModuleFacts &Facts,
                  const llvm::TargetLibraryInfo &Library,
                  const llvm::TargetTransformInfo &Costs);

} // namespace ppprofiler

#endif
