// How often each part of a machine function ran, by the names that the compiler
// knows those parts by when it reads a profile.

#ifndef PPPROFILER_TOOLS_MODEL_COUNTEDCODE_H
#define PPPROFILER_TOOLS_MODEL_COUNTEDCODE_H

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace ppprofiler {

/// Over all paths and threads of one process.
struct CountedCode {
  /// A line less its function's first, and LLVM's discriminator.
  using Location = std::pair<uint32_t, uint32_t>;

  struct Place {
    /// Those of the source, also where a loop was vectorised or unrolled.
    uint64_t Runs = 0;
    /// The calls that were made here and not inlined, by the callee's symbol.
    std::map<std::string, uint64_t> Callees;
  };

  /// The function itself, which is the first, or a copy that is inlined into
  /// it.
  struct Frame {
    std::string Symbol;
    /// An earlier frame, and the call's place in that.
    uint32_t Caller = 0;
    Location Call;
    /// Without those of its inlined callees.
    uint64_t Instructions = 0;
    std::map<Location, Place> Places;
  };

  uint64_t Calls = 0;
  /// Never empty.
  std::vector<Frame> Frames;
};

} // namespace ppprofiler

#endif
