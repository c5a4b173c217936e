#include "commands/Output.h"

#include "format/Recording.h"
#include "support/Failure.h"
#include "support/Text.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace ppprofiler {

static Error writeAndCheck(raw_fd_ostream &Out,
                           function_ref<Error(raw_ostream &)> Write,
                           StringRef Path) {
  Error Failure = Write(Out);
  Out.flush();
  std::error_code Code = Out.error();
  Out.clear_error();
  if (Failure || !Code)
    return Failure;
  return failure(Path + ": " + Code.message());
}

Error writeOutput(StringRef Path, function_ref<Error(raw_ostream &)> Write) {
  if (Path == "-")
    return writeAndCheck(outs(), Write, "standard output");

  if (std::optional<Recording::Peek> Head = Recording::peek(Path);
      Head && Head->IsLive)
    return failure(Path +
                   ": a running process is writing this file; name another");

  // A device, a pipe or a link is written through, not replaced.
  sys::fs::file_status Status;
  if (!sys::fs::status(Path, Status, /*follow=*/false) &&
      !sys::fs::is_regular_file(Status)) {
    std::error_code Code;
    raw_fd_ostream Out(Path, Code);
    if (Code)
      return failure(Path + ": " + Code.message());
    return writeAndCheck(Out, Write, Path);
  }

  auto Unwritable = [&](Error Cause) {
    return failure(Path + ": " + toString(std::move(Cause)));
  };
  Expected<sys::fs::TempFile> Partial =
      sys::fs::TempFile::create(Path + ".partial-%%%%%%");
  if (!Partial)
    return Unwritable(Partial.takeError());
  raw_fd_ostream Out(Partial->FD, /*shouldClose=*/false);
  if (Error Failure = writeAndCheck(Out, Write, Path))
    return joinErrors(std::move(Failure), Partial->discard());
  if (Error Failure = Partial->keep(Path))
    return Unwritable(std::move(Failure));
  return Error::success();
}

void printWarnings(ArrayRef<std::string> Warnings) {
  for (const std::string &Warning : Warnings)
    errs() << "ppprofiler: warning: " << printable(Warning) << '\n';
}

} // namespace ppprofiler
