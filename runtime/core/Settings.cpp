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
  size_t Digits = 0;
  for (; Digits < Value.Size && Value.Data[Digits] >= '0' &&
         Value.Data[Digits] <= '9' && Number <= Greatest;
       ++Digits)
    Number = Number * 10 + (Value.Data[Digits] - '0');
  for (const Unit &Each : Units) {
    if (Digits > 0 && isWord(trimmed(Value.from(Digits)), Each.Name) &&
        Number <= Greatest / Each.Factor && Number * Each.Factor >= Least) {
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
  if (Names("PPPROFILER_MAX_SIZE="))
    return parseSize(Value, MaxSize);
  if (Names("PPPROFILER_TRACE_MIN_DURATION="))
    return parseDuration(Value, MinDurationNs);
  if (Names("PPPROFILER_TRACE_SIZE=")) {
    if (isWord(Value, "all"))
      TraceSize = GreatestSize;
    else if (parseSize(Value, TraceSize))
      return "all, or a size from 64K to 256G";
  } else if (Names("PPPROFILER_SAMPLING=")) {
    if (!isWord(Value, "on") && !isWord(Value, "off"))
      return "on or off";
    Samples = isWord(Value, "on");
  } else if (Names("PPPROFILER_FILE=")) {
    for (size_t I = 0; I < Value.Size; ++I) {
      if (Value.Data[I] != '%')
        continue;
      char Letter = ++I < Value.Size ? Value.Data[I] : '\0';
      if (Letter != 'e' && Letter != 'p' && Letter != 'h' && Letter != '%')
        return "a path with no other pattern than %e, %p, %h and %%";
    }
    FilePattern = Value;
  }
  return nullptr;
}

} // namespace ppprofiler::rt
