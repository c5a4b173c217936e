#include "TimeRecords.h"

#include "TimeRecorder.h"
#include "core/Locks.h"
#include "os/LibraryFunction.h"
#include "os/Process.h"

namespace ppprofiler::rt {

static format::Id recordLibraryFunction(Process &P, format::Id Home,
                                        uintptr_t Address, Bytes Symbol) {
  RecordBuilder<format::LibraryFunctionRecord> Record(P.recording().File,
                                                      Symbol.Size);
  if (!Record)
    return 0;
  Record->Self = P.recording().newId();
  Record->Module = Home;
  Record->Address = Address;
  Record->Symbol = Record.append(Symbol);
  return Record.publish(format::Tag::LibraryFunction)->Self;
}

format::Id LibraryFunctions::idOf(Process &P, uintptr_t Address) {
  PPPROFILER_ASSERT(Local.HoldsLock);
  if (const Known *Before = ByAddress.find({Address}))
    return Before->Id;
  static os::LibraryFunction Found;
  format::Id Id = 0;
  if (os::describeLibraryFunction(Address, Found)) {
    Module *Home = locate(P, Address).Home;
    if (!Home)
      Home = internModule(P, Found.Path, Found.BuildId);
    Id = recordLibraryFunction(
        P, recordModule(P, Home),
        (Found.Start ? Found.Start : Address) - Found.Bias, Found.Symbol);
  } else {
    if (!WithoutFile)
      WithoutFile = recordLibraryFunction(P, 0, 0, "");
    Id = WithoutFile;
  }
  ByAddress.add({{Address}, Id}, P);
  return Id;
}

static format::TimeRecord *addRecord(TimeThread &Self, const TimeKey &Key) {
  Process &P = Self.process();
  RecordBuilder<format::TimeRecord> Record(Self);
  if (!Record)
    return nullptr;
  Record->Self = Self.recording().newId();
  Record->Owner = Key.Owner->id();
  Record->Node = Key.In ? Key.In->id() : 0;
  Record->Flags = Key.Flags;
  if (Key.In && Key.In->IsOverflow)
    Record->Flags |= format::TimeLacksPath;
  ProcessLock Lock(P);
  if (Key.Running && recordLayout(P, *Key.Running)) {
    Record->Layout = Key.Running->Id;
    Record->Place = Key.Place;
  }
  if (Key.Library && !os::isSandboxed())
    Record->Library = Self.Times->Libraries.idOf(P, Key.Library);
  Self.TimeRecords.add({Key, Record.get()}, Self);
  return Record.publish(format::Tag::Time);
}

format::TimeRecord *timeRecordOf(TimeThread &Self, Node &Owner,
                                 Location Where) {
  PPPROFILER_ASSERT(Local.IsChanging && Owner.Record);
  TimeKey Key = {&Owner,         Where.In,    Where.At.Running,
                 Where.At.Place, Where.Flags, Where.Library};
  if (Where.Flags & format::TimeInProfiler)
    Key = {&Owner, nullptr, nullptr, 0, format::TimeInProfiler, 0};
  else if (!Where.In)
    return nullptr;
  else if (!Where.In->Subject && Where.In != Self.Tree.Cut &&
           Where.In != Self.Tree.Overflow)
    Key.In = Self.Intervals.Outside;
  if (!Key.Running || Key.Place == NoPlace) {
    Key.Running = nullptr;
    Key.Place = 0;
  }
  if (const KnownTime *Known = Self.TimeRecords.find(Key))
    return Known->Record;
  if (!hasRoomBelow(Self, Self.Tree.Root)) {
    Key = {&Owner, Key.In, nullptr, 0, Key.Flags, 0};
    if (const KnownTime *Known = Self.TimeRecords.find(Key))
      return Known->Record;
  }
  return addRecord(Self, Key);
}

} // namespace ppprofiler::rt
