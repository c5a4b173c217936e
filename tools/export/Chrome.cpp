// The Trace Event Format, which Perfetto and speedscope read.

#include "export/Exports.h"

#include "estimate/Timeline.h"
#include "support/Text.h"
#include "llvm/Support/JSON.h"
#include <set>

using namespace llvm;

namespace ppprofiler {

static std::string jsonString(StringRef Text) {
  std::string Quoted;
  raw_string_ostream(Quoted) << json::Value(validUtf8(Text));
  return Quoted;
}

namespace {

/// Writes begin and end events in the order of time, which no reader has to
/// sort, and which keeps calls of equal times nested. A begin is held back
/// until its call has lasted long enough to be shown.
class ThreadEvents final : public TraceVisitor {
public:
  ThreadEvents(raw_ostream &Out, const View &Shown, ArrayRef<std::string> Names,
               const TimeWindow &Window, uint64_t ShiftNs, std::string Ids)
      : Out(Out), Shown(Shown), Names(Names), Window(Window), ShiftNs(ShiftNs),
        Ids(std::move(Ids)) {}

  void enter(const TracedCall &Call) override {
    FocusDepth += Shown.isFocus(Call.Callee);
    if (isShown(Call))
      Stack.push_back({Shown.rowOf(Call.Callee), Call.SeenNs + ShiftNs});
  }

  void leave(const TracedCall &Call, uint64_t Ns, bool /*HasExit*/) override {
    if (isShown(Call))
      leaveShown(Ns + ShiftNs);
    FocusDepth -= Shown.isFocus(Call.Callee);
  }

private:
  struct Frame {
    Label Callee;
    uint64_t StartNs;
  };

  bool isShown(const TracedCall &Call) const {
    return Shown.rowOf(Call.Callee) != NoLabel &&
           (FocusDepth || !Shown.hasFocus());
  }

  void leaveShown(uint64_t EndNs) {
    Frame Top = Stack.back();
    if (EndNs >= Window.FromNs && Top.StartNs <= Window.ToNs &&
        EndNs - Top.StartNs >= Window.MinDurationNs)
      for (; Begun < Stack.size(); ++Begun)
        write('B', Stack[Begun].Callee, Stack[Begun].StartNs);
    if (Begun == Stack.size()) {
      write('E', Top.Callee, EndNs);
      --Begun;
    }
    Stack.pop_back();
  }

  void write(char Phase, Label Callee, uint64_t Ns) {
    Ns = std::clamp(Ns, Window.FromNs, Window.ToNs);
    Out << ",\n{\"ph\":\"" << Phase << "\"," << Ids << ",\"ts\":" << Ns / 1000
        << '.' << Ns / 100 % 10 << Ns / 10 % 10 << Ns % 10
        << ",\"name\":" << Names[Callee] << '}';
  }

  raw_ostream &Out;
  const View &Shown;
  ArrayRef<std::string> Names;
  const TimeWindow &Window;
  uint64_t ShiftNs;
  std::string Ids;
  std::vector<Frame> Stack;
  size_t Begun = 0;
  size_t FocusDepth = 0;
};

} // namespace

static void writeTitle(raw_ostream &Out, StringRef Kind, StringRef Ids,
                       StringRef Title) {
  Out << R"({"ph":"M",)" << Ids << R"(,"name":")" << Kind
      << R"(","args":{"name":)" << jsonString(Title) << "}}";
}

/// Ids repeat across exec, hosts and pid namespaces, and a viewer would merge
/// the tracks. Gives Wanted if it is free, and otherwise a new one.
static uint64_t claimId(std::set<uint64_t> &Taken, uint64_t Wanted) {
  uint64_t Id = Taken.count(Wanted) ? *Taken.rbegin() + 1 : Wanted;
  Taken.insert(Id);
  return Id;
}

void writeChrome(raw_ostream &Out, const Timeline &Source, const View &Shown,
                 const TimeWindow &Window) {
  std::vector<std::string> Names;
  for (const Row &Subject : Shown.rows())
    Names.push_back(jsonString(Subject.Name));

  std::set<uint64_t> Pids;
  std::set<uint64_t> Tids;
  Out << R"({"displayTimeUnit":"ns","traceEvents":[)";
  for (const Timeline::TracedProcess &Traced : Source.Traces) {
    const Process &Owner = Source.Totals.Processes[Traced.Owner];
    uint64_t Pid = claimId(Pids, std::max(Owner.Pid, 1U));
    std::string ProcessId = "\"pid\":" + std::to_string(Pid);
    Out << (Pids.size() == 1 ? "\n" : ",\n");
    writeTitle(Out, "process_name", ProcessId, Owner.program());

    for (size_t Own = 0; Own < Traced.Events.threads(); ++Own) {
      if (!binary_search(Shown.threads(), Traced.FirstThread + Own))
        continue;
      const Thread &Running = Source.Totals.Threads[Traced.FirstThread + Own];
      std::string Ids =
          ProcessId + ",\"tid\":" + std::to_string(claimId(Tids, Running.Tid));
      Out << ",\n";
      writeTitle(Out, "thread_name", Ids,
                 Running.Name.empty() ? Running.title() : Running.Name);
      ThreadEvents Writer(Out, Shown, Names, Window, Source.shiftNs(Traced),
                          Ids);
      Traced.Events.replay(Own, Writer);
    }
  }
  Out << "\n]}\n";
}

} // namespace ppprofiler
