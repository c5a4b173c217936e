// A comparison as text and as Markdown.

#ifndef PPPROFILER_TOOLS_VIEWS_DIFF_H
#define PPPROFILER_TOOLS_VIEWS_DIFF_H

#include "compare/Gate.h"
#include "views/Views.h"

namespace ppprofiler {

struct Diff {
  const Runs &Compared;
  const View &Shown;
  const Assessment &Known;
  /// Empty if there is no gate.
  std::vector<RuleResult> Gate;
  /// The lines that are worth showing, for one metric.
  std::optional<CountChanges> Lines = std::nullopt;

  /// Sets Lines: for the metric of a failed rule, else for the one that is
  /// shown, else for work.
  void explainCounts();
  llvm::StringRef nameOf(Label Row) const;
  llvm::StringRef callerName(Label Row) const;
  /// The functions that changed by at least MinPercent of the whole, the
  /// greatest change first.
  std::vector<const FunctionChange *> ranked(const ListOptions &Options) const;
};

llvm::StringRef verdictName(Verdict Answer);
/// "calls to", "iterations", "own work": what stands before the callee's name.
std::string causeText(const LineCause &One, Metric Which);
/// "server: -O2 -> -O1".
std::string buildText(const BuildChange &One,
                      llvm::function_ref<std::string(llvm::StringRef)> Quote);
/// Empty for InliningNote::None.
llvm::StringRef noteText(InliningNote Note);

void printDiff(Screen &Out, const Diff &Subject, const ListOptions &Options);
void writeDiffMarkdown(llvm::raw_ostream &Out, const Diff &Subject,
                       const ListOptions &Options);

/// A caution about the times. Empty if each side has several runs.
llvm::StringRef noiseText(const Runs &Compared);

} // namespace ppprofiler

#endif
