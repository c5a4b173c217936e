#include "plan/EventTable.h"

#include "plan/Frames.h"

using namespace llvm;

namespace ppprofiler {

static abi::Step entering(ScopeIndex Which) { return Which << 1; }
static abi::Step leaving(ScopeIndex Which) { return Which << 1 | 1; }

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
  assert(Which->Outer && Which->Top && "the scope is of another function");
  Plan.Scopes.push_back({indexOf(Which->Outer), Which->Top});
  return Indices[Which] = Plan.Scopes.size() - 1;
}

void EventTable::appendSteps(const Scope *From, const Scope *To,
                             SmallVectorImpl<abi::Step> &Steps) {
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
                            SmallVectorImpl<abi::Step> &Steps) {
  appendSteps(From, Outermost, Steps);
  if (Plan.Scopes.front().Subject)
    Steps.push_back(leaving(0));
}

void EventTable::setEntry(bool IsDirect, ArrayRef<abi::Step> Steps,
                          const Scope *To, uint8_t Flags) {
  PlannedEvent &Entry = Plan.Events.front();
  assert(Entry.Steps.empty() && "a function has one entry");
  assert(!(IsDirect && Plan.IsFlat) && "flat code has no slot to be handed");
  Entry.Kind = IsDirect ? abi::EventKind::DirectEntry : abi::EventKind::Entry;
  if (Plan.IsFlat)
    Entry.Kind = abi::EventKind::FlatEntry;
  Entry.Flags = Flags;
  Entry.To = indexOf(To);
  if (Plan.Scopes.front().Subject)
    Entry.Steps.push_back(entering(0));
  Entry.Steps.append(Steps.begin(), Steps.end());
}

EventIndex EventTable::steps(const Scope *From, ArrayRef<abi::Step> Steps,
                             const Scope *To, uint8_t Flags) {
  PlannedEvent Event;
  assert((!(Flags & abi::EventEnds) || To == Outermost) &&
         "a function ends with no inlined scope open");
  Event.Flags = Flags;
  Event.From = indexOf(From);
  Event.To = indexOf(To);
  Event.Slot = Plan.Slots.size();
  Event.Steps.assign(Steps.begin(), Steps.end());
  if (!Event.enters()) {
    SmallVector<uint32_t, 4> Key = {Event.From, Flags};
    Key.append(Event.Steps);
    auto [Known, IsNew] = Exits.try_emplace(Key, Plan.Events.size());
    if (!IsNew)
      return Known->second;
  }
  Plan.Slots.push_back(abi::makeSlotInfo(Event.To, abi::SlotKind::Event));
  Plan.Events.push_back(std::move(Event));
  return Plan.Events.size() - 1;
}

EventIndex EventTable::exit(const Scope *From, uint8_t Flags) {
  SmallVector<abi::Step, 8> Steps;
  appendExit(From, Steps);
  return steps(From, Steps, Outermost, abi::EventEnds | Flags);
}

EventIndex EventTable::request(abi::Request Kind, const Scope *In,
                               unsigned Site) {
  PlannedEvent Event;
  Event.Kind = abi::EventKind::Request;
  Event.From = Event.To = indexOf(In);
  Event.Told = {Kind, Site};
  assert(Event.Told.Site == Site && "a function has too many calls");
  auto [Known, IsNew] = Requests.try_emplace(
      {Event.From, static_cast<uint32_t>(Kind), Site}, Plan.Events.size());
  if (IsNew)
    Plan.Events.push_back(std::move(Event));
  return Known->second;
}

bool EventTable::isIn(const DILocation &Location, const Scope *Which) {
  return isWrittenIn(*Location.getScope()->getSubprogram(),
                     Plan.Scopes[indexOf(Which)].Subject);
}

const DILocation *EventTable::locationIn(const Scope *In,
                                         const Instruction &I) {
  const DILocation *Inner = nullptr;
  for (const DILocation *At = I.getDebugLoc(); At;
       Inner = At, At = At->getInlinedAt())
    if (isIn(*At, In))
      return Inner && !isInSource(*At) ? Inner : At;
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
