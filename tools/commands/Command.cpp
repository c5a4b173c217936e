#include "commands/Command.h"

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

} // namespace ppprofiler
