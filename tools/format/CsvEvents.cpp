#include "format/CsvEvents.h"

#include "format/RecordWriter.h"
#include "model/CallTree.h"
#include "support/Failure.h"
#include "support/Text.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/ConvertUTF.h"
#include <map>

using namespace llvm;

namespace ppprofiler {
namespace {

struct CsvEvent {
  format::Id Function;
  bool IsEnter;
  uint64_t Ns;
  uint64_t Frame;
};

/// Writes one thread's events as trace blocks, and keeps them nested.
class CsvThread {
public:
  CsvThread(RecordWriter &Out, format::Id Self) : Out(Out) {
    Block.Thread = Self;
    Block.TickScale = uint64_t{1} << 32U;
  }

  void enter(format::Id Function, uint64_t Ns) {
    append(format::EventKind::Enter, Function, Ns);
    Stack.push_back(Function);
    ++OpenCalls[Function];
  }

  /// Also ends the calls inside it that have no exit. Returns how many calls
  /// ended.
  size_t exit(format::Id Function, uint64_t Ns) {
    size_t Ended = 0;
    if (!isInside(Function))
      return Ended;
    for (format::Id Top = 0; Top != Function; ++Ended) {
      append(format::EventKind::Exit, 0, Ns);
      assert(!Stack.empty() && "OpenCalls counts what is on the stack");
      Top = Stack.back();
      Stack.pop_back();
      --OpenCalls[Top];
    }
    return Ended;
  }

  bool isInside(format::Id Function) const {
    return OpenCalls.lookup(Function);
  }
  size_t depth() const { return Stack.size(); }

  void flush() {
    if (!Events.empty())
      Out.addBlock(Block, Events);
    Events.clear();
  }

private:
  void append(format::EventKind Kind, format::Id Function, uint64_t Ns) {
    constexpr size_t EventsPerBlock = 8192;
    if (Events.empty() || Events.size() == EventsPerBlock ||
        (Ns - Block.StartNs) >> format::EventTickBits) {
      flush();
      ++Block.Sequence;
      Block.StartNs = Block.StartTicks = Ns;
      Block.Depth = static_cast<uint32_t>(Stack.size());
    }
    Events.push_back(traceEvent(Kind, Function, Ns - Block.StartNs));
  }

  RecordWriter &Out;
  format::TraceBlockRecord Block{};
  std::vector<uint64_t> Events;
  std::vector<format::Id> Stack;
  DenseMap<format::Id, size_t> OpenCalls;
};

class CsvConverter {
public:
  CsvConverter(StringRef Path, std::vector<std::string> &Warnings)
      : Path(Path), Warnings(Warnings) {}

  Error parse(StringRef Text);
  std::string convert();

private:
  /// Returns what is wrong with the line, if anything.
  std::string parseLine(StringRef Line);
  size_t threadOf(uint64_t Frame);
  void warn(const Twine &Message) {
    Warnings.push_back((Path + ": " + Message).str());
  }

  StringRef Path;
  std::vector<std::string> &Warnings;
  StringMap<format::Id> FunctionIds;
  std::vector<StringRef> Names;
  std::vector<CsvEvent> Events;
  /// Each thread's index, by the frame of its latest event.
  std::map<uint64_t, size_t> Stacks;
};

} // namespace

static std::string quotedField(StringRef Field) {
  return "'" + elide(printable(Field.take_front(200)), 40) + "'";
}

std::string CsvConverter::parseLine(StringRef Line) {
  auto [Kind, AfterKind] = Line.split('|');
  // A name may hold bars, as operator| does.
  auto [BeforeFrame, Frame] = AfterKind.rsplit('|');
  auto [Name, Time] = BeforeFrame.rsplit('|');
  Kind = Kind.trim();
  Name = Name.trim();
  Time = Time.trim();
  Frame = Frame.trim();

  CsvEvent Event{0, Kind == "enter", 0, 0};
  if (!Event.IsEnter && Kind != "exit")
    return "expected 'enter' or 'exit', found " + quotedField(Kind);
  if (Line.count('|') < 3 || Name.empty())
    return "expected four fields, " + Kind.str() + "|NAME|CPU_NS|FRAME";
  if (Time.getAsInteger(10, Event.Ns))
    return "the time " + quotedField(Time) + " is not a count of nanoseconds";
  StringRef Digits = Frame;
  Digits.consume_front_insensitive("0x");
  if (Frame != "(nil)" && Digits.getAsInteger(16, Event.Frame))
    return "the frame " + quotedField(Frame) + " is not an address";

  auto [Slot, IsNew] = FunctionIds.try_emplace(Name, Names.size() + 1);
  if (IsNew)
    Names.push_back(Slot->first());
  Event.Function = Slot->second;
  if (Event.Function >> format::EventFunctionBits)
    return "too many different functions";
  Events.push_back(Event);
  return {};
}

Error CsvConverter::parse(StringRef Text) {
  for (size_t Number = 1; !Text.empty(); ++Number) {
    size_t End = Text.find_first_of("\r\n");
    StringRef Line = Text.take_front(End);
    Text = Text.drop_front(Line.size());
    Text = Text.substr(Text.starts_with("\r\n") ? 2 : 1);
    Line.consume_front("\xef\xbb\xbf");
    Line = Line.trim(StringRef(" \t\0", 3));
    std::string Problem = Line.empty() ? "" : parseLine(Line);
    if (Problem.empty())
      continue;
    if (End == StringRef::npos && !Events.empty()) {
      warn("line " + Twine(Number) + " is cut short, and was left out");
      break;
    }
    if (Events.empty() && !Line.starts_with_insensitive("enter") &&
        !Line.starts_with_insensitive("exit") && !Path.ends_with(".csv"))
      return failure(Path + ": not a profile: it starts neither as a .ppp file "
                            "does nor with an enter|... or exit|... line");
    return failure(Path + ":" + Twine(Number) + ": " + Problem);
  }
  if (Events.empty())
    return failure(Path + ": holds no events");
  return Error::success();
}

size_t CsvConverter::threadOf(uint64_t Frame) {
  // Half the usual distance between two threads' stacks.
  uint64_t Nearest = uint64_t{4} << 20U;
  auto Best = Stacks.end();
  auto Above = Stacks.lower_bound(Frame);
  if (Above != Stacks.end() && Above->first - Frame < Nearest) {
    Nearest = Above->first - Frame;
    Best = Above;
  }
  if (Above != Stacks.begin() && Frame - std::prev(Above)->first < Nearest)
    Best = std::prev(Above);
  size_t Index = Stacks.size();
  if (Best != Stacks.end()) {
    Index = Best->second;
    Stacks.erase(Best);
  }
  Stacks.emplace(Frame, Index);
  return Index;
}

/// A named region has no frame. It begins in the thread of the line before.
static size_t threadOfRegion(const CsvEvent &Event, ArrayRef<CsvThread> Threads,
                             size_t Latest) {
  if (Event.IsEnter || Threads.empty() ||
      Threads[Latest].isInside(Event.Function))
    return Latest;
  const CsvThread *Found = find_if(Threads, [&](const CsvThread &Thread) {
    return Thread.isInside(Event.Function);
  });
  return Found == Threads.end() ? Latest : Found - Threads.begin();
}

std::string CsvConverter::convert() {
  // Lines name no thread, but threads' stacks lie apart. Hooks that are built
  // without frame pointers print any value for a frame.
  bool FramesAreReal = all_of(Events, [](const CsvEvent &Event) {
    return !Event.Frame ||
           (Event.Frame >> 44U == 7 && Event.Frame % sizeof(uint64_t) == 0);
  });
  uint64_t LatestNs = 0;
  for (CsvEvent &Event : Events)
    Event.Ns = LatestNs = std::max(LatestNs, Event.Ns);

  RecordWriter Out;
  format::ProcessRecord Process{};
  Process.RecordingMode = format::Mode::Trace;
  Process.End = format::Ending::Exit;
  Process.StartNs = Events.front().Ns;
  Process.EndNs = LatestNs;
  Process.CpuNs = LatestNs - Process.StartNs;
  Out.addProcess(Process, "", "");
  format::FunctionRecord Function{};
  for (StringRef Name : Names) {
    ++Function.Self;
    Out.addFunction(Function, Name, "");
  }

  std::vector<CsvThread> Threads;
  uint64_t WithoutEnter = 0;
  uint64_t WithoutExit = 0;
  size_t Index = 0;
  for (const CsvEvent &Event : Events) {
    if (FramesAreReal)
      Index = Event.Frame ? threadOf(Event.Frame)
                          : threadOfRegion(Event, Threads, Index);
    if (Index == Threads.size()) {
      format::ThreadRecord Thread{};
      Thread.Tid = static_cast<uint32_t>(Index + 1);
      Thread.Self = Function.Self + Thread.Tid;
      Thread.Count = 1;
      Thread.Flags = Index ? 0U : format::ThreadMain;
      Out.add(format::Tag::Thread, Thread);
      Threads.emplace_back(Out, Thread.Self);
    }
    if (Event.IsEnter)
      Threads[Index].enter(Event.Function, Event.Ns);
    else if (size_t Ended = Threads[Index].exit(Event.Function, Event.Ns))
      WithoutExit += Ended - 1;
    else
      ++WithoutEnter;
  }
  for (CsvThread &Thread : Threads) {
    WithoutExit += Thread.depth();
    Thread.flush();
  }

  if (WithoutExit)
    warn("no exit line for " + countOf(WithoutExit, "call") +
         "; such a call ends with its caller, or with the file");
  if (WithoutEnter)
    warn("no enter line for " + countOf(WithoutEnter, "exit") +
         "; such an exit is left out");
  if (Threads.size() > 1)
    warn("times are the whole process's CPU time, so each of the " +
         countOf(Threads.size(), "thread") + " is charged for the others' too");
  return Out.finish();
}

Expected<std::string> convertCsvEvents(StringRef Text, StringRef Path,
                                       std::vector<std::string> &Warnings) {
  std::string Utf8;
  if (ArrayRef<char> Bytes(Text.data(), Text.size());
      hasUTF16ByteOrderMark(Bytes) && convertUTF16ToUTF8String(Bytes, Utf8))
    Text = Utf8;
  CsvConverter Converter(Path, Warnings);
  if (Error Failure = Converter.parse(Text))
    return Failure;
  return Converter.convert();
}

} // namespace ppprofiler
