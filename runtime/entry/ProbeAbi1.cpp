// Serves the probes of ABI 1 with the recorders of ABI 2. Each such probe
// always calls out, and stands for a function of its own that has no slots.

#include "Instance.h"
#include "Prepare.h"
#include "Requests.h"
#include "arch/ProbeEntries.h"

namespace ppprofiler::rt {
namespace {

/// What abi::Site::Known points to. The entry's steps follow it.
struct Translation {
  Code *Running;
  abi2::Event Entry;
};

/// What an entry answers, in two registers.
struct Tokens {
  abi::Token ForExit;
  abi::Token Entered;
};

} // namespace

template <typename Target>
static const Target *follow(const abi::Relative &Field) {
  return pointerAt<const Target>(addressOf(&Field) + Field);
}

static FunctionName nameOf(const abi::Row &Row) {
  return {follow<char>(Row.Symbol), follow<char>(Row.File), Row.Unit, Row.Line,
          (Row.Flags & abi::RowInlined) != 0};
}

static Translation *translate(Process &P, const abi::Site &Old) {
  const auto *Steps = reinterpret_cast<const abi::Relative *>(&Old + 1);
  auto *Made = static_cast<Translation *>(P.Memory.allocate(
      sizeof(Translation) + Old.EntrySteps * sizeof(abi2::Step)));
  Code *Running = allocateCode(P, Old.EntrySteps + 1, 0);
  if (!Made || !Running)
    return nullptr;
  Running->First = addressOf(Running);
  Running->Home = moduleAround(P, addressOf(&Old));
  Running->IsOfAbi1 = true;
  Running->MayJump = Old.Flags & abi::SiteMayJump;

  // Scope 0 is the function's own if the probe begins it, and else no function.
  uint32_t Next = nameOf(*follow<abi::Row>(Steps[0])).IsInlined;
  uint32_t Open = 0;
  auto *Translated = reinterpret_cast<abi2::Step *>(Made + 1);
  for (uint32_t I = 0; I < Old.EntrySteps; ++I) {
    if (Steps[I] & abi::StepLeaves) {
      Translated[I] = Open << 1 | 1;
      Open = Running->Scopes[Open].Parent;
      continue;
    }
    Function *Subject =
        internFunction(P, nameOf(*follow<abi::Row>(Steps[I])), Running->Home);
    if (!Subject)
      return nullptr;
    Running->Scopes[Next] = {Subject, Open};
    Open = Next++;
    Translated[I] = Open << 1;
  }
  Running->ScopeCount = Next;
  Made->Running = Running;
  Made->Entry.Flags = Old.ExitSteps ? 0 : abi2::EventEnds;
  Made->Entry.StepCount = Old.EntrySteps;
  completeCode(*Running, Made->Entry);
  return Made;
}

extern "C" Tokens ppprofilerEnter(abi::Site *Old,
                                  const arch::ProbeFrame *Origin) {
  Process &P = TheProcess;
  auto *Known = static_cast<Translation *>(
      __atomic_load_n(&Old->Known, __ATOMIC_ACQUIRE));
  Thread *Self = knownThread();
  if (!P.isCounting())
    return {0, 0};
  if (!Known || !Self)
    Self = prepare(P, [&] {
      if (!Old->Known)
        __atomic_store_n(&Old->Known, translate(P, *Old), __ATOMIC_RELEASE);
      Known = static_cast<Translation *>(Old->Known);
      return Known ? Known->Running : nullptr;
    });
  abi2::BlockHeader *Block = nullptr;
  if (Known && Self) {
    claimPosition(*Self);
    Block = P.Mode->enter(*Self,
                          {*Known->Running, Known->Entry,
                           Origin->probeAddress(Old->Flags),
                           Origin->frameAddress(Old->Flags)},
                          **Self->Position, 0);
  }
  if (!Block) {
    P.recording().noteLoss(format::LossCalls);
    return {0, 0};
  }
  return {Old->ExitSteps ? INT64_MIN | static_cast<abi::Token>(addressOf(Block))
                         : 0,
          tokenOf(*Self->Position, Block->KeepsFrame)};
}

extern "C" void ppprofilerExit(abi::Token ForExit) {
  Process &P = TheProcess;
  if (!P.IsOn || !Local.Self)
    return;
  auto &Block = *pointerAt<abi2::BlockHeader>(ForExit & INT64_MAX);
  if (Thread *Self = knownThread()) {
    claimPosition(*Self);
    P.Mode->leave(*Self, Block);
  } else {
    Local.RestoredToken = 0;
    P.Mode->skip(*Local.Self, nullptr, Block);
  }
}

extern "C" uint64_t ppprofilerNotify(uint64_t Argument, abi::Request Kind) {
  using abi::Request;
  Thread *Self = knownThread();
  if (Self)
    claimPosition(*Self);
  uint64_t Answer = serveRequest(TheProcess, Kind, Argument, nullptr, nullptr);
  if (Kind != Request::RegionBegin && Kind != Request::RegionEnd &&
      Kind != Request::CurrentContext)
    return Kind == Request::Start ? 0 : Answer;
  Self = knownThread();
  return Self ? tokenOf(*Self->Position,
                        /*KeepsFrame=*/Kind == Request::RegionBegin)
              : 0;
}

} // namespace ppprofiler::rt
