#include "html/SourceFiles.h"

#include "support/Failure.h"
#include "support/Text.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ppprofiler {

constexpr uint64_t LargestFileBytes = 64000000;

Expected<SourceFiles> SourceFiles::under(StringRef Directory,
                                         uint64_t RunUnixNs) {
  SmallString<128> Root;
  std::error_code Failure =
      sys::fs::real_path(Directory, Root, /*expand_tilde=*/true);
  if (!Failure && !sys::fs::is_directory(Root))
    Failure = std::make_error_code(std::errc::not_a_directory);
  if (Failure)
    return failure("--source=" + Directory + ": " + Failure.message());
  if (!sys::path::is_separator(Root.back()))
    Root += sys::path::get_separator();
  SourceFiles Made;
  Made.Root = Root.str();
  Made.RunUnixNs = RunUnixNs;
  return Made;
}

void SourceFiles::read(StringRef Path, File &Into) {
  auto Refuse = [&](const std::string &Reason) {
    Unread.push_back(Path.str() + ": " + Reason);
  };
  std::string Named = (sys::path::is_absolute(Path) ? "" : Root) + Path.str();
  SmallString<128> Real;
  std::error_code Failure =
      sys::fs::real_path(sys::fs::exists(Named) ? Named : Path, Real);
  sys::fs::file_status Status;
  if (!Failure)
    Failure = sys::fs::status(Real, Status);
  if (Failure)
    return Refuse(Failure.message());
  // The system's headers are left out on purpose, and need no warning.
  if (!Real.starts_with(Root))
    return;
  if (!sys::fs::is_regular_file(Status))
    return Refuse("not a regular file");
  if (Status.getSize() > LargestFileBytes)
    return Refuse("larger than " + formatBytes(LargestFileBytes));
  auto Bytes = MemoryBuffer::getFile(Real);
  if (!Bytes)
    return Refuse(Bytes.getError().message());

  Into.Bytes = std::move(*Bytes);
  StringRef Text = Into.Bytes->getBuffer();
  Text.consume_front("\xEF\xBB\xBF");
  Text.consume_back("\n");
  Text.split(Into.Lines, '\n');
  ++Embedded;
  std::chrono::nanoseconds RunStart(RunUnixNs);
  if (RunUnixNs &&
      Status.getLastModificationTime() > sys::TimePoint<>(RunStart))
    Changed.push_back(Path.str());
}

ArrayRef<StringRef> SourceFiles::linesOf(StringRef Path) {
  auto [Slot, IsNew] = Files.try_emplace(Path);
  if (IsNew)
    read(Path, Slot->second);
  return Slot->second.Lines;
}

std::vector<std::string> SourceFiles::warnings() const {
  std::vector<std::string> All;
  if (!Unread.empty())
    All.push_back("--source cannot read " + countOf(Unread.size(), "file") +
                  ", such as " + Unread.front());
  if (!Changed.empty())
    All.push_back(countOf(Changed.size(), "source file") +
                  " changed after the run, such as " + Changed.front() +
                  ", so figures may stand beside the wrong lines");
  if (!Embedded)
    All.push_back("the page has no source: the profile names no line of a file "
                  "under the directory of --source");
  return All;
}

} // namespace ppprofiler
