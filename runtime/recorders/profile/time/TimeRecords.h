// The records that samples and library calls add their time to: one for each
// place of each node in each owner's interval.

#ifndef PPPROFILER_RECORDERS_PROFILE_TIME_TIMERECORDS_H
#define PPPROFILER_RECORDERS_PROFILE_TIME_TIMERECORDS_H

#include "core/AddressMap.h"
#include "layout/TimeRecords.h"
#include "recorders/profile/paths/CallTree.h"

namespace ppprofiler::rt {

struct TimeThread;

/// Where a thread is.
struct Location {
  /// Null if there is no room for it. With no Subject, the thread is outside
  /// all functions, or in the runtime.
  Node *In;
  CodePoint At = {};
  /// Of format::TimeFlag.
  uint32_t Flags = 0;
  /// With TimeInCall: the start of the innermost function, or else an address
  /// in it; zero if unknown.
  uintptr_t Library = 0;
};

struct TimeKey {
  Node *Owner;
  Node *In;
  Code *Running;
  uint32_t Place;
  uint32_t Flags;
  uintptr_t Library;
};

struct KnownTime : TimeKey {
  format::TimeRecord *Record;
};

/// The functions without probes that one recording names. All zero bytes is
/// none.
class LibraryFunctions {
public:
  /// Zero if there is no room. Needs the ProcessLock.
  format::Id idOf(Process &P, uintptr_t Address);

private:
  struct AddressKey {
    uintptr_t Address;
  };
  struct Known : AddressKey {
    format::Id Id;
  };

  Map<AddressKey, Known> ByAddress;
  /// All code that is in no file is one function.
  format::Id WithoutFile;
};

/// Null if there is no room. Past the size cap, new records keep only their
/// node. Call it while Uninterrupted.
format::TimeRecord *timeRecordOf(TimeThread &Self, Node &Owner, Location Where);

/// Notes that a sample of that weight has been added to one of its times.
inline void addVariance(format::TimeRecord &Record, uint64_t WeightNs) {
  uint64_t Microseconds = WeightNs / 1000;
  Record.SquaresUs += Microseconds * Microseconds;
}

} // namespace ppprofiler::rt

#endif
