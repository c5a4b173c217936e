// Reads any bytes as a profile, and checks what must hold of all that is read.

#include "format/ProfileReader.h"

#include <cstdlib>

using namespace llvm;
using namespace ppprofiler;

static void require(bool Holds) {
  if (!Holds)
    std::abort();
}

/// The views rely on these, and check nothing themselves.
static void checkShape(const Profile &Read) {
  require(!Read.Processes.empty());
  for (const Thread &Running : Read.Threads) {
    const CallTree &Tree = Running.Tree;
    require(Running.Owner < Read.Processes.size());
    for (NodeId Node = 1; Node < Tree.size(); ++Node)
      require(Tree.Nodes[Node].Parent < Node &&
              Tree.Nodes[Node].Callee < Read.Functions.size());
    for (const CrossCall &Call : Tree.CrossCalls)
      require(Call.Caller < Tree.size() && Call.Callee != RootNode &&
              Call.Callee < Tree.size());
    for (const SiteCount &Own : Tree.Sites)
      require(Own.Node != RootNode && Own.Node < Tree.size() &&
              Own.Site < Read.Sites.size());
  }
  for (const Process &Subject : Read.Processes) {
    for (const LockWait &Wait : Subject.LockWaits) {
      require(!Wait.Waiter.empty());
      for (auto [Caller, Call] :
           concat<const CallChain::value_type>(Wait.Waiter, Wait.Holder))
        require(Caller < Read.Functions.size() &&
                (Call == NoSite || Call < Read.Sites.size()));
    }
  }
  for (const Site &Own : Read.Sites)
    require(std::max(Own.Owner, Own.Callee) < Read.Functions.size());
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  StringRef Bytes(reinterpret_cast<const char *>(Data), Size);
  // The buffer has no spare byte at its end, so the sanitizer sees an overrun.
  std::vector<char> Aligned(Bytes.begin(), Bytes.end());
  std::optional<Recording> File = expectedToOptional(Recording::fromBuffer(
      MemoryBuffer::getMemBuffer(StringRef(Aligned.data(), Size), "input",
                                 /*RequiresNullTerminator=*/false),
      "input"));
  if (!File)
    return 0;
  ProfileReader Reader({Detail::EachThread, true, true});
  Reader.add(*File);
  Reader.addIntervals(*File, *File);
  checkShape(Reader.finish());
  return 0;
}
