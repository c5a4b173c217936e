// What instrumented objects and the runtime agree on. Objects outlive the
// toolchain that made them, so nothing here may change: a new ABI gets symbols
// with a new number. docs/internals.md explains the probe.

#ifndef PPPROFILER_EXTENSION_ABI_PROBEABI_H
#define PPPROFILER_EXTENSION_ABI_PROBEABI_H

#include "abi/Request.h"

#include <stddef.h>
#include <stdint.h>

/// The Module of an executable or shared library: weak and hidden.
#define PPPROFILER_MODULE_SYMBOL "__ppp1_module"

namespace ppprofiler::abi {

using Hook = void (*)(const char *Name);

/// What an entry yields for the exit, and for making a row current again.
/// Positive: make it the thread's current token. Zero: do nothing. Negative:
/// pass it to Module::Exit; only an exit's token can be.
using Token = int64_t;

/// Set in the token of a row that may stay open across a tail call. Without it
/// the function must leave and jump, so that the stack stays bounded.
inline constexpr Token KeepFrame = 32;

struct Module {
  /// Negative: the offset of the current token from the thread pointer. Zero:
  /// nothing is recorded. Positive: every entry goes to Enter, or else to the
  /// hooks. It starts as the address of the program's own __ppp_enter, if any.
  int64_t Gate;
  /// The offset of the current token, whatever the gate says.
  int64_t CurrentOffset;
  /// These keep all registers but rax, r10, r11 and the flags, and accept any
  /// stack alignment. Enter takes a Site in r10, and returns the exit's token
  /// in rax and the new row's in r10.
  void (*Enter)();
  /// Takes a token in r10. It keeps rax too.
  void (*Exit)();
  /// Takes a Request in eax and its argument in r10, and answers in rax.
  void (*Notify)();
  Hook EnterHook;
  Hook ExitHook;
  /// Caches what cpuid says about xsave, for calling the hooks.
  uint64_t ProcessorFeatures;
};

struct Site;

/// Behind a negative gate, the current token is an address. A probe finds its
/// transition at Site::Offset from there, or in one of the places that follow.
struct Transition {
  const Site *Probe;
  Token Next;
  uint64_t *Calls;
  uint64_t Reserved;
};

inline constexpr unsigned PlacesOfTransition = 7;
/// The tokens of different rows are this far apart, but for KeepFrame, so the
/// places of one row's transition never overlap another's for the same site.
inline constexpr uint64_t PositionSpacing = 256;
inline constexpr uint64_t OffsetLimit = uint64_t{256} << 10;

/// A distance in bytes from the field that holds it, which needs no relocation.
using Relative = int32_t;

enum RowFlag : uint32_t { RowInlined = 1U << 0 };

struct Row {
  Relative Symbol;
  Relative File;
  uint32_t Line;
  uint32_t Flags;
  uint64_t Unit;
};

enum SiteFlag : uint16_t {
  /// A hit leaves the current token alone, and the exit ignores all but
  /// negative tokens.
  SiteCountsOnly = 1U << 0,
  /// rbp holds the function's frame address.
  SiteHasFrame = 1U << 1,
  /// The probe calls out through the stub that steps over the red zone.
  SiteInline = 1U << 2,
  /// A tail call depends on the row's KeepFrame.
  SiteMayJump = 1U << 3,
};

/// Added to a step that leaves its row.
inline constexpr Relative StepLeaves = 1;

/// What one probe stands for. It is followed by its steps, each the Relative
/// of a Row: those of the entry, then one for each row that they leave open.
struct Site {
  /// Null until the runtime has seen the site.
  void *Known;
  uint16_t EntrySteps;
  uint16_t ExitSteps;
  uint16_t Flags;
  /// In units of a Transition, and below OffsetLimit.
  uint16_t Offset;
};

/// From the stub's return address to the stack pointer of an inline probe.
inline constexpr unsigned InlineProbeStackGap = 144;

static_assert(sizeof(Module) == 64 && sizeof(Transition) == 32 &&
                  sizeof(Row) == 24 && sizeof(Site) == 16,
              "released objects rely on these layouts");
static_assert(offsetof(Module, Enter) == 16 &&
                  offsetof(Module, EnterHook) == 40 &&
                  offsetof(Site, EntrySteps) == 8 &&
                  offsetof(Site, Flags) == 12,
              "the probe's assembly spells out these offsets");

} // namespace ppprofiler::abi

#endif
