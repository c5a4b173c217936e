#include "analysis/FrontendFacts.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace ppprofiler {

static constexpr StringLiteral BuildMetadata = "ppprofiler.build";

/// Removes the comment that starts so, and gives the rest of its text.
static std::string takeComment(Module &M, StringRef Start) {
  auto [Before, Rest] = StringRef(M.getModuleInlineAsm()).split(Start);
  if (Rest.empty())
    return {};
  auto [Comment, After] = Rest.split(CommentEnd);
  std::string Text = Comment.str();
  M.setModuleInlineAsm((Before + After).str());
  return Text;
}

void keepBuild(Module &M) {
  if (std::string Text = takeComment(M, BuildComment); !Text.empty())
    M.getOrInsertNamedMetadata(BuildMetadata)
        ->addOperand(
            MDNode::get(M.getContext(), MDString::get(M.getContext(), Text)));
}

std::string takeBuild(Module &M) {
  NamedMDNode *Kept = M.getNamedMetadata(BuildMetadata);
  if (!Kept)
    return {};
  std::string Text =
      cast<MDString>(Kept->getOperand(0)->getOperand(0))->getString().str();
  M.eraseNamedMetadata(Kept);
  return Text;
}

std::optional<abi::TestFields> takeTestFields(Module &M) {
  std::string Text = takeComment(M, TestFieldsComment);
  StringRef Rest = Text;
  abi::TestFields Fields = {};
  for (uint16_t &Offset : Fields.Offsets) {
    Rest = Rest.ltrim();
    if (Rest.consumeInteger(10, Offset))
      return std::nullopt;
  }
  return Fields;
}

} // namespace ppprofiler
