// What stopping, resetting and forking do to the blocks. Probes count without
// asking, so each of these reaches into the blocks of running functions.

#ifndef PPPROFILER_RECORDERS_PROFILE_PATHS_PATHRECORDER_H
#define PPPROFILER_RECORDERS_PROFILE_PATHS_PATHRECORDER_H

#include "PathThread.h"

namespace ppprofiler::rt {

class PathRecorder : public Recorder {
public:
  void leaveFile(Process &P, Thread *Forking) override;
  void pause(Process &P) override;
  void unpause(Process &P) override;
  void reset(Process &P) override;
  void flush(Process &P) override;
  bool beginThread(Thread &Any) override;
  void skip(Thread &Parents, const abi::Event &What,
            abi::BlockHeader &Header) override;

protected:
  ~PathRecorder() = default;

  PathState Paths = {};
};

} // namespace ppprofiler::rt

#endif
