// The lists that a comparison is made of. Text and Markdown say the same, so
// each phrase is made once.

#ifndef PPPROFILER_TOOLS_VIEWS_DIFFSECTIONS_H
#define PPPROFILER_TOOLS_VIEWS_DIFFSECTIONS_H

#include "views/Diff.h"

namespace ppprofiler {

/// Makes a name safe where it is shown.
using Quoting = llvm::function_ref<std::string(llvm::StringRef)>;

/// An item of a list, with what explains it.
struct Item {
  std::string Text;
  std::string Detail;
};

struct Section {
  std::string Heading;
  Style Look;
  std::vector<Item> Items;
  size_t Omitted = 0;

  void limit(size_t MostItems) {
    Omitted = lessOrZero(Items.size(), MostItems);
    Items.resize(Items.size() - Omitted);
  }
};

/// "1,000 -> 1,500". With Items, the figures are for one of so many.
std::string fromTo(const Change &Figure, Unit In, uint64_t Items = 0);
/// The same, and then "(+50.0%)".
std::string withPercent(const Change &Figure, Metric Which, uint64_t Items = 0);
/// "parse, parser.c:12: ".
std::string placeOf(const Diff &Subject, Label Row, SourceLine At,
                    Quoting Quote);
/// "parse, parser.c:12: iterations 1,000 -> 1,500".
std::string causeLine(const Diff &Subject, const LineCause &One, Metric Which,
                      Quoting Quote, uint64_t Items = 0);

/// "pack, pack.c:9: time in compress2 10 ms -> 60 ms (+500%)".
std::string libraryLine(const Diff &Subject, const LibraryGrowth &One,
                        Quoting Quote, uint64_t Items = 0);

/// Those that failed or, without a gate, whose work changed.
std::vector<Section> changedTests(const Diff &Subject, size_t MostItems,
                                  Quoting Quote);
/// The answer of each rule, and what was not judged.
std::vector<Section> verdicts(const Diff &Subject, size_t MostItems,
                              Quoting Quote);

} // namespace ppprofiler

#endif
