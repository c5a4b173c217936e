#include "views/RunList.h"

#include "support/Text.h"
#include "views/Views.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Chrono.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ppprofiler {

static std::string dateOf(const ProfileFile &File) {
  sys::TimePoint<> Start{std::chrono::nanoseconds(File->StartUnixNs)};
  return formatv("{0:%Y-%m-%d %H:%M:%S}", Start);
}

static std::string commandOf(const ProfileFile &File) {
  std::string Text;
  for (StringRef Word : split(StringRef(File.Head.Command).rtrim('\0'), '\0'))
    Text += (Text.empty() ? "" : " ") + shellWord(Word);
  return Text;
}

static std::vector<Cell> cellsOf(ArrayRef<ProfileFile> Run) {
  const ProfileFile &First = Run.front();
  bool IsLive = any_of(Run, [](const auto &File) { return File.Head.IsLive; });
  uint64_t WallNs = 0;
  for (const ProfileFile &File : Run)
    WallNs =
        std::max(WallNs, File.start().nsSince(First.start()) + File.lifeNs());
  return {
      dateOf(First),
      IsLive ? "-" : formatDuration(WallNs),
      formatCount(Run.size()),
      endingText(IsLive ? format::Ending::Snapshot : First->End, IsLive).str(),
      First.Path,
      commandOf(First)};
}

void printRuns(Screen &Out, ArrayRef<std::vector<ProfileFile>> Runs,
               bool AllFiles) {
  Table Lines{
      {"started"}, {"wall", Table::Extra},      {"files"},
      {"state"},   {"first file", Table::Name}, {"command", Table::Remark}};
  for (ArrayRef<ProfileFile> Run : Runs) {
    Lines.add(cellsOf(Run));
    if (AllFiles)
      for (const ProfileFile &File : Run.drop_front())
        Lines.add({"", "", "", "", File.Path, commandOf(File)});
  }
  Lines.print(Out);
}

} // namespace ppprofiler
