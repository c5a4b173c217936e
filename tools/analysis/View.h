// A profile as the user asked to see it: which threads, which rows, what names.

#ifndef PPPROFILER_TOOLS_ANALYSIS_VIEW_H
#define PPPROFILER_TOOLS_ANALYSIS_VIEW_H

#include "analysis/Names.h"
#include "llvm/Support/Error.h"

namespace ppprofiler {

enum class Grouping { Function, Class, File };

/// What becomes of the standard library's functions.
enum class LibraryRows {
  All,
  /// Those that the user's code calls have rows, and hold the rest. All
  /// instances of a template share one, but for copies and moves.
  Outermost,
  /// They fold into the nearest function of the user's.
  None,
};

/// The defaults hide nothing.
struct ViewOptions {
  std::vector<std::string> Focus;
  std::vector<std::string> Hide;
  std::vector<std::string> Threads;
  /// The function that the command is about, if any. It is never folded.
  std::string Subject;
  /// Lets Subject name a function that has no row, such as malloc.
  bool SubjectMayBeLibrary = false;
  /// What is shown, ranked and pruned by. The profile must have it.
  Metric Measure = Metric::Time;
  Grouping Group = Grouping::Function;
  LibraryRows Library = LibraryRows::All;
  bool ShortNames = false;
  /// A longer name is shortened all the same.
  size_t LongestName = std::string::npos;
  /// Functions of one name share a row, for formats that know only names.
  bool RowPerName = false;
  bool SkipWaitingThreads = false;
};

struct Row {
  std::string Name;
  /// For a class, a file or a placeholder, it has no symbol.
  const Function *Source;
};

/// Refers to its profile. The labels of its trees are indices into rows().
class View {
public:
  static llvm::Expected<View> create(const Profile &Source,
                                     const ViewOptions &Options);

  const Profile &profile() const { return *Source; }
  Metric metric() const { return Measure; }
  llvm::ArrayRef<Row> rows() const { return Rows; }
  /// NoLabel for a function that is folded into its caller.
  Label rowOf(Label Function) const { return roleOf(Function).Shown; }
  bool isFocus(Label Function) const { return roleOf(Function).IsFocus; }
  /// Whether only calls of focused functions, and all below them, are shown.
  bool hasFocus() const { return HasFocus; }
  bool isSubject(Label Function) const { return roleOf(Function).IsSubject; }
  /// Whether the row holds time that could be given to no function.
  bool isUnplaced(Label Row) const {
    return Row != NoLabel &&
           (Row == rowOf(NotSampled) || Row == rowOf(WaitingNotPlaced));
  }
  bool hasShortNames() const { return HasShortNames; }
  View withoutFocus() const;
  View withoutLibrary() const;
  /// The rows of ViewOptions::Subject.
  std::vector<Label> subjectRows() const;
  /// The symbols of the library functions that it names, in order.
  llvm::ArrayRef<llvm::StringRef> librarySubjects() const {
    return LibrarySubjects;
  }

  /// Indices into Profile::Threads.
  llvm::ArrayRef<size_t> threads() const { return Threads; }
  /// Those that were left out because they only waited while others worked.
  llvm::ArrayRef<size_t> waitingThreads() const { return Waiting; }

  CallTree treeOf(llvm::ArrayRef<size_t> SomeThreads) const;
  CallTree tree() const { return treeOf(Threads); }
  /// Folds the functions of these rows into their callers from now on.
  void hideRows(const std::vector<bool> &IsHidden);
  /// The rows' tree for one that is labelled with the profile's functions.
  CallTree reshape(const CallTree &OfFunctions) const;
  CallTree reshape(llvm::ArrayRef<const CallTree *> OfFunctions) const;
  /// Its calls that are in focus and not hidden, with those of the standard
  /// library that have no row.
  uint64_t callsIn(const CallTree &OfFunctions) const;

  /// The node that has another's figures, or RootNode for none. If that one is
  /// folded, Through is as in a SiteCount.
  struct Heir {
    NodeId Node;
    SiteId Through;
  };

  /// Adds such a tree to one of rows. Heirs, if not null, gets each node's.
  void addTo(TreeMerger &Merged, const CallTree &Tree,
             std::vector<Heir> *Heirs = nullptr) const;

private:
  struct Role {
    Label Shown = NoLabel;
    bool IsLibrary = false;
    bool IsFocus = false;
    bool IsSubject = false;
  };

  const Role &roleOf(Label Function) const {
    assert(Function < Roles.size() && "no function of the profile");
    return Roles[Function];
  }
  void makeRows(const ViewOptions &Options, llvm::ArrayRef<NameParts> Parts);
  llvm::Error applyNames(const ViewOptions &Options,
                         llvm::ArrayRef<NameParts> Parts);
  llvm::Error chooseThreads(const ViewOptions &Options);

  const Profile *Source = nullptr;
  Metric Measure = Metric::Time;
  std::vector<Role> Roles;
  std::vector<Row> Rows;
  std::vector<size_t> Threads;
  std::vector<size_t> Waiting;
  std::vector<llvm::StringRef> LibrarySubjects;
  bool HasShortNames = false;
  bool HasFocus = false;
  bool IsGrouped = false;
};

} // namespace ppprofiler

#endif
