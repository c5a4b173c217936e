// A template library: nlohmann/json parses, copies, compares and prints a
// generated document of a quarter of a megabyte.

#include "Workload.h"

#include <cstdio>
#include <nlohmann/json.hpp>
#include <string>

static std::string makeDocument() {
  uint64_t Seed = firstSeed();
  auto Number = [&](uint32_t Limit) {
    return std::to_string(nextRandom(&Seed, Limit));
  };
  std::string Text = "[";
  for (int I = 0; I < 1200; ++I) {
    Text += R"({"id": )" + Number(1000000);
    Text += R"(, "name": "caf\u00e9 number )" + Number(5000);
    Text += R"(", "open": true, "owner": null, "place": {"lat": )" + Number(90);
    Text += "." + Number(100000);
    Text += R"(, "tags": ["tea", "cake", "a \"quiet\" room"]}, "visits": [)";
    for (int Day = 0; Day < 12; ++Day)
      Text += Number(900) + ", ";
    Text += "0]},\n";
  }
  return Text + "{}]";
}

int main(int Argc, char **Argv) {
  try {
    const std::string Text = makeDocument();
    size_t Digest = 0;
    for (long Unit = unitsOfWork(Argc, Argv); Unit > 0; --Unit) {
      const nlohmann::json Document = nlohmann::json::parse(Text);
      nlohmann::json Edited = Document;
      Edited.back()["unit"] = Unit;
      Digest = Digest * 31 + (Edited == Document);
      Digest += std::hash<std::string>()(Edited.dump(2));
    }
    std::printf("%zu\n", Digest);
  } catch (const std::exception &Error) {
    std::puts(Error.what());
    return 1;
  }
}
