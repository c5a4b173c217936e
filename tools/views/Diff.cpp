// Text and Markdown say the same, so each phrase is made once.

#include "views/Diff.h"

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
  if (!Changes.Work)
    return;
  const auto Failed = find_if(Gate, [](const RuleResult &One) {
    return One.Answer == Verdict::Fail &&
           CountedMetrics.contains(One.Rule.Measure);
  });
  Metric Which = Failed != Gate.end() ? Failed->Rule.Measure : Shown.metric();
  Lines = Which != Metric::Work && CountedMetrics.contains(Which)
              ? compareCounts(Compared, Shown, Which)
              : Changes.Work;
  DenseSet<Label> Failing;
  if (Failed != Gate.end())
    for (const Finding &Found : Failed->Findings)
      if (Found.Row != NoLabel)
        Failing.insert(Found.Row);
  auto Fails = [&](const LineCause &One) {
    return Failing.contains(One.Judged);
  };
  rankBy(Lines->Causes, Fails);
  if (Lines->Measure != Metric::Work)
    return;
  uint64_t Least = leastNotableWork(*Lines);
  if (!Gate.empty() && worstOf(Gate) == Verdict::Pass)
    Least = std::max(Least, Lines->Whole.Total.Base / 100);
  // A rule with a floor of its own may fail for less.
  if (Failed != Gate.end() && !Lines->Causes.empty())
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

namespace {

/// Makes a name safe where it is shown.
using Quoting = function_ref<std::string(StringRef)>;

/// An item of a list, with what explains it.
struct Item {
  std::string Text;
  std::string Detail;
};

struct Section {
  std::string Heading;
  Style Look;
  std::vector<Item> Items;
  size_t Omitted = 0;
};

} // namespace

static std::string fromTo(const Change &Figure, Metric Which) {
  return formatFigure(Which, Figure.Base) + " -> " +
         formatFigure(Which, Figure.New);
}

static std::string signedSize(const Change &Figure, Metric Which) {
  if (!Figure.size())
    return "0";
  return (Figure.grew() ? "+" : "-") + formatFigure(Which, Figure.size());
}

static std::string withPercent(const Change &Figure, Metric Which) {
  std::string Text = fromTo(Figure, Which);
  if (!Figure.Base || !Figure.size())
    return Text;
  return Text + (Figure.grew() ? " (+" : " (-") +
         formatPercent(Figure.size(), Figure.Base) + ")";
}

static std::string headline(const Diff &Subject) {
  const FunctionChange &Whole = Subject.Changes.Whole;
  std::string Text = "calls " + withPercent(Whole.calls(), Metric::Calls) +
                     ", time " +
                     withPercent(Whole.Total[Metric::Time], Metric::Time);
  Metric Which = Subject.Shown.metric();
  if (BasicMetrics.contains(Which) && Subject.Lines)
    Which = Subject.Lines->Measure;
  if (!BasicMetrics.contains(Which))
    Text += ", " + describe(Which).Name.str() + " " +
            withPercent(Whole.Total[Which], Which);
  const BaseAndNew<size_t> &Count = Subject.Compared.Count;
  if (Count.Base + Count.New > 2)
    Text += "; means of " + utostr(Count.Base) + " and " +
            countOf(Count.New, "run");
  return Text;
}

static Item causeItem(const Diff &Subject, const Cause &One, Quoting Quote) {
  const EdgeChange &Edge = One.Edge;
  Item Result;
  Result.Text = Quote(Subject.callerName(Edge.Caller)) + " -> " +
                Quote(Subject.nameOf(Edge.Callee)) + ": " +
                fromTo(Edge.Calls, Metric::Calls) + " calls";
  Result.Detail = signedSize(One.CallsBelow, Metric::Calls) + " calls and " +
                  signedSize(One.NsBelow, Metric::Time) + " in all";
  if (Edge.Caller != NoLabel)
    if (std::string Place =
            locationOf(*Subject.Shown.rows()[Edge.Caller].Source);
        !Place.empty())
      Result.Detail += "; the caller is at " + Quote(Place);
  if (InliningNote Note = Subject.Changes.Functions[Edge.Callee].Note;
      Note != InliningNote::None)
    Result.Detail += "; " + noteText(Note).str();
  return Result;
}

static Item findingItem(const Diff &Subject, const GateRule &Rule,
                        const Finding &Found, Quoting Quote) {
  std::string Text = Quote(Subject.nameOf(Found.Row)) + ": ";
  if (Found.Caller != NoLabel)
    Text = Quote(Subject.nameOf(Found.Caller)) + " -> " + Text;
  Text += withPercent(Found.Figure, Rule.Measure);
  if (const MetricDescriptor &Own = describe(Rule.Measure);
      Own.Kind == Precision::Exact)
    return {Text + " " + Own.Name.str(), {}};
  if (Found.NoiseNs)
    return {Text + ", noise " + formatDuration(*Found.NoiseNs), {}};
  return {Text, Found.Row == NoLabel ? "one run cannot tell the noise; give "
                                       "each side five or more"
                                     : ""};
}

static void limit(Section &Part, size_t MostItems) {
  Part.Omitted = lessOrZero(Part.Items.size(), MostItems);
  Part.Items.resize(Part.Items.size() - Part.Omitted);
}

static std::string placeOf(const Diff &Subject, Label Row, SourceLine At,
                           Quoting Quote) {
  return Quote(Subject.nameOf(Row)) +
         (At.File.empty() ? "" : ", " + Quote(At.text())) + ": ";
}

static Unit unitOf(CauseKind Kind, Metric Which) {
  if (Kind == CauseKind::OwnFigure)
    return describe(Which).In;
  return Kind == CauseKind::Bytes ? Unit::Bytes : Unit::Count;
}

static Section lineCauses(const Diff &Subject, Quoting Quote) {
  Metric Which = Subject.Lines->Measure;
  std::string Name = describe(Which).Name.str();
  Section Part{"Where " + Name + " grew", Style::Strong, {}};
  Label Previous = NoLabel;
  for (const LineCause &One : Subject.Lines->Causes) {
    bool IsFirst = std::exchange(Previous, One.Judged) != One.Judged;
    Unit In = unitOf(One.Kind, Which);
    std::string What = causeText(One, Which);
    if (!One.Callee.empty())
      What += " " + Quote(One.Callee);
    Part.Items.push_back(
        {placeOf(Subject, One.Row, One.At, Quote) + What + " " +
             formatFigure(In, One.Count.Base) + " -> " +
             formatFigure(In, One.Count.New) +
             (IsFirst
                  ? " (+" + formatFigure(Which, One.Amount) + " " + Name + ")"
                  : ""),
         {}});
  }
  return Part;
}

static Section leftOut(const Diff &Subject, Quoting Quote) {
  assert(Subject.Changes.Work && "a rule on work needs the metric");
  Section Part{"Not judged, as it depends on timing: these waits, and what ran "
               "more or less often with them",
               Style::Warning,
               {}};
  for (const auto &[Where, Count] : Subject.Changes.Work->LeftOut)
    Part.Items.push_back({placeOf(Subject, Where.Holder, Where.At, Quote) +
                              Quote(siteName(Subject.Shown, *Where.Place)) +
                              " " + fromTo(Count, Metric::Calls),
                          {}});
  return Part;
}

/// What comes before the table of functions.
static std::vector<Section> explanations(const Diff &Subject, size_t MostItems,
                                         Quoting Quote) {
  Section Causes{"Why calls changed", Style::Strong, {}};
  for (const Cause &One : Subject.Changes.Causes)
    Causes.Items.push_back(causeItem(Subject, One, Quote));
  Section Inlining{"Inlining changed these rows, but not the calls below them",
                   Style::Strong,
                   {}};
  Section Retyped{"Parameters changed", Style::Strong, {}};
  Section Renamed{"Renamed", Style::Strong, {}};
  for (const FunctionChange &One : Subject.Changes.Functions) {
    std::string Name = Quote(Subject.nameOf(One.Row));
    if (!One.OldName.empty())
      (One.IsRenamed ? Renamed : Retyped)
          .Items.push_back({Name + ": was " + Quote(One.OldName), {}});
    if (One.IsInliningOnly ||
        (One.Note != InliningNote::None && !One.calls().size()))
      Inlining.Items.push_back({Name + ": " +
                                    fromTo(One.calls(), Metric::Calls) +
                                    " calls; " + noteText(One.Note).str(),
                                {}});
  }
  if (Causes.Items.empty())
    Causes.Heading = Inlining.Items.empty() ? "No call count changed."
                                            : "No other call count changed.";
  std::vector<Section> Sections;
  for (Section *Part : {&Causes, &Retyped, &Renamed, &Inlining}) {
    limit(*Part, MostItems);
    if (Part == &Causes || !Part->Items.empty())
      Sections.push_back(*Part);
  }
  if (Causes.Items.empty())
    std::rotate(Sections.begin(), Sections.begin() + 1, Sections.end());
  if (Subject.Lines && !Subject.Lines->Causes.empty())
    limit(*Sections.insert(Sections.begin(), lineCauses(Subject, Quote)),
          MostItems);
  return Sections;
}

static std::vector<Section> verdicts(const Diff &Subject, size_t MostItems,
                                     Quoting Quote) {
  static constexpr Style Looks[] = {Style::Good, Style::Warning, Style::Hot};
  std::vector<Section> Sections;
  for (const RuleResult &Result : Subject.Gate) {
    Section Part{"Gate " + Quote(Result.Rule.Text) + ": " +
                     verdictName(Result.Answer).str(),
                 Looks[static_cast<int>(Result.Answer)],
                 {}};
    for (const Finding &Found : Result.Findings)
      Part.Items.push_back(findingItem(Subject, Result.Rule, Found, Quote));
    limit(Part, MostItems);
    Sections.push_back(std::move(Part));
    if (Result.Rule.Measure == Metric::Work &&
        !Subject.Changes.Work->LeftOut.empty())
      limit(Sections.emplace_back(leftOut(Subject, Quote)), MostItems);
  }
  return Sections;
}

/// The change in self, self, the change in the total, and calls.
static std::vector<std::string> figuresOf(const FunctionChange &One,
                                          Metric Which) {
  std::string Mark = One.Sampled.contains(Which) ? "~" : "";
  return {Mark + signedSize(One.Self[Which], Which),
          fromTo(One.Self[Which], Which),
          Mark + signedSize(One.Total[Which], Which),
          One.calls().size() ? fromTo(One.calls(), Metric::Calls)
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

void printDiff(Screen &Out, const Diff &Subject, const ListOptions &Options) {
  auto Fitted = [&](StringRef Name) {
    return Out.FitsNames ? fitName(printable(Name), Out.Width * 3 / 5)
                         : Name.str();
  };
  Out.paragraph(headline(Subject), Style::Strong);
  printWarnings(Out, Subject.Compared.Both.Warnings);
  printSections(Out, explanations(Subject, Options.MostRows, Fitted));

  std::vector<const FunctionChange *> Ranked = Subject.ranked(Options);
  std::string Self = "self " + describe(Subject.Shown.metric()).Name.str();
  Table Functions{
      {"change"}, {Self, Table::Extra},      {"in total"},
      {"calls"},  {"function", Table::Name}, {"location", Table::Remark}};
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
    if (Subject.Compared.Count.Base == 1 || Subject.Compared.Count.New == 1)
      Out.paragraph(
          "The times of a single run hold its noise; counts are exact.",
          Style::Faint);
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
  for (const std::string &Warning : Subject.Compared.Both.Warnings)
    Out << "\n> Warning: " << codeSpan(Warning) << '\n';
  writeSections(Out, verdicts(Subject, Options.MostRows, codeSpan));
  writeSections(Out, explanations(Subject, Options.MostRows, codeSpan));

  std::vector<const FunctionChange *> Ranked = Subject.ranked(Options);
  if (!Ranked.empty())
    Out << "\n| Change | Self " << describe(Subject.Shown.metric()).Name
        << " | In total | Calls | Function | Location |\n"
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
