// A cause is found on some call paths. Its counts are stated for its whole
// line, as every other view gives them.

#include "compare/CountChanges.h"

#include "support/Ranking.h"
#include <map>

using namespace llvm;

namespace ppprofiler {
namespace {

struct LineCounts {
  SourceLine At;
  SiteFigures Figures;
};

/// A function's loops, or its calls of one callee, in the order of the source.
using LikeLines = BaseAndNew<std::vector<LineCounts>>;

} // namespace

/// Lines move between builds, so they are paired by their order where both
/// sides have as many, and else by equal counts and then by size. Gives the
/// figures of the other side's line, which are 0 if it has none.
static SiteFigures counterpartOf(LikeLines Lines, bool IsNew, SourceLine At) {
  auto IsWanted = [&](const LineCounts &One) {
    return !(One.At < At) && !(At < One.At);
  };
  std::vector<LineCounts> &Own = Lines[IsNew];
  std::vector<LineCounts> &Others = Lines[!IsNew];
  if (Own.size() != Others.size()) {
    erase_if(Own, [&](const LineCounts &One) {
      auto Same = find_if(Others, [&](const LineCounts &Other) {
        return Other.Figures.Count == One.Figures.Count;
      });
      if (IsWanted(One) || Same == Others.end())
        return false;
      Others.erase(Same);
      return true;
    });
  }
  if (Own.size() != Others.size())
    for (std::vector<LineCounts> *List : {&Own, &Others})
      rankBy(*List, [](const LineCounts &One) { return One.Figures.Count; });
  size_t Index = find_if(Own, IsWanted) - Own.begin();
  return Index < Others.size() ? Others[Index].Figures : SiteFigures();
}

static LikeLines linesLike(const LineCause &One,
                           const BaseAndNew<std::vector<SiteTotals>> &Sites,
                           const View &Shown) {
  bool IsLoop = One.Kind == CauseKind::Iterations;
  LikeLines Lines;
  for (bool IsNew : {false, true})
    for (const SiteTotals &Own : sitesOf(Sites[IsNew], One.Row)) {
      if ((Own.Place->Kind == SiteKind::Loop) != IsLoop ||
          calleeName(Shown, *Own.Place) != One.Callee)
        continue;
      if (Lines[IsNew].empty() || Lines[IsNew].back().At < Own.At)
        Lines[IsNew].push_back({Own.At, {}});
      Lines[IsNew].back().Figures += Own.Figures;
    }
  return Lines;
}

void stateWholeCounts(MutableArrayRef<LineCause> Causes,
                      const BaseAndNew<CallTree> &Trees,
                      const BaseAndNew<size_t> &RunCount, const View &Shown,
                      Metric Which) {
  if (Causes.empty())
    return;
  BaseAndNew<std::vector<SiteTotals>> Sites;
  BaseAndNew<DenseMap<Label, uint64_t>> Selves;
  for (bool IsNew : {false, true}) {
    const CallTree &Tree = Trees[IsNew];
    Sites[IsNew] = totalsBySite(Shown, Tree);
    for (NodeId Node = 1; Node < Tree.size(); ++Node)
      Selves[IsNew][Tree.Nodes[Node].Callee] += Tree.self(Which, Node);
  }
  for (LineCause &One : Causes) {
    // The lines of an extracted function were compared with its caller's.
    if (!Selves.Base.contains(One.Row) || !Selves.New.contains(One.Row))
      continue;
    if (One.Kind == CauseKind::OwnFigure) {
      Change Self{{meanOf(Selves.Base[One.Row], RunCount.Base),
                   meanOf(Selves.New[One.Row], RunCount.New)}};
      // Otherwise the change is in the callees that were folded into it.
      if (Self.size() && Self.grew() == One.Count.grew())
        One.Count = Self;
      continue;
    }
    LikeLines Lines = linesLike(One, Sites, Shown);
    bool IsNew = One.Count.New != 0;
    auto Own = find_if(Lines[IsNew], [&](const LineCounts &Line) {
      return !(Line.At < One.At) && !(One.At < Line.At);
    });
    if (Own == Lines[IsNew].end())
      continue;
    auto Field = One.Kind == CauseKind::Bytes ? &SiteFigures::Bytes
                                              : &SiteFigures::Count;
    One.Count[IsNew] = meanOf(Own->Figures.*Field, RunCount[IsNew]);
    One.Count[!IsNew] =
        meanOf(counterpartOf(Lines, IsNew, One.At).*Field, RunCount[!IsNew]);
  }
}

} // namespace ppprofiler
