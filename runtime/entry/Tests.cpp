#include "Tests.h"

#include "Prepare.h"
#include "TestNames.h"

namespace ppprofiler::rt {

using abi::TestStep;

namespace {

/// One function may be registered as several benchmarks.
struct Registration {
  Registration *Older;
  uintptr_t Benchmark;
};

struct BodyKey {
  uintptr_t Address;
};

struct Body : BodyKey {
  /// Of a test. A benchmark's depends on its arguments.
  Function *Region;
  Registration *Newest;
};

} // namespace

/// It changes under the ProcessLock, and a forked child inherits it.
static Map<BodyKey, Body> Bodies;

/// Needs the ProcessLock. Null for an empty name.
static Function *regionOfTest(Process &P, const TestName &Name) {
  Function *Region = Name.bytes().empty()
                         ? nullptr
                         : internRegion(P, Name.bytes(), format::UnitOfTests);
  if (Region)
    Region->HasOwnCounts = true;
  return Region;
}

void registerTest(Process &P, const abi::TestEvent &Event) {
  Uninterrupted Guard;
  if (!Guard || P.Chosen.Recording != Mode::Profile)
    return;
  FrameworkReader Reader(*Event.Fields);
  TestName Name;
  Name.clear();
  uintptr_t Address = Event.Subject;
  if (Event.Step == TestStep::RegisterCatch)
    Address = Reader.nameCatchTest(Event.Subject, Event.Detail, Name);
  else if (Event.Step == TestStep::RegisterDoctest)
    Address = Reader.nameDoctest(Event.Subject, Name);

  ProcessLock Lock(P);
  Body *Own = Bodies.findOrAdd({Address}, P);
  if (!Own)
    return;
  if (Event.Step != TestStep::RegisterBenchmark) {
    Own->Region = regionOfTest(P, Name);
  } else if (auto *Added = P.Memory.make<Registration>()) {
    *Added = {Own->Newest, Event.Detail};
    Own->Newest = Added;
  }
}

/// Null if there is no room.
static format::RegionRecord *recordOf(Process &P, Function &Region) {
  if (Region.isRecordedIn(P.recording().Generation) && Region.AsRegion)
    return Region.AsRegion;
  Uninterrupted Guard;
  if (!Guard)
    return nullptr;
  ProcessLock Lock(P);
  if (!recordFunction(P, Region))
    return nullptr;
  if (Region.AsRegion)
    return Region.AsRegion;
  RecordBuilder<format::RegionRecord> Record(P.recording().File);
  if (!Record)
    return nullptr;
  Record->Function = Region.Id;
  return Region.AsRegion = Record.publish(format::Tag::Region);
}

static void noteEnd(Process &P, Function &Region, uint64_t Items) {
  format::RegionRecord *Record = recordOf(P, Region);
  if (!Record)
    return P.recording().noteLoss(format::LossCalls);
  if (!P.Clock.isStopped())
    __atomic_add_fetch(&Record->Items, Items, __ATOMIC_RELAXED);
  if (Region.Unit == format::UnitOfTests)
    Record->EndNs = P.Clock.now();
}

void addItems(Thread &Self, Frame Where, uint64_t Count) {
  if (Function *Region = Self.process().Mode->openRegion(Self, Where))
    noteEnd(Self.process(), *Region, Count);
}

/// The Benchmark that the thread runs with that State; zero if none is known.
static uintptr_t runningBenchmark(const Thread &Self,
                                  const FrameworkReader &Reader,
                                  uintptr_t State) {
  if (Self.Test.IsObject)
    return Self.Test.Body;
  const Body *Own = Bodies.find({Self.Test.Body});
  uintptr_t Oldest = 0;
  for (const Registration *Each = Own ? Own->Newest : nullptr; Each;
       Each = Each->Older)
    if (!Own->Newest->Older || Reader.couldHaveMade(Each->Benchmark, State))
      Oldest = Each->Benchmark;
  return Oldest;
}

/// For GoogleTest and for BeginLoop. Null if it has no name.
static Function *regionOf(Thread &Self, const abi::TestEvent &Event) {
  Function *Region = nullptr;
  prepare(Self.process(), [&] {
    FrameworkReader Reader(*Event.Fields);
    TestName Name;
    Name.clear();
    if (Event.Step != TestStep::BeginLoop)
      Reader.nameGoogleTest(Event.Subject, Name);
    else if (uintptr_t Own = runningBenchmark(Self, Reader, Event.Subject))
      Reader.nameBenchmark(Own, Event.Subject, Name);
    Region = regionOfTest(Self.process(), Name);
    return nullptr;
  });
  return Region;
}

static abi::BlockHeader *close(Thread &Self, Frame Where, uint64_t Items = 0) {
  Function *Region = Self.Test.Open;
  if (!Region)
    return nullptr;
  Self.Test.Open = nullptr;
  Self.Test.Step = 0;
  noteEnd(Self.process(), *Region, Items);
  return Self.process().Mode->endRegion(Self, Where);
}

static abi::BlockHeader *open(Thread &Self, Frame Where, Function *Region) {
  if (!Region)
    return nullptr;
  // An exception may have left the last test. Any other code has exits, at
  // which its regions end.
  if (!Where.Running)
    close(Self, Where);
  Self.Test.Open = Region;
  Self.Test.Step = 0;
  return Self.process().Mode->beginRegion(Self, Where, *Region);
}

static uint64_t iterationsOf(const abi::TestEvent &Event) {
  Uninterrupted Guard;
  return Guard ? FrameworkReader(*Event.Fields).iterations(Event.Subject) : 0;
}

abi::BlockHeader *followTest(Thread &Self, Frame Where,
                             const abi::TestEvent &Event) {
  if (Self.process().Chosen.Recording != Mode::Profile)
    return nullptr;
  const Body *Known = Bodies.find({Event.Subject});
  switch (Event.Step) {
  case TestStep::EnterRegisteredTest:
    return open(Self, Where, Known ? Known->Region : nullptr);
  case TestStep::EnterGoogleTest:
  case TestStep::BeginLoop:
    return open(Self, Where, regionOf(Self, Event));
  case TestStep::EnterGoogleFixture:
    // The body or another step may have called it.
    if (Function *Region = regionOf(Self, Event);
        Region && Region != Self.Test.Open) {
      abi::BlockHeader *Inside = open(Self, Where, Region);
      Self.Test.Step = Event.Detail;
      return Inside;
    }
    return nullptr;
  case TestStep::LeaveGoogleFixture:
    return Self.Test.Step == Event.Subject ? close(Self, Where) : nullptr;
  case TestStep::LeaveTest:
    return !Event.Subject || (Known && Known->Region) ? close(Self, Where)
                                                      : nullptr;
  case TestStep::EnterRegisteredBenchmark:
  case TestStep::EnterBenchmark:
    // A body may call another. The framework called the outermost.
    if (bool IsObject = Event.Step == TestStep::EnterBenchmark;
        !Self.Test.Body && (IsObject || Known)) {
      Self.Test.Body = Event.Subject;
      Self.Test.IsObject = IsObject;
    }
    return nullptr;
  case TestStep::LeaveBenchmark:
    if (Self.Test.Body != Event.Subject)
      return nullptr;
    Self.Test.Body = 0;
    return close(Self, Where);
  case TestStep::EndLoop:
    return Self.Test.Body ? close(Self, Where, iterationsOf(Event)) : nullptr;
  default:
    return nullptr;
  }
}

} // namespace ppprofiler::rt
