// Each function's least, mean and most, and who straggles.

#include "views/Views.h"

#include "analysis/Spread.h"
#include "support/Text.h"

using namespace llvm;

namespace ppprofiler {

void printSpread(Screen &Out, const View &Shown, const Spread &Across,
                 const ListOptions &Options) {
  printHeader(Out, Shown);
  auto TextOf = [&](const FunctionSpread &Own, uint64_t Figure) {
    return figureText(Across.Measure, Figure, Own.Sampled);
  };
  Out.endLine();
  Out.paragraph((Across.IsTotal ? "Total " : "Self ") +
                describe(Across.Measure).Name.str() + " over " +
                countOf(Across.Members.size(), nounOf(Across.Kind)) +
                ". Min, mean and max cover only those that ran the function.");
  if (const FunctionSpread *Worst = Across.worst())
    Out.paragraph("Straggler: " + Across.Members[Worst->Straggler] + ", with " +
                      TextOf(*Worst, Worst->Most) + " in " +
                      Shown.rows()[Worst->Row].Name + ", where the mean is " +
                      TextOf(*Worst, Worst->mean()) + ".",
                  Style::Hot);
  Out.endLine();

  // The heading, the legend and the shell's prompt.
  constexpr size_t OtherLines = 3;
  size_t Room =
      Options.MostRows
          ? Options.MostRows
          : std::clamp<size_t>(lessOrZero(Out.Height, Out.lines() + OtherLines),
                               3, 25);
  Table Functions{{"min"},
                  {"mean"},
                  {"max"},
                  {"run by", Table::Extra},
                  {"function", Table::Name},
                  {"max in", Table::Remark}};
  for (const FunctionSpread &Own : ArrayRef(Across.Functions).take_front(Room))
    Functions.add({TextOf(Own, Own.Least), TextOf(Own, Own.mean()),
                   TextOf(Own, Own.Most), formatCount(Own.Members),
                   Shown.rows()[Own.Row].Name, Across.Members[Own.Straggler]});
  Functions.print(Out);
  if (Across.Functions.size() > Room)
    Out.line(countOf(Across.Functions.size() - Room, "more row") +
                 " (--limit=N).",
             Style::Faint);
}

} // namespace ppprofiler
