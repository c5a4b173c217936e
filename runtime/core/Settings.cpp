#include "Settings.h"

namespace ppprofiler::rt {
namespace {

struct Unit {
  Bytes Name;
  uint64_t Factor;
};

} // namespace

static constexpr uint64_t LeastSize = uint64_t{64} << 10;
/// Also the size of a whole trace: a hole costs nothing but addresses.
static constexpr uint64_t GreatestSize = uint64_t{256} << 30;
static constexpr uint64_t GreatestDurationNs = uint64_t{3600} * 1'000'000'000;

static Bytes trimmed(Bytes Value) {
  auto IsSpace = [](char Byte) {
    return Byte == ' ' || Byte == '\t' || Byte == '\r';
  };
  while (!Value.empty() && IsSpace(Value.Data[0]))
    Value = Value.from(1);
  while (!Value.empty() && IsSpace(Value.Data[Value.Size - 1]))
    --Value.Size;
  return Value;
}

static bool isWord(Bytes Value, Bytes LowerCase) {
  constexpr char CaseBit = 'a' - 'A';
  if (Value.Size != LowerCase.Size)
    return false;
  for (size_t I = 0; I < Value.Size; ++I)
    if ((Value.Data[I] | CaseBit) != LowerCase.Data[I])
      return false;
  return true;
}

template <size_t Count>
static bool parseQuantity(Bytes Value, const Unit (&Units)[Count],
                          uint64_t Least, uint64_t Greatest, uint64_t &Result) {
  uint64_t Number = 0;
  if (!Value.takeNumber(Number))
    return false;
  for (const Unit &Each : Units) {
    if (isWord(trimmed(Value), Each.Name) && Number <= Greatest / Each.Factor &&
        Number * Each.Factor >= Least) {
      Result = Number * Each.Factor;
      return true;
    }
  }
  return false;
}

static const char *parseSize(Bytes Value, uint64_t &Result) {
  static constexpr Unit Units[] = {
      {"", 1},         {"k", 1 << 10},  {"kb", 1 << 10},  {"kib", 1 << 10},
      {"m", 1 << 20},  {"mb", 1 << 20}, {"mib", 1 << 20}, {"g", 1 << 30},
      {"gb", 1 << 30}, {"gib", 1 << 30}};
  return parseQuantity(Value, Units, LeastSize, GreatestSize, Result)
             ? nullptr
             : "a size from 64K to 256G";
}

static const char *parseDuration(Bytes Value, uint64_t &Result) {
  static constexpr Unit Units[] = {{"", 1},
                                   {"ns", 1},
                                   {"us", 1000},
                                   {"ms", 1'000'000},
                                   {"s", 1'000'000'000}};
  return parseQuantity(Value, Units, 0, GreatestDurationNs, Result)
             ? nullptr
             : "a whole number of ns, us, ms or s";
}

static const char *parseMode(Bytes Value, Mode &Result) {
  static constexpr Bytes Names[] = {"off", "profile", "trace", "csv"};
  for (const Bytes &Name : Names) {
    if (isWord(Value, Name)) {
      Result = static_cast<Mode>(&Name - Names);
      return nullptr;
    }
  }
  return "profile, trace, csv or off";
}

static const char *parseSwitch(Bytes Value, bool &Result) {
  if (!isWord(Value, "on") && !isWord(Value, "off"))
    return "on or off";
  Result = isWord(Value, "on");
  return nullptr;
}

static const char *parseSampling(Bytes Value, os::SamplingChoice &Result) {
  static constexpr Unit PerSecond[] = {{"", 1}};
  uint64_t Rate = 0;
  if (isWord(Value, "timer"))
    Result = {true, true, 0};
  else if (parseQuantity(Value, PerSecond, 1, 10'000, Rate))
    Result = {true, false, static_cast<uint32_t>(Rate)};
  else if (bool IsOn = true; !parseSwitch(Value, IsOn))
    Result = {IsOn, false, 0};
  else
    return "on, off, timer, or from 1 to 10000 samples a second";
  return nullptr;
}

char takeFromPattern(Bytes &Pattern, Bytes &Literal) {
  char Next = Pattern.Data[0] == '%' && Pattern.Size > 1 ? Pattern.Data[1] : 0;
  bool IsLetter = (Next >= 'a' && Next <= 'z') || (Next >= 'A' && Next <= 'Z');
  Literal = {Pattern.Data, IsLetter ? 0U : 1U};
  Pattern = Pattern.from(IsLetter || Next == '%' ? 2 : 1);
  return IsLetter ? Next : 0;
}

static const char *parsePath(Bytes Value, Bytes &Result) {
  // It would make a directory called ~.
  if (Value == "~" || Value.startsWith("~/"))
    return "a path without ~, which only a shell expands";
  Result = Value;
  return nullptr;
}

static const char *parsePattern(Bytes Value, Bytes &Result) {
  for (Bytes Rest = Value, Literal; !Rest.empty();) {
    char Letter = takeFromPattern(Rest, Literal);
    if (Letter && Letter != 'e' && Letter != 'p' && Letter != 'h')
      return "a path with no other pattern than %e, %p, %h and %%";
  }
  return parsePath(Value, Result);
}

const char *Settings::read(Bytes Variable) {
  Bytes Value;
  auto Names = [&](Bytes Prefix) {
    if (!Variable.startsWith(Prefix))
      return false;
    Value = trimmed(Variable.from(Prefix.Size));
    // An empty variable is as good as none.
    return !Value.empty();
  };
  if (Names("PPPROFILER_MODE="))
    return parseMode(Value, Recording);
  if (Names("PPPROFILER_FILE="))
    return parsePattern(Value, FilePattern);
  if (Names("PPPROFILER_DIR="))
    return parsePath(Value, Directory);
  if (Names("PPPROFILER_MAX_SIZE="))
    return parseSize(Value, MaxSize);
  if (Names("PPPROFILER_TRACE_MIN_DURATION="))
    return parseDuration(Value, MinDurationNs);
  if (Names("PPPROFILER_SAMPLING="))
    return parseSampling(Value, Sampling);
  if (Names("PPPROFILER_HEAP="))
    return parseSwitch(Value, FollowsHeap);
  if (Names("PPPROFILER_TEST=")) {
    Test = Value;
  } else if (Names("PPPROFILER_TRACE_SIZE=")) {
    if (isWord(Value, "all"))
      TraceSize = GreatestSize;
    else if (parseSize(Value, TraceSize))
      return "all, or a size from 64K to 256G";
  } else if (Names("OMPI_COMM_WORLD_RANK=") || Names("PMIX_RANK=") ||
             Names("PMI_RANK=") ||
             // mpirun's own processes may all have one Slurm task's number.
             (!RankPlusOne && Names("SLURM_PROCID="))) {
    if (uint64_t Rank = 0; Value.takeNumber(Rank) && Value.empty())
      RankPlusOne = Rank + 1;
  }
  return nullptr;
}

} // namespace ppprofiler::rt
