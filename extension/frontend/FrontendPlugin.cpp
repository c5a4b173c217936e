// Leaves in the IR what the passes need and only the frontend knows: files and
// lines without -g, which functions are no_instrument_function, and which the
// system declares.

#include "analysis/FrontendMarks.h"
#include "analysis/Options.h"
#include "frontend/UnitFacts.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTMutationListener.h"
#include "clang/AST/Attr.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Serialization/ASTDeserializationListener.h"
#include "llvm/Support/CommandLine.h"

using namespace clang;

namespace ppprofiler {
namespace {

void annotate(const Decl *D, StringRef Text) {
  if (llvm::none_of(D->specific_attrs<AnnotateAttr>(),
                    [&](const AnnotateAttr *Existing) {
                      return Existing->getAnnotation() == Text;
                    }))
    const_cast<Decl *>(D)->addAttr(
        AnnotateAttr::CreateImplicit(D->getASTContext(), Text, nullptr, 0));
}

void annotateIfOptedOut(const Decl *D) {
  if (isa<FunctionDecl>(D) && D->hasAttr<NoInstrumentFunctionAttr>())
    annotate(D, OptOutAnnotation);
}

/// C++'s inline functions and templates are left out, unless a library has
/// their definition: they are most of what a program uses, and it compiles them
/// itself.
bool isSystemDeclaration(const Decl *D) {
  const auto *F = dyn_cast<FunctionDecl>(D);
  if (!F || F->isTemplated() ||
      !F->getASTContext().getSourceManager().isInSystemHeader(F->getLocation()))
    return false;
  TemplateSpecializationKind Kind = F->getTemplateSpecializationKind();
  return Kind == TSK_ExplicitInstantiationDeclaration ||
         (Kind == TSK_Undeclared &&
          (!F->isInlined() || F->hasAttr<GNUInlineAttr>() ||
           !F->getASTContext().getLangOpts().CPlusPlus));
}

/// Code is generated for a function only once it has been handed over as a
/// definition, used, or read from a precompiled file. Listening for the three
/// reaches lambdas and instantiations too, without a walk over the whole AST.
class Annotator : public ASTConsumer,
                  ASTMutationListener,
                  ASTDeserializationListener {
public:
  /// A compile unit that is marked as being for profiling makes the vectoriser
  /// and the unroller note how often they have copied each instruction. The
  /// option that marks it also changes the inliner, so it is on only until the
  /// passes run. Where the user wants line tables alone, it would add to them.
  explicit Annotator(CompilerInstance &Compiler)
      : Compiler(Compiler), Options(Compiler.getCodeGenOpts()),
        WasForProfiling(Options.DebugInfoForProfiling) {
    if (!llvm::is_contained({llvm::codegenoptions::DebugDirectivesOnly,
                             llvm::codegenoptions::DebugLineTablesOnly},
                            Options.getDebugInfo()))
      Options.DebugInfoForProfiling = true;
  }
  void HandleTranslationUnit(ASTContext &) override {
    Options.DebugInfoForProfiling = WasForProfiling;
    addUnitFacts(Compiler);
  }

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    for (const Decl *D : Group)
      annotateScope(D);
    return true;
  }
  void HandleInlineFunctionDefinition(FunctionDecl *D) override {
    annotateIfOptedOut(D);
  }
  void DeclarationMarkedUsed(const Decl *D) override {
    annotateIfOptedOut(D);
    // The program may have declared it again.
    if (llvm::any_of(D->redecls(), isSystemDeclaration))
      annotate(D, SystemAnnotation);
  }
  void DeclRead(GlobalDeclID, const Decl *D) override {
    annotateIfOptedOut(D);
    // Its other declarations are not to be asked for while it is being read.
    if (isSystemDeclaration(D))
      annotate(D, SystemAnnotation);
  }

  ASTMutationListener *GetASTMutationListener() override { return this; }
  ASTDeserializationListener *GetASTDeserializationListener() override {
    return this;
  }

private:
  static void annotateScope(const Decl *D) {
    annotateIfOptedOut(D);
    if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl>(D))
      for (const Decl *Member : cast<DeclContext>(D)->noload_decls())
        annotateScope(Member);
  }

  CompilerInstance &Compiler;
  CodeGenOptions &Options;
  bool WasForProfiling;
};

bool generatesCode(frontend::ActionKind Action) {
  return llvm::is_contained({frontend::EmitAssembly, frontend::EmitBC,
                             frontend::EmitCodeGenOnly, frontend::EmitLLVM,
                             frontend::EmitLLVMOnly, frontend::EmitObj},
                            Action);
}

bool writesFinishedBitcode(const CompilerInstance &Compiler) {
  const CodeGenOptions &Options = Compiler.getCodeGenOpts();
  return llvm::is_contained({frontend::EmitBC, frontend::EmitLLVM},
                            Compiler.getFrontendOpts().ProgramAction) &&
         !Options.PrepareForLTO && !Options.DisableLLVMPasses;
}

bool cutsFunctionsIntoParts(const CodeGenOptions &Options) {
  return Options.SplitMachineFunctions || Options.BBSections == "all" ||
         StringRef(Options.BBSections).starts_with("list=");
}

/// What only the command line tells, as attributes for every function.
llvm::SmallVector<StringRef> attributesFor(const CompilerInstance &Compiler) {
  const CodeGenOptions &Options = Compiler.getCodeGenOpts();
  llvm::SmallVector<StringRef> Attributes;
  if (writesFinishedBitcode(Compiler))
    Attributes.push_back(MayBeJittedAttribute);
  if (cutsFunctionsIntoParts(Options))
    Attributes.push_back(InPartsAttribute);
#if LLVM_VERSION_MAJOR >= 22
  bool HasSjLj = Compiler.getCodeGenOpts().hasSjLjExceptions();
#else
  bool HasSjLj = Compiler.getLangOpts().hasSjLjExceptions();
#endif
  if (HasSjLj)
    Attributes.push_back(SjLjAttribute);
  // Without optimisation, the hash is taken before the hooks go in.
  if (Options.OptimizationLevel == 0 ||
      !hasRuntime(llvm::Triple(Compiler.getTargetOpts().Triple)))
    return Attributes;
  if (Options.hasProfileCSIRInstr() || Options.hasProfileCSIRUse())
    Attributes.push_back(AwaitsLateHashAttribute);
  else if (Options.hasProfileIRInstr() || Options.hasProfileIRUse())
    Attributes.push_back(AwaitsHashAttribute);
  return Attributes;
}

/// Remarks and gcov track locations for themselves, and need them kept.
bool tracksLocations(const CodeGenOptions &Options) {
  return Options.getDebugInfo() != llvm::codegenoptions::NoDebugInfo ||
         !Options.CoverageNotesFile.empty() ||
         !Options.CoverageDataFile.empty();
}

void trackLocationsForPasses(CodeGenOptions &Options) {
  Options.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
  Options.DwarfDebugFlags = LinesOnlyFlags.str();
  // The first version whose files have checksums, which tell files apart
  // without their paths.
  Options.DwarfVersion = 5;
}

/// LLVM then makes a sample profile's counts agree with the flow of control,
/// which fills in the blocks whose lines the optimiser had removed.
void inferMissingCounts() {
  StringRef Name = "sample-profile-use-profi";
  if (llvm::cl::Option *Flag = llvm::cl::getRegisteredOptions().lookup(Name);
      Flag && !Flag->getNumOccurrences())
    Flag->addOccurrence(0, Name, "true");
}

class FrontendPlugin : public PluginASTAction {
public:
  ActionType getActionType() override { return AddBeforeMainAction; }

  /// Returning false keeps the plugin out of the compilation altogether.
  bool ParseArgs(const CompilerInstance &Compiler,
                 const std::vector<std::string> &) override {
    return generatesCode(Compiler.getFrontendOpts().ProgramAction) &&
           instrumentsByDefault(llvm::Triple(Compiler.getTargetOpts().Triple));
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    if (!tracksLocations(Compiler.getCodeGenOpts()))
      trackLocationsForPasses(Compiler.getCodeGenOpts());
    if (!Compiler.getCodeGenOpts().SampleProfileFile.empty())
      inferMissingCounts();
    for (StringRef Attribute : attributesFor(Compiler))
      Compiler.getCodeGenOpts().DefaultFunctionAttrs.push_back(Attribute.str());
    return std::make_unique<Annotator>(Compiler);
  }
};

const FrontendPluginRegistry::Add<FrontendPlugin>
    Registration("ppprofiler", "Prepares IR for PPProfiler's passes");

} // namespace
} // namespace ppprofiler
