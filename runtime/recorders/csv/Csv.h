// CSV mode: a line for each event, written at once, so that none is ever lost.

#ifndef PPPROFILER_RECORDERS_CSV_CSV_H
#define PPPROFILER_RECORDERS_CSV_CSV_H

#include "recorders/stream/EventStream.h"

namespace ppprofiler::rt {

struct CsvFile {
  os::Descriptor Descriptor = -1;
  os::FileIdentity Identity = {};
  /// Where the last whole line ends.
  uint64_t Written = 0;
  bool HasFailed = false;
};

struct CsvThread : StreamThread {
  CsvFile *File;
};

struct CsvSink {
  using Writer = CsvThread;

  static uint64_t ticks(const CsvThread &) { return 0; }
  static bool canName(const Function &) { return true; }
  static void enter(CsvThread &Self, uint32_t Depth, uint64_t Ticks,
                    uintptr_t FrameAddress);
  static void exit(CsvThread &Self, uint32_t Depth, uint64_t Ticks);
  static bool settle(const OpenCall &Call) { return Call.Progress != 0; }
};

/// A forked child's file starts with no open calls, as the format has no way to
/// say that a call was open when it began.
class CsvRecorder final : public EventStream<CsvSink> {
public:
  bool beginRecording(Process &P) override;
  void prepareForSandbox(Process &P) override;
  Thread *makeThread(Process &P) override;
  void *enterFlat(Thread &Self, const Probe &Seen) override;

private:
  CsvFile File;
};

} // namespace ppprofiler::rt

#endif
