// What a SampleSource holds on Windows.

#ifndef PPPROFILER_OS_WINDOWS_SOURCESTATE_H
#define PPPROFILER_OS_WINDOWS_SOURCESTATE_H

#include "layout/FileFormat.h"

namespace ppprofiler::rt::os {

struct SourceState {
  bool isRunning() const { return SubjectPlusOne != 0; }

  /// The thread's place in the sampler's table; negative if it needs none.
  int SubjectPlusOne = 0;
  format::SampleSource Kind = format::SampleSource::None;
};

} // namespace ppprofiler::rt::os

#endif
