#include "Facts.h"

#include "Thread.h"
#include "Units.h"
#include "os/LibraryList.h"

namespace ppprofiler::rt {

struct BuildText {
  BuildText *Next;
  Bytes Words;
};

static void recordFact(Process &P, format::FactKind Kind, Bytes Path,
                       Bytes Value) {
  PPPROFILER_ASSERT(Local.HoldsLock);
  Bytes Name = Path.lastPathComponent();
  RecordBuilder<format::FactRecord> Record(P.recording().File,
                                           Name.Size + Value.Size);
  if (!Record)
    return;
  Record->Kind = Kind;
  Record->Module = Record.append(Name);
  Record->Value = Record.append(Value);
  Record.publish(format::Tag::Fact);
}

void noteBuilds(Process &P, Module &Home, const abi::LoadedImage &Image) {
  // The linker gives objects of equal flags one text.
  uintptr_t Previous = 0;
  forEachUnit(Image, [&](const abi::Unit &Each) {
    uintptr_t Address = addressOf(&Each.Build) + Each.Build;
    if (!Each.Build || Address == Previous)
      return;
    Previous = Address;
    Bytes Words = pointerAt<const char>(Address);
    for (const BuildText *Known = Home.Builds; Known; Known = Known->Next)
      if (Known->Words == Words)
        return;
    if (auto *Added = P.Memory.make<BuildText>()) {
      Added->Next = Home.Builds;
      Added->Words = P.Memory.copy(Words);
      Home.Builds = Added;
    }
  });
}

void recordBuilds(Process &P, const Module &Home) {
  for (const BuildText *Each = Home.Builds; Each; Each = Each->Next)
    recordFact(P, format::FactKind::Build, Home.Path, Each->Words);
}

void recordProcessFacts(Process &P) {
  if (!P.Chosen.Test.empty())
    recordFact(P, format::FactKind::Test, {}, P.Chosen.Test);
  os::forEachLibrary(&P, [](void *Context, Bytes Path, Bytes BuildId) {
    recordFact(*static_cast<Process *>(Context), format::FactKind::Library,
               Path, BuildId);
  });
}

} // namespace ppprofiler::rt
