// Counts the different words in a generated text of as many words as its
// argument says. With -DKEEP_ORDER it also remembers which came first.

#include <cstdio>
#include <cstdlib>
#include <string>
#include <unordered_set>
#include <vector>

using Words = std::vector<std::string>;

static Words makeText(long Count) {
  Words Text;
  Text.reserve(Count);
  for (long Index = 0; Index < Count; ++Index)
    Text.push_back("word number " + std::to_string(Index / 2 + 100000));
  return Text;
}

static size_t countDistinct(const Words &Text) {
#ifdef KEEP_ORDER
  Words Seen;
  for (const std::string &Word : Text) {
    bool IsNew = true;
    for (const std::string &Earlier : Seen)
      IsNew = IsNew && Earlier != Word;
    if (IsNew)
      Seen.push_back(Word);
  }
#else
  std::unordered_set<std::string> Seen;
  for (const std::string &Word : Text)
    Seen.insert(Word);
#endif
  return Seen.size();
}

int main(int Argc, char **Argv) {
  const long Count = Argc > 1 ? std::strtol(Argv[1], nullptr, 10) : 1000;
  std::printf("%zu\n", countDistinct(makeText(Count)));
}
