// The one line that a process may get on its standard error.

#ifndef PPPROFILER_PROCESS_WARNING_H
#define PPPROFILER_PROCESS_WARNING_H

#include "platform/Bytes.h"

namespace ppprofiler::rt {

/// A program may close standard error and reuse its number for data.
void rememberStandardError();

/// Prints the parts as a line, unless one was printed already. Call it while
/// Uninterrupted.
void warn(Bytes A, Bytes B = {}, Bytes C = {}, Bytes D = {}, Bytes E = {});

/// The words for a system call's result.
Bytes describeError(long Result);

/// A write that cannot raise SIGPIPE or SIGXFSZ. Call it while Uninterrupted.
long writeHarmlessly(long Descriptor, Bytes Data);

/// The same until all is written. Returns zero, or the negated error number.
long writeAll(long Descriptor, Bytes Data);

/// Tells whether a descriptor still names the file that it once did.
struct FileIdentity {
  uint64_t Device;
  uint64_t Inode;

  static FileIdentity of(long Descriptor);
  bool isOpenAs(long Descriptor) const;
};

} // namespace ppprofiler::rt

#endif
