#include "commands/Command.h"
#include "commands/Output.h"
#include "layout/FileFormat.h"
#include "support/Failure.h"
#include "support/Platform.h"
#include "support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"
#include <cerrno>

using namespace llvm;
using namespace ppprofiler;

static constexpr const char *Overview =
    R"(reads the profiles that programs built with PPProfiler write

  Run such a program, and then start with 'ppprofiler report'.
  Several input files are added up, and a directory means the .ppp files in and
  below it. With no input, a command reads the newest run in PPPROFILER_DIR if
  that is set, and otherwise in the current directory.
  Exit status: 0 success, 1 --fail-on or --check failed, 2 bad input or usage.
)";

static Error checkCommandName(int Argc, char **Argv) {
  StringRef Given = Argc > 1 ? Argv[1] : "-";
  if (Given.starts_with("-"))
    return Error::success();
  std::vector<StringRef> Names;
  for (const Command *Known : Command::all())
    Names.push_back(Known->getName());
  if (is_contained(Names, Given))
    return Error::success();
  sort(Names);
  return failure("'" + Given + "' is not a command; the commands are " +
                 join(Names, ", "));
}

static Expected<ExitStatus> run(int Argc, char **Argv) {
  if (Error Failure = checkCommandName(Argc, Argv))
    return Failure;
  cl::SetVersionPrinter([](raw_ostream &Out) {
    Out << "ppprofiler " PPPROFILER_VERSION ", which reads file format "
        << format::Version << " and older\n";
  });
  cl::HideUnrelatedOptions(optionCategory());
  if (!cl::ParseCommandLineOptions(Argc, Argv, Overview, &errs()))
    return ExitStatus::BadInput;
  for (const Command *Known : Command::all())
    if (*Known)
      return Known->Run();
  return failure("name a command, as in 'ppprofiler report'; 'ppprofiler "
                 "--help' lists them");
}

[[noreturn]] static void exitOutOfMemory() {
  platform::exitWithError(
      "out of memory; read fewer profiles at once, or raise the limit",
      static_cast<int>(ExitStatus::BadInput));
}

/// LLVM would abort or exit with 1, which a script takes for a failed gate.
static void takeOverFatalErrors() {
  std::set_new_handler(exitOutOfMemory);
  platform::onAbortForMemory(exitOutOfMemory);
  install_bad_alloc_error_handler(
      [](void *, const char *, bool) { exitOutOfMemory(); });
  install_fatal_error_handler([](void *, const char *Reason, bool) {
    if (errno == ENOMEM)
      exitOutOfMemory();
    platform::exitWithError(Reason, static_cast<int>(ExitStatus::BadInput));
  });
}

static ExitStatus conclude(Expected<ExitStatus> Status) {
  // Reports what standard output could not take, such as on a full disk.
  Error Failure =
      Status ? writeOutput("-", [](raw_ostream &) { return Error::success(); })
             : Status.takeError();
  if (!Failure)
    return *Status;
  std::string Message = toString(std::move(Failure));
  errs() << "ppprofiler: error: ";
  for (StringRef Line : split(Message, '\n'))
    errs() << printable(Line) << '\n';
  return ExitStatus::BadInput;
}

int main(int Argc, char **Argv) {
  takeOverFatalErrors();
  // Otherwise an output file could take the place of a closed standard error,
  // and get the warnings.
  if (std::error_code Code = sys::Process::FixupStandardFileDescriptors())
    platform::exitWithError("cannot open /dev/null: " + Code.message(),
                            static_cast<int>(ExitStatus::BadInput));
  ExitStatus Status = conclude(run(Argc, Argv));
  // A message that could not be written changes no result.
  errs().clear_error();
  return static_cast<int>(Status);
}
