// Walks the calling thread's stack by .eh_frame, so it needs neither frame
// pointers nor debug information. It may run in a signal handler: it never
// faults, locks or allocates. Where the tables end or make no sense, it says
// that the stack is cut, and guesses only if it is asked to.
//
// Nearly every instruction's rules fit a few bytes, and those are cached. The
// rest, such as a signal frame's, are interpreted each time.

#ifndef PPPROFILER_UNWIND_UNWINDER_H
#define PPPROFILER_UNWIND_UNWINDER_H

#include "CallFrameInfo.h"
#include "Expression.h"

namespace ppprofiler::rt::unwind {

struct Frame {
  /// Inside the instruction that it is executing.
  uintptr_t Address;
  /// The start of the machine function; zero in a linker's stub.
  uintptr_t Function;
  /// The caller's stack pointer before its call.
  uintptr_t FrameAddress;
  /// The word of the stack that holds the return address into this frame. Zero
  /// if the frame was interrupted, or that address is still in a register.
  uintptr_t ReturnSlot;
};

/// How many bytes of a stack resumeAfterCut searches. The code that PCRE2
/// generates keeps 32 KB there.
inline constexpr uintptr_t LongestSearch = 128 << 10;

/// All zero bytes is a new one. One thread uses it at a time, with signals
/// held, after os::prepareToFindCode.
class Unwinder {
public:
  /// A walk always ends, however the stack has been overwritten.
  static constexpr unsigned MaxFrames = 1 << 18;

  void begin(const arch::Registers &Innermost);

  /// Gives the frames from the innermost outwards.
  bool next(Frame &Found);

  /// Once next has failed: whether there are frames that it did not give.
  bool isCut() const { return State != Progress::Finished; }

  /// The top of the thread's own stack; zero if the walk began on another.
  uintptr_t ownStackEnd() const { return OwnStackEnd; }

  /// The stack pointer and arch::KeptRegisters, as they are in the frame that
  /// next gave last. After resumeAfterCut, one is unknown until a frame turns
  /// out to have saved it.
  const KnownRegisters &registers() const { return Given; }

  /// Once the walk is cut: searches upwards for a word that follows a call in
  /// code with tables, and lets next go on from there. That word may be left
  /// over from an earlier call, so the caller must judge the frames it gets.
  /// Each further call in the same walk gives them up, and tries the next word.
  /// False if none is left.
  bool resumeAfterCut();

  /// A word of the stack that is being walked.
  template <typename T> bool read(T &To, uintptr_t From) {
    return Memory.read(To, From);
  }

  /// The start of the machine function around Address, or zero. It ends a walk.
  uintptr_t functionAt(uintptr_t Address);

private:
  enum class Progress : uint8_t { Cut, Walking, Finished };

  struct Image {
    os::LoadedCode Code;
    /// Tells apart all images that were ever in this table.
    uint32_t Serial;
    /// The walk in which it was last seen to be there.
    uint32_t CheckedIn;
    /// Only a resumed walk has led to it, perhaps by a word that is no address.
    bool IsFromGuess;
  };

  static constexpr unsigned KeptCount = sizeof(arch::KeptRegisters);

  struct CompactRule {
    enum class Form : uint8_t { Missing, Simple, Outermost, Complex };
    uintptr_t Address;
    uint32_t ImageSerial;
    uint32_t OffsetInFunction;
    int32_t FrameOffset;
    Form Kind;
    /// Whether a call ends with the byte at Address, once that was asked.
    enum class Call : uint8_t { Unasked, Ends, DoesNotEnd } Ending;
    uint8_t FrameRegister;
    /// Each of the KeptRegisters, in words from the frame address; zero if it
    /// is unchanged.
    int8_t SavedAt[KeptCount];
  };

  static constexpr unsigned ImageCount = 32;
  /// The cache of rules starts in one page and doubles as it fills, since most
  /// threads walk few stacks.
  static constexpr unsigned LeastRuleBits = 6;
  static constexpr unsigned MostRuleBits = 12;

  const Image &imageAt(uintptr_t Address);
  CompactRule &ruleAt(uintptr_t Address);
  static void compact(const FrameRules &Full, CompactRule &Rule);
  bool stepByRule(const CompactRule &Rule, uintptr_t &FrameAddress);
  bool stepByTables(uintptr_t Address, uintptr_t &FrameAddress);
  bool stepWithoutTables(uintptr_t &FrameAddress);
  bool stepOutOfSignal(uintptr_t &FrameAddress);
  void resumeAt(const arch::Registers &Interrupted);
  bool recover(const RegisterRule &Rule, uintptr_t FrameAddress,
               uintptr_t &Value, uintptr_t &Slot);
  bool isReturnAddress(uintptr_t Word);
  uintptr_t guessFramePointer(uintptr_t Slot);
  void resumeInCaller(uintptr_t ReturnAddress, uintptr_t Slot);

  Progress State;
  /// The frame was interrupted, so ProgramCounter is no return address.
  bool IsInterrupted;
  uintptr_t ProgramCounter;
  uintptr_t ReturnSlot;
  KnownRegisters Registers;
  KnownRegisters Given;
  unsigned FrameCount;

  /// What is left to search for a return address. Its End is zero until the
  /// walk has been resumed.
  os::AddressRange Unsearched;
  /// In the frame at which the walk was first cut; zero if unknown.
  uintptr_t FramePointerAtCut;

  uint32_t Walk;
  uint32_t LastSerial;
  unsigned LastImage;
  Image Images[ImageCount];
  RuleInterpreter Interpreter;
  os::OwnStack Stack;
  uintptr_t OwnStackEnd;
  unsigned Doublings;
  uint32_t MissedRules;
  PageCache Memory;
  CompactRule Rules[1 << MostRuleBits];
};

} // namespace ppprofiler::rt::unwind

#endif
