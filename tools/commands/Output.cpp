#include "commands/Output.h"

#include "format/Recording.h"
#include "support/Failure.h"
#include "support/Text.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace ppprofiler {

static sys::fs::perms modeFor(Readers Allowed) {
  return Allowed == Readers::Owner ? sys::fs::owner_read | sys::fs::owner_write
                                   : sys::fs::all_read | sys::fs::all_write;
}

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

/// For a device, a pipe or a link, which is not replaced.
static Error writeThrough(StringRef Path,
                          function_ref<Error(raw_ostream &)> Write,
                          Readers Allowed) {
  // Before it is emptied, so that a refusal loses nothing.
  if (Allowed == Readers::Owner && sys::fs::is_regular_file(Path))
    if (std::error_code Code = sys::fs::setPermissions(Path, modeFor(Allowed)))
      return failure(Path + ": cannot keep other users from reading it: " +
                     Code.message());
  int File = -1;
  if (std::error_code Code =
          sys::fs::openFileForWrite(Path, File, sys::fs::CD_CreateAlways,
                                    sys::fs::OF_None, modeFor(Allowed)))
    return failure(Path + ": " + Code.message());
  raw_fd_ostream Out(File, /*shouldClose=*/true);
  return writeAndCheck(Out, Write, Path);
}

Error writeOutput(StringRef Path, function_ref<Error(raw_ostream &)> Write,
                  Readers Allowed) {
  if (Path == "-")
    return writeAndCheck(outs(), Write, "standard output");

  if (std::optional<Recording::Peek> Head = Recording::peek(Path);
      Head && Head->IsLive)
    return failure(Path +
                   ": a running process is writing this file; name another");

  sys::fs::file_status Status;
  if (!sys::fs::status(Path, Status, /*follow=*/false) &&
      !sys::fs::is_regular_file(Status))
    return writeThrough(Path, Write, Allowed);

  auto Unwritable = [&](Error Cause) {
    return failure(Path + ": " + toString(std::move(Cause)));
  };
  Expected<sys::fs::TempFile> Partial =
      sys::fs::TempFile::create(Path + ".partial-%%%%%%", modeFor(Allowed));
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
