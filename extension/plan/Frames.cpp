#include "plan/Frames.h"

using namespace llvm;

namespace ppprofiler {

StringRef symbolOf(const DISubprogram &Described) {
  StringRef Symbol = Described.getLinkageName();
  return Symbol.empty() ? Described.getName() : Symbol;
}

/// A coroutine's parts, and a function's clones, add to its symbol after a dot.
static StringRef withoutSuffix(StringRef Symbol) {
  return GlobalValue::dropLLVMManglingEscape(Symbol).split('.').first;
}

bool isWrittenIn(const DISubprogram &Described, SourceFunction Subject) {
  return Subject &&
         withoutSuffix(symbolOf(Described)) == withoutSuffix(Subject.symbol());
}

bool isInSource(const DILocation &At) {
  return At.getLine() || At.getScope()->getSubprogram()->getLine();
}

FrameTable::FrameTable(CodePlan &Plan) : Plan(Plan) {
  for (ScopeIndex I = 1; I < Plan.Scopes.size(); ++I)
    Scopes.try_emplace(
        {Plan.Scopes[I].Parent, withoutSuffix(Plan.Scopes[I].Subject.symbol())},
        I);
}

/// Outer itself for a function that is folded into it.
ScopeIndex FrameTable::scopeInside(ScopeIndex Outer,
                                   const DISubprogram &Described) const {
  auto Found = Scopes.find({Outer, withoutSuffix(symbolOf(Described))});
  return Found == Scopes.end() ? Outer : Found->second;
}

static auto keyOf(const DILocation &At) {
  return std::tuple<const MDNode *, const MDNode *, const MDNode *>(
      At.getInlinedAt(), At.getScope()->getSubprogram(), At.getFile());
}

unsigned FrameTable::add(const DILocation &At, unsigned Parent) {
  const DISubprogram &Described = *At.getScope()->getSubprogram();
  ScopeIndex Scope = 0;
  if (Parent != NoIndex)
    Scope = scopeInside(Plan.Frames[Parent].Scope, Described);
  // A function whose recursion has become a loop enters itself like a callee.
  else if (!Plan.Scopes.front().Subject)
    Scope = scopeInside(0, Described);
  Plan.Frames.push_back(
      {Parent, Scope, &Described, At.getFile(), At.getInlinedAt()});
  return Located[keyOf(At)] = Plan.Frames.size() - 1;
}

unsigned FrameTable::frameOf(const DILocation *At, ScopeIndex Open) {
  if (!At) {
    auto [Known, IsNew] = Unlocated.try_emplace(Open, Plan.Frames.size());
    if (IsNew)
      Plan.Frames.push_back({NoIndex, Open});
    return Known->second;
  }
  SmallVector<const DILocation *> Unknown;
  unsigned Frame = NoIndex;
  for (; At && Frame == NoIndex; At = At->getInlinedAt())
    if (auto Known = Located.find(keyOf(*At)); Known != Located.end())
      Frame = Known->second;
    else
      Unknown.push_back(At);
  for (const DILocation *Each : reverse(Unknown))
    Frame = add(*Each, Frame);
  return Frame;
}

PlannedLine FrameTable::lineOf(const DILocation *At, ScopeIndex Open) {
  unsigned Frame = frameOf(At, Open);
  for (; isFolded(Plan, Plan.Frames[Frame]); Frame = Plan.Frames[Frame].Parent)
    if (const DILocation *Call = Plan.Frames[Frame].Call;
        !Call || isInSource(*Call))
      At = Call;
  return {Plan.Frames[Frame].Scope, At && At->getLine() ? At : nullptr};
}

} // namespace ppprofiler
