// The words for what a comparison found, the same in text, Markdown and JSON.

#include "views/Diff.h"

#include "llvm/Support/ErrorHandling.h"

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
