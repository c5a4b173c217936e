// Profiles in the formats of other tools. A format with room for several
// metrics has all that the profile has, and the others have the view's.

#ifndef PPPROFILER_TOOLS_EXPORT_EXPORTS_H
#define PPPROFILER_TOOLS_EXPORT_EXPORTS_H

#include "analysis/Totals.h"
#include "llvm/Support/raw_ostream.h"

namespace ppprofiler {

class Timeline;
struct Diff;
struct Growth;
struct ListOptions;
struct RaceReport;
struct Spread;

/// Of the JSON that report and diff print. Fields may be added within it.
inline constexpr int JsonVersion = 1;

/// The functions whose total is at least MinPercent of the whole.
void writeReportJson(llvm::raw_ostream &Out, const View &Shown, SortKey Key,
                     double MinPercent);
void writeReportCsv(llvm::raw_ostream &Out, const View &Shown, SortKey Key,
                    double MinPercent);

void writeSpreadJson(llvm::raw_ostream &Out, const View &Shown,
                     const Spread &Across);
void writeSpreadCsv(llvm::raw_ostream &Out, const View &Shown,
                    const Spread &Across);

void writeDiffJson(llvm::raw_ostream &Out, const Diff &Subject,
                   const ListOptions &Options);

void writeRaceJson(llvm::raw_ostream &Out, const RaceReport &Report);

void writeGrowthJson(llvm::raw_ostream &Out, const View &Shown,
                     const Growth &Found);

/// The figures by line of all the rows of the view's subject.
void writeLinesJson(llvm::raw_ostream &Out, const View &Shown);

/// One "main;parse;lex 42" line for each call path. WithLibraries makes frames
/// of the library functions that time was seen in.
void writeFolded(llvm::raw_ostream &Out, const View &Shown,
                 bool WithLibraries = false);
void writeSpeedscope(llvm::raw_ostream &Out, const View &Shown,
                     bool WithLibraries = false);
void writeCallgrind(llvm::raw_ostream &Out, const View &Shown);
llvm::Error writePprof(llvm::raw_ostream &Out, const View &Shown);

/// Times count from the start of the first process.
struct TimeWindow {
  uint64_t FromNs = 0;
  uint64_t ToNs = ~uint64_t{0};
  uint64_t MinDurationNs = 0;
};

/// The Trace Event Format. Its memory is that of one call stack.
void writeChrome(llvm::raw_ostream &Out, const Timeline &Source,
                 const View &Shown, const TimeWindow &Window);

/// "exit", "abort", "running" and so on.
llvm::StringRef endingName(const Process &Subject);

} // namespace ppprofiler

#endif
