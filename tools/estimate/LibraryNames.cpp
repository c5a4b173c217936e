#include "estimate/LibraryNames.h"

#include "support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/DebugInfo/Symbolize/Symbolize.h"
#include "llvm/Object/BuildID.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ppprofiler {

/// A relative path began where the program did, which is often where its
/// profile is.
std::optional<std::string> findBinary(const Process &Owner,
                                      const Module &Loaded) {
  StringRef Beside = sys::path::parent_path(Owner.Source);
  for (const std::string &Path :
       {Loaded.Path, (Beside + "/" + Loaded.Path).str(),
        (Beside + "/" + baseName(Loaded.Path)).str()}) {
    if (!sys::fs::is_regular_file(Path))
      continue;
    auto Binary =
        expectedToOptional(object::ObjectFile::createObjectFile(Path));
    if (Binary && !Loaded.BuildId.empty() &&
        toHex(object::getBuildID(Binary->getBinary()), /*LowerCase=*/true) ==
            Loaded.BuildId)
      return Path;
  }
  return std::nullopt;
}

/// A debug file has the whole symbol table, and serves without its binary.
static std::optional<std::string> findSymbols(const Process &Owner,
                                              const Module &Loaded) {
  std::string BuildId = fromHex(Loaded.BuildId);
  // The fetcher makes a directory's name of the first byte.
  if (BuildId.size() > 1)
    if (std::optional<std::string> Path =
            object::BuildIDFetcher({}).fetch(arrayRefFromStringRef(BuildId)))
      return Path;
  return findBinary(Owner, Loaded);
}

void nameLocks(Profile &Whole) {
  symbolize::LLVMSymbolizer Symbolizer;
  StringMap<std::optional<std::string>> PathByBuildId;
  for (Process &Owner : Whole.Processes) {
    for (LockWait &Wait : Owner.LockWaits) {
      LockIdentity &Lock = Wait.Lock;
      if (!Lock.Module)
        continue;
      const Module &Loaded = Owner.Modules[*Lock.Module];
      auto [Known, IsNew] = PathByBuildId.try_emplace(Loaded.BuildId);
      std::optional<std::string> &Path = Known->second;
      if (IsNew)
        Path = findSymbols(Owner, Loaded);
      std::optional<DIGlobal> Found =
          Path ? expectedToOptional(Symbolizer.symbolizeData(
                     *Path,
                     {Lock.Address, object::SectionedAddress::UndefSection}))
               : std::nullopt;
      if (!Found || Lock.Address - Found->Start >= Found->Size)
        continue;
      Lock.Name = Found->Name;
      if (Lock.Address != Found->Start)
        Lock.Name += "+" + utostr(Lock.Address - Found->Start);
    }
  }
}

void nameLibraryFunctions(Profile &Whole) {
  StringMap<std::vector<LibraryFunction *>> UnnamedByBuildId;
  for (Site &Place : Whole.Sites)
    if (Place.Inside && Place.Inside->Symbol.empty())
      UnnamedByBuildId[Place.Inside->BuildId].push_back(&*Place.Inside);

  symbolize::LLVMSymbolizer::Options Options;
  Options.Demangle = false;
  symbolize::LLVMSymbolizer Symbolizer(Options);
  for (const Process &Owner : Whole.Processes) {
    for (const Module &Loaded : Owner.Modules) {
      std::vector<LibraryFunction *> Unnamed =
          std::exchange(UnnamedByBuildId[Loaded.BuildId], {});
      std::optional<std::string> Path =
          Unnamed.empty() ? std::nullopt : findSymbols(Owner, Loaded);
      if (!Path)
        continue;
      for (LibraryFunction *Own : Unnamed) {
        object::SectionedAddress At = {Own->Address,
                                       object::SectionedAddress::UndefSection};
        // A symbol without a size, as _init before the PLT is, would be taken
        // to reach the next one.
        if (std::optional<DIGlobal> Nearest =
                expectedToOptional(Symbolizer.symbolizeData(*Path, At));
            Nearest && !Nearest->Size && Nearest->Start &&
            Nearest->Start != At.Address)
          continue;
        std::optional<DIInliningInfo> Frames =
            expectedToOptional(Symbolizer.symbolizeInlinedCode(*Path, At));
        if (!Frames || !Frames->getNumberOfFrames())
          continue;
        const DILineInfo &Outermost =
            Frames->getFrame(Frames->getNumberOfFrames() - 1);
        if (Outermost.FunctionName != DILineInfo::BadString)
          Own->Symbol = Outermost.FunctionName;
      }
    }
  }
}

} // namespace ppprofiler
