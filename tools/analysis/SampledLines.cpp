#include "analysis/SampledLines.h"

#include "estimate/LibraryNames.h"
#include "support/Text.h"
#include "llvm/DebugInfo/Symbolize/Symbolize.h"

using namespace llvm;

namespace ppprofiler {

SampledLines findSampledLines(const View &Shown) {
  // Line tables alone have no symbols of inlined functions. A file and a first
  // line tell all apart but the instances of a template.
  std::multimap<std::pair<StringRef, uint32_t>, Label> ByStart;
  StringMap<Label> BySymbol;
  for (auto [Index, Own] : enumerate(Shown.rows())) {
    ByStart.insert(
        {{baseName(Own.Source->File), Own.Source->Line}, Label(Index)});
    if (!Own.Source->Unit && !Own.Source->Symbol.empty())
      BySymbol[Own.Source->Symbol] = Index;
  }
  auto RowOf = [&](const DILineInfo &Frame) {
    if (auto Found = BySymbol.find(Frame.FunctionName); Found != BySymbol.end())
      return Found->second;
    auto [First, End] =
        ByStart.equal_range({baseName(Frame.FileName), Frame.StartLine});
    if (Frame.StartLine && First != End)
      return First->second;
    // Nor need they have a first line.
    for (auto Before = First; !Frame.StartLine && Before != ByStart.end() &&
                              Before->first.first == baseName(Frame.FileName);
         ++Before)
      if (StringRef(Shown.rows()[Before->second].Source->Symbol) ==
          Frame.FunctionName)
        return Before->second;
    return NoLabel;
  };

  symbolize::LLVMSymbolizer::Options Options;
  Options.Demangle = false;
  symbolize::LLVMSymbolizer Symbolizer(Options);
  SampledLines Result;
  for (const Process &Owner : Shown.profile().Processes) {
    for (const Module &Loaded : Owner.Modules) {
      if (Loaded.Samples.empty())
        continue;
      std::optional<std::string> Path = findBinary(Owner, Loaded);
      if (!Path) {
        Result.Obstacle =
            Loaded.Path + " is gone, or lacks the build id of the run";
        continue;
      }
      bool HasLines = false;
      for (auto [Address, Ns] : Loaded.Samples) {
        std::optional<DIInliningInfo> Frames =
            expectedToOptional(Symbolizer.symbolizeInlinedCode(
                *Path, {Address, object::SectionedAddress::UndefSection}));
        for (uint32_t Index = 0; Frames && Index < Frames->getNumberOfFrames();
             ++Index) {
          const DILineInfo &Frame = Frames->getFrame(Index);
          HasLines |= Frame.Line != 0;
          Label Own = RowOf(Frame);
          if (Own == NoLabel)
            continue;
          if (Frame.Line && baseName(Frame.FileName) ==
                                baseName(Shown.rows()[Own].Source->File))
            Result.Ns[{Own, Frame.Line}] += Ns;
          break;
        }
      }
      if (!HasLines)
        Result.Obstacle = Loaded.Path + " has no line tables; build it with -g";
    }
  }
  return Result;
}

} // namespace ppprofiler
