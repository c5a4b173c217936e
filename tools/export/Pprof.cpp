// pprof's profile.proto, in gzip.

#include "export/Exports.h"

#include "analysis/SiteTotals.h"
#include "support/Failure.h"
#include "support/Text.h"
#include "llvm/ADT/StringMap.h"
#include <protozero/pbf_writer.hpp>
#define ZLIB_CONST
#include <zlib.h>

using namespace llvm;

namespace ppprofiler {
namespace {

using Message = protozero::pbf_writer;

// The numbers of the fields of each message.
namespace profile {
enum : uint32_t {
  SampleType = 1,
  Sample = 2,
  Mapping = 3,
  Location = 4,
  Function = 5,
  StringTable = 6,
  TimeNanos = 9,
  DurationNanos = 10,
  PeriodType = 11,
  Period = 12,
  Comment = 13,
  DefaultSampleType = 14,
};
} // namespace profile
namespace value_type {
enum : uint32_t { Type = 1, Unit = 2 };
} // namespace value_type
namespace sample {
enum : uint32_t { LocationId = 1, Value = 2, Label = 3 };
} // namespace sample
namespace label {
enum : uint32_t { Key = 1, Text = 2 };
} // namespace label
namespace mapping {
enum : uint32_t {
  Id = 1,
  Filename = 5,
  BuildId = 6,
  HasFunctions = 7,
  HasFilenames = 8,
  HasLineNumbers = 9,
};
} // namespace mapping
namespace location {
enum : uint32_t { Id = 1, MappingId = 2, Line = 4 };
} // namespace location
namespace line {
enum : uint32_t { FunctionId = 1, Number = 2 };
} // namespace line
namespace function {
enum : uint32_t {
  Id = 1,
  Name = 2,
  SystemName = 3,
  Filename = 4,
  StartLine = 5
};
} // namespace function

class GzipStream {
public:
  explicit GzipStream(raw_ostream &Out) : Out(Out) {
    constexpr int GzipWindowBits = MAX_WBITS + 16;
    Status = deflateInit2(&Stream, Z_BEST_SPEED, Z_DEFLATED, GzipWindowBits,
                          MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY);
  }
  GzipStream(const GzipStream &) = delete;
  GzipStream &operator=(const GzipStream &) = delete;
  ~GzipStream() { deflateEnd(&Stream); }

  void write(StringRef Bytes, int Flush = Z_NO_FLUSH) {
    Stream.next_in = Bytes.bytes_begin();
    Stream.avail_in = static_cast<uInt>(Bytes.size());
    while (Status == Z_OK && (Stream.avail_in || Flush == Z_FINISH)) {
      char Chunk[16384];
      Stream.next_out = reinterpret_cast<Bytef *>(Chunk);
      Stream.avail_out = sizeof Chunk;
      Status = deflate(&Stream, Flush);
      Out.write(Chunk, sizeof Chunk - Stream.avail_out);
    }
  }

  Error finish() {
    write({}, Z_FINISH);
    if (Status != Z_STREAM_END)
      return failure(Twine("cannot compress the profile: ") + zError(Status));
    return Error::success();
  }

private:
  raw_ostream &Out;
  z_stream Stream{};
  int Status;
};

/// A message's fields may come in any order, so each goes out when it is made.
/// pprof adds up only exports with the same values, and a process loses these
/// two if it turns to the timer. So an interval has them only if asked.
MetricSet valuesOf(const View &Shown) {
  MetricSet All = Shown.profile().metrics();
  if (!Shown.profile().firstProcess().IsInterval)
    return All;
  return All.without(
      MetricSet{Metric::System, Metric::Faults}.without({Shown.metric()}));
}

class PprofWriter {
public:
  PprofWriter(raw_ostream &Out, const View &Shown)
      : Gzip(Out), Shown(Shown), Metrics(valuesOf(Shown)) {
    intern("");
  }

  void writeHead();
  void writeFunctions();
  void writeSamples(size_t ThreadIndex);
  Error finish() {
    for (StringRef Text : Strings)
      Message(Pending).add_string(profile::StringTable, validUtf8(Text));
    Gzip.write(Pending);
    return Gzip.finish();
  }

private:
  void writeType(uint32_t Number, Metric Which);
  /// Writes it the first time.
  uint64_t locationOf(Label Row, uint32_t Number);
  uint64_t intern(StringRef Text) {
    auto [Slot, IsNew] = StringIndex.try_emplace(Text, Strings.size());
    if (IsNew)
      Strings.push_back(Slot->first());
    return Slot->second;
  }

  void field(uint32_t Number, function_ref<void(Message &)> Fill) {
    {
      Message Whole(Pending);
      Message Part(Whole, Number);
      Fill(Part);
    }
    constexpr size_t BatchBytes = 65536;
    if (Pending.size() > BatchBytes)
      Gzip.write(std::exchange(Pending, {}));
  }

  GzipStream Gzip;
  const View &Shown;
  MetricSet Metrics;
  std::string Pending;
  StringMap<uint64_t> StringIndex;
  std::vector<StringRef> Strings;
  DenseMap<std::pair<Label, uint32_t>, uint64_t> Locations;
};

} // namespace

static constexpr uint64_t OnlyMapping = 1;

static StringRef pprofUnit(Unit In) {
  if (In == Unit::Count)
    return "count";
  return In == Unit::Bytes ? "bytes" : "nanoseconds";
}

void PprofWriter::writeType(uint32_t Number, Metric Which) {
  field(Number, [&](Message &Part) {
    Part.add_uint64(value_type::Type, intern(describe(Which).SampleType));
    Part.add_uint64(value_type::Unit, intern(pprofUnit(describe(Which).In)));
  });
}

void PprofWriter::writeHead() {
  for (Metric Which : Metrics)
    writeType(profile::SampleType, Which);
  writeType(profile::PeriodType, Shown.metric());

  const Profile &Source = Shown.profile();
  const Process &First = Source.firstProcess();
  field(profile::Mapping, [&](Message &Part) {
    Part.add_uint64(mapping::Id, OnlyMapping);
    Part.add_uint64(mapping::Filename, intern(First.program()));
    if (!First.Modules.empty())
      Part.add_uint64(mapping::BuildId, intern(First.Modules.front().BuildId));
    for (uint32_t Flag : {mapping::HasFunctions, mapping::HasFilenames,
                          mapping::HasLineNumbers})
      Part.add_bool(Flag, true);
  });

  Message Whole(Pending);
  Whole.add_uint64(profile::TimeNanos, First.Start.UnixNs);
  Whole.add_uint64(profile::DurationNanos, Source.wallNs());
  // The values are whole amounts, and no store is to scale them.
  Whole.add_uint64(profile::Period, 1);
  Whole.add_uint64(profile::DefaultSampleType,
                   intern(describe(Shown.metric()).SampleType));
  for (const std::string &Warning : Source.Warnings)
    Whole.add_uint64(profile::Comment, intern(Warning));
}

void PprofWriter::writeFunctions() {
  uint64_t Id = 0;
  for (const Row &Subject : Shown.rows()) {
    ++Id;
    field(profile::Function, [&](Message &Part) {
      Part.add_uint64(function::Id, Id);
      Part.add_uint64(function::Name, intern(Subject.Name));
      Part.add_uint64(function::SystemName, intern(Subject.Source->Symbol));
      Part.add_uint64(function::Filename, intern(Subject.Source->File));
      Part.add_uint64(function::StartLine, Subject.Source->Line);
    });
  }
}

uint64_t PprofWriter::locationOf(Label Row, uint32_t Number) {
  auto [Slot, IsNew] =
      Locations.try_emplace({Row, Number}, Locations.size() + 1);
  uint64_t Id = Slot->second;
  if (IsNew)
    field(profile::Location, [&](Message &Part) {
      Part.add_uint64(location::Id, Id);
      Part.add_uint64(location::MappingId, OnlyMapping);
      Message Line(Part, location::Line);
      Line.add_uint64(line::FunctionId, Row + uint64_t{1});
      Line.add_uint64(line::Number, Number);
    });
  return Id;
}

void PprofWriter::writeSamples(size_t ThreadIndex) {
  const Thread &Running = Shown.profile().Threads[ThreadIndex];
  const Process &Owner = Shown.profile().Processes[Running.Owner];
  std::vector<std::pair<uint64_t, uint64_t>> Labels;
  for (const auto &[Key, Text] :
       {std::pair<StringRef, std::string>("host", Owner.Host),
        {"process", Owner.program()},
        {"pid", std::to_string(Owner.Pid)},
        {"rank", Owner.Rank ? std::to_string(*Owner.Rank) : ""},
        {"thread", Running.Name},
        {"tid", std::to_string(Running.Tid)}})
    if (!Text.empty())
      Labels.emplace_back(intern(Key), intern(Text));

  CallTree Tree = Shown.treeOf(ThreadIndex);
  std::vector<uint64_t> Stack;
  auto WriteSample = [&](Label Row, uint32_t Line,
                         const PerMetric<uint64_t> &Own) {
    SmallVector<uint64_t, 16> Values;
    for (Metric Which : Metrics)
      Values.push_back(Own[Which]);
    if (all_of(Values, [](uint64_t Value) { return Value == 0; }))
      return;
    Stack.back() = locationOf(Row, Line);
    field(profile::Sample, [&](Message &Part) {
      Part.add_packed_uint64(sample::LocationId, Stack.rbegin(), Stack.rend());
      Part.add_packed_uint64(sample::Value, std::begin(Values),
                             std::end(Values));
      for (auto [Key, Text] : Labels) {
        Message Pair(Part, sample::Label);
        Pair.add_uint64(label::Key, Key);
        Pair.add_uint64(label::Text, Text);
      }
    });
  };
  // So a callee's last site is the one that made most of its calls.
  sort(Tree.Sites, [](const SiteCount &A, const SiteCount &B) {
    return std::tie(A.Node, A.Figures.Count, A.Site) <
           std::tie(B.Node, B.Figures.Count, B.Site);
  });
  DenseMap<std::pair<NodeId, Label>, uint32_t> CallLines;
  auto Enter = [&](NodeId Index) {
    const CallNode &Node = Tree.Nodes[Index];
    if (Label Caller = Tree.Nodes[Node.Parent].Callee; Caller != NoLabel) {
      uint32_t Line = CallLines.lookup({Node.Parent, Node.Callee});
      Stack.back() =
          locationOf(Caller, Line ? Line : Shown.rows()[Caller].Source->Line);
    }
    Stack.emplace_back();
    const Function &Source = *Shown.rows()[Node.Callee].Source;
    PerMetric<uint64_t> Rest;
    for (Metric Which : Metrics)
      Rest.edit(Which) = Tree.self(Which, Index);
    for (auto At = partition_point(
             Tree.Sites,
             [&](const SiteCount &One) { return One.Node < Index; });
         At != Tree.Sites.end() && At->Node == Index; ++At) {
      SiteTotals Own = locate(Shown, Tree, *At);
      // A function has one file.
      if (Own.At.File != Source.File)
        continue;
      CallLines[{Index, Own.callee(Shown)}] = Own.At.Number;
      PerMetric<uint64_t> Part;
      for (Metric Which : Metrics) {
        Part.edit(Which) = std::min(Own.figureOf(Which), Rest[Which]);
        Rest.edit(Which) -= Part[Which];
      }
      WriteSample(Node.Callee, Own.At.Number, Part);
    }
    WriteSample(Node.Callee, Source.Line, Rest);
    return true;
  };
  ChildIndex(Tree).walk(Enter, [&](NodeId) { Stack.pop_back(); });
}

Error writePprof(raw_ostream &Out, const View &Shown) {
  PprofWriter Writer(Out, Shown);
  Writer.writeHead();
  Writer.writeFunctions();
  for (size_t Index : Shown.threads())
    Writer.writeSamples(Index);
  return Writer.finish();
}

} // namespace ppprofiler
