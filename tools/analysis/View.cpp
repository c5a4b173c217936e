#include "analysis/View.h"

#include "analysis/Matching.h"
#include "format/FunctionCatalog.h"
#include "llvm/ADT/StringSet.h"
#include <algorithm>
#include <set>

using namespace llvm;

namespace ppprofiler {

/// These rows take the time of folded functions that have no caller to take it.
enum : Label { LibraryRow, HiddenRow };

static const Function &noFunction() {
  static const Function None;
  return None;
}

static std::string groupOf(const NameParts &Parts, Grouping Group) {
  if (Parts.Source->Symbol.empty())
    return Parts.Source->Name;
  std::string Name =
      Group == Grouping::Class ? Parts.BareScope : Parts.Source->File;
  if (!Name.empty())
    return Name;
  return Group == Grouping::Class ? "(free functions)" : "(unknown file)";
}

void View::makeRows(const ViewOptions &Options, ArrayRef<NameParts> Parts) {
  assert((Parts.size() == Roles.size() ||
          (Parts.empty() && !IsGrouped && !Options.ShortNames)) &&
         "names are parsed for all functions, or not needed");
  Rows = {{"(standard library)", &noFunction()}, {"(hidden)", &noFunction()}};
  StringMap<Label> ByName;
  std::vector<const NameParts *> ToShorten;
  std::vector<Label> Shortened;
  for (auto [Index, Subject] : enumerate(Source->Functions)) {
    Role &Own = Roles[Index];
    if (Own.IsLibrary &&
        (Options.Library == LibraryRows::None || Parts[Index].IsPlumbing))
      continue;
    Row New{Subject.Name, &Subject};
    bool IsFamily = Own.IsLibrary && !Parts[Index].copiesOrMoves();
    if (IsGrouped)
      New = {groupOf(Parts[Index], Options.Group), &noFunction()};
    else if (IsFamily)
      New.Name = Parts[Index].shortName();
    Own.Shown = static_cast<Label>(Rows.size());
    if (IsGrouped || IsFamily || Options.RowPerName)
      Own.Shown = ByName.try_emplace(New.Name, Own.Shown).first->second;
    if (Own.Shown < Rows.size())
      continue;
    Rows.push_back(std::move(New));
    if ((Options.ShortNames || Subject.Name.size() > Options.LongestName) &&
        !IsGrouped && !IsFamily) {
      ToShorten.push_back(&Parts[Index]);
      Shortened.push_back(Own.Shown);
    }
  }
  std::vector<std::string> Short = distinctShortNames(ToShorten);
  assert(Short.size() == Shortened.size() && "each name has a short one");
  for (auto [Index, Name] : zip(Shortened, Short))
    Rows[Index].Name = std::move(Name);
}

static std::set<StringRef> librarySymbols(const Profile &Source) {
  std::set<StringRef> Symbols;
  for (const Site &Place : Source.Sites)
    if (Place.Kind == SiteKind::LibraryCall)
      Symbols.insert(Place.Symbol);
    else if (Place.Inside && !Place.Inside->Symbol.empty())
      Symbols.insert(Place.Inside->Symbol);
  return Symbols;
}

static bool namesLibraryFunction(StringRef Pattern, StringRef Symbol) {
  Function Callee;
  Callee.Symbol = Symbol;
  Callee.Name = demangledName(Symbol);
  NameParts Parts(Callee);
  return namesFunction(Pattern, Parts, plainName(Parts));
}

Error View::applyNames(const ViewOptions &Options, ArrayRef<NameParts> Parts) {
  std::set<StringRef> Symbols;
  if (Options.SubjectMayBeLibrary)
    Symbols = librarySymbols(*Source);
  for (StringRef Symbol : Symbols)
    if (namesLibraryFunction(Options.Subject, Symbol))
      LibrarySubjects.push_back(Symbol);

  auto ForEachMatch = [&](StringRef Option, StringRef Pattern, bool IsSubject,
                          function_ref<void(Role &)> Apply) -> Error {
    bool Matched = false;
    for (auto [Own, Name] : zip(Roles, Parts)) {
      StringRef Shown =
          Own.Shown == NoLabel ? StringRef() : StringRef(Rows[Own.Shown].Name);
      if (!namesFunction(Pattern, Name, Shown))
        continue;
      Apply(Own);
      Matched = true;
    }
    if (Matched || (IsSubject && !LibrarySubjects.empty()))
      return Error::success();
    std::vector<std::string> Names;
    if (IsSubject)
      for (StringRef Symbol : Symbols)
        Names.push_back(libraryName(Symbol, /*IsShort=*/true));
    for (const NameParts &Name : Parts)
      if (!Name.Source->Symbol.empty())
        Names.push_back(IsGrouped ? groupOf(Name, Options.Group)
                                  : Name.shortName());
    return noMatch(Option, Pattern, Names);
  };

  if (!Options.Subject.empty())
    if (Error Failure =
            ForEachMatch("function", Options.Subject, /*IsSubject=*/true,
                         [](Role &Own) { Own.IsSubject = true; }))
      return Failure;
  for (const std::string &Pattern : Options.Focus)
    if (Error Failure = ForEachMatch("focus", Pattern, /*IsSubject=*/false,
                                     [](Role &Own) { Own.IsFocus = true; }))
      return Failure;
  std::vector<Role *> Hidden;
  for (const std::string &Pattern : Options.Hide)
    if (Error Failure =
            ForEachMatch("hide", Pattern, /*IsSubject=*/false,
                         [&](Role &Own) { Hidden.push_back(&Own); }))
      return Failure;
  for (Role *Own : Hidden)
    if (!Own->IsSubject)
      Own->Shown = NoLabel;
  return Error::success();
}

Error View::chooseThreads(const ViewOptions &Options) {
  if (!Options.Threads.empty())
    return findThreads(*Source, Options.Threads).moveInto(Threads);
  // Whoever names a function wants it from every thread.
  auto RunsNamed = [&](const Thread &Subject) {
    return any_of(drop_begin(Subject.Tree.Nodes), [&](const CallNode &Node) {
      return isFocus(Node.Callee) || isSubject(Node.Callee);
    });
  };
  // Start-up alone may cost a thread a millisecond or two.
  constexpr uint64_t LeastWorkNs = 5000000;
  uint64_t MostCpuNs = 0;
  for (const Thread &Subject : Source->Threads)
    if (Options.SkipWaitingThreads && LibrarySubjects.empty() &&
        Subject.CpuNs / Subject.Count >= LeastWorkNs)
      MostCpuNs = std::max(MostCpuNs, Subject.CpuNs / Subject.Count);
  // Its wall time is what would drown the others'. Of any other metric, its
  // share may be the answer.
  auto HasShare = [&](const Thread &Subject) {
    return Measure != Metric::Time && Subject.Tree.sum(Measure);
  };
  // A thread only waits if it hardly runs, both for its own life and beside the
  // busiest.
  std::vector<bool> OnlyWaits;
  for (auto [Index, Subject] : enumerate(Source->Threads)) {
    OnlyWaits.push_back(Subject.Pool && Subject.Pool->Holder != Index
                            ? OnlyWaits[Subject.Pool->Holder]
                            : Subject.CpuNs / Subject.Count < MostCpuNs / 10 &&
                                  Subject.isIdle() && !HasShare(Subject) &&
                                  !RunsNamed(Subject));
    (OnlyWaits.back() ? Waiting : Threads).push_back(Index);
  }
  return Error::success();
}

/// A small lambda has no function of its own, but std::function has one for it.
static void nameInlinedLambdas(MutableArrayRef<NameParts> Parts) {
  StringSet<> WithOwnFunction;
  for (const NameParts &Name : Parts)
    if (StringRef(Name.Bare).ends_with(LambdaName))
      WithOwnFunction.insert(Name.Scope);
  for (NameParts &Name : Parts)
    if (Name.invokesLambda() && !WithOwnFunction.contains(Name.Closure))
      Name.nameAfterLambda();
}

Expected<View> View::create(const Profile &Source, const ViewOptions &Options) {
  if (Error Failure = Source.require(Options.Measure))
    return Failure;
  View Result;
  Result.Measure = Options.Measure;
  Result.Source = &Source;
  Result.HasShortNames = Options.ShortNames;
  Result.HasFocus = !Options.Focus.empty();
  Result.IsGrouped = Options.Group != Grouping::Function;
  Result.Roles.resize(Source.Functions.size());

  std::vector<NameParts> Parts;
  bool Folds = Options.Library != LibraryRows::All;
  if (Folds || Options.ShortNames || Options.LongestName != std::string::npos ||
      Result.IsGrouped || Result.HasFocus || !Options.Hide.empty() ||
      !Options.Subject.empty())
    for (const Function &Subject : Source.Functions)
      Parts.emplace_back(Subject);
  if (Folds && Options.ShortNames)
    nameInlinedLambdas(Parts);
  for (auto [Own, Name] : zip(Result.Roles, Parts)) {
    auto Names = [&Name = Name](StringRef Pattern) {
      return namesFunction(Pattern, Name, "");
    };
    Own.IsLibrary = Folds && (Name.IsPlumbing || Name.isStandardLibrary()) &&
                    !Names(Options.Subject) && none_of(Options.Focus, Names);
  }

  Result.makeRows(Options, Parts);
  if (Error Failure = Result.applyNames(Options, Parts))
    return Failure;
  if (Error Failure = Result.chooseThreads(Options))
    return Failure;
  assert(is_sorted(Result.Threads) && "threads are found by binary search");
  return Result;
}

std::vector<Label> View::subjectRows() const {
  std::vector<Label> Found;
  for (const Role &Own : Roles)
    if (Own.IsSubject && Own.Shown != NoLabel)
      Found.push_back(Own.Shown);
  std::sort(Found.begin(), Found.end());
  Found.erase(std::unique(Found.begin(), Found.end()), Found.end());
  return Found;
}

View View::withoutFocus() const {
  View Copy = *this;
  Copy.HasFocus = false;
  return Copy;
}

View View::withoutLibrary() const {
  View Copy = *this;
  for (Role &Own : Copy.Roles)
    if (Own.IsLibrary)
      Own.Shown = NoLabel;
  return Copy;
}

void View::hideRows(const std::vector<bool> &IsHidden) {
  assert(IsHidden.size() == Rows.size() && "one flag for each row");
  for (Role &Own : Roles)
    if (Own.Shown != NoLabel && IsHidden[Own.Shown])
      Own.Shown = NoLabel;
}

/// Whether folding the node leaves anything to its caller.
static bool hasLegacy(const CallTree &Tree, NodeId Node) {
  for (Metric Which : Tree.metrics())
    if (Tree.self(Which, Node) && describe(Which).Adds != Accumulation::Entries)
      return true;
  return false;
}

namespace {

/// Finds the call in a node's own function that leads into a folded callee.
class CallsOfFolded {
public:
  CallsOfFolded(const View &Shown, const CallTree &Tree) : Tree(Tree) {
    for (const SiteCount &Own : Tree.Sites) {
      const Site &Place = Shown.profile().Sites[Own.Site];
      if (Place.Kind != SiteKind::Call || Shown.rowOf(Place.Callee) != NoLabel)
        continue;
      for (const SiteCount **Known :
           {&OfNode[{Own.Node, Place.Callee}],
            &OfFunction[{Tree.Nodes[Own.Node].Callee, Place.Callee}]})
        if (!*Known || (*Known)->Figures.Count < Own.Figures.Count)
          *Known = &Own;
    }
  }

  /// The site with most calls. A sampled path of the light level has no counts,
  /// so those of its function serve.
  const SiteCount *busiest(NodeId Caller, Label Callee) const {
    if (const SiteCount *Own = OfNode.lookup({Caller, Callee}))
      return Own;
    return OfFunction.lookup({Tree.Nodes[Caller].Callee, Callee});
  }

private:
  const CallTree &Tree;
  DenseMap<std::pair<NodeId, Label>, const SiteCount *> OfNode;
  DenseMap<std::pair<Label, Label>, const SiteCount *> OfFunction;
};

} // namespace

void View::addTo(TreeMerger &Merged, const CallTree &Tree,
                 std::vector<Heir> *Heirs) const {
  assert(Tree.isWellFormed(Roles.size(), Source->Sites.size()) &&
         "the tree is labelled with the functions of the profile");
  struct Place {
    /// The node itself if it has a row, and else the one it is folded into.
    NodeId Node = RootNode;
    bool HasRow = false;
    bool InFocus = false;
    bool InLibrary = false;
    /// The node that has its figures, if any has.
    NodeId Heir = RootNode;
    SiteId Through = NoSite;
  };
  CallsOfFolded Folded(*this, Tree);
  std::vector<Place> Places(Tree.size());
  Places[RootNode].InFocus = !HasFocus;
  // What starts a thread was not called by the user's code.
  Places[RootNode].InLibrary = true;
  std::vector<uint64_t> FromElsewhere = Tree.crossCallsInto();

  for (NodeId Index = 1; Index < Tree.size(); ++Index) {
    const CallNode &Node = Tree.Nodes[Index];
    const Role &Own = Roles[Node.Callee];
    const Place &Above = Places[Node.Parent];
    Place &Here = Places[Index];
    Here = {Above.Node, false, Above.InFocus || Own.IsFocus, Own.IsLibrary};
    if (!Here.InFocus)
      continue;
    Here.HasRow = Own.Shown != NoLabel && !(Own.IsLibrary && Above.InLibrary);
    if (Here.HasRow) {
      // A call within a group stays in the group's node.
      if (!IsGrouped || Merged[Above.Node].Callee != Own.Shown)
        Here.Node = Merged.child(Above.Node, Own.Shown);
      Here.Heir = Here.Node;
      Merged.absorb(Here.Node, Tree, Index);
      Merged.noteCaller(Above.Node, Here.Node,
                        lessOrZero(Tree.calls(Index), FromElsewhere[Index]));
    } else if (Here.Node != RootNode) {
      Here.Heir = Here.Node;
      Merged.inherit(Here.Heir, Tree, Index);
      if (!Above.HasRow)
        Here.Through = Above.Through;
      else if (const SiteCount *Call = Folded.busiest(Node.Parent, Node.Callee))
        Here.Through = Call->Site;
    } else if (hasLegacy(Tree, Index)) {
      Here.Heir =
          Merged.child(RootNode, Own.IsLibrary ? LibraryRow : HiddenRow);
      Merged.inherit(Here.Heir, Tree, Index);
    }
  }
  for (const CrossCall &Call : Tree.CrossCalls)
    if (Places[Call.Callee].HasRow)
      Merged.noteCaller(Places[Call.Caller].Node, Places[Call.Callee].Node,
                        Call.Calls);
  if (Heirs)
    for (const Place &Own : Places)
      Heirs->push_back({Own.Heir, Own.Through});
  for (const SpotTime &Own : Tree.Spots)
    if (NodeId Heir = Places[Own.Node].Heir; Heir != RootNode)
      Merged.noteSpot(Heir, Own.Site, Own.Figures, Places[Own.Node].Through);
  for (const SiteCount &Own : Tree.Sites)
    if (NodeId Heir = Places[Own.Node].Heir; Heir != RootNode)
      Merged.noteSite(Heir, Own.Site, Own.Figures, Places[Own.Node].Through);
}

uint64_t View::callsIn(const CallTree &OfFunctions) const {
  uint64_t Calls = 0;
  std::vector<bool> InFocus{!HasFocus};
  for (NodeId Index = 1; Index < OfFunctions.size(); ++Index) {
    const CallNode &Node = OfFunctions.Nodes[Index];
    const Role &Own = roleOf(Node.Callee);
    InFocus.push_back(InFocus[Node.Parent] || Own.IsFocus);
    if (InFocus.back() && (Own.Shown != NoLabel || Own.IsLibrary))
      Calls += OfFunctions.calls(Index);
  }
  return Calls;
}

CallTree View::treeOf(ArrayRef<size_t> SomeThreads) const {
  std::vector<const CallTree *> Trees;
  for (size_t Index : SomeThreads)
    Trees.push_back(&Source->Threads[Index].Tree);
  return reshape(Trees);
}

CallTree View::reshape(const CallTree &OfFunctions) const {
  return reshape(std::array{&OfFunctions});
}

CallTree View::reshape(ArrayRef<const CallTree *> OfFunctions) const {
  NodeId Largest = 0;
  for (const CallTree *Tree : OfFunctions)
    Largest = std::max(Largest, Tree->size());
  TreeMerger Merged;
  Merged.reserve(Largest);
  for (const CallTree *Tree : OfFunctions)
    addTo(Merged, *Tree);
  return Merged.take();
}

} // namespace ppprofiler
