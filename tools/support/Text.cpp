#include "support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Chrono.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Unicode.h"
#include <algorithm>
#include <cmath>
#include <cstdio>

using namespace llvm;

namespace ppprofiler {

static std::string fixed(double Value, int Decimals) {
  char Digits[48];
  int Size = std::snprintf(Digits, sizeof Digits, "%.*f", Decimals, Value);
  return {Digits, static_cast<size_t>(Size)};
}

/// Each of Units is a thousand times the one before.
static std::string scaled(uint64_t Amount, ArrayRef<const char *> Units) {
  if (Amount < 1000)
    return Amount ? utostr(Amount) + " " + Units.front() : "0";
  auto Value = static_cast<double>(Amount);
  for (; Value >= 999.5 && Units.size() > 1; Units = Units.drop_front())
    Value /= 1000;
  return fixed(Value, int{Value < 9.995} + int{Value < 99.95}) + " " +
         Units.front();
}

std::string formatDuration(uint64_t Ns) {
  return scaled(Ns, {"ns", "us", "ms", "s"});
}

std::string formatDuration(uint64_t Ns, uint64_t ErrorNs) {
  uint64_t Step = 1;
  while (Step <= std::min(Ns, ErrorNs) / 10)
    Step *= 10;
  uint64_t Steps = Ns / Step + (Step > 1 && Ns % Step >= Step / 2);
  if (Ns / Step >= 100 || Step == 1)
    return formatDuration(Ns);
  // Drops the zeros after the point that stand for digits below Step.
  std::string Text = formatDuration(Steps * Step);
  size_t Point = Text.find('.');
  if (Point == std::string::npos)
    return Text;
  size_t End = Text.find(' ');
  size_t Digits = utostr(Steps).size();
  size_t Kept = Digits > Point ? Digits + 1 : Point;
  return Text.erase(Kept, End - Kept);
}

std::string formatBytes(uint64_t Bytes) {
  return scaled(Bytes, {"B", "kB", "MB", "GB", "TB"});
}

std::string formatCount(uint64_t Count) {
  std::string Digits = utostr(Count);
  for (size_t End = Digits.size(); End > 3; End -= 3)
    Digits.insert(End - 3, 1, ',');
  return Digits;
}

std::string roundedCount(uint64_t Count) {
  constexpr uint64_t LargestInFull = 99999;
  if (Count <= LargestInFull)
    return std::to_string(Count);
  StringRef Units = "kMGTPE";
  uint64_t Tenths = Count / 100;
  for (; Tenths >= 10000; Tenths /= 1000)
    Units = Units.drop_front();
  std::string Text = std::to_string(Tenths / 10);
  if (Tenths < 1000)
    Text += "." + std::to_string(Tenths % 10);
  return Text + Units.front();
}

std::string formatPercent(uint64_t Part, uint64_t Whole, uint64_t Error) {
  double Percent =
      Whole ? 100 * static_cast<double>(Part) / static_cast<double>(Whole) : 0;
  bool HasTenths = Percent < 99.95 && (!Error || Error < Whole / 100);
  return fixed(Percent, HasTenths ? 1 : 0) + "%";
}

std::string countOf(uint64_t Count, StringRef Noun) {
  std::string Text = formatCount(Count) + " " + Noun.str();
  if (Count != 1)
    Text += Noun.ends_with("s") ? "es" : "s";
  return Text;
}

std::string momentText(uint64_t Ns) {
  uint64_t Ms = Ns / 1'000'000;
  std::string Text = std::to_string(Ms / 1000) + "." +
                     std::to_string(1000 + Ms % 1000).substr(1);
  return StringRef(Text).rtrim('0').rtrim('.').str() + "s";
}

std::string calendarText(uint64_t UnixNs) {
  return formatv("{0:%Y-%m-%d %H:%M:%S}",
                 sys::TimePoint<>(std::chrono::nanoseconds(UnixNs)));
}

std::optional<uint64_t> parseDuration(StringRef Text) {
  Text = Text.trim();
  if (Text == "0")
    return 0;
  static constexpr std::pair<StringRef, double> Units[] = {
      {"ns", 1},     {"us", 1e3}, {"\u00b5s", 1e3}, {"ms", 1e6},   {"s", 1e9},
      {"min", 60e9}, {"m", 60e9}, {"h", 3600e9},    {"d", 86400e9}};
  for (auto [Unit, Ns] : Units) {
    if (!Text.consume_back(Unit))
      continue;
    double Value = 0;
    if (Text.rtrim().getAsDouble(Value) || !(Value >= 0 && Value * Ns < 1e18))
      return std::nullopt;
    return static_cast<uint64_t>(std::round(Value * Ns));
  }
  return std::nullopt;
}

/// The bytes of the character that starts Text; 0 if they are not UTF-8.
static size_t characterSize(StringRef Text) {
  if (isASCII(Text.front()))
    return 1;
  return isLegalUTF8Sequence(Text.bytes_begin(), Text.bytes_end())
             ? getNumBytesForUTF8(Text.front())
             : 0;
}

static std::string escapeBytes(StringRef Text, bool EscapeControls) {
  std::string Result;
  Result.reserve(Text.size());
  while (!Text.empty()) {
    size_t Size = characterSize(Text);
    StringRef Character = Text.take_front(std::max<size_t>(Size, 1));
    Text = Text.drop_front(Character.size());
    bool Keep = Size != 0;
    if (Keep && EscapeControls)
      Keep = Size == 1 ? isPrint(Character.front())
                       : sys::unicode::columnWidthUTF8(Character) >= 0;
    if (Keep) {
      Result += Character;
      continue;
    }
    for (char Byte : Character)
      Result += "\\x" + toHex(StringRef(&Byte, 1), /*LowerCase=*/true);
  }
  return Result;
}

std::string printable(StringRef Text) { return escapeBytes(Text, true); }

std::string validUtf8(StringRef Text) { return escapeBytes(Text, false); }

size_t displayWidth(StringRef Text) {
  int Width = sys::unicode::columnWidthUTF8(Text);
  return Width < 0 ? Text.size() : static_cast<size_t>(Width);
}

std::string elide(StringRef Text, size_t Width, size_t KeptEnd) {
  constexpr StringRef Dots = "..";
  if (displayWidth(Text) <= Width)
    return Text.str();
  size_t Room = Width > Dots.size() ? Width - Dots.size() : 0;
  // A character is never wider than it has bytes.
  size_t Head = Room - std::min(KeptEnd, Room);
  size_t Tail = Text.size() - (Room - Head);
  auto IsInsideCharacter = [&](size_t At) {
    return At < Text.size() && (Text.bytes_begin()[At] & 0xc0U) == 0x80U;
  };
  while (Head && IsInsideCharacter(Head))
    --Head;
  while (IsInsideCharacter(Tail))
    ++Tail;
  return (Text.take_front(Head) + Dots + Text.drop_front(Tail)).str();
}

std::string shellWord(StringRef Text) {
  auto IsPlain = [](char C) {
    return isAlnum(C) || StringRef("_-+=.,:/@%").contains(C);
  };
  if (!Text.empty() && std::all_of(Text.begin(), Text.end(), IsPlain))
    return Text.str();
  std::string Word = "'";
  for (char C : Text)
    Word += C == '\'' ? StringRef("'\\''") : StringRef(&C, 1);
  return Word + "'";
}

StringRef baseName(StringRef Path) {
  size_t Separator = Path.find_last_of("/\\");
  return Separator == StringRef::npos ? Path : Path.drop_front(Separator + 1);
}

} // namespace ppprofiler
