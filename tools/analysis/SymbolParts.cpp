#include "analysis/SymbolParts.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/ItaniumDemangle.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/SaveAndRestore.h"
#include <cstdlib>

using namespace llvm;

namespace ppprofiler {

using namespace itanium_demangle;

namespace {

/// What the demangler asks of an allocator.
struct NodeArena {
  void reset() { Memory.Reset(); }
  template <typename Type, typename... Fields>
  Type *makeNode(Fields &&...Values) {
    return new (Memory.Allocate<Type>()) Type(std::forward<Fields>(Values)...);
  }
  void *allocateNodeArray(size_t Size) { return Memory.Allocate<Node *>(Size); }

  BumpPtrAllocator Memory;
};

/// Spells names and types briefly.
class BriefSpeller {
public:
  explicit BriefSpeller(bool WithArguments) : WithArguments(WithArguments) {}

  std::string name(const Node *Name);
  std::string types(NodeArray List);

private:
  /// Without scopes and template arguments, and with const in front.
  std::string type(const Node *Type);
  std::string expansion(const Node *Pattern);

  bool WithArguments;
  /// The element of a pack that is being expanded, and the pack's size.
  size_t PackIndex = 0;
  size_t PackSize = 0;
};

} // namespace

/// A node's fields are private, and match() is the way to them.
template <typename Type, size_t Index = 0>
static auto fieldOfNode(const Node *Any) {
  using Field = std::conditional_t<
      std::is_same_v<Type, ParameterPack> || std::is_same_v<Type, TemplateArgs>,
      NodeArray, std::conditional_t<Index == 0, const Node *, int>>;
  Field Result{};
  static_cast<const Type *>(Any)->match([&](auto... Fields) {
    Result = static_cast<Field>(std::get<Index>(std::tuple(Fields...)));
  });
  return Result;
}

template <typename Printer> static std::string printed(Printer Print) {
  OutputBuffer Buffer;
  Print(Buffer);
  std::string Text{std::string_view(Buffer)};
  std::free(Buffer.getBuffer());
  return Text;
}

static std::string inFull(const Node *Any) {
  return printed([&](OutputBuffer &Buffer) { Any->print(Buffer); });
}

static std::string scoped(const std::string &Scope, const std::string &Name) {
  return Scope.empty() || Name.empty() ? Scope + Name : Scope + "::" + Name;
}

/// Looks through template arguments, ABI tags and modules.
static const Node *undecorated(const Node *Name) {
  switch (Name->getKind()) {
  case Node::KNameWithTemplateArgs:
    return undecorated(static_cast<const NameWithTemplateArgs *>(Name)->Name);
  case Node::KAbiTagAttr:
    return undecorated(static_cast<const AbiTagAttr *>(Name)->Base);
  case Node::KModuleEntity:
    return undecorated(static_cast<const ModuleEntity *>(Name)->Name);
  default:
    return Name;
  }
}

/// The name without any of its scopes.
static const Node *innermost(const Node *Name) {
  Name = undecorated(Name);
  if (Name->getKind() == Node::KNestedName)
    return innermost(static_cast<const NestedName *>(Name)->Name);
  if (Name->getKind() == Node::KLocalName)
    return innermost(static_cast<const LocalName *>(Name)->Entity);
  return Name;
}

/// Clang calls the closures of internal functions $_0, $_1 and so on.
static bool isClosure(const Node *Name) {
  Name = innermost(Name);
  return Name->getKind() == Node::KClosureTypeName ||
         StringRef(Name->getBaseName()).starts_with("$_");
}

/// The anonymous one, and the inline ones by which libraries version symbols.
static bool isSilentNamespace(const Node *Scope) {
  StringRef Word = Scope->getBaseName();
  return innermost(Scope)->getKind() == Node::KNameType &&
         (Word == "(anonymous namespace)" || Word == "__cxx11" ||
          Word == "__1" || Word == "__n4861" || Word.contains("_abi_v") ||
          Word.starts_with("lts_20"));
}

std::string BriefSpeller::name(const Node *Name) {
  switch (Name->getKind()) {
  case Node::KNameWithTemplateArgs: {
    const auto *Instance = static_cast<const NameWithTemplateArgs *>(Name);
    std::string Text = name(Instance->Name);
    if (WithArguments)
      Text +=
          "<" + types(fieldOfNode<TemplateArgs>(Instance->TemplateArgs)) + ">";
    return Text;
  }
  case Node::KAbiTagAttr:
    return name(static_cast<const AbiTagAttr *>(Name)->Base);
  case Node::KModuleEntity:
    return name(static_cast<const ModuleEntity *>(Name)->Name);
  case Node::KNestedName: {
    const auto *Nested = static_cast<const NestedName *>(Name);
    if (isClosure(Nested->Qual) && Nested->Name->getBaseName() == "operator()")
      return name(Nested->Qual);
    return scoped(name(Nested->Qual), name(Nested->Name));
  }
  case Node::KMemberLikeFriendName: {
    const auto *Friend = static_cast<const MemberLikeFriendName *>(Name);
    return scoped(name(Friend->Qual), name(Friend->Name));
  }
  case Node::KLocalName: {
    const auto *Local = static_cast<const LocalName *>(Name);
    return scoped(name(Local->Encoding), name(Local->Entity));
  }
  case Node::KFunctionEncoding:
    return name(static_cast<const FunctionEncoding *>(Name)->getName());
  case Node::KSpecialName: {
    std::string Text;
    static_cast<const SpecialName *>(Name)->match(
        [&](std::string_view Words, const Node *Subject) {
          Text = std::string(Words) + name(Subject);
        });
    return Text;
  }
  case Node::KConversionOperatorType: {
    const Node *Target = fieldOfNode<ConversionOperatorType>(Name);
    return "operator " + (undecorated(Target)->getKind() == Node::KNestedName
                              ? name(Target)
                              : type(Target));
  }
  case Node::KExpandedSpecialSubstitution:
    return "std::" + std::string(Name->getBaseName());
  default:
    if (isClosure(Name))
      return LambdaName.str();
    return isSilentNamespace(Name) ? "" : inFull(Name);
  }
}

std::string BriefSpeller::types(NodeArray List) {
  std::string Text;
  for (const Node *Type : List)
    if (std::string Own = type(Type); !Own.empty())
      Text += (Text.empty() ? "" : ", ") + Own;
  return Text;
}

std::string BriefSpeller::expansion(const Node *Pattern) {
  // The pattern's first spelling finds the pack in it, and so the real size.
  SaveAndRestore<size_t> OuterIndex(PackIndex, 0);
  SaveAndRestore<size_t> OuterSize(PackSize, 1);
  std::string Text = type(Pattern);
  while (++PackIndex < PackSize)
    Text += ", " + type(Pattern);
  return PackSize ? Text : "";
}

std::string BriefSpeller::type(const Node *Type) {
  Type = innermost(Type);
  auto Indirect = [&](const Node *Target, const std::string &Sign) {
    if (Target->getKind() == Node::KFunctionType)
      return type(Target) + " (" + Sign + ")";
    std::string Text = type(Target);
    // A reference to a reference collapses.
    if (StringRef(Text).ends_with("&"))
      return Sign == "&" ? StringRef(Text).rtrim('&').str() + Sign : Text;
    return Text + Sign;
  };
  switch (Type->getKind()) {
  case Node::KQualType: {
    std::string Text = type(fieldOfNode<QualType>(Type));
    int Qualities = fieldOfNode<QualType, 1>(Type);
    return (Qualities & QualConst ? "const " : "") + Text +
           (Qualities & QualVolatile ? " volatile" : "");
  }
  case Node::KPointerType:
    return Indirect(fieldOfNode<PointerType>(Type), "*");
  case Node::KReferenceType:
    return Indirect(fieldOfNode<ReferenceType>(Type),
                    fieldOfNode<ReferenceType, 1>(Type) ==
                            static_cast<int>(ReferenceKind::LValue)
                        ? "&"
                        : "&&");
  case Node::KPointerToMemberType:
    return type(fieldOfNode<PointerToMemberType>(Type)) + "::*";
  case Node::KFunctionType:
    return type(fieldOfNode<itanium_demangle::FunctionType>(Type));
  case Node::KArrayType:
    return type(fieldOfNode<ArrayType>(Type)) + "[]";
  case Node::KTemplateArgumentPack:
    return types(
        static_cast<const TemplateArgumentPack *>(Type)->getElements());
  case Node::KEnumLiteral: {
    std::string Digits;
    static_cast<const EnumLiteral *>(Type)->match(
        [&](const Node *, std::string_view Integer) { Digits = Integer; });
    return Digits.front() == 'n' ? "-" + Digits.substr(1) : Digits;
  }
  case Node::KParameterPackExpansion:
    return expansion(fieldOfNode<ParameterPackExpansion>(Type));
  case Node::KParameterPack: {
    NodeArray Elements = fieldOfNode<ParameterPack>(Type);
    PackSize = Elements.size();
    return PackIndex < PackSize ? type(Elements[PackIndex]) : "";
  }
  default:
    if (isClosure(Type))
      return LambdaName.str();
    StringRef Word = Type->getBaseName();
    if (Word.empty())
      return inFull(Type);
    return Word == "basic_string" ? "string" : Word.str();
  }
}

/// Fills in the scopes and the closure.
static void describeScope(const Node *Name, SymbolParts &Parts) {
  Name = undecorated(Name);
  auto Append = [&](const Node *Scope) {
    Parts.Scope = scoped(Parts.Scope, inFull(Scope));
    Parts.BareScope = scoped(Parts.BareScope, BriefSpeller(false).name(Scope));
  };
  if (Name->getKind() == Node::KLocalName) {
    const auto *Local = static_cast<const LocalName *>(Name);
    Append(Local->Encoding);
    describeScope(Local->Entity, Parts);
  }
  if (Name->getKind() != Node::KNestedName)
    return;
  const Node *Class = static_cast<const NestedName *>(Name)->Qual;
  // A lambda's code belongs with that around it.
  if (isClosure(Class) && Name->getBaseName() == "operator()")
    Parts.Scope = scoped(Parts.Scope, inFull(Class));
  else
    Append(Class);
  if (Class->getKind() != Node::KNameWithTemplateArgs)
    return;
  NodeArray Arguments = fieldOfNode<TemplateArgs>(
      static_cast<const NameWithTemplateArgs *>(Class)->TemplateArgs);
  if (Node **Found = find_if(Arguments, isClosure); Found != Arguments.end()) {
    Parts.Closure = inFull(*Found);
    Parts.BareClosure = BriefSpeller(false).name(*Found);
  }
}

static void describeRole(const Node *Name, SymbolParts &Parts) {
  using Kind = SymbolParts::Kind;
  Name = innermost(Name);
  if (Name->getKind() == Node::KCtorDtorName) {
    bool Destroys = fieldOfNode<CtorDtorName, 1>(Name);
    Parts.Role = Destroys ? Kind::Destructor : Kind::Constructor;
    Parts.IsDeletingDestructor =
        Destroys && fieldOfNode<CtorDtorName, 2>(Name) == 0;
  } else if (Name->getBaseName() != "operator=") {
    return;
  }
  if (Parts.Parameters == "(" + Parts.Scope + " const&)")
    Parts.Role = Kind::Copy;
  else if (Parts.Parameters == "(" + Parts.Scope + "&&)")
    Parts.Role = Kind::Move;
}

std::optional<SymbolParts> parseSymbol(StringRef Mangled) {
  ManglingParser<NodeArena> Parser(Mangled.begin(), Mangled.end());
  const Node *Root = Parser.parse();
  if (!Root)
    return std::nullopt;
  SymbolParts Parts;
  Parts.Bare = BriefSpeller(false).name(Root);
  Parts.WithArguments = BriefSpeller(true).name(Root);
  if (Root->getKind() != Node::KFunctionEncoding) {
    Parts.Qualified = inFull(Root);
    return Parts;
  }
  const auto *Encoding = static_cast<const FunctionEncoding *>(Root);
  NodeArray Parameters = Encoding->getParams();
  Parts.Qualified = inFull(Encoding->getName());
  Parts.Parameters = "(" + printed([&](OutputBuffer &Buffer) {
                       Parameters.printWithComma(Buffer);
                     }) +
                     ")";
  Parts.PlainParameters = "(" + BriefSpeller(false).types(Parameters) + ")";
  Parts.IsConst = Encoding->getCVQuals() & QualConst;
  describeScope(Encoding->getName(), Parts);
  describeRole(Encoding->getName(), Parts);
  return Parts;
}

} // namespace ppprofiler
