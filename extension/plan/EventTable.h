// Numbers a function's scopes and events for its plan.

#ifndef PPPROFILER_EXTENSION_PLAN_EVENTTABLE_H
#define PPPROFILER_EXTENSION_PLAN_EVENTTABLE_H

#include "analysis/OpenScopes.h"
#include "plan/CodePlan.h"

#include <map>

namespace ppprofiler {

class EventTable {
public:
  /// Leaves room in an event's 16-bit count for the exits that follow.
  static constexpr size_t MaxStepsInRun = 4096;

  EventTable(CodePlan &Plan, const Scope *Outermost, SourceFunction Own);

  ScopeIndex indexOf(const Scope *Which);

  /// The steps from one scope to another that is around it, or directly in it.
  void appendSteps(const Scope *From, const Scope *To,
                   llvm::SmallVectorImpl<abi::Step> &Steps);
  /// The steps out of the function.
  void appendExit(const Scope *From, llvm::SmallVectorImpl<abi::Step> &Steps);

  /// The function's own entry comes before Steps.
  void setEntry(bool IsDirect, llvm::ArrayRef<abi::Step> Steps, const Scope *To,
                uint8_t Flags);
  EventIndex steps(const Scope *From, llvm::ArrayRef<abi::Step> Steps,
                   const Scope *To, uint8_t Flags);
  EventIndex exit(const Scope *From, uint8_t Flags);
  EventIndex request(abi::Request Kind, const Scope *In, unsigned Site = 0);

  /// Where I is in the function of that scope: for code that is folded into it,
  /// the line of the call. Failing that, where I was written.
  const llvm::DILocation *locationIn(const Scope *In,
                                     const llvm::Instruction &I);
  /// Rotation may have moved a callee's entry before the mark, so the loop's
  /// location says which of the open scopes it is in.
  PlannedLoop loopAt(llvm::Instruction &Mark, const Scope *Innermost);

private:
  bool isIn(const llvm::DILocation &Location, const Scope *Which);

  CodePlan &Plan;
  const Scope *Outermost;
  llvm::DenseMap<const Scope *, ScopeIndex> Indices;
  /// By scope, flags and steps.
  std::map<llvm::SmallVector<uint32_t, 4>, EventIndex> Exits;
  /// By scope, request and site.
  llvm::DenseMap<std::tuple<ScopeIndex, uint32_t, unsigned>, EventIndex>
      Requests;
};

} // namespace ppprofiler

#endif
