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
                        ArrayRef<Curve> Curves, StringRef Heading,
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
      Name.Callers = {std::exchange(Name.Text, siteName(Shown, *Own.Place))};
    Lines.add({exponentText(Own),
               formatFigure(Shown.metric(), Own.Figures.front()),
               formatFigure(Shown.metric(), Own.Figures.back()),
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
  Out.endLine();
  if (Found.Steep.empty())
    Out.paragraph("No function, loop or library call is above the exponent.");
  else
    printCurves(Out, Shown, Found, Found.Steep, "grows faster",
                Options.MostRows);
  if (Found.OnlyInLargest.empty())
    return;
  Out.endLine();
  printCurves(Out, Shown, Found, Found.OnlyInLargest, "only in the largest",
              Options.MostRows);
}

} // namespace ppprofiler
