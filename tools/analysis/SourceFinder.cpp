#include "analysis/SourceFinder.h"

#include "support/Failure.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ppprofiler {

/// 0 for a file that is not there.
static uint64_t writtenUnixNs(const Twine &Path) {
  sys::fs::file_status Status;
  if (sys::fs::status(Path, Status))
    return 0;
  return Status.getLastModificationTime().time_since_epoch().count();
}

SourceFinder::SourceFinder(const Profile &Source,
                           std::vector<std::string> Directories, bool IsTrusted)
    : Directories(std::move(Directories)) {
  const Process &First = Source.firstProcess();
  uint64_t LinkedNs = 0;
  for (const Module &Loaded : First.Modules) {
    NearPrograms.push_back(sys::path::parent_path(Loaded.Path).str());
    uint64_t Ns = writtenUnixNs(Loaded.Path);
    LinkedNs = std::max(LinkedNs, Ns ? Ns : First.Start.UnixNs);
  }
  // A program that was rebuilt since says nothing of the one that ran.
  if (!IsTrusted && First.Start.UnixNs)
    BuiltUnixNs =
        LinkedNs ? std::min(LinkedNs, First.Start.UnixNs) : First.Start.UnixNs;
}

std::optional<std::string> SourceFinder::find(StringRef File) const {
  std::vector<std::string> Paths;
  // The tree may have been built under another root.
  for (StringRef Rest = File; !Rest.empty(); Rest = Rest.split('/').second)
    for (const std::string &Directory : Directories)
      Paths.push_back(Directory + "/" + Rest.str());
  Paths.push_back(File.str());
  // With -g, clang names a file from the nearest directory that is also above
  // the one that it ran in.
  if (sys::path::is_relative(File)) {
    for (const std::string &Directory : NearPrograms) {
      SmallString<128> Whole(Directory);
      if (!sys::fs::make_absolute(Whole))
        for (StringRef Above = Whole; !Above.empty();
             Above = sys::path::parent_path(Above))
          Paths.push_back((Above + "/" + File).str());
    }
  }
  for (const std::string &Path : Paths)
    if (sys::fs::is_regular_file(Path))
      return Path;
  return std::nullopt;
}

static std::string withoutTabs(StringRef Line) {
  constexpr size_t TabWidth = 4;
  std::string Text;
  for (char C : Line)
    if (C == '\t')
      Text.append(TabWidth - Text.size() % TabWidth, ' ');
    else
      Text += C;
  return Text;
}

Expected<std::vector<std::string>> SourceFinder::read(StringRef File) const {
  if (File.empty())
    return failure("the profile names no source file");
  std::optional<std::string> Path = find(File);
  if (!Path)
    return failure(File + " is not here; name its tree with --source");
  if (writtenUnixNs(*Path) > BuiltUnixNs)
    return failure(*Path + " was changed after the program was built; "
                           "--trust-source shows it all the same");
  ErrorOr<std::unique_ptr<MemoryBuffer>> Buffer = MemoryBuffer::getFile(*Path);
  if (!Buffer)
    return failure(*Path + ": " + Buffer.getError().message());
  StringRef Text = (*Buffer)->getBuffer();
  Text.consume_front("\xEF\xBB\xBF");
  StringRef Ending = Text.contains('\n') ? "\n" : "\r";
  std::vector<std::string> Lines;
  for (StringRef Line : split(Text.rtrim(), Ending))
    Lines.push_back(withoutTabs(Line.rtrim()));
  return Lines;
}

ArrayRef<std::string> SourceFinder::linesOf(StringRef File,
                                            uint32_t LeastLines) {
  auto [Known, IsNew] = Files.try_emplace(File);
  std::vector<std::string> &Lines = Known->second;
  if (IsNew)
    if (Error Failure = read(File).moveInto(Lines))
      Warnings.push_back(toString(std::move(Failure)));
  if (!Lines.empty() && Lines.size() < LeastLines) {
    Warnings.push_back(File.str() + " has changed: it has no line " +
                       utostr(LeastLines));
    Lines.clear();
  }
  return Lines;
}

} // namespace ppprofiler
