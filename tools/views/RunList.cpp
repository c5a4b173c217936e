#include "views/RunList.h"

#include "estimate/ProfileReader.h"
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

/// As the header of a view has it, or "-" if a file cannot be read.
static std::string wallTextOf(ArrayRef<ProfileFile> Run) {
  Profile Lives;
  for (const ProfileFile &File : Run) {
    // The head tells all of a process's own file, once it has noted its end. A
    // killed one has not, and a copy may hold further processes.
    if (File->EndNs && File.Head.FileNameHash.value_or(0)) {
      Process &Own = Lives.Processes.emplace_back();
      Own.Start = File.start();
      Own.WallNs = lessOrZero(File->EndNs, File->StartNs);
      continue;
    }
    Reading How;
    How.Kept = Detail::NoPaths;
    std::optional<Profile> Whole =
        expectedToOptional(readProfile(File.Path, How));
    if (!Whole)
      return "-";
    append_range(Lives.Processes, Whole->Processes);
  }
  return formatDuration(Lives.wallNs());
}

static std::vector<Cell> cellsOf(ArrayRef<ProfileFile> Run) {
  const ProfileFile &First = Run.front();
  bool IsLive = any_of(Run, [](const auto &File) { return File.Head.IsLive; });
  return {
      dateOf(First),
      IsLive ? "-" : wallTextOf(Run),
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
