#include "estimate/LastIntervals.h"

#include "format/History.h"

using namespace llvm;

namespace ppprofiler {

void LastIntervals::note(const format::ProcessRecord &Record) {
  if (!(Record.Flags & format::ProcessIsInterval))
    return;
  auto [Known, IsNew] =
      Last.try_emplace({Record.Pid, Record.WholeStartUnixNs}, Record);
  if (Known->second.StartNs < Record.StartNs)
    Known->second = Record;
}

format::ProcessRecord LastIntervals::lastOf(const Recording &File,
                                            const format::ProcessRecord &Own) {
  assert(hasHistory(Own) && hasFlag(Own, format::ProcessIsInterval));
  std::scoped_lock Held(Lock);
  for (const std::string &Path : std::exchange(Paths, {}))
    if (std::optional<Recording::Peek> Head = Recording::peek(Path))
      note(Head->Process);
  if (File.processes().size() > 1 && Merged.insert(File.path()).second)
    for (const ProcessRecords &Records : File.processes())
      if (hasHistory(*Records.Process))
        note(*Records.Process);
  note(Own);
  return Last.at({Own.Pid, Own.WholeStartUnixNs});
}

} // namespace ppprofiler
