// Two busy threads in the same functions: both take generated documents from
// a moodycamel queue, and read and rewrite them with cpptoml.

#include "Workload.h"

#include <atomic>
#include <concurrentqueue/concurrentqueue.h>
#include <cpptoml.h>
#include <cstdio>
#include <sstream>
#include <thread>

static std::string makeDocument(uint64_t Seed) {
  std::ostringstream Text;
  for (int I = 0; I < 20; ++I) {
    Text << "[server" << I << "]\nname = \"rack \\\"" << nextRandom(&Seed, 99)
         << "\\\" by the door\" # A comment.\nenabled = true\nports = [";
    for (int Port = 0; Port < 6; ++Port)
      Text << nextRandom(&Seed, 65536) << ", ";
    Text << "22]\nlimits = { files = 1_024, group = 'wheel' }\n";
  }
  return Text.str();
}

static size_t rewrite(const std::string &Document) {
  std::istringstream Input(Document);
  std::ostringstream Output;
  Output << *cpptoml::parser(Input).parse();
  return std::hash<std::string>()(Output.str());
}

int main(int Argc, char **Argv) {
  std::string Documents[16];
  for (uint64_t I = 0; I < 16; ++I)
    Documents[I] = makeDocument(I + 16 * (firstSeed() - 1));
  moodycamel::ConcurrentQueue<uint8_t> Jobs;
  for (long Job = 140 * unitsOfWork(Argc, Argv); Job > 0; --Job)
    Jobs.enqueue(Job % 16);

  std::atomic<size_t> Digest{0};
  auto Work = [&] {
    for (uint8_t Job = 0; Jobs.try_dequeue(Job);)
      Digest += rewrite(Documents[Job]);
  };
  std::thread Helper(Work);
  Work();
  Helper.join();
  std::printf("%zu\n", Digest.load());
}
