#include "commands/Command.h"
#include "commands/Output.h"
#include "layout/FileFormat.h"
#include "support/Failure.h"
#include "support/Text.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace ppprofiler;

static constexpr const char *Overview =
    R"(reads the profiles that programs built with PPProfiler write

  Several files are added up, and a directory means the .ppp files in and below
  it. With none, a command reads the newest run in this directory.
  Exit status: 0 for success, 1 for a failed gate, 2 for bad input or usage.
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

int main(int Argc, char **Argv) {
  Expected<ExitStatus> Status = run(Argc, Argv);
  // Reports what standard output could not take, such as on a full disk.
  Error Failure =
      Status ? writeOutput("-", [](raw_ostream &) { return Error::success(); })
             : Status.takeError();
  if (!Failure)
    return static_cast<int>(*Status);
  std::string Message = toString(std::move(Failure));
  errs() << "ppprofiler: error: ";
  for (StringRef Line : split(Message, '\n'))
    errs() << printable(Line) << '\n';
  return static_cast<int>(ExitStatus::BadInput);
}
