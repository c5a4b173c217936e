// What the subcommands share: how they register, their common options, and
// where their output goes.

#ifndef PPPROFILER_TOOLS_COMMANDS_COMMAND_H
#define PPPROFILER_TOOLS_COMMANDS_COMMAND_H

#include "compare/Runs.h"
#include "views/Views.h"
#include "llvm/Support/CommandLine.h"

namespace ppprofiler {

class Recording;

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

struct InputFlags {
  explicit InputFlags(Command &Owner);
  llvm::Expected<std::vector<std::string>> paths() const;

  llvm::Expected<std::vector<Recording>> open() const;
  llvm::Expected<Timeline> timeline() const;
  /// The arguments as words of a shell command, each after a space.
  std::string spelling() const;

  ListOption Arguments;
};

/// The options that choose what is shown.
struct FilterFlags {
  explicit FilterFlags(Command &Owner);
  /// Hides nothing that the user did not name.
  ViewOptions forPrograms() const;

  ListOption Focus;
  ListOption Hide;
  ListOption Threads;
  Option<Grouping> Group;
};

/// Takes 0 to 100, with or without the sign.
struct PercentParser : llvm::cl::parser<double> {
  using parser::parser;
  bool parse(llvm::cl::Option &Owner, llvm::StringRef Name,
             llvm::StringRef Text, double &Percent);
};

/// The options of the views for people.
struct ViewFlags : FilterFlags {
  ViewFlags(Command &Owner, double DefaultMinPercent);
  /// Also shortens names, and folds the standard library.
  ViewOptions forPeople() const;
  /// Keeps every thread, and the library's functions that the user's call.
  ViewOptions forComparing() const;
  Screen screen() const;
  /// The suggested commands get Inputs, and those of these options that they
  /// need to name the same rows.
  ListOptions listing(SortKey Key, const InputFlags &Inputs) const;

  Option<bool> Expand;
  Flag<llvm::cl::opt<double, false, PercentParser>> MinPercent;
};

struct SortFlag : Option<SortKey> {
  SortFlag(Command &Owner, SortKey Default);
};

struct SubjectFlag : Option<std::string> {
  explicit SubjectFlag(Command &Owner)
      : Flag(Owner, "function", llvm::cl::value_desc("NAME"),
             llvm::cl::Required,
             llvm::cl::desc("The function; * matches any text")) {}
  llvm::Error check() const;
};

struct OutputFlag : Option<std::string> {
  explicit OutputFlag(Command &Owner)
      : Flag(Owner, "o", llvm::cl::value_desc("FILE"), llvm::cl::Required,
             llvm::cl::desc("The file to write; - is standard output")) {}
};

/// --base FILE... --new FILE...
struct SideFlags {
  explicit SideFlags(Command &Owner);
  bool given() const { return !Base.empty() || !New.empty(); }
  /// Each of Others belongs to the option before it.
  llvm::Expected<BaseAndNew<std::vector<std::string>>>
  arguments(const InputFlags &Others) const;

  ListOption Base;
  ListOption New;
};

/// 0 for an option that was not given.
llvm::Expected<uint64_t> durationOf(const Option<std::string> &Given);

/// Replaces the file only once all is written. "-" is standard output.
llvm::Error
writeOutput(llvm::StringRef Path,
            llvm::function_ref<llvm::Error(llvm::raw_ostream &)> Write);

/// To standard error, for output that has no place for them.
void printWarnings(llvm::ArrayRef<std::string> Warnings);

/// Reads the inputs, and hands their view to Show.
llvm::Expected<ExitStatus>
showProfile(const InputFlags &Inputs, const ViewOptions &Options,
            llvm::function_ref<llvm::Error(const View &)> Show);

inline llvm::Expected<ExitStatus> successUnless(llvm::Error Failure) {
  if (Failure)
    return Failure;
  return ExitStatus::Success;
}

} // namespace ppprofiler

#endif
