#include "commands/Command.h"

#include "read/Inputs.h"
#include "read/ProfileReader.h"
#include "support/Failure.h"
#include "support/Text.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace ppprofiler {

static std::vector<const Command *> &registry() {
  static std::vector<const Command *> Commands;
  return Commands;
}

Command::Command(StringRef Name, StringRef Summary, Handler Run)
    : SubCommand(Name, Summary), Run(Run) {
  registry().push_back(this);
}

ArrayRef<const Command *> Command::all() { return registry(); }

cl::OptionCategory &optionCategory() {
  static cl::OptionCategory Category("Command options");
  return Category;
}

InputFlags::InputFlags(Command &Owner)
    : Arguments(Owner, cl::Positional, cl::desc("[FILE|DIR...]")) {}

Expected<std::vector<std::string>> InputFlags::paths() const {
  return findInputs(Arguments);
}

Expected<Profile> InputFlags::read() const {
  Expected<std::vector<std::string>> Paths = paths();
  if (!Paths)
    return Paths.takeError();
  return readProfile(*Paths);
}

std::string InputFlags::spelling() const {
  std::string Words;
  for (const std::string &Argument : Arguments)
    Words += " " + shellWord(Argument);
  return Words;
}

FilterFlags::FilterFlags(Command &Owner)
    : Focus(Owner, "focus", cl::value_desc("NAME"),
            cl::desc("Show only this function and what it calls; * matches "
                     "any text")),
      Hide(Owner, "hide", cl::value_desc("NAME"),
           cl::desc("Fold this function into its callers")),
      Threads(Owner, "thread", cl::value_desc("THREAD"), cl::CommaSeparated,
              cl::desc("Show these threads: a name, an id, main or all")),
      Group(Owner, "group", cl::desc("What a row is"),
            cl::init(Grouping::Function),
            cl::values(
                clEnumValN(Grouping::Function, "function",
                           "a function (default)"),
                clEnumValN(Grouping::Class, "class", "a class or a namespace"),
                clEnumValN(Grouping::File, "file", "a source file"))) {}

ViewOptions FilterFlags::forPrograms() const {
  ViewOptions Options;
  Options.Focus.assign(Focus.begin(), Focus.end());
  Options.Hide.assign(Hide.begin(), Hide.end());
  Options.Threads.assign(Threads.begin(), Threads.end());
  Options.Group = Group;
  return Options;
}

ViewFlags::ViewFlags(Command &Owner, double DefaultMinPercent)
    : FilterFlags(Owner),
      Expand(Owner, "expand",
             cl::desc("Show full names and the standard library's functions")),
      MinPercent(Owner, "min-percent", cl::value_desc("PERCENT"),
                 cl::init(DefaultMinPercent),
                 cl::desc("Leave out what has less of the total time")) {}

ViewOptions ViewFlags::forPeople() const {
  ViewOptions Options = forPrograms();
  Options.ShortNames = !Expand;
  Options.Library = Expand ? LibraryRows::All : LibraryRows::None;
  Options.SkipWaitingThreads = true;
  return Options;
}

Error ViewFlags::check() const {
  if (MinPercent >= 0 && MinPercent <= 100)
    return Error::success();
  return failure("--min-percent must be between 0 and 100");
}

SortFlag::SortFlag(Command &Owner, SortKey Default)
    : Flag(Owner, "sort", cl::desc("What orders the rows"), cl::init(Default),
           cl::values(
               clEnumValN(SortKey::Self, "self", "time in the function itself"),
               clEnumValN(SortKey::Total, "total", "time with its callees"),
               clEnumValN(SortKey::Calls, "calls", "the number of calls"),
               clEnumValN(SortKey::PerCall, "per-call", "total time a call"),
               clEnumValN(SortKey::Longest, "longest", "the longest call"),
               clEnumValN(SortKey::Name, "name", "the name"))) {}

Expected<uint64_t> durationOf(const Option<std::string> &Given) {
  if (!Given.getNumOccurrences())
    return 0;
  if (std::optional<uint64_t> Ns = parseDuration(Given))
    return *Ns;
  return failure("--" + Given.ArgStr + "=" + Given.getValue() +
                 " is not a time; write it as 250us, 40ms or 1.5s");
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

Error writeOutput(StringRef Path, function_ref<Error(raw_ostream &)> Write) {
  if (Path == "-")
    return writeAndCheck(outs(), Write, "standard output");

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
