// The places in a function's code that are counted: its calls and its loops.
// What a site counted is part of its node's self figures, and never adds to
// them.

#ifndef PPPROFILER_TOOLS_MODEL_SITE_H
#define PPPROFILER_TOOLS_MODEL_SITE_H

#include <cstdint>
#include <string>

namespace ppprofiler {

/// An index into Profile::Sites.
using SiteId = uint32_t;
inline constexpr SiteId NoSite = ~SiteId{0};

enum class SiteKind : uint32_t {
  /// Of a function of the profile. An indirect call is a site for each callee.
  Call,
  /// By name, of a function that has no probes.
  LibraryCall,
  Loop,
};

struct Site {
  SiteKind Kind = SiteKind::Call;
  /// The label of the function whose code it is.
  uint32_t Owner = 0;
  /// The label of the function that a Call enters.
  uint32_t Callee = 0;
  uint32_t Line = 0;
  /// A set of abi2::SiteFlag bits.
  uint32_t Flags = 0;
  std::string File;
  /// Of a library call's callee.
  std::string Symbol;

  /// Whether its bytes were allocated. Others are copied, set or compared.
  bool allocates() const;
  bool entersKernel() const;
  /// Whether it calls a function of the profile that is not inlined there.
  bool isMachineCall() const;
  /// Whether its count may depend on timing: it waits, polls or yields.
  bool mayWait() const;
};

struct SiteFigures {
  /// Calls, or a loop's iterations.
  uint64_t Count = 0;
  uint64_t Bytes = 0;
  /// Of a library call, or of a loop's body without its calls and inner loops.
  uint64_t Work = 0;
  /// The time that was seen inside a library call; 0 if none was.
  uint64_t Ns = 0;

  bool isEmpty() const { return !Count && !Bytes && !Work && !Ns; }
  void operator+=(const SiteFigures &Other) {
    Count += Other.Count;
    Bytes += Other.Bytes;
    Work += Other.Work;
    Ns += Other.Ns;
  }
};

} // namespace ppprofiler

#endif
