#include "commands/Flags.h"

#include "analysis/Matching.h"
#include "format/Inputs.h"
#include "support/Failure.h"
#include "support/Text.h"
#include <map>

using namespace llvm;

namespace ppprofiler {

InputFlags::InputFlags(Command &Owner)
    : Arguments(Owner, cl::Positional, cl::desc("[FILE|DIR...]")) {}

Expected<std::vector<std::string>> InputFlags::paths() const {
  return findInputs(Arguments);
}

Expected<std::vector<Recording>> InputFlags::open() const {
  Expected<std::vector<std::string>> Paths = paths();
  if (!Paths)
    return Paths.takeError();
  return Recording::openAll(*Paths);
}

Expected<Timeline> InputFlags::timeline(Reading How) const {
  Expected<std::vector<Recording>> Files = open();
  if (!Files)
    return Files.takeError();
  return Timeline::of(std::move(*Files), How);
}

std::string InputFlags::spelling() const {
  std::string Words;
  for (const std::string &Argument : Arguments)
    Words += " " + shellWord(Argument);
  return Words;
}

MetricParser::MetricParser(cl::Option &Owner) : parser(Owner) {
  for (const MetricDescriptor &Known : allMetrics())
    Values.emplace_back(Known.Name, Known.Id, Known.Summary);
}

bool MetricParser::parse(cl::Option &Owner, StringRef /*Name*/, StringRef Text,
                         Metric &Which) {
  std::optional<Metric> Named = metricNamed(Text);
  if (!Named)
    return Owner.error("'" + Text + "' is not a metric; the metrics are " +
                       metricNames());
  Which = *Named;
  return false;
}

bool MomentParser::parse(cl::Option &Owner, StringRef Name, StringRef Text,
                         long long &Ns) {
  StringRef Length = Text;
  bool IsLast = Name == "last";
  bool IsBeforeEnd = IsLast || Length.consume_front("-");
  std::optional<uint64_t> Parsed = parseDuration(Length);
  if (!Parsed)
    return Owner.error("'" + Text +
                       "' is not a time; write it as 250us, 40ms, 1.5s, "
                       "10min, 2h or 7d");
  if (IsBeforeEnd && !*Parsed)
    return Owner.error("a time before the end must be more than 0");
  StringRef Rival = IsLast ? "from" : "last";
  if (cl::Option *Other = (*Owner.Subs.begin())->OptionsMap.lookup(Rival);
      Name != "to" && Other->getNumOccurrences())
    return Owner.error("cannot be given with --" + Rival);
  Ns = static_cast<long long>(*Parsed) * (IsBeforeEnd ? -1 : 1);
  return false;
}

FilterFlags::FilterFlags(Command &Owner)
    : Focus(Owner, "focus", cl::value_desc("NAME"),
            cl::desc("Show only this function and what it calls; * matches "
                     "any text")),
      Hide(Owner, "hide", cl::value_desc("NAME"),
           cl::desc("Hide this function, and charge its cost to its callers")),
      Threads(Owner, "thread", cl::value_desc("THREAD"), cl::CommaSeparated,
              cl::desc("Show these threads: a name, an id, main or all")),
      Stitch(Owner, "stitch",
             cl::desc("Show a thread's calls below the path that started it")),
      Group(Owner, "group", cl::desc("What each row stands for"),
            cl::init(Grouping::Function),
            cl::values(
                clEnumValN(Grouping::Function, "function",
                           "a function (default)"),
                clEnumValN(Grouping::Class, "class", "a class or a namespace"),
                clEnumValN(Grouping::File, "file", "a source file"))),
      Measure(Owner, "metric",
              cl::desc("What to show and rank by (default: time)"),
              cl::init(Metric::Time)),
      Last(Owner, "last", cl::value_desc("TIME"),
           cl::desc("Show only the last TIME of the run, such as 10s or 5min")),
      From(Owner, "from", cl::value_desc("TIME"),
           cl::desc("Show the run from this time on; -TIME counts back from "
                    "its end")),
      To(Owner, "to", cl::value_desc("TIME"),
         cl::desc(
             "Show the run up to this time; -TIME counts back from its end")) {}

SpanChoice FilterFlags::span() const {
  SpanChoice Chosen;
  for (const MomentFlag *Given : {&Last, &From, &To})
    if (Given->getNumOccurrences())
      (Given == &To ? Chosen.ToNs : Chosen.FromNs) = Given->getValue();
  return Chosen;
}

std::string FilterFlags::spanSpelling() const {
  std::string Words;
  for (const MomentFlag *Given : {&Last, &From, &To}) {
    if (!Given->getNumOccurrences())
      continue;
    uint64_t Ns = std::abs(Given->getValue());
    Words += " --" + Given->ArgStr.str() +
             (Given->getValue() < 0 && Given != &Last ? "=-" : "=") +
             (Ns % 1'000'000 ? std::to_string(Ns) + "ns" : momentText(Ns));
  }
  return Words;
}

Reading FilterFlags::reading() const {
  Reading How{Detail::EachThread, Stitch};
  How.Span = span();
  return How;
}

ViewOptions FilterFlags::forPrograms() const {
  ViewOptions Options;
  Options.Focus.assign(Focus.begin(), Focus.end());
  Options.Hide.assign(Hide.begin(), Hide.end());
  Options.Threads.assign(Threads.begin(), Threads.end());
  Options.Group = Group;
  Options.Measure = Measure;
  return Options;
}

Reading FilterFlags::summedReading() const {
  Reading How = reading();
  if (none_of(Threads, namesOneThread))
    How.Kept = Detail::Pooled;
  return How;
}

ViewFlags::ViewFlags(Command &Owner, double DefaultMinPercent)
    : FilterFlags(Owner),
      Expand(Owner, "expand",
             cl::desc("Show full names and the standard library's functions")),
      MinPercent(
          Owner, "min-percent", cl::value_desc("PERCENT"),
          cl::init(DefaultMinPercent),
          cl::desc("Leave out rows below this percentage of the total")) {}

ViewOptions ViewFlags::forPeople() const {
  ViewOptions Options = forPrograms();
  Options.ShortNames = !Expand;
  Options.Library = Expand ? LibraryRows::All : LibraryRows::None;
  Options.LongestName = Screen::LongestFullName;
  Options.SkipWaitingThreads = true;
  return Options;
}

ViewOptions ViewFlags::forComparing() const {
  ViewOptions Options = forPeople();
  Options.SkipWaitingThreads = false;
  if (!Expand)
    Options.Library = LibraryRows::Outermost;
  return Options;
}

Screen ViewFlags::screen() const {
  Screen Out = Screen::standardOutput();
  Out.FitsNames = !Expand;
  return Out;
}

ListOptions ViewFlags::listing(SortKey Key, const InputFlags &Inputs) const {
  std::string Arguments;
  for (const ListOption &Given :
       {std::cref(Focus), std::cref(Hide), std::cref(Threads)})
    for (const std::string &Value : Given)
      Arguments += " --" + Given.ArgStr.str() + "=" + shellWord(Value);
  if (Stitch)
    Arguments += " --stitch";
  if (Measure != Metric::Time)
    Arguments += " --metric=" + describe(Measure).Name.str();
  return {Key, MinPercent, 0, Arguments + spanSpelling() + Inputs.spelling()};
}

bool PercentParser::parse(cl::Option &Owner, StringRef /*Name*/, StringRef Text,
                          double &Percent) {
  if (!Text.rtrim('%').getAsDouble(Percent) && Percent >= 0 && Percent <= 100)
    return false;
  return Owner.error("'" + Text + "' is not a percentage from 0 to 100");
}

Error SubjectFlag::check() const {
  return empty() ? failure("--function needs a name") : Error::success();
}

void ArgumentsFlag::apply(Profile &Source) const {
  for (Process &Subject : Source.Processes)
    if (!getValue() && Subject.Command.size() > 1)
      Subject.Command.resize(1);
}

SideFlags::SideFlags(Command &Owner)
    : Base(Owner, "base", cl::value_desc("FILE|DIR..."),
           cl::desc("The runs before the change; each argument is one run")),
      New(Owner, "new", cl::value_desc("FILE|DIR..."),
          cl::desc("The runs after the change")) {}

Expected<BaseAndNew<std::vector<std::string>>>
SideFlags::arguments(const InputFlags &Others) const {
  const ListOption &Loose = Others.Arguments;
  if (!given() && Loose.size() == 2)
    return BaseAndNew<std::vector<std::string>>{{Loose[0]}, {Loose[1]}};
  if (Base.empty() || New.empty())
    return failure("name both sides, as in --base FILE... --new FILE...");

  BaseAndNew<std::vector<std::string>> Sides;
  std::map<unsigned, bool> IsNewFrom;
  for (bool IsNew : {false, true}) {
    const ListOption &Side = IsNew ? New : Base;
    Sides[IsNew].assign(Side.begin(), Side.end());
    for (unsigned Index = 0; Index < Side.size(); ++Index)
      IsNewFrom[Side.getPosition(Index)] = IsNew;
  }
  for (unsigned Index = 0; Index < Loose.size(); ++Index) {
    auto After = IsNewFrom.upper_bound(Loose.getPosition(Index));
    if (After == IsNewFrom.begin())
      return failure(Loose[Index] + " follows neither --base nor --new");
    Sides[std::prev(After)->second].push_back(Loose[Index]);
  }
  return Sides;
}

SortFlag::SortFlag(Command &Owner, SortKey Default)
    : Flag(Owner, "sort", cl::desc("What to sort the rows by"),
           cl::init(Default),
           cl::values(
               clEnumValN(SortKey::Self, "self",
                          "the cost of the function's own code"),
               clEnumValN(SortKey::Total, "total",
                          "the cost including its callees"),
               clEnumValN(SortKey::Calls, "calls", "the number of calls"),
               clEnumValN(SortKey::PerCall, "per-call",
                          "the total divided by the number of calls"),
               clEnumValN(SortKey::Longest, "longest", "the longest call"),
               clEnumValN(SortKey::Name, "name", "the name"))) {}

Expected<uint64_t> durationOf(const Option<std::string> &Given) {
  if (!Given.getNumOccurrences())
    return 0;
  if (std::optional<uint64_t> Ns = parseDuration(Given))
    return *Ns;
  return failure(
      "--" + Given.ArgStr + "=" + Given.getValue() +
      " is not a time; write it as 250us, 40ms, 1.5s, 10min, 2h or 7d");
}

Expected<ExitStatus> showProfile(const InputFlags &Inputs,
                                 const ViewOptions &Options,
                                 function_ref<Error(const View &)> Show,
                                 Reading How) {
  Expected<std::vector<std::string>> Paths = Inputs.paths();
  if (!Paths)
    return Paths.takeError();
  Expected<Profile> Source = readProfile(*Paths, How);
  if (!Source)
    return Source.takeError();
  Expected<View> Shown = View::create(*Source, Options);
  if (!Shown)
    return Shown.takeError();
  return successUnless(Show(*Shown));
}

} // namespace ppprofiler
