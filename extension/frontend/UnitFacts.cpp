#include "frontend/UnitFacts.h"

#include "analysis/FrontendFacts.h"
#include "analysis/Options.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"
#include "clang/Basic/TargetOptions.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace ppprofiler {

// The build. Only what is listed here is recorded, so no path and no value of a
// macro can be. Flags are spelled as the driver takes them.

static std::string optimisationFlag(const CodeGenOptions &Options) {
  if (Options.OptimizeSize)
    return Options.OptimizeSize == 1 ? "-Os" : "-Oz";
  return "-O" + llvm::utostr(Options.OptimizationLevel);
}

static void addSwitches(const CompilerInstance &Compiler,
                        std::vector<std::string> &Words) {
  const CodeGenOptions &Code = Compiler.getCodeGenOpts();
  const LangOptions &Language = Compiler.getLangOpts();
  bool IsO2OrO3 = Code.OptimizationLevel > 1 && !Code.OptimizeSize;
  const std::pair<bool, StringRef> Switches[] = {
      {Code.PrepareForLTO, Code.PrepareForThinLTO ? "-flto=thin" : "-flto"},
      {!Code.ProfileInstrumentUsePath.empty(), "-fprofile-use"},
      {!Code.SampleProfileFile.empty(), "-fprofile-sample-use"},
      {Code.hasProfileClangInstr(), "-fprofile-instr-generate"},
      {Code.hasProfileIRInstr(), "-fprofile-generate"},
      {!Code.CoverageDataFile.empty(), "--coverage"},
      {Code.OptimizationLevel &&
           Code.getInlining() == CodeGenOptions::OnlyAlwaysInlining,
       "-fno-inline"},
      {IsO2OrO3 && !Code.VectorizeLoop, "-fno-vectorize"},
      {IsO2OrO3 && !Code.VectorizeSLP, "-fno-slp-vectorize"},
      {IsO2OrO3 && !Code.UnrollLoops, "-fno-unroll-loops"},
      {Code.OptimizationLevel && Code.RelaxedAliasing, "-fno-strict-aliasing"},
      {Code.OptimizationLevel &&
           Code.getFramePointer() == CodeGenOptions::FramePointerKind::All,
       "-fno-omit-frame-pointer"},
      {Language.PICLevel && !Language.PIE, "-fPIC"},
      {Language.FastMath, "-ffast-math"},
      {Language.NoBuiltin, "-fno-builtin"},
      {Language.CPlusPlus && !Language.CXXExceptions, "-fno-exceptions"},
      {Language.CPlusPlus && !Language.RTTI, "-fno-rtti"},
      {Language.OpenMP, "-fopenmp"},
      {Language.getStackProtector() == LangOptions::SSPOn, "-fstack-protector"},
      {Language.getStackProtector() == LangOptions::SSPStrong,
       "-fstack-protector-strong"},
      {Language.getStackProtector() == LangOptions::SSPReq,
       "-fstack-protector-all"},
      {level() == Level::Light, "-ppprofiler-level=light"},
      {level() == Level::Source, "-ppprofiler-level=source"}};
  for (auto [IsOn, Flag] : Switches)
    if (IsOn)
      Words.emplace_back(Flag);
}

static std::string describeBuild(const CompilerInstance &Compiler) {
  std::vector<std::string> Words = {
      "clang-" LLVM_VERSION_STRING,
      optimisationFlag(Compiler.getCodeGenOpts())};
  const LangOptions &Language = Compiler.getLangOpts();
  if (Language.LangStd != LangStandard::lang_unspecified)
    Words.push_back(
        std::string("-std=") +
        LangStandard::getLangStandardForKind(Language.LangStd).getName());
  const TargetOptions &Target = Compiler.getTargetOpts();
  if (!Target.CPU.empty())
    Words.push_back("-march=" + Target.CPU);
  for (StringRef Feature : Target.FeaturesAsWritten)
    if (Feature.consume_front("+"))
      Words.push_back("-m" + Feature.str());
  addSwitches(Compiler, Words);
  SmallVector<StringRef> Sanitizers;
  serializeSanitizerSet(Language.Sanitize, Sanitizers);
  if (!Sanitizers.empty())
    Words.push_back("-fsanitize=" + llvm::join(Sanitizers, ","));
  // These switch on or off the checks in the system's own headers.
  for (StringRef Macro :
       {"NDEBUG", "_FORTIFY_SOURCE", "_GLIBCXX_ASSERTIONS", "_GLIBCXX_DEBUG"})
    if (Compiler.getPreprocessor().isMacroDefined(Macro))
      Words.push_back("-D" + Macro.str());
  return llvm::join(Words, " ");
}

// The fields of test frameworks.

namespace {
enum class Shape { Bool, Int, Word, String, Vector };
} // namespace

/// Null if there is none, or several.
static const NamedDecl *findDeclaration(ASTContext &Context, StringRef Path) {
  const DeclContext *Scope = Context.getTranslationUnitDecl();
  const NamedDecl *Found = nullptr;
  for (StringRef Name : llvm::split(Path, "::")) {
    if (!Scope)
      return nullptr;
    DeclContext::lookup_result All = Scope->lookup(&Context.Idents.get(Name));
    Found = All.isSingleResult() ? All.front() : nullptr;
    if (const auto *Class = dyn_cast_or_null<RecordDecl>(Found))
      Scope = Class->getDefinition();
    else
      Scope = dyn_cast_or_null<NamespaceDecl>(Found);
  }
  return Found;
}

static bool hasShape(QualType Type, int64_t Bytes, Shape Wanted) {
  constexpr int64_t WordBytes = 8;
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  StringRef Name = Class && Class->isInStdNamespace() ? Class->getName() : "";
  switch (Wanted) {
  case Shape::Bool:
    return Type->isBooleanType();
  case Shape::Int:
    return Type->isIntegerType() && Bytes == WordBytes / 2;
  case Shape::Word:
    return Type->isScalarType() && Bytes == WordBytes;
  case Shape::String:
    return Name == "basic_string";
  case Shape::Vector:
    return Name == "vector" && Bytes == 3 * WordBytes;
  }
  llvm_unreachable("every shape has a test");
}

/// Empty unless a framework is declared.
static std::string describeTestFields(ASTContext &Context) {
  bool HasFramework = findDeclaration(Context, "Catch::AutoReg");
  int64_t StringSize = abi::NoField;
  std::string Text;
  auto Add = [&](StringRef Path, Shape Wanted) {
    int64_t Offset = abi::NoField;
    if (const auto *Field =
            dyn_cast_or_null<FieldDecl>(findDeclaration(Context, Path))) {
      int64_t Size = Context.getTypeSizeInChars(Field->getType()).getQuantity();
      if (hasShape(Field->getType(), Size, Wanted)) {
        HasFramework = true;
        Offset = std::min<int64_t>(Offset, Context.getFieldOffset(Field) /
                                               Context.getCharWidth());
        StringSize = Wanted == Shape::String ? Size : StringSize;
      }
    }
    Text += llvm::itostr(Offset) + " ";
  };
#define PPPROFILER_TEST_FIELD(Id, Class, Field, Wanted)                        \
  Add(Class "::" Field, Shape::Wanted);
#include "abi/TestFields.def"
  return HasFramework ? Text + llvm::itostr(StringSize) : "";
}

static void addComment(CompilerInstance &Compiler, StringRef Start,
                       StringRef Text) {
  ASTContext &Context = Compiler.getASTContext();
  std::string Comment = (Start + Text + CommentEnd).str();
  auto *Literal = StringLiteral::Create(
      Context, Comment, StringLiteralKind::Ordinary, /*Pascal=*/false,
      Context.getStringLiteralArrayType(Context.CharTy, Comment.size()),
      SourceLocation());
  Compiler.getASTConsumer().HandleTopLevelDecl(
      DeclGroupRef(FileScopeAsmDecl::Create(
          Context, Context.getTranslationUnitDecl(), Literal, {}, {})));
}

void addUnitFacts(CompilerInstance &Compiler) {
  if (Compiler.getDiagnostics().hasErrorOccurred() ||
      !hasRuntime(llvm::Triple(Compiler.getTargetOpts().Triple)))
    return;
  addComment(Compiler, BuildComment, describeBuild(Compiler));
  if (!Compiler.getLangOpts().CPlusPlus)
    return;
  if (std::string Fields = describeTestFields(Compiler.getASTContext());
      !Fields.empty())
    addComment(Compiler, TestFieldsComment, Fields);
}

} // namespace ppprofiler
