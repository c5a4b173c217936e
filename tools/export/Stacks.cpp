// Formats that list whole call paths: folded stacks, and speedscope's.

#include "export/Exports.h"

#include "analysis/SpotTotals.h"
#include "support/Text.h"
#include "llvm/Support/JSON.h"
#include <algorithm>
#include <map>

using namespace llvm;

namespace ppprofiler {

/// A frame must add no other, and must not end in what reads as a second count.
static std::string frameOf(StringRef Name) {
  std::string Frame = printable(Name);
  std::replace(Frame.begin(), Frame.end(), ';', ':');
  auto [Before, LastWord] = StringRef(Frame).rtrim(' ').rsplit(' ');
  if (!LastWord.empty() && LastWord.ltrim("0123456789.").empty())
    Frame[Before.size()] = '_';
  return Frame;
}

void writeFolded(raw_ostream &Out, const View &Shown, bool WithLibraries) {
  std::vector<std::string> Frames;
  for (const Row &Subject : Shown.rows())
    Frames.push_back(frameOf(Subject.Name));
  CallTree Tree = Shown.tree();
  std::vector<std::string> LibraryNames;
  if (WithLibraries)
    addLibraryNodes(Shown, Tree, LibraryNames);
  for (const std::string &Name : LibraryNames)
    Frames.push_back(frameOf(Name));
  ChildIndex Children(Tree);
  Children.sortSiblings([&](NodeId A, NodeId B) {
    return Frames[Tree.Nodes[A].Callee] < Frames[Tree.Nodes[B].Callee];
  });

  // Where paths are estimates, calls are exact only by caller and callee.
  std::map<std::string, uint64_t> Pairs;
  std::string Path;
  Children.walk(
      [&](NodeId Index) {
        const CallNode &Node = Tree.Nodes[Index];
        Path += Frames[Node.Callee];
        uint64_t Figure = Tree.self(Shown.metric(), Index);
        if (Figure && Shown.metric() == Metric::Calls &&
            Node.hasEstimatedCounts())
          Pairs[Node.Parent == RootNode
                    ? Path
                    : Frames[Tree.Nodes[Node.Parent].Callee] + ";" +
                          Frames[Node.Callee]] += Figure;
        else if (Figure)
          Out << Path << ' ' << Figure << '\n';
        Path += ';';
        return true;
      },
      [&](NodeId Index) {
        Path.resize(Path.size() - Frames[Tree.Nodes[Index].Callee].size() - 1);
      });
  for (const auto &[Pair, Calls] : Pairs)
    Out << Pair << ' ' << Calls << '\n';
}

static StringRef speedscopeUnit(Unit In) {
  if (In == Unit::Count)
    return "none";
  return In == Unit::Bytes ? "bytes" : "nanoseconds";
}

static void writeSampledProfile(json::OStream &Json, StringRef Name,
                                const CallTree &Tree, Metric Which) {
  std::vector<uint64_t> Weights;
  std::vector<Label> Stack;
  auto Enter = [&](NodeId Index) {
    Stack.push_back(Tree.Nodes[Index].Callee);
    if (uint64_t Weight = Tree.self(Which, Index)) {
      Weights.push_back(Weight);
      Json.array([&] {
        for (Label Frame : Stack)
          Json.value(Frame);
      });
    }
    return true;
  };
  Json.attribute("type", "sampled");
  Json.attribute("name", validUtf8(Name));
  Json.attribute("unit", speedscopeUnit(describe(Which).In));
  Json.attributeArray("samples", [&] {
    ChildIndex(Tree).walk(Enter, [&](NodeId) { Stack.pop_back(); });
  });
  uint64_t Sum = 0;
  Json.attributeArray("weights", [&] {
    for (uint64_t Weight : Weights) {
      Json.value(Weight);
      Sum += Weight;
    }
  });
  Json.attribute("startValue", 0);
  Json.attribute("endValue", Sum);
}

void writeSpeedscope(raw_ostream &Out, const View &Shown, bool WithLibraries) {
  std::vector<std::string> LibraryNames;
  auto TreeOf = [&](ArrayRef<size_t> Threads) {
    CallTree Tree = Shown.treeOf(Threads);
    if (WithLibraries)
      addLibraryNodes(Shown, Tree, LibraryNames);
    return Tree;
  };
  // The frames come first, and this tree has them all.
  CallTree OfAllThreads = TreeOf(Shown.threads());
  const Profile &Source = Shown.profile();
  json::OStream Json(Out);
  auto WriteFrames = [&] {
    for (const Row &Subject : Shown.rows())
      Json.object([&] {
        Json.attribute("name", validUtf8(Subject.Name));
        if (Subject.Source->File.empty())
          return;
        Json.attribute("file", validUtf8(Subject.Source->File));
        Json.attribute("line", Subject.Source->Line);
      });
    for (const std::string &Name : LibraryNames)
      Json.object([&] { Json.attribute("name", validUtf8(Name)); });
  };
  auto WriteProfile = [&](StringRef Name, const CallTree &Tree) {
    Json.object([&] { writeSampledProfile(Json, Name, Tree, Shown.metric()); });
  };
  Json.object([&] {
    Json.attribute("$schema",
                   "https://www.speedscope.app/file-format-schema.json");
    Json.attribute("exporter", "ppprofiler");
    Json.attribute("name", validUtf8(Source.firstProcess().program()));
    Json.attributeObject("shared",
                         [&] { Json.attributeArray("frames", WriteFrames); });
    Json.attributeArray("profiles", [&] {
      if (Shown.threads().size() != 1)
        WriteProfile("all threads", OfAllThreads);
      for (size_t Index : Shown.threads())
        WriteProfile(Source.Threads[Index].title(), TreeOf(Index));
    });
  });
  Out << '\n';
}

} // namespace ppprofiler
