#include "analysis/Names.h"

#include "format/FunctionCatalog.h"
#include "support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include <map>

using namespace llvm;

namespace ppprofiler {

static bool isWordCharacter(char C) {
  return isAlnum(C) || C == '_' || C == '$' || !isASCII(C);
}

/// Drops what only keeps a symbol unique in the link.
static std::string withoutUniqueNumbers(StringRef Suffix) {
  std::string Kept;
  while (!Suffix.empty()) {
    if (Suffix.consume_front(".__uniq.") || Suffix.consume_front(".llvm.")) {
      Suffix = Suffix.drop_while(isDigit);
    } else {
      Kept += Suffix.front();
      Suffix = Suffix.drop_front();
    }
  }
  return Kept;
}

/// Names what clang makes of constructs that have no name in the source.
static void nameGeneratedCode(NameParts &Parts) {
  StringRef Name = Parts.Bare;
  StringRef Suffix = Parts.Suffix;
  std::string Own;
  if (Name.empty() && Suffix.starts_with(".omp_task_entry.")) {
    Own = "{omp task}";
  } else if ((Name.empty() && Suffix.starts_with(".omp")) ||
             Suffix.contains("_debug__") || Suffix.contains(".omp.reduction") ||
             Suffix.contains(".__await_suspend_wrapper")) {
    Parts.IsPlumbing = true;
    return;
  } else if (Suffix.contains(".omp_outlined")) {
    Own = Name.str() + "::{omp region}";
  } else if (Name == "__cxx_global_var_init") {
    Own = "{initializer}";
  } else if (Name == "__cxx_global_array_dtor") {
    Own = "{array destructor}";
  } else if (Name.consume_front("_GLOBAL__sub_I_")) {
    Own = ("{initializers of " + Name + Suffix + "}").str();
  } else {
    return;
  }
  Parts.Bare = Parts.WithArguments = Own;
  Parts.Suffix.clear();
  Parts.Role = NameParts::Kind::Plain;
}

NameParts::NameParts(const Function &Source) : Source(&Source) {
  Qualified = Bare = WithArguments = Source.Name;
  if (Source.IsRegion || Source.Symbol.empty())
    return;
  StringRef Symbol = Source.Symbol;
  StringRef Stem = Symbol.split('.').first;
  if (Symbol == Source.Name) {
    Bare = WithArguments = Stem;
  } else if (std::optional<SymbolParts> Parsed =
                 Stem.starts_with("_Z") ? parseSymbol(Stem) : std::nullopt) {
    SymbolParts::operator=(std::move(*Parsed));
  } else {
    return;
  }
  Suffix = withoutUniqueNumbers(Symbol.substr(Stem.size()));
  nameGeneratedCode(*this);
  // Only C++ has a name apart from its suffix.
  if (Symbol == Source.Name)
    Bare = WithArguments = Bare + std::exchange(Suffix, {});
}

bool NameParts::invokesLambda() const {
  return (Bare == "std::_Function_handler::_M_invoke" ||
          Bare == "std::__function::__func::operator()") &&
         !Closure.empty() && !StringRef(BareClosure).starts_with("std::");
}

void NameParts::nameAfterLambda() {
  StandsForLambda = true;
  Qualified = Closure;
  Bare = WithArguments = BareClosure;
  BareScope = StringRef(BareClosure).rsplit("::").first;
}

/// Adds to Name, a spelling of the qualified name, what must never be lost.
static std::string withRole(const NameParts &Parts, std::string Name) {
  if (!Parts.copiesOrMoves())
    return Name + Parts.Suffix;
  if (!StringRef(Name).ends_with("::operator="))
    Name = StringRef(Name).rsplit("::").first.str();
  return Name + Parts.PlainParameters + Parts.Suffix;
}

std::string NameParts::shortName() const { return withRole(*this, Bare); }

std::string plainName(const NameParts &Parts) {
  std::string Short = Parts.shortName();
  SmallVector<StringRef> Scopes;
  StringRef(Short).split(Scopes, "::");
  for (StringRef &Name : Scopes) {
    // The C library's headers swap these in for what the user wrote.
    if (Name.starts_with("__"))
      Name.consume_back("_chk");
    for (StringRef Mark : {"_M_", "_S_", "__isoc99_", "__isoc23_", "__"})
      Name.consume_front(Mark);
    if (Name.size() > 1 && Name[0] == '_' && isUpper(Name[1]))
      Name = Name.drop_front();
    if (Name.starts_with("~_") && Name.size() > 2 && isUpper(Name[2]))
      Name = "destructor";
    if (Name == "basic_string")
      Name = "string";
  }
  return join(Scopes, "::");
}

std::string libraryName(StringRef Symbol, bool IsShort) {
  Function Callee;
  Callee.Symbol = Symbol;
  Callee.Name = demangledName(Symbol);
  return IsShort ? plainName(NameParts(Callee)) : Callee.Name;
}

bool NameParts::isStandardLibrary() const {
  StringRef File = Source->File;
  // Debian keeps a part of it in include/TARGET/c++/.
  StringRef UnderTarget = File.rsplit("include/").second.split('/').second;
  if (StandsForLambda)
    return false;
  if (File.contains("include/c++/") || UnderTarget.starts_with("c++/"))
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

using Namesakes = std::vector<Naming *>;
/// Proposes a longer name for each of some functions that look alike.
using Refinement = std::vector<std::string> (*)(const Namesakes &);

} // namespace

/// Beyond this many more characters, a name is better told apart another way.
static constexpr size_t LongestAddition = 40;

template <typename Speller>
static std::vector<std::string> spellEach(const Namesakes &Alike,
                                          Speller Spell) {
  std::vector<std::string> Names;
  for (const Naming *One : Alike) {
    Names.push_back(Spell(*One->Parts, One->Name));
    if (Names.back().size() > One->Name.size() + LongestAddition)
      return {};
  }
  return Names;
}

static std::vector<std::string> byPlace(const Namesakes &Alike) {
  return spellEach(Alike, [](const NameParts &Parts, const std::string &Name) {
    std::string Place = locationOf(*Parts.Source);
    return Place.empty() ? Name : Name + " [" + Place + "]";
  });
}

static std::vector<std::string> byPlaceOfUnnamed(const Namesakes &Alike) {
  if (!StringRef(Alike.front()->Name).contains('{'))
    return {};
  return byPlace(Alike);
}

static std::vector<std::string> byTemplateArguments(const Namesakes &Alike) {
  return spellEach(Alike, [](const NameParts &Parts, const std::string &Name) {
    if (StringRef(Parts.Source->Symbol).starts_with("_ZZ"))
      return Name;
    return withRole(Parts, Parts.WithArguments);
  });
}

static std::vector<std::string> byParameters(const Namesakes &Alike) {
  return spellEach(Alike, [](const NameParts &Parts, const std::string &Name) {
    if (Parts.copiesOrMoves())
      return Name;
    return Name + Parts.PlainParameters + (Parts.IsConst ? " const" : "");
  });
}

/// Adds the first word in which the full names differ.
static std::vector<std::string> byFirstDifference(const Namesakes &Alike) {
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

static std::vector<std::string> byDeletion(const Namesakes &Alike) {
  return spellEach(Alike, [](const NameParts &Parts, const std::string &Name) {
    return Parts.IsDeletingDestructor ? Name + " [deleting]" : Name;
  });
}

static void tellApart(const Namesakes &Functions, ArrayRef<Refinement> Steps) {
  std::map<std::string, Namesakes> ByName;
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
  Namesakes All;
  for (Naming &One : Namings)
    All.push_back(&One);
  tellApart(All, {byPlaceOfUnnamed, byTemplateArguments, byParameters,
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
