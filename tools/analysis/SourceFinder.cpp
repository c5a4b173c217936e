#include "analysis/SourceFinder.h"

#include "support/Failure.h"
#include "support/Text.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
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

uint64_t builtUnixNs(const Profile &Source) {
  const Process &First = Source.firstProcess();
  uint64_t LinkedNs = 0;
  for (const Module &Loaded : First.Modules) {
    uint64_t Ns = writtenUnixNs(Loaded.Path);
    LinkedNs = std::max(LinkedNs, Ns ? Ns : First.Start.UnixNs);
  }
  // A program that was rebuilt since says nothing of the one that ran.
  return LinkedNs ? std::min(LinkedNs, First.Start.UnixNs) : First.Start.UnixNs;
}

Expected<SourceFinder> SourceFinder::create(const Profile &Source,
                                            SourceSearch Search) {
  assert((!Search.IsConfined || !Search.Directories.empty()) &&
         "the search could read nothing");
  SourceFinder Made;
  for (std::string &Directory : Search.Directories) {
    SmallString<128> Expanded;
    sys::fs::expand_tilde(Directory, Expanded);
    SmallString<128> Root;
    std::error_code Failure = sys::fs::real_path(Expanded, Root);
    if (!Failure && !sys::fs::is_directory(Root))
      Failure = std::make_error_code(std::errc::not_a_directory);
    if (Failure)
      return failure("--source=" + Directory + ": " + Failure.message());
    if (!sys::path::is_separator(Root.back()))
      Root += sys::path::get_separator();
    Made.Roots.emplace_back(Root);
    Directory = Expanded.str();
  }
  for (const Module &Loaded : Source.firstProcess().Modules)
    Made.NearPrograms.push_back(sys::path::parent_path(Loaded.Path).str());
  Made.Search = std::move(Search);
  return Made;
}

/// The likeliest first.
std::vector<std::string> SourceFinder::placesOf(StringRef Name) const {
  std::vector<std::string> Paths;
  auto AddUnderDirectories = [&](StringRef Rest) {
    for (const std::string &Directory : Search.Directories)
      Paths.push_back(Directory + "/" + Rest.str());
  };
  if (!Search.IsConfined) {
    // The tree may have been built under another root.
    for (StringRef Rest = Name; !Rest.empty(); Rest = Rest.split('/').second)
      AddUnderDirectories(Rest);
  } else if (sys::path::is_relative(Name)) {
    AddUnderDirectories(Name);
  }
  Paths.push_back(Name.str());
  // With -g, clang names a file from the nearest directory that is also above
  // the one that it ran in.
  if (sys::path::is_relative(Name)) {
    for (const std::string &Directory : NearPrograms) {
      SmallString<128> Whole(Directory);
      if (!sys::fs::make_absolute(Whole))
        for (StringRef Above = Whole; !Above.empty();
             Above = sys::path::parent_path(Above))
          Paths.push_back((Above + "/" + Name).str());
    }
  }
  return Paths;
}

std::string withoutTabs(StringRef Line) {
  constexpr size_t TabWidth = 4;
  std::string Text;
  for (char C : Line)
    if (C == '\t')
      Text.append(TabWidth - Text.size() % TabWidth, ' ');
    else
      Text += C;
  return Text;
}

bool SourceFinder::mayRead(StringRef RealPath) const {
  return !Search.IsConfined || any_of(Roots, [&](StringRef Root) {
    return RealPath.starts_with(Root);
  });
}

static std::vector<StringRef> splitLines(StringRef Text) {
  Text.consume_front("\xEF\xBB\xBF");
  StringRef Ending = Text.contains('\n') ? "\n" : "\r";
  std::vector<StringRef> Lines;
  for (StringRef Line : split(Text.rtrim(), Ending))
    Lines.push_back(Line.rtrim());
  return Lines;
}

SourceFile SourceFinder::read(StringRef Name) const {
  constexpr uint64_t LargestFileBytes = 64000000;
  using State = SourceFile::State;
  SourceFile File;
  auto Refuse = [&](State Why, std::string Problem) {
    File.Is = Why;
    File.Problem = std::move(Problem);
    return std::move(File);
  };

  std::vector<std::string> Places = placesOf(Name);
  // To open a pipe would wait for its other end.
  auto Found = find_if(
      Places, [](StringRef Path) { return sys::fs::is_regular_file(Path); });
  if (Found == Places.end()) {
    Found =
        find_if(Places, [](StringRef Path) { return sys::fs::exists(Path); });
    if (Found == Places.end())
      return Refuse(
          State::Missing,
          std::make_error_code(std::errc::no_such_file_or_directory).message());
  }
  File.Path = *Found;
  SmallString<128> Real;
  sys::fs::file_status Status;
  std::error_code Failure = sys::fs::real_path(File.Path, Real);
  if (!Failure)
    Failure = sys::fs::status(Real, Status);
  if (Failure)
    return Refuse(State::Unreadable, Failure.message());
  if (!mayRead(Real))
    return Refuse(State::Outside, "");
  if (!sys::fs::is_regular_file(Status))
    return Refuse(State::Unreadable, "not a regular file");
  if (Status.getSize() > LargestFileBytes)
    return Refuse(State::Unreadable,
                  "larger than " + formatBytes(LargestFileBytes));
  ErrorOr<std::unique_ptr<MemoryBuffer>> Bytes = MemoryBuffer::getFile(Real);
  if (!Bytes)
    return Refuse(State::Unreadable, Bytes.getError().message());

  File.Bytes = std::move(*Bytes);
  File.Lines = splitLines(File.Bytes->getBuffer());
  File.Is = Search.UnchangedUntilUnixNs &&
                    writtenUnixNs(Real) > Search.UnchangedUntilUnixNs
                ? State::Changed
                : State::Read;
  return File;
}

const SourceFile &SourceFinder::open(StringRef Name) {
  auto Known = Files.find(Name);
  if (Known == Files.end())
    Known = Files.emplace(Name, read(Name)).first;
  return Known->second;
}

} // namespace ppprofiler
