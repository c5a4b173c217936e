// What profiles tell the compiler and the linker: how often each place in the
// code ran.

#ifndef PPPROFILER_TOOLS_EXPORT_FEEDBACK_H
#define PPPROFILER_TOOLS_EXPORT_FEEDBACK_H

#include "model/Profile.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ProfileData/SampleProf.h"
#include <set>

namespace ppprofiler {

class Feedback {
public:
  /// Source must have been read with Reading::KeepsCode. Fails if one of its
  /// processes has no counts of branches. It keeps nothing of Source.
  llvm::Error add(const Profile &Source);

  std::vector<std::string> warnings() const;

  /// For clang's -fprofile-sample-use.
  llvm::Error writeSampleProfile(llvm::raw_ostream &Out) const;
  /// The machine functions that ran, a symbol to a line, the busiest first.
  void writeSymbolOrder(llvm::raw_ostream &Out) const;

  /// The parts of this profile, from 0 to 1, that a newer one still has.
  struct Match {
    /// Of the instructions that ran, those in functions that it ran too.
    double Functions = 0;
    /// Of the runs of places, those in functions with the same lines.
    double Places = 0;
  };
  Match matchIn(const Feedback &Newer) const;

private:
  /// One function of the source, wherever it is inlined.
  struct SourceCounts {
    uint64_t Instructions = 0;
    std::map<CountedCode::Location, uint64_t> Runs;
  };

  void add(const CountedCode &Code);
  llvm::sampleprof::FunctionId keep(llvm::StringRef Symbol);

  llvm::StringSet<> Symbols;
  llvm::sampleprof::SampleProfileMap Samples;
  llvm::StringMap<SourceCounts> BySource;
  /// The names of those that have a main.
  std::set<std::string> Programs;
  /// By the name of a module's file.
  std::map<std::string, std::set<std::string>> BuildIds;
};

} // namespace ppprofiler

#endif
