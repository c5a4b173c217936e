#include "plan/EventTable.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace ppprofiler {

static abi2::Step entering(ScopeIndex Which) { return Which << 1; }
static abi2::Step leaving(ScopeIndex Which) { return Which << 1 | 1; }

EventTable::EventTable(CodePlan &Plan, const Scope *Outermost,
                       SourceFunction Own)
    : Plan(Plan), Outermost(Outermost) {
  Indices[Outermost] = 0;
  Plan.Scopes.push_back({0, Own});
  Plan.Events.emplace_back();
}

ScopeIndex EventTable::indexOf(const Scope *Which) {
  if (auto Known = Indices.find(Which); Known != Indices.end())
    return Known->second;
  Plan.Scopes.push_back({indexOf(Which->Outer), Which->Top});
  return Indices[Which] = Plan.Scopes.size() - 1;
}

void EventTable::appendSteps(const Scope *From, const Scope *To,
                             SmallVectorImpl<abi2::Step> &Steps) {
  if (To->Outer == From) {
    Steps.push_back(entering(indexOf(To)));
    return;
  }
  for (; From != To; From = From->Outer) {
    assert(!From->empty() && "To is not around From");
    Steps.push_back(leaving(indexOf(From)));
  }
}

void EventTable::appendExit(const Scope *From,
                            SmallVectorImpl<abi2::Step> &Steps) {
  appendSteps(From, Outermost, Steps);
  if (Plan.Scopes.front().Subject)
    Steps.push_back(leaving(0));
}

void EventTable::setEntry(bool IsDirect, ArrayRef<abi2::Step> Steps,
                          const Scope *To, uint8_t Flags) {
  PlannedEvent &Entry = Plan.Events.front();
  Entry.Kind = IsDirect ? abi2::EventKind::DirectEntry : abi2::EventKind::Entry;
  if (Plan.IsFlat)
    Entry.Kind = abi2::EventKind::FlatEntry;
  Entry.Flags = Flags;
  Entry.To = indexOf(To);
  if (Plan.Scopes.front().Subject)
    Entry.Steps.push_back(entering(0));
  Entry.Steps.append(Steps.begin(), Steps.end());
}

EventIndex EventTable::steps(const Scope *From, ArrayRef<abi2::Step> Steps,
                             const Scope *To, uint8_t Flags) {
  PlannedEvent Event;
  Event.Flags = Flags;
  Event.From = indexOf(From);
  Event.To = indexOf(To);
  Event.Number = Plan.Slots.size();
  Event.Steps.assign(Steps.begin(), Steps.end());
  if (!Event.enters()) {
    SmallVector<uint32_t, 4> Key = {Event.From, Flags};
    Key.append(Event.Steps);
    auto [Known, IsNew] = Exits.try_emplace(Key, Plan.Events.size());
    if (!IsNew)
      return Known->second;
  }
  Plan.Slots.push_back(abi2::makeSlotInfo(Event.To, abi2::SlotKind::Event));
  Plan.Events.push_back(std::move(Event));
  return Plan.Events.size() - 1;
}

EventIndex EventTable::exit(const Scope *From, uint8_t Flags) {
  SmallVector<abi2::Step, 8> Steps;
  appendExit(From, Steps);
  return steps(From, Steps, Outermost, abi2::EventEnds | Flags);
}

EventIndex EventTable::request(abi::Request Kind, const Scope *In,
                               unsigned Site) {
  PlannedEvent Event;
  Event.Kind = abi2::EventKind::Request;
  Event.From = Event.To = indexOf(In);
  Event.Number = Site << abi2::RequestBits | static_cast<uint32_t>(Kind);
  auto [Known, IsNew] =
      Requests.try_emplace({Event.From, Event.Number}, Plan.Events.size());
  if (IsNew)
    Plan.Events.push_back(std::move(Event));
  return Known->second;
}

bool EventTable::isIn(const DILocation &Location, const Scope *Which) {
  SourceFunction Subject = Plan.Scopes[indexOf(Which)].Subject;
  const DISubprogram *Written = Location.getScope()->getSubprogram();
  return Subject && Written->getLine() == Subject.line() &&
         Subject.file().ends_with(sys::path::filename(Written->getFilename()));
}

const DILocation *EventTable::locationIn(const Scope *In,
                                         const Instruction &I) {
  for (const DILocation *At = I.getDebugLoc(); At; At = At->getInlinedAt())
    if (isIn(*At, In))
      return At;
  return I.getDebugLoc();
}

PlannedLoop EventTable::loopAt(Instruction &Mark, const Scope *Innermost) {
  for (const DILocation *At = Mark.getDebugLoc(); At; At = At->getInlinedAt())
    for (const Scope *Each = Innermost; Each; Each = Each->Outer)
      if (isIn(*At, Each))
        return {&Mark, indexOf(Each), At, {}};
  return {&Mark, indexOf(Innermost), Mark.getDebugLoc(), {}};
}

} // namespace ppprofiler
