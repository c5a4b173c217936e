// The parts that the JSON of diff and of compare have in common.

#ifndef PPPROFILER_TOOLS_EXPORT_CHANGEJSON_H
#define PPPROFILER_TOOLS_EXPORT_CHANGEJSON_H

#include "compare/Builds.h"
#include "support/Text.h"
#include "llvm/Support/JSON.h"

namespace ppprofiler {

class ChangeJson {
public:
  explicit ChangeJson(llvm::raw_ostream &Out) : Json(Out, /*IndentSize=*/1) {}

  template <typename Value>
  void sides(llvm::StringRef Key, const BaseAndNew<Value> &Figure) {
    Json.attributeObject(Key, [&] {
      Json.attribute("base", Figure.Base);
      Json.attribute("new", Figure.New);
    });
  }

  template <typename Range, typename Writer>
  void objects(llvm::StringRef Key, const Range &Elements, Writer Write) {
    Json.attributeArray(Key, [&] {
      for (const auto &Element : Elements)
        Json.object([&] { Write(Element); });
    });
  }

  void texts(llvm::StringRef Key, llvm::ArrayRef<std::string> Texts) {
    Json.attributeArray(Key, [&] {
      for (const std::string &Text : Texts)
        Json.value(validUtf8(Text));
    });
  }

  void builds(llvm::ArrayRef<BuildChange> Changes) {
    objects("builds", Changes, [&](const BuildChange &One) {
      texts("modules", One.Modules);
      Json.attribute("what", One.IsBuildId ? "build_id" : "flags");
      texts("base", One.Words.Base);
      texts("new", One.Words.New);
    });
  }

  llvm::json::OStream Json;
};

} // namespace ppprofiler

#endif
