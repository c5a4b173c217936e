#include "passes/IgnoreList.h"

#include "analysis/SourceFunction.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

#include <set>

#define DEBUG_TYPE "ppprofiler"

using namespace llvm;

namespace ppprofiler {

/// A kind of entry, and a text that such an entry may match.
using Spelling = std::pair<std::string, std::string>;

/// Added to the kind of an entry whose path is absolute. Only those see a
/// file's absolute path, or `src:*test*` would match a whole checkout in
/// ~/tests.
static constexpr StringLiteral AbsoluteSuffix = "-absolute";

/// LLVM's reader of response files is the one that knows byte-order marks. The
/// whole text becomes one argument, after a space that keeps it from naming a
/// further file.
static Expected<std::string> readText(StringRef Path) {
  if (std::error_code Missing =
          sys::fs::access(Path, sys::fs::AccessMode::Exist))
    return errorCodeToError(Missing);
  auto KeepWhole = [](StringRef Text, StringSaver &Saver,
                      SmallVectorImpl<const char *> &Arguments, bool) {
    std::string Whole = " " + Text.str();
    std::replace(Whole.begin(), Whole.end(), '\0', '?');
    Arguments.push_back(Saver.save(Whole).begin());
  };
  BumpPtrAllocator Memory;
  std::string Request = "@" + Path.str();
  SmallVector<const char *, 1> Arguments = {Request.c_str()};
  if (Error Failure = cl::ExpansionContext(Memory, KeepWhole)
                          .expandResponseFiles(Arguments))
    return Failure;
  return Arguments.front();
}

/// LLVM ends a pattern at `=`, escaped or not. So patterns and names both have
/// another byte in its place.
static std::string hideEquals(std::string Text) {
  std::replace(Text.begin(), Text.end(), '=', '\1');
  return Text;
}

/// Escapes the brackets that are part of a C++ name: in `operator[]`,
/// `operator new[]`, `int (&) [3]` and `[abi:cxx11]`.
static std::string escapeBrackets(StringRef Pattern) {
  std::string Result;
  for (size_t I = 0; I < Pattern.size(); ++I) {
    StringRef Before = Pattern.take_front(I), Rest = Pattern.drop_front(I);
    bool IsEmptyPair =
        Rest.starts_with("[]") && !Rest.drop_front(2).contains(']');
    bool IsInName = IsEmptyPair || Rest.starts_with("[abi:") ||
                    (Rest.starts_with("[]") && Before.ends_with("operator")) ||
                    (Rest.starts_with("[") && Before.ends_with(" "));
    if (IsInName && !Before.ends_with("\\"))
      Result += '\\';
    Result += Pattern[I];
  }
  return Result;
}

static Expected<std::unique_ptr<SpecialCaseList>> compile(StringRef Text) {
  std::string Problem;
  if (auto List = SpecialCaseList::create(
          MemoryBuffer::getMemBuffer(Text).get(), Problem))
    return List;
  return createStringError(Problem);
}

/// Gives LLVM's parser the same lines without stray spaces. That parser would
/// accept a misspelt entry and never match it.
Error IgnoreList::parse(StringRef Text) {
  char LineEnd = Text.contains('\n') ? '\n' : '\r';
  std::string Whole;
  StringRef Version, Section;
  for (unsigned Number = 1; !Text.empty(); ++Number) {
    StringRef Line;
    std::tie(Line, Text) = Text.split(LineEnd);
    Line = Line.trim();
    if (Number == 1 && Line.starts_with("#!"))
      Version = Line;
    if (Line.starts_with("["))
      Section = Line;
    if (Line.empty() || Line.starts_with("#") || Line.starts_with("[")) {
      Whole += (Line + "\n").str();
      continue;
    }
    StringRef Kind = Line.split(':').first.trim();
    StringRef Pattern = Line.split(':').second.trim();
    if (Pattern.empty() ||
        !is_contained({"fun", "src", "mainfile", "global", "type"}, Kind))
      return createStringError("line " + Twine(Number) +
                               ": expected fun:PATTERN or src:PATTERN, not '" +
                               Line + "'");
    bool IsAbsolute = sys::path::is_absolute(Pattern);
    HasAbsolutePaths |= IsAbsolute;
    std::string Rewritten =
        (Kind + (IsAbsolute ? StringRef(AbsoluteSuffix) : "") + ":").str() +
        hideEquals(Kind == "fun" ? escapeBrackets(Pattern) : Pattern.str()) +
        "\n";
    Whole += Rewritten;
    Entries.push_back({Number, Line.str(),
                       (Version + "\n" + Section + "\n" + Rewritten).str()});
  }
  return compile(Whole).moveInto(List);
}

Expected<IgnoreList> IgnoreList::load(StringRef Path) {
  IgnoreList Result;
  if (Path.empty())
    return Result;
  Result.Path = Path;
  Expected<std::string> Text = readText(Path);
  if (Error Failure = Text ? Result.parse(*Text) : Text.takeError())
    return createFileError(Path, std::move(Failure));
  return Result;
}

/// Directory is the one that debug information gives, which may be remapped.
static void addAbsolutePaths(std::set<Spelling> &All, StringRef Kind,
                             StringRef Directory, StringRef File) {
  SmallString<128> Path, Real;
  if (sys::path::is_relative(File))
    Path = Directory;
  sys::path::append(Path, File);
  if (sys::fs::make_absolute(Path))
    return;
  std::string AbsoluteKind = (Kind + AbsoluteSuffix).str();
  if (!sys::fs::real_path(Path, Real))
    All.emplace(AbsoluteKind, Real.str());
  All.emplace(AbsoluteKind, Path.str());
  sys::path::remove_dots(Path, /*remove_dot_dot=*/true);
  All.emplace(AbsoluteKind, Path.str());
}

static void addSpellings(std::set<Spelling> &All, const Function &F,
                         bool WithAbsolutePaths) {
  StringRef Symbol = GlobalValue::dropLLVMManglingEscape(F.getName());
  All.emplace("fun", Symbol);
  All.emplace("fun", demangle(Symbol));
  if (char *Bare = itaniumDemangle(Symbol, /*ParseParams=*/false)) {
    All.emplace("fun", Bare);
    std::free(Bare);
  }

  std::string File = sourceFileOf(F);
  StringRef MainFile = F.getParent()->getSourceFileName();
  All.emplace("src", File);
  All.emplace("src", "./" + File);
  All.emplace("mainfile", MainFile);
  if (!WithAbsolutePaths)
    return;
  if (const DISubprogram *Subprogram = F.getSubprogram())
    addAbsolutePaths(All, "src", Subprogram->getDirectory(), File);
  if (!F.getSubprogram() || File == MainFile)
    addAbsolutePaths(All, "src", "", File);
  addAbsolutePaths(All, "mainfile", "", MainFile);
}

static bool listsAny(const SpecialCaseList &List,
                     const std::set<Spelling> &All) {
  return any_of(All, [&](const Spelling &Each) {
    return List.inSection(DEBUG_TYPE, Each.first, hideEquals(Each.second));
  });
}

bool IgnoreList::matches(const Function &F) const {
  if (!List)
    return false;
  std::set<Spelling> All;
  addSpellings(All, F, HasAbsolutePaths);
  return listsAny(*List, All);
}

void IgnoreList::remarkUnusedLines(const Module &M) const {
  LLVMContext &Context = M.getContext();
  if (!List ||
      !Context.getDiagHandlerPtr()->isAnalysisRemarkEnabled(DEBUG_TYPE))
    return;
  std::set<Spelling> All;
  // A remark has to belong to some function.
  const Function *Owner = nullptr;
  for (const Function &F : M) {
    if (F.isDeclaration())
      continue;
    addSpellings(All, F, HasAbsolutePaths);
    Owner = Owner ? Owner : &F;
  }
  for (const Entry &Each : Entries)
    if (Owner && !listsAny(*cantFail(compile(Each.Alone)), All))
      Context.diagnose(
          OptimizationRemarkAnalysis(DEBUG_TYPE, "UnusedLine",
                                     Owner->getSubprogram(), &Owner->front())
          << Path << ":" << std::to_string(Each.Line) << ": '" << Each.AsWritten
          << "' matches no function of " << M.getSourceFileName());
}

} // namespace ppprofiler
