#include "TestNames.h"

#include "os/LoadedCode.h"

namespace ppprofiler::rt {

using abi::TestField;

/// Bounds the walks over vectors, which are garbage in an object that is freed.
static constexpr uint64_t MostVectorBytes = 1 << 20;

/// Zero if it cannot be read.
template <typename Value> static Value valueAt(uintptr_t Address) {
  Value Read;
  return os::readObject(Read, Address) ? Read : Value{};
}

template <typename Value>
Value FrameworkReader::field(uintptr_t Object, TestField Which) const {
  return Fields[Which] == abi::NoField ? Value{}
                                       : valueAt<Value>(Object + Fields[Which]);
}

/// Stops at a zero byte, or after Most.
static void addText(uintptr_t From, TestName &Name,
                    uint64_t Most = UINT64_MAX) {
  // An aligned piece never crosses the end of a page.
  constexpr size_t PieceSize = 64;
  char Piece[PieceSize + 1];
  while (Most && !Name.overflowed()) {
    size_t Size = min(alignUp(From + 1, PieceSize) - From, Most);
    if (!os::readMemory(Piece, From, Size))
      return;
    Piece[Size] = 0;
    Name << Piece;
    if (Bytes(Piece).Size < Size)
      return;
    From += Size;
    Most -= Size;
  }
}

/// libstdc++'s string begins with the address of its text. libc++'s has three
/// words: if its lowest bit is set the third is that address, and else the text
/// follows its first byte.
void FrameworkReader::addString(uintptr_t String, TestName &Name) const {
  constexpr size_t Word = sizeof(uintptr_t);
  auto First = valueAt<uintptr_t>(String);
  if (Fields[TestField::StringSize] != 3 * Word)
    addText(First, Name);
  else
    addText(First & 1 ? valueAt<uintptr_t>(String + 2 * Word) : String + 1,
            Name);
}

void FrameworkReader::nameGoogleTest(uintptr_t Info, TestName &Name) const {
  if (!Info || Fields[TestField::GoogleSuite] == abi::NoField)
    return;
  addString(Info + Fields[TestField::GoogleSuite], Name);
  if (Name.bytes().empty())
    return;
  Name << ".";
  addString(Info + Fields[TestField::GoogleName], Name);
}

/// Each of Catch2's invokers has its function after its table of virtual ones,
/// and a NameAndTags begins with the address and the size of the name.
uintptr_t FrameworkReader::nameCatchTest(uintptr_t Invoker,
                                         uintptr_t NameAndTags,
                                         TestName &Name) const {
  addText(valueAt<uintptr_t>(NameAndTags), Name,
          valueAt<uint64_t>(NameAndTags + sizeof(uintptr_t)));
  return valueAt<uintptr_t>(Invoker + sizeof(uintptr_t));
}

uintptr_t FrameworkReader::nameDoctest(uintptr_t TestCase,
                                       TestName &Name) const {
  addText(field<uintptr_t>(TestCase, TestField::DoctestName), Name);
  return field<uintptr_t>(TestCase, TestField::DoctestBody);
}

void FrameworkReader::addArguments(uintptr_t Benchmark, uintptr_t State,
                                   TestName &Name) const {
  auto Values = field<Elements>(State, TestField::Arguments);
  auto Names = field<Elements>(Benchmark, TestField::ArgumentNames);
  for (; Values.Begin < Values.End && !Name.overflowed();
       Values.Begin += sizeof(int64_t)) {
    Name << "/";
    if (Names.Begin < Names.End) {
      size_t Before = Name.bytes().Size;
      addString(Names.Begin, Name);
      Name << (Name.bytes().Size > Before ? ":" : "");
      Names.Begin += Fields[TestField::StringSize];
    }
    auto Value = valueAt<uint64_t>(Values.Begin);
    bool IsNegative = static_cast<int64_t>(Value) < 0;
    (Name << (IsNegative ? "-" : "")).number(IsNegative ? -Value : Value);
  }
}

/// Adds a positive double, given by its bits, with three decimals. The runtime
/// may use no floating-point register.
static void addSeconds(Bytes Label, uint64_t Bits, TestName &Name) {
  constexpr unsigned FractionBits = 52;
  constexpr uint64_t ExponentOfOne = 1023;
  constexpr uint64_t Thousand = 1000;
  constexpr uint64_t LeadingOne = uint64_t{1} << FractionBits;
  if (!Bits)
    return;
  uint64_t Shift = ExponentOfOne + FractionBits - (Bits >> FractionBits);
  uint64_t Scaled = (Bits % LeadingOne + LeadingOne) * Thousand;
  uint64_t Ms = Shift && Shift < 64 ? ((Scaled >> (Shift - 1)) + 1) / 2 : 0;
  (Name << Label).number(Ms / Thousand) << ".";
  for (uint64_t Place = Thousand / 10; Place; Place /= 10)
    Name.number(Ms / Place % 10);
}

void FrameworkReader::nameBenchmark(uintptr_t Benchmark, uintptr_t State,
                                    TestName &Name) const {
  if (Fields[TestField::BenchmarkName] == abi::NoField)
    return;
  addString(Benchmark + Fields[TestField::BenchmarkName], Name);
  if (Name.bytes().empty())
    return;
  addArguments(Benchmark, State, Name);
  addSeconds("/min_time:", field<uint64_t>(Benchmark, TestField::MinTime),
             Name);
  addSeconds("/min_warmup_time:",
             field<uint64_t>(Benchmark, TestField::MinWarmUpTime), Name);
  if (auto Count = field<uint64_t>(Benchmark, TestField::FixedIterations))
    (Name << "/iterations:").number(Count);
  if (auto Count = field<uint32_t>(Benchmark, TestField::Repetitions))
    (Name << "/repeats:").number(Count);
  if (field<uint8_t>(Benchmark, TestField::UsesProcessTime))
    Name << "/process_time";
  if (field<uint8_t>(Benchmark, TestField::UsesManualTime))
    Name << "/manual_time";
  else if (field<uint8_t>(Benchmark, TestField::UsesRealTime))
    Name << "/real_time";
  if (field<Elements>(Benchmark, TestField::ThreadCounts).bytes())
    (Name << "/threads:").number(field<uint32_t>(State, TestField::Threads));
}

bool FrameworkReader::couldHaveMade(uintptr_t Benchmark,
                                    uintptr_t State) const {
  auto Counts = field<Elements>(Benchmark, TestField::ThreadCounts);
  auto Lists = field<Elements>(Benchmark, TestField::ArgumentLists);
  if (max(Counts.bytes(), Lists.bytes()) > MostVectorBytes)
    return false;
  auto Threads = field<uint32_t>(State, TestField::Threads);
  bool HasThreads = !Counts.bytes() && Threads == 1;
  for (; Counts.Begin < Counts.End; Counts.Begin += sizeof(uint32_t))
    HasThreads |= valueAt<uint32_t>(Counts.Begin) == Threads;

  auto Given = field<Elements>(State, TestField::Arguments);
  auto AreGiven = [&](Elements List) {
    bool AreEqual = List.bytes() == Given.bytes();
    for (uint64_t At = 0; AreEqual && At < List.bytes(); At += sizeof(int64_t))
      AreEqual = valueAt<int64_t>(List.Begin + At) ==
                 valueAt<int64_t>(Given.Begin + At);
    return AreEqual;
  };
  constexpr size_t VectorSize = 3 * sizeof(uintptr_t);
  bool HasArguments = !Lists.bytes() && !Given.bytes();
  for (; !HasArguments && Lists.Begin < Lists.End; Lists.Begin += VectorSize)
    HasArguments = AreGiven(valueAt<Elements>(Lists.Begin));
  return HasThreads && HasArguments;
}

uint64_t FrameworkReader::iterations(uintptr_t State) const {
  return field<uint64_t>(State, TestField::Iterations) +
         field<uint64_t>(State, TestField::ExtraIterations);
}

} // namespace ppprofiler::rt
