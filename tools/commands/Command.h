// How a subcommand and its options register, and what it exits with.

#ifndef PPPROFILER_TOOLS_COMMANDS_COMMAND_H
#define PPPROFILER_TOOLS_COMMANDS_COMMAND_H

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"

namespace ppprofiler {

enum class ExitStatus { Success = 0, GateFailed = 1, BadInput = 2 };

/// Defining one adds a subcommand.
class Command : public llvm::cl::SubCommand {
public:
  using Handler = llvm::Expected<ExitStatus> (*)();

  Command(llvm::StringRef Name, llvm::StringRef Summary, Handler Run);
  static llvm::ArrayRef<const Command *> all();

  Handler Run;
};

/// Holds the options of every subcommand, apart from those of LLVM's libraries.
llvm::cl::OptionCategory &optionCategory();

/// An option of one subcommand.
template <typename Declaration> struct Flag : Declaration {
  template <typename... Modifiers>
  Flag(Command &Owner, const Modifiers &...More)
      : Declaration(More..., llvm::cl::sub(Owner),
                    llvm::cl::cat(optionCategory())) {}
};
template <typename Value> using Option = Flag<llvm::cl::opt<Value>>;
using ListOption = Flag<llvm::cl::list<std::string>>;

inline llvm::Expected<ExitStatus> successUnless(llvm::Error Failure) {
  if (Failure)
    return Failure;
  return ExitStatus::Success;
}

} // namespace ppprofiler

#endif
