#include "analysis/SourceFunction.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/MD5.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ppprofiler {

static constexpr StringLiteral MetadataKind = "ppprofiler.function";
static constexpr StringLiteral StageAttribute = "ppprofiler";
static constexpr std::array<StringLiteral, 7> StageNames = {
    "", "undecided", "hooked", "deferred", "folded", "finished", "skipped"};

SourceFunction::SourceFunction(LLVMContext &Context, StringRef Symbol,
                               StringRef File, unsigned Line, uint64_t Unit) {
  auto Number = [&](uint64_t Value) {
    return ConstantAsMetadata::get(
        ConstantInt::get(Type::getInt64Ty(Context), Value));
  };
  Node = MDNode::get(Context, {MDString::get(Context, Symbol),
                               MDString::get(Context, File), Number(Line),
                               Number(Unit)});
}

SourceFunction SourceFunction::of(const GlobalObject &Object) {
  SourceFunction Result;
  Result.Node = Object.getMetadata(MetadataKind);
  return Result;
}

void SourceFunction::attachTo(GlobalObject &Object) const {
  Object.setMetadata(MetadataKind, Node);
}

void SourceFunction::detachFrom(GlobalObject &Object) {
  SourceFunction().attachTo(Object);
}

StringRef SourceFunction::symbol() const {
  return cast<MDString>(Node->getOperand(0))->getString();
}

StringRef SourceFunction::file() const {
  return cast<MDString>(Node->getOperand(1))->getString();
}

unsigned SourceFunction::line() const {
  return mdconst::extract<ConstantInt>(Node->getOperand(2))->getZExtValue();
}

uint64_t SourceFunction::unit() const {
  return mdconst::extract<ConstantInt>(Node->getOperand(3))->getZExtValue();
}

SourceFunctionMaker::SourceFunctionMaker(const Module &M) {
  MD5 Hash;
  for (const GlobalValue &Global : M.global_values())
    if (!Global.isDeclaration() && Global.hasExternalLinkage())
      Hash.update(Global.getName());
  ExportedNamesHash = Hash.final().low();
}

static bool isInMainFile(const DISubprogram &Subprogram) {
  const DICompileUnit *Unit = Subprogram.getUnit();
  return !Unit || sys::path::filename(Unit->getFilename()) ==
                      sys::path::filename(Subprogram.getFilename());
}

// No path goes in: two checkouts must give the same object.
uint64_t SourceFunctionMaker::unitOf(const Function &F) const {
  if (!F.hasLocalLinkage())
    return 0;
  const DISubprogram *Subprogram = F.getSubprogram();
  if (!Subprogram || !Subprogram->getFile())
    return ExportedNamesHash | 1;
  // A header's static function is one row for all who include it. Objects with
  // and without checksums must agree on it, so only its line counts.
  if (!isInMainFile(*Subprogram))
    return uint64_t{Subprogram->getLine()} + 1;
  auto Checksum = Subprogram->getFile()->getChecksum();
  return (ExportedNamesHash ^ (Checksum ? MD5Hash(Checksum->Value) : 0)) | 1;
}

SourceFunction SourceFunctionMaker::make(const Function &F) const {
  const DISubprogram *Subprogram = F.getSubprogram();
  return {F.getContext(), GlobalValue::dropLLVMManglingEscape(F.getName()),
          sourceFileOf(F), Subprogram ? Subprogram->getLine() : 0, unitOf(F)};
}

std::string sourceFileOf(const Function &F) {
  const DISubprogram *Subprogram = F.getSubprogram();
  SmallString<128> File(Subprogram && !Subprogram->getFilename().empty()
                            ? Subprogram->getFilename()
                            : StringRef(F.getParent()->getSourceFileName()));
  sys::path::remove_dots(File, /*remove_dot_dot=*/true);
  return std::string(File);
}

SourceFunction ownFunction(const Function &F) {
  SourceFunction Whole = SourceFunction::of(F);
  StringRef Part = F.getName();
  if (Whole && Part.consume_front(Whole.symbol()) &&
      is_contained({".resume", ".destroy", ".cleanup"}, Part))
    return {F.getContext(), F.getName(), Whole.file(), Whole.line(),
            Whole.unit()};
  return Whole;
}

Stage stageOf(const Function &F) {
  StringRef Name = F.getFnAttribute(StageAttribute).getValueAsString();
  const auto *Found = find(StageNames, Name);
  return Found == StageNames.end()
             ? Stage::Finished
             : static_cast<Stage>(Found - StageNames.begin());
}

void setStage(Function &F, Stage Next) {
  assert(Next != Stage::Unseen && "no function becomes unseen again");
  assert((stageOf(F) != Stage::Finished || Next == Stage::Finished) &&
         "a function would get its probes twice");
  F.addFnAttr(StageAttribute, StageNames[static_cast<size_t>(Next)]);
}

} // namespace ppprofiler
