#include "export/Feedback.h"

#include "support/Failure.h"
#include "support/Text.h"
#include "llvm/ProfileData/SampleProfWriter.h"

using namespace llvm;
using namespace llvm::sampleprof;

namespace ppprofiler {

/// LLVM takes a function's total for the sum over the bytes of its code, and
/// inlines by that. This is an instruction's usual length.
static constexpr uint64_t BytesOfInstruction = 4;

FunctionId Feedback::keep(StringRef Symbol) {
  return FunctionId(Symbols.insert(Symbol).first->getKey());
}

void Feedback::add(const CountedCode &Code) {
  std::vector<uint64_t> Totals(Code.Frames.size());
  for (size_t Index = Totals.size(); Index-- > 0;) {
    Totals[Index] += Code.Frames[Index].Instructions * BytesOfInstruction;
    if (Index)
      Totals[Code.Frames[Index].Caller] += Totals[Index];
  }
  std::vector<FunctionSamples *> Written;
  for (auto [Frame, Total] : zip_equal(Code.Frames, Totals)) {
    FunctionId Name = keep(Frame.Symbol);
    FunctionSamples &Own =
        Written.empty() ? Samples.create(Name)
                        : Written[Frame.Caller]->functionSamplesAt(
                              {Frame.Call.first, Frame.Call.second})[Name];
    Written.push_back(&Own);
    Own.setFunction(Name);
    Own.addTotalSamples(Total);
    SourceCounts &Source = BySource[Frame.Symbol];
    Source.Instructions += Frame.Instructions;
    for (const auto &[At, Place] : Frame.Places) {
      Own.addBodySamples(At.first, At.second, Place.Runs);
      Source.Runs[At] += Place.Runs;
      for (const auto &[Callee, Calls] : Place.Callees)
        Own.addCalledTargetSamples(At.first, At.second, keep(Callee), Calls);
    }
  }
  Written.front()->addHeadSamples(Code.Calls);
}

static Error checkHasBranches(const Process &Subject) {
  StringRef Remedy;
  if (Subject.Mode == format::Mode::Trace)
    Remedy = "it holds events; run the program again without PPPROFILER_MODE";
  else if (!Subject.CountsBranches)
    Remedy = "an earlier release recorded it; rebuild the program with this "
             "one, and run it again";
  else if (Subject.IsSummary)
    Remedy = "it is a summary; give the profile that the program wrote";
  else
    return Error::success();
  return failure(Subject.Source + ": has no counts of branches: " + Remedy);
}

Error Feedback::add(const Profile &Source) {
  for (const Process &Subject : Source.Processes) {
    if (Error Failure = checkHasBranches(Subject))
      return Failure;
    for (const CountedCode &Code : Subject.Code)
      add(Code);
    if (any_of(Subject.Code,
               [](const CountedCode &Code) {
                 return Code.Frames.front().Symbol == "main";
               }) &&
        !Subject.Command.empty())
      Programs.insert(baseName(Subject.Command.front()).str());
    for (const Module &Loaded : Subject.Modules)
      BuildIds[baseName(Loaded.Path).str()].insert(Loaded.BuildId);
  }
  return Error::success();
}

std::vector<std::string> Feedback::warnings() const {
  std::vector<std::string> All;
  for (const auto &[Name, Builds] : BuildIds)
    if (Builds.size() > 1)
      All.push_back("the profiles are of " + std::to_string(Builds.size()) +
                    " different builds of " + Name +
                    ", which are merged by function; where a function's lines "
                    "have moved, its counts are mixed");
  if (Programs.size() > 1)
    All.push_back("the profiles are of " + std::to_string(Programs.size()) +
                  " programs, such as " + *Programs.begin() + " and " +
                  *Programs.rbegin() +
                  "; functions of one name, main among them, are merged");
  return All;
}

Error Feedback::writeSampleProfile(raw_ostream &Out) const {
  if (Samples.empty())
    return failure("no function with counts has run, so there is nothing to "
                   "tell the compiler");
  // The writer wants a stream of its own.
  SmallString<0> Bytes;
  std::unique_ptr<raw_ostream> Buffer =
      std::make_unique<raw_svector_ostream>(Bytes);
  ErrorOr<std::unique_ptr<SampleProfileWriter>> Writer =
      SampleProfileWriter::create(Buffer, SPF_Binary);
  if (std::error_code Code =
          Writer ? (*Writer)->write(Samples) : Writer.getError())
    return errorCodeToError(Code);
  Out << Bytes;
  return Error::success();
}

void Feedback::writeSymbolOrder(raw_ostream &Out) const {
  std::vector<std::pair<uint64_t, StringRef>> Order;
  for (const auto &[Hash, Own] : Samples)
    Order.emplace_back(~Own.getTotalSamples(), Own.getFunction().stringRef());
  sort(Order);
  for (StringRef Symbol : make_second_range(Order))
    Out << Symbol << '\n';
}

/// From the function's start. After an insertion, each moved line may land on
/// one that has code too, so only the whole set shows the change.
static std::set<uint32_t>
linesOf(const std::map<CountedCode::Location, uint64_t> &Runs) {
  std::set<uint32_t> Lines;
  for (const auto &[At, Count] : Runs)
    Lines.insert(At.first);
  return Lines;
}

Feedback::Match Feedback::matchIn(const Feedback &Newer) const {
  Match Kept;
  Match All;
  for (const auto &[Symbol, Own] : BySource) {
    auto Found = Newer.BySource.find(Symbol);
    bool IsThere = Found != Newer.BySource.end();
    All.Functions += double(Own.Instructions);
    Kept.Functions += IsThere ? double(Own.Instructions) : 0;
    bool IsSame = IsThere && linesOf(Own.Runs) == linesOf(Found->second.Runs);
    for (auto [At, Runs] : Own.Runs) {
      All.Places += double(Runs);
      Kept.Places += IsSame ? double(Runs) : 0;
    }
  }
  return {Kept.Functions / std::max(All.Functions, 1.0),
          Kept.Places / std::max(All.Places, 1.0)};
}

} // namespace ppprofiler
