#include "Places.h"

#include "Locks.h"
#include "Process.h"

namespace ppprofiler::rt {
namespace {

/// Reads the lists of some details in order. The compiler wrote them, so they
/// are trusted.
class ListReader {
public:
  explicit ListReader(Bytes Details) : Next(Details.Data), End(Details.end()) {}

  /// Gives the number of its items.
  uint32_t beginList() {
    uint32_t Length = number();
    FieldCount = number();
    return Length;
  }
  /// Fields that the item lacks are zero, and further ones are skipped.
  template <size_t Size> void readItem(uint64_t (&Fields)[Size]) {
    for (size_t I = 0; I < max(Size, FieldCount); ++I)
      if (uint64_t Value = I < FieldCount ? number() : 0; I < Size)
        Fields[I] = Value;
  }
  void skipList() {
    for (uint64_t Left = beginList(), Unused[1]; Left; --Left)
      readItem(Unused);
  }

private:
  uint64_t number() {
    uint64_t Value = 0;
    for (unsigned Shift = 0;; Shift += 7) {
      PPPROFILER_ASSERT(Next < End && Shift < 64);
      auto Byte = static_cast<uint8_t>(*Next++);
      Value |= uint64_t{Byte & 0x7fU} << Shift;
      if (!(Byte & 0x80))
        return Value;
    }
  }

  const char *Next;
  const char *End;
  size_t FieldCount = 0;
};

} // namespace

/// Leaves Lists at the lines, which come after sites, loops, weights, aliases
/// and entries.
static void skipToLines(ListReader &Lists) {
  for (unsigned I = 0; I < 5; ++I)
    Lists.skipList();
}

static const CodePlaces *decode(Process &P, const Code &Running) {
  ListReader Sites(Running.Details);
  ListReader Lines = Sites;
  skipToLines(Lines);
  uint32_t SiteCount = Sites.beginList();
  uint32_t FirstLine = abi::placeOfSite(SiteCount);
  uint32_t PlaceCount = FirstLine + Lines.beginList();
  auto *Made = static_cast<CodePlaces *>(
      P.allocateMemory(sizeof(CodePlaces) + SiteCount * sizeof(CallSite) +
                       PlaceCount * sizeof(uint32_t)));
  if (!Made)
    return nullptr;
  auto *Calls = reinterpret_cast<CallSite *>(Made + 1);
  auto *Scopes = reinterpret_cast<uint32_t *>(Calls + SiteCount);
  for (uint32_t I = 0; I < SiteCount; ++I) {
    enum { Slot, SlotCount, Scope, Flags, Callee, CalleeUnit = 12, Count };
    uint64_t Fields[Count];
    Sites.readItem(Fields);
    PPPROFILER_ASSERT(Fields[Callee] <= Running.TextCount &&
                      Fields[Scope] < Running.ScopeCount);
    Calls[I].Slot = Fields[Slot];
    Calls[I].SlotCount = Fields[SlotCount];
    Calls[I].Flags = Fields[Flags];
    if (Fields[Callee])
      Calls[I].Callee = {Running.Texts[Fields[Callee] - 1]->Hash,
                         Fields[CalleeUnit]};
    Scopes[abi::placeOfSite(I)] = Fields[Scope];
  }
  for (uint32_t Place = FirstLine; Place < PlaceCount; ++Place) {
    uint64_t Scope[1];
    Lines.readItem(Scope);
    PPPROFILER_ASSERT(Scope[0] < Running.ScopeCount);
    Scopes[Place] = Scope[0];
  }
  *Made = {Calls, SiteCount, Scopes, PlaceCount};
  return Made;
}

const CodePlaces &placesOf(Process &P, Code &Running) {
  static const CodePlaces None = {};
  if (const auto *Known = __atomic_load_n(&Running.Places, __ATOMIC_ACQUIRE))
    return *Known;
  if (Running.Details.empty())
    return None;
  ProcessLock Lock(P);
  if (!Running.Places)
    __atomic_store_n(&Running.Places, decode(P, Running), __ATOMIC_RELEASE);
  return Running.Places ? *Running.Places : None;
}

// The sites' slots are in order.
uint32_t CodePlaces::placeOfSlot(uint32_t Slot) const {
  uint32_t First = 0;
  for (uint32_t Count = SiteCount; Count > 1; Count -= Count / 2)
    if (Sites[First + Count / 2].Slot <= Slot)
      First += Count / 2;
  return SiteCount && Slot - Sites[First].Slot < Sites[First].SlotCount
             ? abi::placeOfSite(First)
             : NoPlace;
}

} // namespace ppprofiler::rt
