// What grows faster than the input.

#include "views/Views.h"

#include "compare/Growth.h"
#include "support/Text.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ppprofiler {

static std::string exponentText(const Curve &Own) {
  return Own.Exponent ? formatv("{0:F2}", *Own.Exponent).str() : "-";
}

static std::string sizeText(double Size) {
  return Size < 1e18 && Size == double(uint64_t(Size))
             ? formatCount(uint64_t(Size))
             : formatv("{0}", Size).str();
}

static void printCurves(Screen &Out, const View &Shown, const Growth &Found,
                        ArrayRef<Curve> Curves, StringRef Heading, Metric Which,
                        size_t MostRows) {
  std::string Least = "at " + sizeText(Found.Sizes.front());
  std::string Most = "at " + sizeText(Found.Sizes.back());
  Table Lines{{"exponent"},
              {Least, Table::Extra},
              {Most},
              {Heading, Table::Name},
              {"location", Table::Remark}};
  for (const Curve &Own : Curves.take_front(MostRows)) {
    Cell Name(Shown.rows()[Own.Row].Name);
    if (Own.Place)
      Name.Callers = {std::exchange(Name.Text, Own.placeName(Shown))};
    Lines.add({exponentText(Own),
               formatFigure(Which, Own.Figures.front()),
               formatFigure(Which, Own.Figures.back()),
               std::move(Name),
               {Own.At.text(), Style::Faint}});
  }
  Lines.print(Out);
  if (Curves.size() > MostRows)
    Out.paragraph(countOf(Curves.size() - MostRows, "more row") +
                      " (--limit=N).",
                  Style::Faint);
}

void printGrowth(Screen &Out, const View &Shown, const Growth &Found,
                 const ListOptions &Options) {
  Metric Which = Shown.metric();
  Out.paragraph("size " + sizeText(Found.Sizes.front()) + " -> " +
                    sizeText(Found.Sizes.back()) + ": " +
                    describe(Which).Name.str() + " " +
                    formatFigure(Which, Found.Whole.Figures.front()) + " -> " +
                    formatFigure(Which, Found.Whole.Figures.back()) +
                    ", exponent " + exponentText(Found.Whole),
                Style::Strong);
  printWarnings(Out, Shown.profile().Warnings);
  if (!Found.isAnythingSteep()) {
    Out.endLine();
    Out.paragraph("No function, loop or library call grows faster than "
                  "--min-exponent allows.");
  } else if (Found.Steep.empty() && Found.IsWholeSteep) {
    Out.endLine();
    Out.paragraph(
        "The program as a whole grows faster than --min-exponent allows.",
        Style::Hot);
  }
  auto Print = [&](ArrayRef<Curve> Curves, StringRef Heading, Metric Own) {
    if (Curves.empty())
      return;
    Out.endLine();
    printCurves(Out, Shown, Found, Curves, Heading, Own, Options.MostRows);
  };
  Print(Found.Steep, "grows faster than the input", Which);
  Print(Found.SteepLibraries, "library time grows faster than the input",
        Metric::Cpu);
  Print(Found.OnlyInLargest, "ran only on the largest input", Which);
}

} // namespace ppprofiler
