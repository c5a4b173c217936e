#include "analysis/Matching.h"

#include "support/Failure.h"
#include "support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include <set>

using namespace llvm;

namespace ppprofiler {

// GlobPattern would take the brackets and braces of C++ names for its own.
bool matchesPattern(StringRef Pattern, StringRef Text) {
  if (!Pattern.contains('*'))
    return Pattern == Text;
  auto [First, AfterFirst] = Pattern.split('*');
  StringRef Last = Pattern.rsplit('*').second;
  if (!Text.consume_front(First) || !Text.consume_back(Last))
    return false;
  for (StringRef Rest = AfterFirst.drop_back(Last.size()); !Rest.empty();) {
    auto [Piece, Others] = Rest.split('*');
    size_t At = Text.find(Piece);
    if (At == StringRef::npos)
      return false;
    Text = Text.drop_front(At + Piece.size());
    Rest = Others;
  }
  return true;
}

static bool matchesInAnyScope(StringRef Pattern, StringRef Name) {
  while (!matchesPattern(Pattern, Name)) {
    if (withoutOuterScope(Name) == Name)
      return false;
    Name = withoutOuterScope(Name);
  }
  return true;
}

bool namesFunction(StringRef Pattern, const NameParts &Parts,
                   StringRef ShownName) {
  if (Pattern.empty())
    return false;
  if (Pattern == Parts.Source->Symbol || Pattern == Parts.Source->Name)
    return true;
  return matchesInAnyScope(Pattern, Parts.Bare) ||
         matchesInAnyScope(Pattern, ShownName) ||
         matchesInAnyScope(Pattern, Parts.shortName()) ||
         (!Pattern.contains('*') &&
          (matchesInAnyScope(Pattern, Parts.Qualified) ||
           matchesInAnyScope(Pattern, Parts.Qualified + Parts.Parameters)));
}

/// How far a name is from what was typed, whichever scopes were left out.
static unsigned distance(StringRef Typed, StringRef Name) {
  if (Name.contains_insensitive(Typed))
    return 1;
  Name = Name.take_front(200);
  unsigned Least = Typed.edit_distance_insensitive(Name);
  while (Name.contains("::")) {
    Name = Name.split("::").second;
    Least = std::min(Least, Typed.edit_distance_insensitive(Name));
  }
  return Least;
}

Error noMatch(StringRef Option, StringRef Pattern,
              ArrayRef<std::string> Names) {
  constexpr size_t Suggestions = 5;
  std::set<std::tuple<unsigned, size_t, StringRef>> Nearest;
  for (StringRef Name : Names) {
    Nearest.emplace(distance(Pattern.trim('*'), Name), Name.size(), Name);
    if (Nearest.size() > Suggestions)
      Nearest.erase(std::prev(Nearest.end()));
  }
  std::string Message =
      "--" + Option.str() + "=" + Pattern.str() + " matches nothing";
  if (!Nearest.empty())
    Message += "; the nearest names are:";
  for (const auto &[Distance, Size, Name] : Nearest)
    if (Distance <= std::get<0>(*Nearest.begin()) + 2)
      Message += "\n  " + fitName(printable(Name), 100);
  if (Option != "thread")
    Message += "\nA small function that is always inlined has a row only with "
               "-mllvm -ppprofiler-level=source.";
  return failure(Message);
}

bool namesOneThread(StringRef Pattern) {
  return all_of(Pattern, isDigit) || Pattern.ends_with(")");
}

static bool namesThread(StringRef Pattern, const Thread &Subject) {
  return Pattern == "all" || (Pattern == "main" && Subject.IsMain) ||
         Pattern == std::to_string(Subject.Tid) || Pattern == Subject.title() ||
         matchesPattern(Pattern, Subject.Name);
}

Expected<std::vector<size_t>> findThreads(const Profile &Source,
                                          ArrayRef<std::string> Patterns) {
  std::set<size_t> Found;
  for (const std::string &Pattern : Patterns) {
    bool Matched = Pattern == "all";
    for (auto [Index, Subject] : enumerate(Source.Threads)) {
      if (!namesThread(Pattern, Subject))
        continue;
      Found.insert(Index);
      Matched = true;
    }
    if (Matched)
      continue;
    std::vector<std::string> Titles;
    Titles.reserve(Source.Threads.size());
    for (const Thread &Subject : Source.Threads)
      Titles.push_back(Subject.title());
    return noMatch("thread", Pattern, Titles);
  }
  return std::vector(Found.begin(), Found.end());
}

} // namespace ppprofiler
