// The options that several subcommands have, so that each means the same in
// all.

#ifndef PPPROFILER_TOOLS_COMMANDS_FLAGS_H
#define PPPROFILER_TOOLS_COMMANDS_FLAGS_H

#include "commands/Command.h"
#include "compare/Runs.h"
#include "estimate/Timeline.h"
#include "views/Views.h"

namespace ppprofiler {

struct InputFlags {
  explicit InputFlags(Command &Owner);
  llvm::Expected<std::vector<std::string>> paths() const;

  llvm::Expected<std::vector<Recording>> open() const;
  llvm::Expected<Timeline> timeline(Reading How) const;
  /// The arguments as words of a shell command, each after a space.
  std::string spelling() const;

  ListOption Arguments;
};

/// Takes the name of a metric, and lists them all for any other.
struct MetricParser : llvm::cl::parser<Metric> {
  explicit MetricParser(llvm::cl::Option &Owner);
  bool parse(llvm::cl::Option &Owner, llvm::StringRef Name,
             llvm::StringRef Text, Metric &Which);
};

/// Takes a time, with a minus sign for one before the end of the run.
struct MomentParser : llvm::cl::parser<long long> {
  using parser::parser;
  bool parse(llvm::cl::Option &Owner, llvm::StringRef Name,
             llvm::StringRef Text, long long &Ns);
};

using MomentFlag = Flag<llvm::cl::opt<long long, false, MomentParser>>;

/// The options that choose what is shown.
struct FilterFlags {
  explicit FilterFlags(Command &Owner);
  /// Hides nothing that the user did not name.
  ViewOptions forPrograms() const;
  SpanChoice span() const;
  /// Those three options as words of a shell command, each after a space.
  std::string spanSpelling() const;
  Reading reading() const;
  /// For a command that adds up the chosen threads.
  Reading summedReading() const;

  ListOption Focus;
  ListOption Hide;
  ListOption Threads;
  Option<bool> Stitch;
  Option<Grouping> Group;
  Flag<llvm::cl::opt<Metric, false, MetricParser>> Measure;
  MomentFlag Last;
  MomentFlag From;
  MomentFlag To;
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

struct LimitFlag : Option<unsigned> {
  LimitFlag(Command &Owner, unsigned Default, llvm::StringRef Description)
      : Flag(Owner, "limit", llvm::cl::value_desc("N"), llvm::cl::init(Default),
             llvm::cl::desc(Description)) {}
};

struct SortFlag : Option<SortKey> {
  SortFlag(Command &Owner, SortKey Default);
};

struct SubjectFlag : Option<std::string> {
  explicit SubjectFlag(Command &Owner)
      : Flag(Owner, "function", llvm::cl::value_desc("NAME"),
             llvm::cl::Required,
             llvm::cl::desc("The function to show; * matches any text")) {}
  llvm::Error check() const;
};

struct OutputFlag : Option<std::string> {
  explicit OutputFlag(Command &Owner)
      : Flag(Owner, "o", llvm::cl::value_desc("FILE"), llvm::cl::Required,
             llvm::cl::desc("The file to write; - is standard output")) {}
};

/// Of the commands whose output people share. Arguments may hold a password.
struct ArgumentsFlag : Option<bool> {
  explicit ArgumentsFlag(Command &Owner)
      : Flag(Owner, "with-arguments",
             llvm::cl::desc(
                 "Include the program's arguments, and not only its name")) {}
  /// Removes the arguments of each process, unless the option was given.
  void apply(Profile &Source) const;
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

/// Reads the inputs, and hands their view to Show.
llvm::Expected<ExitStatus>
showProfile(const InputFlags &Inputs, const ViewOptions &Options,
            llvm::function_ref<llvm::Error(const View &)> Show,
            Reading How = {});

} // namespace ppprofiler

#endif
