#include "passes/IgnoreList.h"

#include "analysis/SourceFunction.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace ppprofiler {

/// Undoes what editors do to a file, and keeps its line numbers. LLVM's parser
/// would accept a misspelt entry and never match it.
static Expected<std::string> normalise(StringRef Saved) {
  std::string Text = Saved.str();
  ArrayRef<char> Bytes(Saved.data(), Saved.size());
  if (hasUTF16ByteOrderMark(Bytes)) {
    Text.clear();
    if (!convertUTF16ToUTF8String(Bytes, Text))
      return createStringError("the file is not valid UTF-16");
  }
  StringRef Rest = Text;
  Rest.consume_front("\xEF\xBB\xBF");
  char LineEnd = Rest.contains('\n') ? '\n' : '\r';

  std::string Result;
  for (unsigned Number = 1; !Rest.empty(); ++Number) {
    StringRef Line;
    std::tie(Line, Rest) = Rest.split(LineEnd);
    Line = Line.trim();
    if (Line.empty() || Line.starts_with("#") || Line.starts_with("[")) {
      Result += (Line + "\n").str();
      continue;
    }
    StringRef Kind = Line.split(':').first.trim();
    StringRef Pattern = Line.split(':').second.trim();
    if (Pattern.empty() ||
        !is_contained({"fun", "src", "mainfile", "global", "type"}, Kind))
      return createStringError("line " + Twine(Number) +
                               ": expected fun:PATTERN or src:PATTERN, not '" +
                               Line + "'");
    Result += (Kind + ":" + Pattern + "\n").str();
  }
  return Result;
}

Expected<IgnoreList> IgnoreList::load(StringRef Path) {
  IgnoreList Result;
  if (Path.empty())
    return Result;
  auto File = MemoryBuffer::getFile(Path);
  if (!File)
    return createFileError(Path, File.getError());
  Expected<std::string> Text = normalise((*File)->getBuffer());
  if (!Text)
    return createFileError(Path, Text.takeError());
  std::string Problem;
  Result.List =
      SpecialCaseList::create(MemoryBuffer::getMemBuffer(*Text).get(), Problem);
  if (!Result.List)
    return createFileError(Path, createStringError(Problem));
  return Result;
}

bool IgnoreList::matches(const Function &F) const {
  if (!List)
    return false;
  auto Lists = [&](StringRef Kind, StringRef Text) {
    return List->inSection("ppprofiler", Kind, Text);
  };
  StringRef Symbol = GlobalValue::dropLLVMManglingEscape(F.getName());
  std::string File = sourceFileOf(F);
  if (Lists("fun", Symbol) || Lists("src", File) || Lists("src", "./" + File) ||
      Lists("mainfile", F.getParent()->getSourceFileName()))
    return true;
  std::string Plain = demangle(Symbol);
  char *WithoutParameters = itaniumDemangle(Symbol, /*ParseParams=*/false);
  bool Listed = Lists("fun", Plain) ||
                (WithoutParameters && Lists("fun", WithoutParameters));
  std::free(WithoutParameters);
  return Listed;
}

} // namespace ppprofiler
