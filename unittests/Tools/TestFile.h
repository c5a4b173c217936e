// Builds a file record by record, and reads it back.

#ifndef PPPROFILER_UNITTESTS_TOOLS_TESTFILE_H
#define PPPROFILER_UNITTESTS_TOOLS_TESTFILE_H

#include "analysis/Totals.h"
#include "estimate/ProfileReader.h"
#include "format/RecordWriter.h"
#include "gtest/gtest.h"
#include <map>

namespace ppprofiler {

class TestFile : public testing::Test {
protected:
  static constexpr format::Id ThreadId = 1;

  TestFile() {
    Head.Pid = 7;
    Head.RecordingMode = format::Mode::Profile;
    Head.End = format::Ending::Exit;
    Running.Self = ThreadId;
    Running.Flags = format::ThreadEnded;
  }

  format::Id function(llvm::StringRef Symbol, llvm::StringRef File = "a.c",
                      uint64_t Unit = 0) {
    format::FunctionRecord Record{};
    Record.Self = ++LastId;
    Record.Unit = Unit;
    Body.addFunction(Record, Symbol, File);
    return LastId;
  }

  std::string bytes() const {
    RecordWriter Front;
    Front.addProcess(Head, "host", "prog");
    Front.add(format::Tag::Thread, Running);
    std::string Records =
        Front.finish().substr(sizeof(format::FileHeader)) +
        RecordWriter(Body).finish().substr(sizeof(format::FileHeader));
    return bytesOf(fileHeader(Records.size())).str() + Records;
  }

  static llvm::Expected<Recording> open(llvm::StringRef Bytes) {
    return Recording::fromBuffer(llvm::MemoryBuffer::getMemBufferCopy(Bytes),
                                 "test.ppp");
  }

  /// The totals of each function that has any, by name.
  std::map<std::string, Totals> totals() {
    ProfileReader Reader;
    Reader.add(llvm::cantFail(open(bytes())));
    Read = Reader.finish();
    return totalsOf(Read);
  }

  static std::map<std::string, Totals> totalsOf(const Profile &Source) {
    View Shown = llvm::cantFail(View::create(Source, {}));
    std::vector<Totals> Figures =
        totalsByLabel(Shown.tree(), Shown.rows().size());
    std::map<std::string, Totals> ByName;
    for (auto [Own, Sum] : llvm::zip(Shown.rows(), Figures))
      if (!Sum.isEmpty())
        ByName[Own.Name] = Sum;
    return ByName;
  }

  /// Calls by "caller>callee", after totals().
  std::map<std::string, uint64_t> edges() const {
    View Shown = llvm::cantFail(View::create(Read, {}));
    std::map<std::string, uint64_t> Calls;
    for (const EdgeTotals &Edge :
         totalsByEdge(Shown.tree(), Shown.rows().size()))
      Calls[(Edge.Caller == NoLabel ? "" : Shown.rows()[Edge.Caller].Name) +
            ">" + Shown.rows()[Edge.Callee].Name] = Edge.Calls;
    return Calls;
  }

  format::ProcessRecord Head{};
  format::ThreadRecord Running{};
  RecordWriter Body;
  format::Id LastId = ThreadId;
  Profile Read;
};

} // namespace ppprofiler

#endif
