#include "views/DiffSections.h"

#include "support/Ranking.h"
#include "support/Text.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ppprofiler {

StringRef Diff::nameOf(Label Row) const {
  return Row == NoLabel ? "(whole program)" : StringRef(Shown.rows()[Row].Name);
}

StringRef Diff::callerName(Label Row) const {
  return Row == NoLabel ? "(start)" : nameOf(Row);
}

void Diff::explainCounts() {
  if (!Known.work())
    return;
  const auto Failed = find_if(Gate, [](const RuleResult &One) {
    return One.Answer == Verdict::Fail &&
           CountedMetrics.contains(One.Rule.Measure);
  });
  Metric Which = Failed != Gate.end() ? Failed->Rule.Measure : Shown.metric();
  Lines = Which != Metric::Work && CountedMetrics.contains(Which)
              ? Known.counts(Which)
              : Known.work();
  DenseSet<Label> Failing;
  if (Failed != Gate.end())
    for (const Finding &Found : Failed->Findings)
      if (!Found.Library)
        Failing.insert(Found.Row);
  auto Fails = [&](const LineCause &One) {
    return Failing.contains(One.Judged);
  };
  rankBy(Lines->Causes, Fails);
  // Below this part of the whole, a change that fails nothing is no news.
  constexpr uint64_t NotableDivisor = 100;
  uint64_t Notable =
      std::max(Lines->Least, Lines->Whole.Total.Base / NotableDivisor);
  erase_if(Lines->Gains,
           [&](const LineCause &One) { return One.Amount < Notable; });
  if (Lines->Measure != Metric::Work)
    return;
  uint64_t Least =
      !Gate.empty() && worstOf(Gate) == Verdict::Pass ? Notable : Lines->Least;
  // A rule with a floor of its own may fail for less.
  if (!Failing.empty() && !Lines->Causes.empty())
    Least = std::min(Least, Lines->Causes.front().Amount);
  erase_if(Lines->Causes,
           [&](const LineCause &One) { return One.Amount < Least; });
}

std::vector<const FunctionChange *>
Diff::ranked(const ListOptions &Options) const {
  Metric Which = Options.Key == SortKey::Calls ? Metric::Calls : Shown.metric();
  auto FigureOf = [&](const FunctionChange &One) -> const Change & {
    return (Options.Key == SortKey::Total ? One.Total : One.Self)[Which];
  };
  const Comparison &Changes = Known.all();
  const Change &Whole = FigureOf(Changes.Whole);
  uint64_t Least =
      percentOf(Options.MinPercent, std::max(Whole.Base, Whole.New));

  std::vector<const FunctionChange *> Ranked;
  for (const FunctionChange &One : Changes.Functions)
    if (FigureOf(One).size() >= Least &&
        (One.calls().size() || One.Total[Metric::Time].size() ||
         One.calls().New))
      Ranked.push_back(&One);
  auto Rank = [&](const FunctionChange *One) {
    return std::pair(Options.Key == SortKey::Name ? 0 : ~FigureOf(*One).size(),
                     nameOf(One->Row));
  };
  std::sort(Ranked.begin(), Ranked.end(),
            [&](const auto *A, const auto *B) { return Rank(A) < Rank(B); });
  return Ranked;
}

static std::string signedSize(const Change &Figure, Metric Which) {
  if (!Figure.size())
    return "0";
  return (Figure.grew() ? "+" : "-") + formatFigure(Which, Figure.size());
}

static std::string headline(const Diff &Subject) {
  const FunctionChange &Whole = Subject.Known.all().Whole;
  std::string Text = "calls " + withPercent(Whole.calls(), Metric::Calls) +
                     ", time " +
                     withPercent(Whole.Total[Metric::Time], Metric::Time);
  Metric Which = Subject.Shown.metric();
  if (BasicMetrics.contains(Which) && Subject.Lines)
    Which = Subject.Lines->Measure;
  if (!BasicMetrics.contains(Which))
    Text +=
        ", " + describe(Which).Name.str() + " " +
        withPercent(Which == Metric::Work ? Subject.Known.work()->Whole.Total
                                          : Whole.Total[Which],
                    Which);
  const BaseAndNew<size_t> &Count = Subject.Compared.Count;
  if (Count.Base + Count.New > 2)
    Text += "; means of " + utostr(Count.Base) + " and " +
            countOf(Count.New, "run");
  return Text;
}

/// How much the work in the headline lacks, and why. Empty if it lacks nothing.
static std::string leftOutText(const Diff &Subject) {
  const Assessment &Known = Subject.Known;
  Change LeftOut = Known.leftOutWork();
  if (!LeftOut.Base && !LeftOut.New)
    return {};
  auto AnyTest = [&](auto Holds) {
    return any_of(Known.tests(),
                  [&](const TestChange &Test) { return Holds(Test.Subject); });
  };
  SmallVector<StringRef> Reasons;
  if (AnyTest([](const TestRuns &Test) { return !Test.isInBoth(); }))
    Reasons.push_back("tests that only one side ran");
  if (AnyTest([](const TestRuns &Test) { return Test.IsScaled; }))
    Reasons.push_back("the extra iterations or items of one side");
  if (Known.leavesOutHarness())
    Reasons.push_back("code outside the tests");
  if (const Change &Timed = Known.work()->LeftOut; Timed.Base || Timed.New)
    Reasons.push_back("waits and extra iterations of polling loops");
  if (Reasons.empty())
    Reasons.push_back("set-up that moved between tests");
  return "Work left out of the comparison: " + formatCount(LeftOut.Base) +
         " in the base and " + formatCount(LeftOut.New) + " now. It is from " +
         join(Reasons, ", ") + ".";
}

static Item causeItem(const Diff &Subject, const Cause &One, Quoting Quote) {
  const EdgeChange &Edge = One.Edge;
  Item Result;
  Result.Text = Quote(Subject.callerName(Edge.Caller)) + " -> " +
                Quote(Subject.nameOf(Edge.Callee)) + ": " +
                fromTo(Edge.Calls, Unit::Count) + " calls";
  Result.Detail = signedSize(One.CallsBelow, Metric::Calls) +
                  (One.CallsBelow.size() == 1 ? " call and " : " calls and ") +
                  signedSize(One.NsBelow, Metric::Time) + " including callees";
  if (Edge.Caller != NoLabel)
    if (std::string Place =
            locationOf(*Subject.Shown.rows()[Edge.Caller].Source);
        !Place.empty())
      Result.Detail += "; the caller is at " + Quote(Place);
  if (InliningNote Note = Subject.Known.all().Functions[Edge.Callee].Note;
      Note != InliningNote::None)
    Result.Detail += "; " + noteText(Note).str();
  return Result;
}

static Section lineCauses(const Diff &Subject, bool Grew, Quoting Quote) {
  Metric Which = Subject.Lines->Measure;
  std::string Name = describe(Which).Name.str();
  Section Part{
      "Where " + Name + (Grew ? " grew" : " shrank"), Style::Strong, {}};
  Label Previous = NoLabel;
  for (const LineCause &One :
       Grew ? Subject.Lines->Causes : Subject.Lines->Gains) {
    std::string Text = causeLine(Subject, One, Which, Quote);
    if (std::exchange(Previous, One.Judged) != One.Judged)
      Text += (Grew ? " (+" : " (-") + formatFigure(Which, One.Amount) + " " +
              Name + ")";
    Part.Items.push_back({Text, {}});
  }
  return Part;
}

static Section libraryTimes(const Diff &Subject, Quoting Quote) {
  Section Part{"Where time in libraries grew", Style::Strong, {}};
  if (const auto &Work = Subject.Known.work())
    for (const LibraryGrowth &One : Work->Libraries)
      Part.Items.push_back({libraryLine(Subject, One, Quote), {}});
  return Part;
}

static Section builds(const Diff &Subject, Quoting Quote) {
  Section Part{"The builds differ", Style::Warning, {}};
  for (const BuildChange &One : compareBuilds(Subject.Compared))
    Part.Items.push_back({buildText(One, Quote), {}});
  return Part;
}

/// What comes before the table of functions.
static std::vector<Section> explanations(const Diff &Subject, size_t MostItems,
                                         Quoting Quote) {
  Section Causes{"Why calls changed", Style::Strong, {}};
  for (const Cause &One : Subject.Known.all().Causes)
    Causes.Items.push_back(causeItem(Subject, One, Quote));
  Section Inlining{
      "Inlining changed for these functions; their callees ran as before",
      Style::Strong,
      {}};
  Section Retyped{"Parameters changed", Style::Strong, {}};
  Section Renamed{"Renamed", Style::Strong, {}};
  for (const FunctionChange &One : Subject.Known.all().Functions) {
    std::string Name = Quote(Subject.nameOf(One.Row));
    if (!One.OldName.empty())
      (One.IsRenamed ? Renamed : Retyped)
          .Items.push_back({Name + ": was " + Quote(One.OldName), {}});
    if (One.IsInliningOnly ||
        (One.Note != InliningNote::None && !One.calls().size()))
      Inlining.Items.push_back({Name + ": " + fromTo(One.calls(), Unit::Count) +
                                    " calls; " + noteText(One.Note).str(),
                                {}});
  }
  if (Causes.Items.empty())
    Causes.Heading = Inlining.Items.empty() ? "No call count changed."
                                            : "No other call count changed.";
  std::vector<Section> Sections;
  for (Section *Part : {&Causes, &Retyped, &Renamed, &Inlining}) {
    Part->limit(MostItems);
    if (Part == &Causes || !Part->Items.empty())
      Sections.push_back(*Part);
  }
  if (Causes.Items.empty())
    std::rotate(Sections.begin(), Sections.begin() + 1, Sections.end());

  std::vector<Section> First{builds(Subject, Quote)};
  if (Subject.Lines)
    append_range(First, std::array{lineCauses(Subject, /*Grew=*/true, Quote),
                                   libraryTimes(Subject, Quote),
                                   lineCauses(Subject, /*Grew=*/false, Quote)});
  std::vector<Section> All = changedTests(Subject, MostItems, Quote);
  for (Section &Part : First)
    if (!Part.Items.empty())
      All.emplace_back(std::move(Part)).limit(MostItems);
  append_range(All, Sections);
  return All;
}

/// The change in self, self, the change in the total, and calls.
static std::vector<std::string> figuresOf(const FunctionChange &One,
                                          Metric Which) {
  std::string Mark = One.Sampled.contains(Which) ? "~" : "";
  return {Mark + signedSize(One.Self[Which], Which),
          fromTo(One.Self[Which], describe(Which).In),
          Mark + signedSize(One.Total[Which], Which),
          One.calls().size() ? fromTo(One.calls(), Unit::Count)
                             : formatCount(One.calls().New)};
}

static void printSections(Screen &Out, ArrayRef<Section> Sections) {
  for (const Section &Part : Sections) {
    Out.endLine();
    Out.paragraph(Part.Heading, Part.Look);
    for (const Item &One : Part.Items) {
      // A script that reads the text wants an item on one line.
      if (Out.KnowsWidth && Out.FitsNames)
        Out.paragraph("  " + One.Text);
      else
        Out.line("  " + One.Text);
      if (!One.Detail.empty())
        Out.paragraph("    " + One.Detail, Style::Faint);
    }
    if (Part.Omitted)
      Out.line("  and " + formatCount(Part.Omitted) + " more (--limit=N)",
               Style::Faint);
  }
}

StringRef noiseText(const Runs &Compared) {
  return Compared.Count.Base == 1 || Compared.Count.New == 1
             ? "Times from a single run are noisy; counts are exact."
             : "";
}

void printDiff(Screen &Out, const Diff &Subject, const ListOptions &Options) {
  auto Fitted = [&](StringRef Name) {
    return Out.FitsNames ? fitName(printable(Name), Out.Width * 3 / 5)
                         : Name.str();
  };
  Out.paragraph(headline(Subject), Style::Strong);
  if (std::string Text = leftOutText(Subject); !Text.empty())
    Out.paragraph(Text);
  printWarnings(Out, Subject.Compared.Both.Warnings);
  printSections(Out, explanations(Subject, Options.MostRows, Fitted));

  std::vector<const FunctionChange *> Ranked = Subject.ranked(Options);
  std::string Self = "self " + describe(Subject.Shown.metric()).Name.str();
  Table Functions{{"self change"},           {Self, Table::Extra},
                  {"total change"},          {"calls"},
                  {"function", Table::Name}, {"location", Table::Remark}};
  for (const FunctionChange *One :
       ArrayRef(Ranked).take_front(Options.MostRows)) {
    const Row &Own = Subject.Shown.rows()[One->Row];
    std::vector<std::string> Figures = figuresOf(*One, Subject.Shown.metric());
    Functions.add(
        {{Figures[0],
          One->Self[Subject.Shown.metric()].grew() ? Style::Hot : Style::Good},
         Figures[1],
         Figures[2],
         Figures[3],
         Own.Name,
         {locationOf(*Own.Source), Style::Faint}});
  }
  if (!Ranked.empty()) {
    Out.endLine();
    Functions.print(Out);
    if (StringRef Caution = noiseText(Subject.Compared); !Caution.empty())
      Out.paragraph(Caution, Style::Faint);
  }
  printSections(Out, verdicts(Subject, Options.MostRows, Fitted));
}

/// Inside a code span nothing is markup, links and mentions included.
static std::string codeSpan(StringRef Name) {
  std::string Text = printable(Name);
  std::string Fence = "`";
  while (StringRef(Text).contains(Fence))
    Fence += '`';
  std::string Padding = Fence.size() > 1 ? " " : "";
  return Fence + Padding + Text + Padding + Fence;
}

/// A table is split into cells before code spans are seen.
static std::string tableCell(StringRef Name) {
  std::string Text;
  for (char C : Name) {
    if (C == '|' || C == '\\')
      Text += '\\';
    Text += C;
  }
  return Text.empty() ? Text : codeSpan(Text);
}

static void writeSections(raw_ostream &Out, ArrayRef<Section> Sections) {
  for (const Section &Part : Sections) {
    Out << "\n**" << Part.Heading << "**\n" << (Part.Items.empty() ? "" : "\n");
    for (const Item &One : Part.Items)
      Out << "- " << One.Text
          << (One.Detail.empty() ? "" : " (" + One.Detail + ")") << '\n';
    if (Part.Omitted)
      Out << "- and " << formatCount(Part.Omitted) << " more\n";
  }
}

void writeDiffMarkdown(raw_ostream &Out, const Diff &Subject,
                       const ListOptions &Options) {
  Out << "### Profile comparison\n\n" << headline(Subject) << '\n';
  if (std::string Text = leftOutText(Subject); !Text.empty())
    Out << '\n' << Text << '\n';
  for (const std::string &Warning : Subject.Compared.Both.Warnings)
    Out << "\n> Warning: " << codeSpan(Warning) << '\n';
  writeSections(Out, verdicts(Subject, Options.MostRows, codeSpan));
  writeSections(Out, explanations(Subject, Options.MostRows, codeSpan));

  std::vector<const FunctionChange *> Ranked = Subject.ranked(Options);
  if (!Ranked.empty())
    Out << "\n| Self change | Self " << describe(Subject.Shown.metric()).Name
        << " | Total change | Calls | Function | Location |\n"
           "|--:|--:|--:|--:|---|---|\n";
  for (const FunctionChange *One :
       ArrayRef(Ranked).take_front(Options.MostRows)) {
    const Row &Own = Subject.Shown.rows()[One->Row];
    Out << "| " << join(figuresOf(*One, Subject.Shown.metric()), " | ") << " | "
        << tableCell(Own.Name) << " | " << tableCell(locationOf(*Own.Source))
        << " |\n";
  }
}

} // namespace ppprofiler
