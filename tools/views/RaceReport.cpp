#include "views/RaceReport.h"

#include "support/Ranking.h"
#include "support/Text.h"
#include "views/DiffSections.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ppprofiler {

void RaceReport::addProfiles(const Runs &Compared, const View &Shown) {
  // A smaller part of the whole is not worth a row.
  constexpr uint64_t LeastPartDivisor = 200;
  Metric Which = Shown.metric();
  Comparison Changes =
      compare(Compared, Shown, treesOfRuns(Compared, Shown.threads()));
  for (const FunctionChange &One : Changes.Functions) {
    const Change &Ns = One.Self[Which];
    if (Ns.size() > Changes.Whole.Total[Which].Base / LeastPartDivisor &&
        double(Ns.size()) > selfNoiseOf(Which, One).value_or(0))
      Functions.push_back(
          {Shown.rows()[One.Row].Name, *Shown.rows()[One.Row].Source, Ns});
  }
  rankBy(Functions, [](const FunctionTime &One) { return One.Ns.size(); });
  Builds = compareBuilds(Compared);
  Warnings = Compared.Both.Warnings;
}

StringRef verdictName(RaceVerdict Answer) {
  switch (Answer) {
  case RaceVerdict::Faster:
    return "faster";
  case RaceVerdict::Same:
    return "same";
  case RaceVerdict::Slower:
    return "slower";
  }
  llvm_unreachable("every verdict has a name");
}

static std::string verdictText(const Screen &Out, const RaceResult &Result) {
  const auto &[Estimate, Low, High] = Result.Found;
  double Margin = 100 * std::max(High - Estimate, Estimate - Low);
  auto Digits = [&](double Percent) {
    return formatv(Margin < 2 ? "{0:F1}" : "{0:F0}", Percent).str();
  };
  std::string Size = Digits(100 * std::abs(Estimate - 1)) + "% " +
                     (Out.HasUnicode ? "± " : "+- ") + Digits(Margin) + "%";
  if (Result.verdict() != RaceVerdict::Same)
    return "The new command is " + Size + " " +
           verdictName(Result.verdict()).str() + ".";
  return "No difference was found: the new command takes " + Digits(100 * Low) +
         "% to " + Digits(100 * High) + "% of the old one's time.";
}

void printRace(Screen &Out, const RaceReport &Report, size_t MostRows) {
  const RaceOptions &Options = Report.Options;
  const RaceResult &Result = Report.Result;
  RaceVerdict Answer = Result.verdict();
  Out.paragraph(verdictText(Out, Result),
                Answer == RaceVerdict::Same     ? Style::Strong
                : Answer == RaceVerdict::Faster ? Style::Good
                                                : Style::Hot);
  Out.paragraph((Options.Measure == Metric::Cpu ? "CPU time " : "Wall time ") +
                fromTo(Result.medianNs(), Unit::Nanoseconds) + "; medians of " +
                countOf(Result.Rounds.size(), "round") +
                (Options.IsTogether ? ", run together on one core."
                                    : ", run alternately."));
  if (!Result.isTight())
    Out.paragraph(
        Options.IsTogether
            ? "Stopped at --max-time; more time would narrow the margin."
            : "Stopped at --max-time; more time would narrow the margin. For a "
              "program with one busy thread, --together is much more precise.",
        Style::Warning);
  printWarnings(Out, Report.Warnings);
  for (const BuildChange &One : Report.Builds)
    Out.paragraph("The builds differ: " +
                      buildText(One, [](StringRef Name) { return Name.str(); }),
                  Style::Warning);
  if (Result.Profiles.Base.empty() || Result.Profiles.New.empty())
    return Out.paragraph(
        "To see which functions changed, build both programs with PPProfiler.",
        Style::Faint);

  Out.endLine();
  if (Report.Functions.empty())
    return Out.paragraph("No function's time changed by more than the noise.");
  Table Functions{{"change"},
                  {"self time"},
                  {"function", Table::Name},
                  {"location", Table::Remark}};
  for (const auto &[Name, Source, Ns] :
       ArrayRef(Report.Functions).take_front(MostRows))
    Functions.add({{(Ns.grew() ? "+" : "-") + formatDuration(Ns.size()),
                    Ns.grew() ? Style::Hot : Style::Good},
                   fromTo(Ns, Unit::Nanoseconds),
                   Name,
                   {locationOf(Source), Style::Faint}});
  Functions.print(Out);
  if (Report.Functions.size() > MostRows)
    Out.paragraph(countOf(Report.Functions.size() - MostRows, "more row") +
                      " (--limit=N).",
                  Style::Faint);
}

} // namespace ppprofiler
