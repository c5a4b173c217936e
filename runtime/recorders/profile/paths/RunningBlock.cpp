#include "RunningBlock.h"

#include "os/LoadedCode.h"

namespace ppprofiler::rt {

/// The first block of Running that a register or the top of the stack points
/// to, and that IsWanted. The outer calls of a recursion hold theirs in the
/// same place, so they are found further up.
template <typename Test>
static Block *findHeld(PathThread &Self, const Code &Running,
                       const arch::Registers &Now, Test IsWanted) {
  auto Search = [&](const uintptr_t *Words, size_t Count) -> Block * {
    for (size_t I = 0; I < Count; ++I)
      if (Block *Found = Words[I] % BlockMap::Granule
                             ? nullptr
                             : Self.Paths->Blocks.findByHeader(Words[I]);
          Found && Found->Running == &Running && IsWanted(*Found))
        return Found;
    return nullptr;
  };
  constexpr size_t WordsAtOnce = 32;
  constexpr size_t MostWords = 256;
  uintptr_t Words[WordsAtOnce];
  Block *Found = Search(Now.Values, arch::RegisterCount);
  for (size_t Done = 0;
       !Found && Done < MostWords &&
       os::readMemory(Words, Now.stackPointer() + Done * sizeof(uintptr_t),
                      sizeof(Words));
       Done += WordsAtOnce)
    Found = Search(Words, WordsAtOnce);
  return Found;
}

Block *runningBlock(PathThread &Self, Spot Position, Code &Running,
                    const arch::Registers *Now) {
  // It has either been entered from the position, or been returned to since.
  const Edge *Call = Self.Edges.find({&Position.slot(), Running.Hash});
  Block *Callee = Call ? Call->Callee : nullptr;
  Block *Returned = Position.In;
  while (Returned && Returned->Running != &Running)
    Returned = Returned->Caller;
  Block *Likely = Callee ? Callee : Returned;
  bool IsPlain = !Position.node().CycleStart && !Position.node().IsOverflow;
  // A function that is over at once holds no block.
  if (Running.EntryScope == NoScope && Callee)
    return Callee;
  if (IsPlain && Likely && !(Callee && Returned))
    return Likely;

  // Outside recursion, only a fiber from another thread has no path from here.
  bool MayHaveMoved = IsPlain && !Likely;
  if (Block *Held = Now ? findHeld(Self, Running, *Now,
                                   [&](const Block &Found) {
                                     return Found.Home == &Self || MayHaveMoved;
                                   })
                        : nullptr)
    return adopt(Self, *Held);
  const NewestOfCode *Newest =
      Likely ? nullptr : Self.Blocks.Newest.find({&Running});
  return Newest ? Newest->Found : Likely;
}

Spot realCaller(PathThread &Self, Spot Position, uintptr_t ReturnAddress) {
  Process &P = Self.process();
  // After a jump, the address is in some earlier caller.
  if (!ReturnAddress || P.recording().ThreadCount == 1 ||
      abi::kindOfSlot(Position.info()) == abi::SlotKind::TailCall)
    return Position;
  uintptr_t Start = locate(P, ReturnAddress - 1).Start;
  const Code *Caller = codeAt(P.Known, Start);
  if (!Caller || Caller->IsFlat ||
      isPlacedAt(P.Known, *Position.In->Running, Start))
    return Position;
  arch::Registers Here;
  zeroBytes(&Here, sizeof(Here));
  arch::captureRegisters(Here);
  Block *Held = findHeld(Self, *Caller, Here, [&](const Block &Found) {
    return Found.Home != &Self || Self.Paths->BlocksMigrate;
  });
  if (!Held)
    return Position;
  // The other thread may have stored another position since.
  Spot Stored = Self.Paths->Blocks.find(**Held->Home->Position);
  Block *Own = adopt(Self, *Held);
  if (!Own)
    return Position;
  return {Own, Stored.In == Held ? Stored.Index : Caller->SlotCount};
}

} // namespace ppprofiler::rt
