#include "analysis/Names.h"

#include "support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include <cstdlib>
#include <map>

using namespace llvm;

namespace ppprofiler {

static constexpr StringRef Lambda = "{lambda}";

static bool isWordCharacter(char C) {
  return isAlnum(C) || C == '_' || C == '$' || !isASCII(C);
}

static void replaceAll(std::string &Text, StringRef Old, StringRef New) {
  for (size_t At = Text.find(Old); At != std::string::npos;
       At = Text.find(Old, At + New.size()))
    Text.replace(At, Old.size(), New);
}

/// The brackets in an operator's name, which open and close nothing.
static StringRef operatorSign(StringRef Rest) {
  // "operator<<int>" is an instance of operator<.
  if (Rest.starts_with("<<") && Rest.size() > 2 && isWordCharacter(Rest[2]))
    return Rest.take_front();
  for (StringRef Sign : {"()", "<=>", "<<=", ">>=", "<<", ">>", "<", ">"})
    if (Rest.starts_with(Sign))
      return Sign;
  return {};
}

/// The inline namespaces by which libraries version their symbols.
static bool isVersionNamespace(StringRef Word) {
  return Word == "__cxx11" || Word == "__1" || Word.contains("_abi_v") ||
         Word.starts_with("lts_20");
}

/// Drops what is nested deeper than KeptDepth in angle brackets or
/// parentheses, and spells all lambdas alike.
static std::string flatten(StringRef Text, unsigned KeptDepth) {
  std::string Result;
  unsigned Depth = 0;
  while (!Text.empty()) {
    if (Text.consume_front("(anonymous namespace)::"))
      continue;
    if (Text.starts_with("[abi:")) {
      Text = Text.split(']').second;
      continue;
    }
    StringRef Token = Text.take_while(isWordCharacter);
    if (isVersionNamespace(Token) && Text.consume_front(Token.str() + "::"))
      continue;
    if (Token == "operator")
      Token = Text.take_front(Token.size() +
                              operatorSign(Text.substr(Token.size())).size());
    else if (Text.starts_with("'lambda"))
      Token = Text.take_front(Text.drop_front().split('\'').first.size() + 2);
    else if (Text.starts_with("(*)") || Text.starts_with("(&)"))
      Token = Text.take_front(3);
    else if (Token.empty())
      Token = Text.take_front(Text.starts_with("->") ? 2 : 1);
    Text = Text.drop_front(Token.size());

    Depth += Token == "<" || Token == "(";
    if (Depth <= KeptDepth)
      Result += Token.starts_with("'lambda") || Token.starts_with("$_") ? Lambda
                                                                        : Token;
    Depth -= Depth && (Token == ">" || Token == ")");
  }
  replaceAll(Result, " const::", "::");
  replaceAll(Result, "{lambda}::operator()", Lambda);
  return Result;
}

/// "(const string&, int)" for "(std::basic_string const&, int)".
static std::string plainTypes(StringRef List) {
  std::string Result;
  size_t TypeStart = 0;
  while (!List.empty()) {
    StringRef Token = List.take_while(isWordCharacter);
    if (Token.empty())
      Token = List.take_front();
    List = List.drop_front(Token.size());
    if (List.consume_front("::"))
      continue;
    if (Token == " " && List.consume_front("const")) {
      Result.insert(TypeStart, "const ");
      continue;
    }
    Result += Token == "basic_string" ? "string" : Token;
    if (Token == "(" || Token == "<" || StringRef(Result).ends_with(", "))
      TypeStart = Result.size();
  }
  return Result;
}

static std::string takeText(char *Allocated) {
  std::string Text = Allocated ? Allocated : "";
  std::free(Allocated);
  return Text;
}

NameParts::NameParts(const Function &Source) : Source(&Source) {
  Qualified = Bare = Source.Name;
  StringRef Symbol = Source.Symbol;
  if (Source.IsRegion || !Symbol.starts_with("_Z") || Symbol == Source.Name)
    return;
  std::string Mangled = Symbol.split('.').first.str();
  ItaniumPartialDemangler Demangler;
  if (Demangler.partialDemangle(Mangled.c_str()) || !Demangler.isFunction()) {
    Bare = flatten(Qualified, 0);
    return;
  }
  Suffix = Symbol.substr(Mangled.size()).str();
  Qualified = takeText(Demangler.getFunctionName(nullptr, nullptr));
  Scope = takeText(Demangler.getFunctionDeclContextName(nullptr, nullptr));
  Parameters = takeText(Demangler.getFunctionParameters(nullptr, nullptr));
  Bare = flatten(Qualified, 0);
  // A local entity is named after its function, whose return type comes along.
  if (Symbol.starts_with("_ZZ")) {
    size_t Space = StringRef(Bare).split("operator").first.rfind(' ');
    if (Space != StringRef::npos)
      Bare.erase(0, Space + 1);
  }

  bool IsStructor = Demangler.isCtorOrDtor();
  if (IsStructor)
    Role =
        StringRef(Bare).contains("::~") ? Kind::Destructor : Kind::Constructor;
  if (!IsStructor && !StringRef(Bare).ends_with("::operator="))
    return;
  if (Parameters == "(" + Scope + " const&)")
    Role = Kind::Copy;
  else if (Parameters == "(" + Scope + "&&)")
    Role = Kind::Move;
}

/// Adds to Name, a spelling of the qualified name, what must never be lost.
static std::string withRole(const NameParts &Parts, std::string Name) {
  if (!Parts.copiesOrMoves())
    return Name + Parts.Suffix;
  if (!StringRef(Name).ends_with("::operator="))
    Name = StringRef(Name).rsplit("::").first.str();
  return Name + plainTypes(flatten(Parts.Parameters, 1)) + Parts.Suffix;
}

std::string NameParts::shortName() const { return withRole(*this, Bare); }

std::string NameParts::className() const {
  if (Scope.empty())
    return {};
  StringRef Name = Bare;
  // A conversion operator's name has scopes of its own.
  size_t End = Name.find("::operator ");
  return Name.take_front(End == StringRef::npos ? Name.rfind("::") : End).str();
}

bool NameParts::isStandardLibrary() const {
  StringRef File = Source->File;
  if (File.contains("include/c++/"))
    return true;
  StringRef Name = Bare;
  if (!Name.starts_with("std::") && !Name.starts_with("__gnu_cxx::"))
    return false;
  // A user's specialization of std::hash, say, lies in a file of the user's.
  return File.empty() ||
         (File == baseName(File) && !File.ends_with(".cpp") &&
          !File.ends_with(".cc") && !File.ends_with(".hpp")) ||
         File.contains("/c++/");
}

namespace {

struct Naming {
  const NameParts *Parts;
  std::string Name;
};

using Group = std::vector<Naming *>;
/// Proposes a longer name for each of some functions that look alike.
using Refinement = std::vector<std::string> (*)(const Group &);

} // namespace

/// Beyond this many more characters, a name is better told apart another way.
static constexpr size_t LongestAddition = 40;

template <typename Speller>
static std::vector<std::string> spellEach(const Group &Alike, Speller Spell) {
  std::vector<std::string> Names;
  for (const Naming *One : Alike) {
    Names.push_back(Spell(*One->Parts, One->Name));
    if (Names.back().size() > One->Name.size() + LongestAddition)
      return {};
  }
  return Names;
}

static std::vector<std::string> byPlace(const Group &Alike) {
  return spellEach(Alike, [](const NameParts &Parts, const std::string &Name) {
    std::string Place = locationOf(*Parts.Source);
    return Place.empty() ? Name : Name + " [" + Place + "]";
  });
}

static std::vector<std::string> byPlaceOfLambda(const Group &Alike) {
  if (!StringRef(Alike.front()->Name).contains(Lambda))
    return {};
  return byPlace(Alike);
}

static std::vector<std::string> byTemplateArguments(const Group &Alike) {
  return spellEach(Alike, [](const NameParts &Parts, const std::string &Name) {
    if (StringRef(Parts.Source->Symbol).starts_with("_ZZ"))
      return Name;
    std::string Flat = flatten(Parts.Qualified, 1);
    std::string Spelled;
    for (StringRef Rest = Flat; !Rest.empty();) {
      StringRef Outside = Rest.take_front(Rest.find('<'));
      StringRef Inside = Rest.substr(Outside.size()).split('>').first;
      Spelled += Outside.str() + plainTypes(Inside);
      Rest = Rest.substr(Outside.size() + Inside.size());
    }
    return withRole(Parts, Spelled);
  });
}

static std::vector<std::string> byParameters(const Group &Alike) {
  return spellEach(Alike, [](const NameParts &Parts, const std::string &Name) {
    bool IsConst = StringRef(Parts.Source->Name).ends_with(") const");
    if (Parts.copiesOrMoves())
      return Name;
    return Name + plainTypes(flatten(Parts.Parameters, 1)) +
           (IsConst ? " const" : "");
  });
}

/// Adds the first word in which the full names differ.
static std::vector<std::string> byFirstDifference(const Group &Alike) {
  auto TextOf = [](const NameParts &Parts) {
    return Parts.Qualified + Parts.Parameters;
  };
  std::string First = TextOf(*Alike.front()->Parts);
  size_t Common = First.size();
  for (const Naming *One : Alike) {
    std::string Text = TextOf(*One->Parts);
    auto Differs =
        std::mismatch(First.begin(), First.end(), Text.begin(), Text.end());
    Common = std::min<size_t>(Common, Differs.first - First.begin());
  }
  while (Common && isWordCharacter(First[Common - 1]))
    --Common;
  return spellEach(Alike, [&](const NameParts &Parts, const std::string &Name) {
    std::string Text = TextOf(Parts);
    StringRef Word = StringRef(Text).substr(Common).drop_until(isWordCharacter);
    Word =
        Word.take_while([](char C) { return isWordCharacter(C) || C == ':'; });
    Word = Word.rtrim(':');
    Word = Word.substr(Word.rfind(':') + 1).take_front(LongestAddition - 4);
    std::string Mark = " [" + Word.str() + "]";
    return Word.empty() || StringRef(Name).ends_with(Mark) ? Name : Name + Mark;
  });
}

static std::vector<std::string> byDeletion(const Group &Alike) {
  return spellEach(Alike, [](const NameParts &Parts, const std::string &Name) {
    bool Deletes = Parts.Role == NameParts::Kind::Destructor &&
                   StringRef(Parts.Source->Symbol).ends_with("D0Ev");
    return Deletes ? Name + " [deleting]" : Name;
  });
}

static void tellApart(const Group &Functions, ArrayRef<Refinement> Steps) {
  std::map<std::string, Group> ByName;
  for (Naming *One : Functions)
    ByName[One->Name].push_back(One);
  for (const auto &[Name, Alike] : ByName) {
    if (Alike.size() == 1)
      continue;
    if (Steps.empty()) {
      for (auto [Index, One] : enumerate(Alike))
        One->Name += " #" + utostr(Index + 1);
      continue;
    }
    std::vector<std::string> Longer = Steps.front()(Alike);
    if (!all_equal(Longer))
      for (auto [One, New] : zip(Alike, Longer))
        One->Name = New;
    tellApart(Alike, Steps.drop_front());
  }
}

std::vector<std::string>
distinctShortNames(ArrayRef<const NameParts *> Functions) {
  std::vector<Naming> Namings;
  for (const NameParts *Parts : Functions)
    Namings.push_back({Parts, Parts->shortName()});
  Group All;
  for (Naming &One : Namings)
    All.push_back(&One);
  tellApart(All, {byPlaceOfLambda, byTemplateArguments, byParameters,
                  byDeletion, byFirstDifference, byFirstDifference, byPlace});
  std::vector<std::string> Names;
  Names.reserve(Namings.size());
  for (Naming &One : Namings)
    Names.push_back(std::move(One.Name));
  return Names;
}

StringRef withoutOuterScope(StringRef Name) {
  StringRef Rest = Name.drop_while(isWordCharacter);
  // A scope may have template arguments, with scopes of their own.
  if (Rest.starts_with("<")) {
    unsigned Depth = 0;
    do {
      Depth += Rest.front() == '<';
      Depth -= Rest.front() == '>';
      Rest = Rest.drop_front();
    } while (Depth && !Rest.empty());
  }
  return Rest.consume_front("::") && !Rest.empty() ? Rest : Name;
}

std::string fitName(StringRef Name, size_t Width) {
  while (displayWidth(Name) > Width && withoutOuterScope(Name) != Name)
    Name = withoutOuterScope(Name);
  // What follows the name proper only tells it from its like.
  size_t Proper = Name.find_first_of("<([");
  return elide(Name, Width, Proper < Width ? 0 : Width / 2);
}

std::string locationOf(const Function &Source) {
  std::string Place = baseName(Source.File).str();
  if (!Place.empty() && Source.Line)
    Place += ":" + utostr(Source.Line);
  return Place;
}

} // namespace ppprofiler
