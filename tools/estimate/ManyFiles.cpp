// Reads batches of files on all cores, and adds them up in their order, so that
// the result does not depend on which batch is done first.

#include "estimate/ProfileReader.h"

#include "estimate/ThreadPools.h"
#include "support/Failure.h"
#include "support/Progress.h"
#include "llvm/Support/ThreadPool.h"
#include <deque>

using namespace llvm;

namespace ppprofiler {

/// Up to so many processes, each thread keeps its own tree.
static constexpr size_t MostUnpooled = 64;

Error ProfileReader::addFiles(ArrayRef<std::string> Paths) {
  // Where a span lies depends on all of them.
  if (How.Span.isGiven()) {
    Expected<std::vector<Recording>> Files = Recording::openAll(Paths);
    return Files ? addRun(*Files).takeError() : Files.takeError();
  }
  Intervals = std::make_shared<LastIntervals>(Paths.vec());
  How.KeepsHistory &= Paths.size() <= MostUnpooled;
  // Fewer are not worth a thread, which a tight limit on memory may refuse.
  constexpr size_t LeastInParallel = 16;
  return Paths.size() < LeastInParallel || How.KeepsHistory
             ? addInOrder(Paths, false)
             : addInParallel(Paths);
}

Error ProfileReader::addInOrder(ArrayRef<std::string> Paths, bool MustPool) {
  ThreadPools Pools(Result);
  size_t Count = 0;
  for (const std::string &Path : Paths) {
    Expected<Recording> File = Recording::open(Path);
    if (!File)
      return File.takeError();
    append_range(Result.Warnings, File->warnings());
    for (const ProcessRecords &Records : File->processes()) {
      addProcess(*File, Records);
      if (How.Kept == Detail::Pooled && (MustPool || ++Count > MostUnpooled))
        Pools.collect();
    }
  }
  return Error::success();
}

void ProfileReader::append(Profile Part) {
  Part.relabel(Catalog.add(Part.Functions));
  std::vector<SiteId> SiteIds;
  SiteIds.reserve(Part.Sites.size());
  for (const Site &Own : Part.Sites)
    SiteIds.push_back(Sites.add(Own));
  for (Thread &Running : Part.Threads) {
    for (CallTree *Tree : Running.trees()) {
      for (SiteCount &Own : Tree->Sites)
        Own.Site = SiteIds[Own.Site];
      for (SpotTime &Own : Tree->Spots)
        Own.Site = SiteIds[Own.Site];
    }
    Running.Owner += Result.Processes.size();
    if (Running.Pool)
      Running.Pool->Holder += Result.Threads.size();
  }
  for (Process &Subject : Part.Processes)
    for (LockWait &Wait : Subject.LockWaits)
      for (CallChain *Chain : {&Wait.Waiter, &Wait.Holder})
        for (auto &Step : *Chain)
          if (Step.second != NoSite)
            Step.second = SiteIds[Step.second];
  llvm::move(Part.Threads, std::back_inserter(Result.Threads));
  llvm::move(Part.Processes, std::back_inserter(Result.Processes));
  append_range(Result.Warnings, Part.Warnings);
}

Error ProfileReader::addInParallel(ArrayRef<std::string> Paths) {
  struct Batch {
    Profile Part;
    std::string Problem;
    std::shared_future<void> Done;
  };
  // The workers refer to these, and so must end first.
  std::deque<Batch> Pending;
  DefaultThreadPool Workers;
  // Only so many batches are in memory at once.
  size_t MostPending = 2 * Workers.getMaxConcurrency();
  size_t BatchSize = std::clamp<size_t>(Paths.size() / MostPending / 2, 1, 128);
  bool MustPool = How.Kept == Detail::Pooled && Paths.size() > MostUnpooled;

  ThreadPools Pools(Result);
  Progress Shown("Reading profiles", divideCeil(Paths.size(), BatchSize));
  while (!Paths.empty() || !Pending.empty()) {
    while (!Paths.empty() && Pending.size() < MostPending) {
      ArrayRef<std::string> Own = Paths.take_front(BatchSize);
      Paths = Paths.drop_front(Own.size());
      Batch &Next = Pending.emplace_back();
      Next.Done = Workers.async([this, &Next, Own, MustPool] {
        ProfileReader Reader(How);
        Reader.Intervals = Intervals;
        Next.Problem = toString(Reader.addInOrder(Own, MustPool));
        Next.Part = Reader.take();
      });
    }
    Batch &Oldest = Pending.front();
    Oldest.Done.wait();
    if (!Oldest.Problem.empty())
      return failure(Oldest.Problem);
    append(std::move(Oldest.Part));
    if (MustPool)
      Pools.collect();
    Pending.pop_front();
    Shown.advance();
  }
  return Error::success();
}

} // namespace ppprofiler
