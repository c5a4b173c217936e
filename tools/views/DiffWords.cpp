// The words for what a comparison found, the same in text, Markdown and JSON.

#include "views/DiffSections.h"

#include "support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ppprofiler {

StringRef verdictName(Verdict Answer) {
  switch (Answer) {
  case Verdict::Pass:
    return "pass";
  case Verdict::Inconclusive:
    return "inconclusive";
  case Verdict::Fail:
    return "fail";
  }
  llvm_unreachable("every verdict has a name");
}

std::string causeText(const LineCause &One, Metric Which) {
  switch (One.Kind) {
  case CauseKind::Bytes:
    return "bytes to";
  case CauseKind::Calls:
    return "calls to";
  case CauseKind::Iterations:
    return One.Callee.empty() ? "iterations" : "iterations in";
  case CauseKind::OwnFigure:
    return "own " + describe(Which).Name.str();
  }
  llvm_unreachable("every kind of cause has a text");
}

static std::string figureFor(uint64_t Figure, Unit In, uint64_t Items) {
  // Below this, rounding would hide a change of a percent.
  constexpr uint64_t LeastRounded = 100;
  if (!Items)
    return formatFigure(In, Figure);
  if (In != Unit::Count || Figure / Items >= LeastRounded ||
      Figure % Items == 0)
    return formatFigure(In, meanOf(Figure, Items));
  return formatv("{0:F2}", double(Figure) / double(Items));
}

std::string fromTo(const Change &Figure, Unit In, uint64_t Items) {
  return figureFor(Figure.Base, In, Items) + " -> " +
         figureFor(Figure.New, In, Items);
}

std::string withPercent(const Change &Figure, Metric Which, uint64_t Items) {
  std::string Text = fromTo(Figure, describe(Which).In, Items);
  if (!Figure.Base || !Figure.size())
    return Text;
  return Text + (Figure.grew() ? " (+" : " (-") +
         formatPercent(Figure.size(), Figure.Base) + ")";
}

std::string placeOf(const Diff &Subject, Label Row, SourceLine At,
                    Quoting Quote) {
  return Quote(Subject.nameOf(Row)) +
         (At.File.empty() ? "" : ", " + Quote(At.text())) + ": ";
}

std::string causeLine(const Diff &Subject, const LineCause &One, Metric Which,
                      Quoting Quote, uint64_t Items) {
  Unit In = One.Kind == CauseKind::OwnFigure ? describe(Which).In
            : One.Kind == CauseKind::Bytes   ? Unit::Bytes
                                             : Unit::Count;
  return placeOf(Subject, One.Row, One.At, Quote) + causeText(One, Which) +
         (One.Callee.empty() ? "" : " " + Quote(One.Callee)) + " " +
         fromTo(One.Count, In, Items);
}

std::string libraryLine(const Diff &Subject, const LibraryGrowth &One,
                        Quoting Quote, uint64_t Items) {
  return placeOf(Subject, One.Where.Holder, One.Where.At, Quote) + "time in " +
         Quote(libraryCallName(Subject.Shown, *One.Where.Place)) +
         (One.IsInOneCallee ? " " : " and other calls ") +
         withPercent(One.Ns, Metric::Cpu, Items);
}

std::string buildText(const BuildChange &One, Quoting Quote) {
  constexpr size_t MostModules = 3;
  constexpr size_t ShownDigits = 12;
  auto ListOf = [&](ArrayRef<std::string> Words, StringRef Separator) {
    return join(map_range(Words, Quote), Separator);
  };
  BaseAndNew<std::string> Sides;
  for (bool IsNew : {false, true}) {
    std::vector<std::string> Words = One.Words[IsNew];
    if (One.IsBuildId)
      for (std::string &Id : Words)
        Id.resize(std::min(Id.size(), ShownDigits));
    Sides[IsNew] = ListOf(Words, " ");
  }
  std::string Text =
      ListOf(ArrayRef(One.Modules).take_front(MostModules), ", ");
  if (One.Modules.size() > MostModules)
    Text += " and " + formatCount(One.Modules.size() - MostModules) + " more";
  Text += One.IsBuildId ? ": build id " : ": ";
  if (Sides.Base.empty())
    return Text + "now with " + Sides.New;
  if (Sides.New.empty())
    return Text + "no longer with " + Sides.Base;
  return Text + Sides.Base + " -> " + Sides.New;
}

StringRef noteText(InliningNote Note) {
  switch (Note) {
  case InliningNote::None:
    return "";
  case InliningNote::SplitOut:
    return "no longer inlined, or split out of its callers";
  case InliningNote::MergedIn:
    return "now inlined, or merged into its callers";
  case InliningNote::NewOrNoLongerInlined:
    return "newly called, or no longer inlined";
  case InliningNote::GoneOrNowInlined:
    return "no longer called, or now inlined";
  case InliningNote::NowInlined:
    return "now inlined";
  case InliningNote::NoLongerInlined:
    return "no longer inlined";
  }
  llvm_unreachable("every note has a text");
}

} // namespace ppprofiler
